"""The autograder's zip, unpacked and run in Gradescope's layout under a scratch root."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from grader import kit
from typer.testing import CliRunner

from cnnlab.checks.catalogue import load
from cnnlab.cli import app
from cnnlab_grader.assign import Options, assign
from cnnlab_grader.gradescope import NOBODY
from cnnlab_grader.handout.assignment import read_assignment

PROBE = """\
import os
source, results = (os.path.join({root!r}, name) for name in ("source", "results"))
secrets = source + "/settings.json", os.path.join({root!r}, "submission_metadata.json")
closed = not (any(os.access(path, os.R_OK) for path in secrets) or os.access(results, os.W_OK))
size = 5 if os.getuid() and closed and os.access({root!r} + "/submission", os.R_OK) else 0"""


@pytest.fixture
def root():
    """As setup.sh leaves it, but with the packages that we already have."""
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("Gradescope runs as root on Linux")
    packages = site.getsitepackages()[0]
    probe = f"import sys; sys.path.append({packages!r}); import numpy"
    for python in (sys._base_executable, "/usr/bin/python3"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python, "-c", probe], user=NOBODY[0], cwd="/", check=True)
            break
    else:
        pytest.skip("needs a Python and packages that another user may read")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        subprocess.run([python, "-m", "venv", "--without-pip", folder / "python"], check=True)
        kit.save(next(folder.glob("python/lib/*/site-packages")) / "ours.pth", packages)
        (folder / "results").mkdir()
        yield folder


def install(root, autograder):
    with zipfile.ZipFile(autograder) as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            subprocess.run(["bash", "-n", root / "source" / script], check=True)
    shutil.copy(root / "source/run_autograder", root)
    environment = {"PATH": os.defpath, "AUTOGRADER": str(root)}
    subprocess.run(["bash", root / "run_autograder", "rehearse"], env=environment, check=True)


def submit(root, notebook):
    """The results, which must be reached within Gradescope's 768 MB."""
    kit.save(root / "submission/mine.ipynb", notebook)
    environment = {"PATH": os.defpath, "AUTOGRADER": str(root)}
    process, peak = psutil.Popen(["bash", "run_autograder"], cwd=root, env=environment), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
            process.wait(0.2)
    print(f"peak: {peak / 1e6:.0f} MB")
    assert process.returncode == 0 and 0 < peak < 768e6
    return json.loads((root / "results/results.json").read_bytes())


def test_the_student_is_another_user_and_held_work_is_not_final(root, tmp_path):
    solution = kit.save(tmp_path / "ex01.ipynb", kit.ten_points())
    assign([solution], tmp_path / "out", Options(gradescope=True))
    with pytest.raises(ValueError, match="--force"):
        assign([solution], tmp_path / "out", Options(gradescope=True))
    install(root, tmp_path / "out/private/ex01-autograder.zip")
    kit.save(root / "submission_metadata.json", "{}")
    hog = "def conv2d(x, w):\n    return [np.ones(2**22) for _ in range(40)]"
    answers = {"size-answer": PROBE.format(root=str(root)), "conv-answer": hog}
    results = submit(root, kit.filled(solution, answers | {"count-answer": "cont = 1"}))
    receipt, held, *tests = results["tests"]
    assert results["score"] == 0  # which overrides the sum of the tests
    assert [(test["score"], test["visibility"]) for test in tests] == [
        (n, "after_published") for n in (1, 0, 0)
    ]
    assert receipt["visibility"] == "visible" and "must be named count" in receipt["output"]
    assert "HELD" in held["name"] and "MB of memory" in held["output"]

    settings = json.loads((root / "source/settings.json").read_bytes())
    kit.save(root / "source/settings.json", settings | {"seconds": 3600, "wall_seconds": 15})
    results = submit(root, kit.filled(solution, kit.RIGHT | {"conv-answer": "while True: pass"}))
    assert [test["score"] for test in results["tests"][2:]] == [1, 0, 0]
    assert {reason.split(":")[0] for reason in results["extra_data"]["held"]} == {"conv", "count"}


def test_a_variant_gets_the_same_marks_in_the_upload_and_on_gradescope(root, tmp_path):
    kit.need_sandbox()
    public = kit.ROOT / "solutions/03_padding_and_stride.ipynb"
    private = tmp_path / "private" / public.name

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def answers(solution):
        return {c.id: c.source for c in read_assignment(solution).cells if c.role == "answer"}

    run("assign", public, "--variant", "--gradescope", "--seed", 10**15, "--out", tmp_path)
    posted = json.loads((tmp_path / public.name).read_bytes())
    stale = {name: answers(public)[name] for name in ("input_widths-answer", "same_padding-answer")}
    handed_in = {
        "doejo_11": kit.edited(posted, answers(private) | stale),
        "lial_12": kit.filled(public, answers(public)),  # the wrong sheet
    }
    source = kit.zipped(tmp_path / "in.zip", {f"{k}_5_hw.ipynb": v for k, v in handed_in.items()})
    roster = 'Student,ID,hw (9)\nPoints Possible,,17\n"Doe, Jo",11,\n"Li, Al",12,\n'
    arguments = "--roster", kit.save(tmp_path / "r.csv", roster), "--out", tmp_path / "marks"
    said = run("grade", private, source, *arguments)
    assert "lial_12, total: This is the wrong sheet" in said
    assert re.search("Repeats a solution.*\n  Doe, Jo: .*input_widths", said)
    assert [row["hw (9)"] for row in kit.rows(tmp_path / "marks/upload.csv")] == ["17", "11"]
    assert "no score" in run("check", kit.save(tmp_path / "mine.ipynb", handed_in["doejo_11"]))

    install(root, private.with_name(f"{public.stem}-autograder.zip"))
    results = submit(root, handed_in["doejo_11"])
    scored = [test for test in results["tests"] if test["max_score"]]
    assert results["score"] == 11
    row = kit.grades(tmp_path / "marks")["doejo_11"]
    columns = [q.name for q in read_assignment(private).tests]
    assert [test["score"] for test in scored] == [float(row[name]) for name in columns]
    assert {test["visibility"] for test in scored} == {"after_published"}
    assert "wrong sheet" in submit(root, handed_in["lial_12"])["tests"][1]["output"]


def test_gradescope_credits_an_attempt_and_charges_its_fault_once(root, tmp_path):
    solution = kit.ROOT / "solutions/07_lenet5.ipynb"
    assign([solution], tmp_path, Options(gradescope=True))
    install(root, tmp_path / "private/07_lenet5-autograder.zip")
    answers = {
        "table_conv-answer": load("table_conv").solution.replace("return ", "return {}[0] + "),
        "subsample-answer": load("subsample").solution.replace("+ bias", "+ 0 * bias"),
        "my_lenet5-answer": load("my_lenet5").solution,
    }
    posted = json.loads((tmp_path / solution.name).read_bytes())
    results = submit(root, kit.edited(posted, answers))
    earned = [test["score"] for test in results["tests"] if test["score"]]
    assert earned == [1, 1, 4]  # what `grade` gives in test_part_marks.py
    assert results["score"] == 6

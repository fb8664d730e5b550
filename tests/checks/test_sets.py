"""The exercise notebooks, their solutions and the catalogue of questions agree.

Cells are run here by `exec`, which is quick. nbval runs the same notebooks in a real kernel.
"""

import linecache
import re
import subprocess
import sys
from importlib import import_module

import nbformat
import numpy as np
import pytest

from cnnlab import check
from cnnlab.checks import catalogue
from cnnlab.checks.form import id_of
from cnnlab.course import BOOK
from cnnlab_grader.handout.blank import handout

SOLUTIONS = sorted((BOOK / "solutions").glob("*.ipynb"))
each_set = pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)


def cells(path):
    return nbformat.read(path, as_version=4).cells


def marks(cell):
    return cell.metadata.get("nbgrader", {})


def is_test(cell):
    return marks(cell).get("grade") and not marks(cell).get("solution")


def results(path):
    namespace = {"__name__": "__main__"}
    for cell in cells(path):
        if is_test(cell):
            yield eval(cell.source, namespace)
        elif cell.cell_type == "code":
            # As IPython does, so that the check can see that a function's source is blank.
            name = f"<{path.parent.name} {path.stem} {cell.id}>"
            linecache.cache[name] = (0, None, cell.source.splitlines(keepends=True), name)
            exec(compile(cell.source, name, "exec"), namespace)


def exercise(path):
    return BOOK / "exercises" / path.name


def test_the_sets_are_those_of_the_questions():
    pages = [f"{folder.name}.ipynb" for folder in catalogue.sets()]
    assert [path.name for path in SOLUTIONS] == pages
    assert sorted(path.name for path in (BOOK / "exercises").glob("*.ipynb")) == pages


def test_the_example_in_the_manual():
    assert check("c1_parameters", 156).points == 1


@each_set
def test_both_notebooks_are_in_step_with_the_questions(path, monkeypatch):
    monkeypatch.syspath_prepend(BOOK / "tools")
    remedy = f"Run: python tools/make_sets.py {path.stem}"
    made = import_module("make_sets").solutions(BOOK / "questions" / path.stem)["cells"]
    saved = [(cell.id, cell.source, cell.metadata) for cell in cells(path)]
    assert saved == [(cell["id"], cell["source"], cell["metadata"]) for cell in made], remedy
    assert exercise(path).read_text("utf-8") == handout(path), remedy


@each_set
def test_a_learner_finds_the_solutions_titled_and_without_stubs_or_markers(path):
    shown = re.sub(r"(?s)<!--.*?-->", "", "\n".join(cell.source for cell in cells(path))).strip()
    assert shown.startswith("# Solutions ")
    assert not re.search(r"(?m)BEGIN |END |YOUR CODE|[=:] \.\.\.[,}]?$|^ *\.\.\.$", shown)
    assert cells(exercise(path))[0].source.startswith("# Exercises ")
    assert f"(../solutions/{path.name})" in exercise(path).read_text("utf-8")


@each_set
def test_the_solution_earns_full_marks_as_its_saved_outputs_say(path):
    saved = [cell.outputs[-1].data["text/plain"] for cell in cells(path) if is_test(cell)]
    for result, shown in zip(results(path), saved, strict=True):
        assert result.points == result.max_points == float(shown), result.message


@each_set
def test_the_untouched_exercise_earns_nothing(path):
    verdicts = {(result.points, result.verdict) for result in results(exercise(path))}
    assert verdicts == {(0, "not attempted")}


@each_set
def test_the_code_in_which_bugs_are_to_be_found_fails_with_a_diagnosis(path):
    for script in catalogue.scripts(path.stem):
        found = catalogue.load(id_of(script))
        namespace = {"np": np}
        for listing in re.findall(rf"(?s)```python\n(def {found.id}\(.*?)```", found.wording):
            exec(listing, namespace)
            result = check(found.id, namespace[found.id])
            assert result.points == 0 and result.mistake, result.message
            credits = {mistake.credit for mistake in found.names["MISTAKES"]}
            assert 0.5 in credits, "mending one of two bugs earns half"
            assert max(credits) <= 0.75, (
                "and mending both, with a new slip, at most a slip's credit"
            )


@each_set
def test_no_worked_solution_or_rubric_is_handed_out(path):
    text = exercise(path).read_text("utf-8")
    assert not re.search(r"Worked solution|Model answer|\*\*Rubric\.\*\*|BEGIN [A-Z]", text)


@each_set
def test_nbgrader_accepts_the_metadata(path):
    nbgraderformat = pytest.importorskip("nbgrader.nbgraderformat")
    for notebook in (path, exercise(path)):
        nbgraderformat.MetadataValidator().validate_nb(nbformat.read(notebook, as_version=4))


def test_nbgrader_hands_out_the_title_and_the_stubs_but_no_solution():
    steps = pytest.importorskip("nbgrader.preprocessors")
    notebook = nbformat.read(BOOK / "solutions/03_padding_and_stride.ipynb", as_version=4)
    for step in (steps.ClearSolutions, steps.ClearMarkScheme):
        notebook, _ = step().preprocess(notebook, {})
    text = "\n".join(cell.source for cell in notebook.cells)
    assert text.startswith("# Exercises 3.")
    assert "def strided_conv(x, kernel, stride, padding):" in text and '{"a": ...,' in text
    assert not re.search(r"Solutions 3|Worked solution|Model answer|np.pad|<!--|-->", text)


def test_the_checker_and_every_set_up_need_only_numpy():
    """JupyterLite has to fetch each compiled package that is imported."""
    code = """
import sys
sys.modules.update(dict.fromkeys(["matplotlib", "PIL", "scipy", "psutil"]))
from cnnlab.checks import catalogue, check
for folder in catalogue.sets():
    exec(catalogue.read_set(folder).set_up)
for question in catalogue.bundled():
    check(question.id, 0)._repr_html_()
"""
    subprocess.run([sys.executable, "-c", code], check=True)

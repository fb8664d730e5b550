"""A variant, from `assign` to its marks."""

import json
import re

import nbformat
import numpy as np
import pytest
from grader import kit
from typer.testing import CliRunner

from cnnlab.checks import catalogue, check, check_form
from cnnlab.checks.form import id_of
from cnnlab.cli import app
from cnnlab_grader.assign import Options, assign_variant
from cnnlab_grader.handout.assignment import read_assignment
from cnnlab_grader.handout.variant import picked, variant

SOLUTIONS = kit.ROOT / "solutions"
PUBLIC = SOLUTIONS / "03_padding_and_stride.ipynb"
SEED = 987654321987654321


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def vary(tmp_path, monkeypatch):
    """`assign --variant` without its trial run, which takes a kernel."""
    monkeypatch.setattr("cnnlab_grader.run.rehearsal.try_solution", lambda job: None)
    monkeypatch.setattr("cnnlab_grader.run.sandbox.prepare", lambda *_, **__: None)

    def write(solutions, seed=1, questions=()):
        return assign_variant(solutions, tmp_path, Options(), seed, questions)

    return write


def test_a_variant_is_marked_privately_and_its_feedback_names_mistakes(tmp_path):
    kit.need_sandbox()
    run("assign", PUBLIC, "--variant", "--seed", SEED, "--out", tmp_path)
    private, posted = tmp_path / "private" / PUBLIC.name, tmp_path / PUBLIC.name
    secret = rf"{SEED}|draw\(|PRIVATE|Worked solution|Rubric|cnnlab\.hint|score_card|\"public\""
    assert not re.search(secret, posted.read_text("utf-8"))

    def hand_in(student, source, **others):
        answers = {cell.id: cell.source for cell in nbformat.read(source, 4).cells} | others
        notebook = nbformat.read(posted, 4)
        for cell in notebook.cells:
            if cell.id.endswith("-answer") and cell.cell_type == "code":
                cell.source = answers[cell.id]
        (tmp_path / "in").mkdir(exist_ok=True)
        nbformat.write(notebook, tmp_path / "in" / f"{student}.ipynb")

    least, most = catalogue.draw("input_widths", SEED).expected
    hand_in("right", private)
    printing = catalogue.load("strided_conv", SEED).solution.replace("return ", "result = ")
    slips = {
        "input_widths-answer": f"input_widths = {least, most + 1}",
        "strided_conv-answer": f"{printing}\n    print(result)",
    }
    hand_in("slip", private, **slips)
    hand_in("public", PUBLIC)
    run("grade", private, tmp_path / "in", "--out", tmp_path / "marks", "--jobs", 1)
    names = [question.id for question in catalogue.bundled(3)]
    grades = kit.grades(tmp_path / "marks")
    earned = {who: sum(float(row[name]) for name in names) for who, row in grades.items()}
    slip = check(catalogue.draw("input_widths", SEED), (least, most + 1))
    assert (earned["right"], earned["slip"]) == (15, 13.5 + slip.points)
    assert 0 < slip.points < 1 and earned["public"] < 0.3 * 15
    (page,) = (tmp_path / "marks/feedback").glob("slip*.html")
    assert "one too many" in page.read_text("utf-8")


@pytest.mark.parametrize("chapter", [*range(1, 9), 16, "A"])
def test_students_are_told_of_form_alone_and_the_public_solutions_fail(chapter, capsys):
    names = [id_of(path) for path in catalogue.scripts(chapter)]
    own, public = {}, {}
    earned = worth = 0
    for cell in json.loads(variant(names, f"2-{SEED}"))["cells"]:
        if cell["cell_type"] != "code":
            continue
        if not cell["id"].endswith("-check"):
            exec(cell["source"], own)
            name = cell["id"].removesuffix("-answer")
            exec(catalogue.load(name).solution if name in names else cell["source"], public)
            continue
        visible, _, hidden, _ = cell["source"].split("\n")
        exec(visible, own)
        assert capsys.readouterr().out.startswith("The form is right."), visible
        assert eval(hidden, own)
        result = eval(hidden, public)
        earned, worth = earned + result.points, worth + result.max_points
    assert earned < 0.3 * worth


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((-5, "a number"), "The form is right"),
        ((..., "a number"), "still `...`"),
        (("5", "a number"), "should be a number, but is text"),
        (({"a": 1}, {"a": "a list of numbers"}), '"a" should be a list of numbers'),
        (({"A": 1}, {"a": "a number"}), "the keys 'a'"),
        ((print, "a number", (1,)), "returns None"),
        ((lambda x: x / 0, "a number", (1,)), "ZeroDivisionError"),
        ((lambda x: [x, 2], "2 results", (np.ones(2),)), "The form is right"),
    ],
)
def test_the_form_check_says_what_is_amiss(arguments, said, capsys):
    check_form(*arguments)
    assert said in capsys.readouterr().out


def test_an_exam_takes_its_questions_from_several_sets(tmp_path, vary):
    sets = [PUBLIC, SOLUTIONS / "07_lenet5.ipynb"]
    vary(sets, SEED, ["3.2, my_lenet5", "output_sizes"])
    cells = nbformat.read(tmp_path / "exam.ipynb", 4).cells
    asked = [(c.source.split()[1], c.id[:-9]) for c in cells if c.id.endswith("-question")]
    order = ["output_sizes", "table_conv", "subsample", "my_lenet5"]
    assert asked == list(zip(["1.", "2.", "3.", "4."], order))
    assert any("**For questions 2 to 4.** LeNet-5 is built" in cell.source for cell in cells)
    with pytest.raises(ValueError, match="in none of the solutions"):
        picked(["4.1"], order)


def test_a_variant_is_made_again_by_its_seed_and_never_replaced(tmp_path, vary):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}

    vary([PUBLIC])
    before = files()
    vary([PUBLIC])
    with pytest.raises(ValueError, match="never replaced"):
        vary([PUBLIC], seed=2)
    assert files() == before
    (tmp_path / "private" / PUBLIC.name).unlink()
    with pytest.raises(ValueError, match="is not this variant"):
        vary([PUBLIC], seed=2)


def test_a_stopped_run_leaves_no_half_made_variant(tmp_path, vary, monkeypatch):
    def write_only_private(path, content):
        if path.parent.name != "private":
            raise KeyboardInterrupt
        kit.save(path, content)

    monkeypatch.setattr("cnnlab_grader.assign.write_whole", write_only_private)
    with pytest.raises(KeyboardInterrupt):
        vary([PUBLIC])
    assert not list(tmp_path.rglob("*.ipynb"))


@pytest.mark.parametrize("changed", ["output_sizes-question", "output_sizes-check", "title"])
def test_a_teachers_rewording_is_not_dropped_in_silence(tmp_path, vary, changed):
    notebook = json.loads(PUBLIC.read_bytes())
    [cell] = [cell for cell in notebook["cells"] if cell["id"] == changed]
    cell["source"] = "".join(cell["source"]) + "\n# As in class"
    with pytest.raises(ValueError, match=r"cell \d+.* is not as the book has it"):
        vary([kit.save(tmp_path / "mine/set.ipynb", notebook)])


def test_a_variant_of_the_second_release_still_gives_full_marks(tmp_path, second_release):
    page = PUBLIC.name
    options = "--variant", "--seed", SEED, "--out", tmp_path
    kit.run_release(
        second_release, tmp_path, "assign", second_release / "solutions" / page, *options
    )
    assert_right_and_blank(tmp_path, tmp_path / "private" / page, (tmp_path / page).read_bytes())


def test_a_solution_of_the_first_release_still_gives_full_marks(tmp_path, first_release):
    blank = (first_release / "exercises" / PUBLIC.name).read_bytes()
    assert_right_and_blank(tmp_path, first_release / "solutions" / PUBLIC.name, blank)


def assert_right_and_blank(folder, solution, blank):
    assignment = read_assignment(solution)
    right = {cell.id: cell.source for cell in assignment.cells if cell.role == "answer"}
    kit.save(folder / "in/blank.ipynb", blank)
    kit.save(folder / "in/right.ipynb", kit.edited(json.loads(blank), right))
    run("grade", solution, folder / "in", "--out", folder / "marks", "--no-sandbox")
    totals = [row["total"] for row in kit.grades(folder / "marks").values()]
    assert totals == ["0", f"{sum(test.points for test in assignment.tests):g}"]


def test_an_old_seed_makes_its_old_variant_and_the_report_gives_the_public_share(vary, tmp_path):
    solution = SOLUTIONS / "10_fast_convolution.ipynb"
    book = catalogue.load("matrix_sizes").wording.splitlines()[0]
    report = " ".join(vary([solution], SEED))
    assert "older edition" in report and "solutions are public: all" in report
    assert json.dumps(book, ensure_ascii=False)[1:-1] in (tmp_path / solution.name).read_text(
        "utf-8"
    )

    solution = SOLUTIONS / "11_looking_inside.ipynb"
    report = " ".join(vary([solution], f"2-{SEED}"))
    assert "older edition" not in report
    assert re.search(r"public for \d+ of its \d+ points \(\d+%\): top_patch, cases_kept", report)

"""Part marks that need a look at the student's code, which `grade` takes in the sandbox."""

import nbformat
import pytest
from grader import kit
from typer.testing import CliRunner

from cnnlab.checks.catalogue import load, script
from cnnlab.cli import app

EXPECTED = {
    # Its table_conv raises, its subsample lacks a bias, and its my_lenet5 is right.
    "lenet": {
        "table_conv": ("return ", "return {}[0] + ", 1),
        "subsample": ("+ bias", "+ 0 * bias", 1),
        "my_lenet5": ("", "", 4),
    },
    # A forbidden call costs the answer that makes it, and not one that calls that answer.
    "forbidden": {
        "table_conv": ("return ", "cnnlab.conv2d(maps, weight[None])\n    return ", 0),
        "subsample": ("", "", 2),
        "my_lenet5": ("", "", 4),
    },
    "model": {"mended_loop": ("dict(model.parameters)", "model", 4)},
    "import": {"max_pool": ("np.zeros", "zeros", 2.5)},
}


@pytest.mark.parametrize("edits", EXPECTED.values(), ids=EXPECTED)
def test_grade_gives_the_part_marks_of_self_study(edits, tmp_path):
    kit.need_sandbox()
    name = f"{script(next(iter(edits))).parent.name}.ipynb"
    notebook = nbformat.read(kit.ROOT / "exercises" / name, 4)
    cells = {cell.id: cell for cell in notebook.cells}
    for question, (old, new, _) in edits.items():
        cells[f"{question}-answer"].source = load(question).solution.replace(old, new)
    (tmp_path / "in").mkdir()
    nbformat.write(notebook, tmp_path / "in/ann.ipynb")

    arguments = [kit.ROOT / "solutions" / name, tmp_path / "in", "--out", tmp_path / "marks"]
    result = CliRunner().invoke(app, ["grade", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    (row,) = kit.grades(tmp_path / "marks").values()
    assert {question: float(row[question]) for question in edits} == {
        question: points for question, (_, _, points) in edits.items()
    }

"""Hand-outs hold no secrets, and a question that cannot be graded is refused with the reason."""

import json
import re

import nbformat
import pytest
from grader import kit
from grader.kit import answer, cell, essay, graded, notebook

from cnnlab_grader.assign import Options, assign
from cnnlab_grader.handout.assignment import read_assignment
from cnnlab_grader.handout.blank import handout

FUNCTION = 'def f(x):\n    """Doc."""\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION'


def sources(tmp_path, *cells):
    made = handout(kit.save(tmp_path / "s.ipynb", notebook(*cells)))
    return [item.source for item in nbformat.reads(made, 4).cells]


def test_every_secret_is_removed(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\nsecret ![](attachment:b.png)\n=== END MARK SCHEME ==="
    task = cell("t", f"Do ![](attachment:a.png)\n{scheme}", "markdown", task=True, points=2)
    task["attachments"] = {"a.png": {"image/png": "shown"}, "b.png": {"image/png": "secret"}}
    ran = cell("ran", "x = 1")
    ran["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "secret"}]
    ran["metadata"]["note"] = "secret"
    solution = kit.ten_points(
        task,
        ran,
        essay("why", 1, "secret"),
        cell("worked", "secret", "markdown", solution=True),
        cell("worked-2", scheme, "markdown", task=True, points=0),
        cell("nbgrader", "# BEGIN SOLUTION (1)\nsecret = 1\n#END SOLUTION", solution=True),
        cell("unmarked", "secret = 2", solution=True),
    )
    solution["metadata"]["widgets"] = {"state": "secret"}
    text = handout(kit.save(tmp_path / "s.ipynb", solution))
    nbformat.validate(json.loads(text))
    assert "shown" in text and "count > 0" in text and "YOUR ANSWER HERE" in text
    for secret in ("secret", "156", "ndindex", "BEGIN", "worked"):
        assert secret not in text


@pytest.mark.parametrize(
    ("source", "stub"),
    [
        (FUNCTION, 'def f(x):\n    """Doc."""\n    ...  # YOUR CODE HERE'),
        (
            "### BEGIN SOLUTION\nscratch = 1\nf = scratch\n### END SOLUTION",
            "f = ...  # YOUR CODE HERE",
        ),
        ("def f(x, y=2):\n    return x", "def f(x, y=2):\n    ...  # YOUR CODE HERE"),
        (
            "class f(Base):\n    @property\n    def size(self): return 1\n    def _pad(x): pass",
            "class f(Base):\n    @property\n    def size(self):\n        ...  # YOUR CODE HERE",
        ),
        ("f = [..., ...]\n### BEGIN SOLUTION\nf = [1, 2]\n### END SOLUTION", "f = [..., ...]"),
    ],
)
def test_stubs(tmp_path, source, stub):
    assert sources(tmp_path, cell("a", source, solution=True), graded("q", 1, "f"))[0] == stub


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([cell("a", "x = 1")], "no question"),
        ([cell("a", FUNCTION), graded("q", 1, "f")], "cell 1: .* not marked as an answer"),
        ([cell("a", "### BEGIN SOLUTION\nf = 1", solution=True)], "has no END SOLUTION"),
        ([graded("q", 1, "1\n### END HIDDEN TESTS")], "has no BEGIN"),
        ([graded("q", 1, "1"), graded("q", 1, "1")], "same grade_id"),
        ([graded("q", -1, "1")], "points"),
        ([graded("total", 1, "1")], "its own column"),
        ([graded("q", 1, "### AUTOTEST x")], r"cell 1 \(q\): AUTOTEST"),
        ([graded("q", 1, "from cnnlab.checks import Value as V\nV('q', 1, 5)")], "its answer"),
        ([kit.text("t", "Why?\n\n**Rubric.** 1 point: so"), essay("q", 1)], "cell 1, a rubric"),
        ([cell("t", "# cnnlab: test width\nassert width")], "cell 1 must have one label"),
        ([graded("q", 1, "import cnnlab.checks as c\nc.draw('q', 12)")], "its answer"),
        (
            [answer("a", "x = 1"), cell("t", "# cnnlab: test q, 1 point, forbidden conv2d\nx")],
            "cell 2 .* `forbidden` is enforced while a test calls a function",
        ),
        ([graded("q", 1, "assert (")], r"cell 1 \(q\)"),
        ([answer("a", "def f(): pass"), graded("q", 1, "inspect.getsource(f)")], "the code of `f`"),
        (
            [answer("a", "x = 1"), graded("p", 1, "x"), answer("b", "x = 2"), graded("q", 1, "x")],
            "both define the answer `x`",
        ),
    ],
)
def test_faults_that_can_be_read(tmp_path, cells, reason):
    with pytest.raises(ValueError, match=reason):
        sources(tmp_path, *cells)


@pytest.mark.parametrize(
    ("solution", "test", "reason"),
    [
        ("size = iter([5])", "assert size == 5", "list_iterator, where the test needs plain data"),
        ("def apply(f): return f(1)", "assert apply(abs)", "is not plain data"),
        ("marks = open('data.txt').read()", "assert marks", "FileNotFoundError.*--share"),
    ],
)
def test_faults_that_only_a_trial_shows(tmp_path, solution, test, reason):
    kit.save(tmp_path / "data.txt", "1")
    path = kit.save(tmp_path / "s.ipynb", notebook(answer("a", solution), graded("q", 1, test)))
    with pytest.raises(ValueError, match=f"(?s)question q cannot be graded.*{reason}"):
        assign([path], tmp_path / "out", Options())
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("assert callable(f)", r"blank hand-out earns 1 .* cell 2 \(q\)"),
        ("f, g = f, lambda: 2\nassert f() == 2 and g", "cannot replace a student's names"),
    ],
)
def test_a_test_that_cannot_tell_right_from_blank_is_refused(tmp_path, test, reason):
    functions = answer("a", "def g(): return 1\ndef f(): return g()")
    path = kit.save(tmp_path / "s.ipynb", notebook(functions, graded("q", 1, test)))
    with pytest.raises(ValueError, match=reason):
        assign([path], tmp_path / "out", Options())


def test_the_questions_in_the_teachers_guide_work(tmp_path):
    cells = kit.cells_in_guide("Your own questions")
    set_up = cell("set-up", "import numpy as np\nimport cnnlab")
    path = kit.save(tmp_path / "s.ipynb", notebook(set_up, *cells))
    assign([path], tmp_path / "out", Options(nbgrader=True))
    made, private = tmp_path / "out/s.ipynb", tmp_path / "out/private/s.ipynb"
    assert not re.search("15|reshape|reference|Rubric|cnnlab:", made.read_text("utf-8"))
    assert "cnnlab:" not in private.read_text("utf-8")
    assert handout(private) == made.read_text("utf-8")
    worth = {question.name: question.points for question in read_assignment(private).questions}
    assert worth == {"width": 2, "min_pool": 3, "why_pool": 1, "blur": 2}
    validator = pytest.importorskip("nbgrader.nbgraderformat").MetadataValidator()
    validator.validate_nb(nbformat.read(private, 4))


def test_nothing_is_overwritten_unasked(tmp_path):
    solution = kit.save(tmp_path / "ex.ipynb", kit.ten_points())
    target = kit.save(tmp_path / "out/ex.ipynb", "a learner's work")
    with pytest.raises(ValueError, match="--force"):
        assign([solution], target.parent, Options())
    with pytest.raises(ValueError, match="the solution itself"):
        assign([solution], tmp_path / "out/..", Options(force=True))
    with pytest.raises(ValueError, match="would show students the solution"):
        assign([solution], tmp_path / "new", Options(share=[tmp_path]))
    assert target.read_bytes() == b"a learner's work"
    assert assign([solution], target.parent, Options(force=True))[-1] == f"Wrote {target}"
    assert target.read_bytes() == handout(solution).encode()


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("markdown", "<!-- cnnlab written why, 1 point -->"),
        ("markdown", "<!-- cnnlab： written why, 1 point -->"),
        ("markdown", "<!--cnnlab:written why, 1 point-->"),
        ("markdown", "<!-- CNNLAB: Written why, 1 point -->"),
        ("markdown", "<!-- cnnlab: essay why, 1 point -->"),
        ("markdown", "<!-- written why, 1 point -->"),
        ("markdown", "<!--\ncnnlab: written why, 1 point\n-->"),
        ("markdown", "So. <!-- cnnlab: written why, 1 point -->"),
        ("markdown", "cnnlab written why, 1 point"),
        ("markdown", "**Begin mark scheme**"),
        ("code", "# cnnlab answer"),
        ("code", "# cnn-lab: answer"),
        ("code", "#cnnlab:answer"),
        ("code", "x = 1  # cnnlab: answer"),
        ("code", "# test width, 2 points"),
        ("code", "### BEGIN HIDDEN"),
        ("code", "### BEGIN HIDEN TESTS"),
        ("code", "# begin solution"),
        ("code", "### BEGIN_SOLUTION"),
        ("code", "# Hidden tests start here"),
        ("code", "# HIDDEN TESTS"),
        ("code", "x = 1  ### BEGIN SOLUTION"),
        ("markdown", "## Marking guide"),
        ("markdown", "Why pool? Rubric: a cost."),
        ("markdown", "> **Grading criteria** (2 points)"),
        ("markdown", "Sample answer - it shrinks"),
        ("markdown", "### Rubric for question 3"),
        ("markdown", "评分标准："),
        ("markdown", "1 point for a cost, and 1 point for a cause."),
        ("code", "# Solution: 15"),
    ],
)
def test_whatever_is_nearly_a_label_a_marker_or_a_rubric_is_refused(tmp_path, kind, line):
    with pytest.raises(ValueError, match=r"cell 3\b"):
        sources(tmp_path, *kit.two_questions()["cells"][:2], cell("x", f"{line}\nsecret", kind))


def test_ordinary_words_pass_and_so_does_what_is_declared_public(tmp_path):
    cells = [
        kit.text("a", "cnnlab uses NCHW. Test your solution.\n## Task 1, 2 points\nThe end."),
        cell("b", "# cnnlab counts from 0\nstart_test = 64  # hidden\n# Start of the loop"),
        kit.text("c", "<!-- cnnlab: public -->\nRubric: a point for each idea."),
    ]
    assert sources(tmp_path, *cells, essay("q", 1))[2] == "Rubric: a point for each idea."


def test_the_report_lists_the_questions_and_says_what_is_public(tmp_path):
    book = read_assignment(kit.ROOT / "solutions/02_convolution.ipynb")
    first = book.tests[0]
    cells = book.notebook["cells"][: first.index + 1]
    path = kit.save(tmp_path / "s.ipynb", notebook(*cells, essay("why", 2.5)))
    lines = [" ".join(line.split()) for line in assign([path], tmp_path / "out", Options())]
    assert lines[:-1] == [
        f"s.ipynb: {first.points + 2.5:g} points",
        f"{first.name} {first.points:g} tested",
        "why 2.5 marked by you",
        f"The solutions are public for {first.points:g} of its {first.points + 2.5:g} points "
        f"({first.points / (first.points + 2.5):.0%}): {first.name}.",
    ]

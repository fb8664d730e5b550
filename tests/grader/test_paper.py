"""The paper has the questions and no secret. Its key has the answers, worked out."""

import base64
import html
import re

import pytest
from grader import kit
from grader.kit import answer, cell, essay, graded

from cnnlab.checks import catalogue
from cnnlab.checks.template import as_literal
from cnnlab_grader.assign import Options, assign, assign_variant
from cnnlab_grader.handout.assignment import read_assignment
from cnnlab_grader.paper.sheet import notebook_words, paper

PAPER = Options(paper=True)
SEED = 918273645546372


def words(page):
    """What a reader sees of a page."""
    body = page.partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def printed(tmp_path, *cells):
    solution = kit.save(tmp_path / "s.ipynb", kit.notebook(*cells, essay("why", 1)))
    return paper(read_assignment(solution)).decode()


def test_a_teachers_own_notebook(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ==="
    advice = kit.text("advice", "Press Shift+Enter.")
    advice["metadata"]["tags"] = ["screen-only"]
    solution = kit.ten_points(
        advice,
        cell("given", "sides = np.array([6, 7])"),
        answer("area", "area = sides.prod() * 101"),
        graded("area", 1, "assert area == 4242"),
        cell(
            "sketch",
            f"Sketch $x^2$ in a cell of your own.\n{scheme}",
            "markdown",
            task=True,
            points=2,
        ),
        cell("worked", "secret working", "markdown", solution=True),
        essay("why", 1.5, "secret rubric"),
    )
    report = assign([kit.save(tmp_path / "s.ipynb", solution)], tmp_path / "out", PAPER)
    page = (tmp_path / "out/s.html").read_text("utf-8")
    assert not re.search("secret|4242|156|ndindex|assert|import|Shift|YOUR", page)
    assert "<msup>" in page and "sides = np.array([6, 7])" in words(page)
    total, *points = map(float, re.findall(r"([\d.]+) points?", words(page)))
    assert points == [1, 6, 3, 1, 2, 1.5] and total == sum(points)
    assert any("cell of your own" in line for line in report)

    key = words((tmp_path / "out/private/s-key.html").read_text("utf-8"))
    for secret in ("area = 4242", "ndindex", "secret scheme", "secret working", "secret rubric"):
        assert secret in key


def test_an_exam_and_its_key_are_of_one_draw(tmp_path):
    solution = kit.ROOT / "solutions/03_padding_and_stride.ipynb"
    report = assign_variant([solution], tmp_path, PAPER, SEED, ["output_sizes,same_size_claim"])
    page = (tmp_path / "exam.html").read_text("utf-8")
    key = words((tmp_path / "private/exam-key.html").read_text("utf-8"))
    assert not re.search(rf"(?i){SEED}|cell|check|rubric|solution|\$|\.\.\.", words(page))
    assert not any("On the paper" in line for line in report)
    drawn = catalogue.load("output_sizes", SEED)
    assert drawn.wording.partition(".")[0] in words(page)
    assert re.search("a _+ b _+ c _+ d _+", words(page))
    assert as_literal(drawn.names["ANSWER"]) in key and "Rubric" in key
    assert re.search(r"Variant \w+", words(page))[0] in key


def test_the_key_gives_the_part_marks_that_the_grader_would(tmp_path):
    value = (
        'slip = Mistake("one out", "Count again.", {"h": 41, "w": 5}, credit=0.75)\n'
        'cnnlab.check(Value("size", 1, {"h": 42, "w": 5}, mistakes=[slip]), size)'
    )
    function = (
        'square = Mistake("squared", "Add.", lambda x: x * x, credit=0.5)\n'
        'question = Function("twice", 1, lambda x: 2 * x, lambda rng: [(3,)], mistakes=[square])\n'
        "cnnlab.check(question, twice)"
    )
    imports = "import cnnlab\nfrom cnnlab.checks import Function, Mistake, Value\n"
    solution = kit.notebook(
        answer("size", 'size = {"h": 42, "w": 5}'),
        graded("size", 4, "", imports + value),
        answer("twice", "def twice(x):\n    return x + x"),
        graded("twice", 3, "", function),
    )
    assign([kit.save(tmp_path / "s.ipynb", solution)], tmp_path / "out", PAPER)
    key = words((tmp_path / "out/private/s-key.html").read_text("utf-8"))
    assert "1.5 one out h: 41" in key and "w: 5" not in key
    assert "1.5 squared" in key
    assert "one out" not in (tmp_path / "out/s.html").read_text("utf-8")


def test_pictures_are_inside_the_page(tmp_path):
    kit.save(tmp_path / "a b.png", b"beside")
    text = kit.text("t", '![](attachment:c.png) ![](a%20b.png) <img width=9 src="a b.png">')
    text["attachments"] = {"c.png": {"image/png": base64.b64encode(b"attached").decode()}}
    sources = re.findall(r'src="data:image/png;base64,(.*?)"', printed(tmp_path, text))
    assert list(map(base64.b64decode, sources)) == [b"attached", b"beside", b"beside"]


@pytest.mark.parametrize("address", ["https://example.org/a.png", "attachment:a.png", "s.ipynb"])
def test_a_picture_that_is_not_at_hand_is_refused(tmp_path, address):
    with pytest.raises(ValueError, match="cell 1 shows the picture"):
        printed(tmp_path, kit.text("t", f"![]({address})"))


@pytest.mark.parametrize("leak", ["**Rubric.** 1 point: so", "<!-- cnnlab writen why, 1 point -->"])
def test_what_the_handout_refuses_is_not_printed(tmp_path, leak):
    solution = kit.save(tmp_path / "s.ipynb", kit.two_questions(kit.text("t", leak)))
    with pytest.raises(ValueError, match="cell 5"):
        assign([solution], tmp_path / "out", PAPER)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["s.html", "private/s-key.html"])
def test_an_edited_page_is_not_replaced_unasked(tmp_path, name):
    edited = kit.save(tmp_path / "out" / name, "the teacher's changes")
    with pytest.raises(ValueError, match="--force"):
        assign([kit.save(tmp_path / "s.ipynb", kit.two_questions())], tmp_path / "out", PAPER)
    assert edited.read_text() == "the teacher's changes"


def test_the_core_sets_make_no_mention_of_a_notebook():
    for path in sorted((kit.ROOT / "solutions").glob("0[1-7]*.ipynb")):
        assert not notebook_words(read_assignment(path))


def test_every_formula_in_the_books_questions_is_typeset():
    for path in sorted((kit.ROOT / "solutions").glob("*.ipynb")):
        seen = words(paper(read_assignment(path)).decode())
        assert not re.search(r"\$|\\[a-z]", seen), path.name

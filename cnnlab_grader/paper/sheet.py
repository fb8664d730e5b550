"""The paper that students write on. Its words all come from the hand-out, so it holds no secret."""

import ast
import re
from dataclasses import dataclass, field

from markupsafe import Markup

from cnnlab_grader.handout import regions
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.names import tree_of
from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.paper import printing

SCREEN_ONLY = "screen-only"  # the tag of a cell that is left off the paper
LEAST_LINES = 4  # of room for working, below what is given
MOST_LINES = 22  # of room for one answer, so that it fits on a page

_BOOKS_INSTRUCTIONS = ("how-to", "score", "score-card")  # the ids of its cells about Jupyter
_BOOKS_POINTS = re.compile(r"^\*[\d.]+ points?(, written)? · difficulty [★☆]+\*$", re.MULTILINE)
_TITLE = re.compile(r"\A\s*# .+")
_PROMPTS = re.compile(f" *(?:{regions.CODE_PROMPT}|{regions.TEXT_PROMPT})")
_CODE_GAP = re.compile(r"^ *\.\.\.$", re.MULTILINE)
# A `...` that ends a value. One in an index, as in x[..., 0], is code and is kept.
_VALUE_GAP = re.compile(r"(?P<index>[\w)\]]\[[^]]*\]|^ *\.\.\.$)|\.\.\.(?=[]),}]|$)", re.MULTILINE)
_BLANK_DICT = re.compile(r'\A\w+ = \{\s*(?:"[^"]*": \.\.\.,?\s*)+\}\Z')
_NOTEBOOK_WORDS = re.compile(
    r"\b(?:the check|(?:next|this|following) cell|cell (?:above|below|of your own)|notebook)\b",
    re.IGNORECASE,
)


@dataclass
class Block:
    """A cell as it is printed: wording, or with `is_box` the place for an answer."""

    html: Markup
    is_box: bool = False
    lines: int = 0  # of room, below the html
    is_ruled: bool = False
    questions: list[Cell] = field(default_factory=list)  # whose points stand here


def paper(assignment: Assignment) -> bytes:
    """Return the page to print."""
    groups: list[list[Block]] = [[]]  # wording stays on one page with the box that follows it
    for cell in _printed_cells(assignment):
        for block in _blocks(cell, assignment):
            ends_preamble = len(groups) == 1 and block.html.startswith("<h")
            if ends_preamble:
                groups.append([])
            groups[-1].append(block)
            if block.is_box:
                groups.append([])
    return printing.page("sheet.html", assignment, groups=list(filter(None, groups)))


def notebook_words(assignment: Assignment) -> list[str]:
    """Return a line for each printed cell whose words assume that students have a notebook."""
    return [
        f'On the paper, {cell.place} still says "{found[0]}". You may want to reword it.'
        for cell in _printed_cells(assignment)
        if cell.role != "test" and (found := _NOTEBOOK_WORDS.search(assignment.blanks[cell.index]))
    ]


def _printed_cells(assignment: Assignment) -> list[Cell]:
    """Return the hand-out's cells, without those that are of use only on a screen."""
    cells = []
    for index in assignment.blanks:
        cell = assignment.cells[index]
        tags = assignment.notebook["cells"][index]["metadata"].get("tags") or []
        is_for_screen = SCREEN_ONLY in tags or cell.id in _BOOKS_INSTRUCTIONS
        if cell.role not in ("text", "setup") or not is_for_screen:
            cells.append(cell)
    return cells


def _blocks(cell: Cell, assignment: Assignment) -> list[Block]:
    """Return what is printed for a cell, which may be nothing."""
    text = assignment.blanks[cell.index]
    questions = [q for q in assignment.questions if _place_of(q, assignment) == cell.index]
    if cell.role == "setup":
        return [] if _only_imports(text) else [Block(printing.code(text))]
    if cell.role in ("answer", "written"):
        return [_answer_box(cell, assignment, questions)]

    blocks = []
    if cell.role in ("text", "task"):
        text = _BOOKS_POINTS.sub("", _without_title(text, assignment))
        blocks.append(Block(printing.prose(text, cell, assignment)))
    if questions:  # a task, or a test that reads no answer
        blocks.append(Block(Markup(), True, _room(questions), is_ruled=True, questions=questions))
    return blocks


def _answer_box(cell: Cell, assignment: Assignment, questions: list[Cell]) -> Block:
    """Return the box for an answer, with as much of the answer as the hand-out gives."""
    given = _PROMPTS.sub("", assignment.blanks[cell.index]).strip()
    if not cell.is_code:
        html = printing.prose(given, cell, assignment)
        return Block(html, True, _room(questions), is_ruled=True, questions=questions)

    given = _BLANK_DICT.sub(_a_key_a_line, given)
    given = _VALUE_GAP.sub(lambda match: match["index"] or "_" * 10, given)
    given = re.sub(r"(?m)= _+$", "=", given)  # a whole value may need the whole box
    pieces = _CODE_GAP.split(given)
    if len(pieces) == 1:
        html = printing.code(given) if given else Markup()
        lines = max(LEAST_LINES, _room(questions) - given.count("\n"))
        return Block(html, True, lines, questions=questions)

    code_lines = len(cell.source.split("\n")) - len(given.split("\n"))
    lines = _room(questions, code_lines) // (len(pieces) - 1)
    gap = Markup('<div class="line"></div>') * lines
    return Block(gap.join(map(printing.code, pieces)), True, questions=questions)


def _a_key_a_line(blank_dict: re.Match[str]) -> str:
    """Return each key of a dict on a line of its own, with room to write its value by hand."""
    keys = re.findall(r'"([^"]*)"', blank_dict[0])
    width = max(map(len, keys))
    return "\n".join(f"{key:{width}}  {'_' * 40}" for key in keys)


def _room(questions: list[Cell], code_lines: int = 0) -> int:
    """Return how many lines an answer gets: more for more points, and for more code."""
    points = sum(question.points for question in questions)
    return round(min(MOST_LINES, max(3 + 2.5 * points, 4 + 1.5 * code_lines)))


def _place_of(question: Cell, assignment: Assignment) -> int:
    """Return the cell in which a question is answered."""
    return max(assignment.inputs.get(question.index, {}).values(), default=question.index)


def _without_title(text: str, assignment: Assignment) -> str:
    """Return a cell's text without the assignment's title, which heads the page."""
    title = _TITLE.match(text)
    is_title = title and title[0].replace("`", "").strip() == f"# {assignment.title}"
    return _TITLE.sub("", text) if is_title else text


def _only_imports(source: str) -> bool:
    """Return whether a cell has nothing but imports and IPython's commands."""
    return all(
        isinstance(node, ast.Import | ast.ImportFrom) or "get_ipython()" in ast.unparse(node)
        for node in tree_of(source).body
    )

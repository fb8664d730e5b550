"""Find answers that repeat a solution to the letter. They are listed, and cost nothing."""

import ast
import re
from collections import defaultdict

from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.book import solution_paths
from cnnlab_grader.handout.names import names_in, statements
from cnnlab_grader.handout.notebooks import Cell, cells_of, parse
from cnnlab_grader.run.cell_map import CellMap

Solutions = dict[str, set[str]]  # for each answer's name, the texts that solutions have for it
DISTINCTIVE = 200  # characters, past which two people do not write the same by chance


def distinctive_solutions(assignment: Assignment) -> Solutions:
    """Return those answers, of this solution and of the book's, that nobody would hit on."""
    wanted = {*assignment.answers, *(question.name for question in assignment.questions)}
    book = [path.read_bytes() for path in solution_paths()]
    related = [text for text in book if any(f'"{name}"'.encode() in text for name in wanted)]
    own = _answer_texts(assignment.cells)
    wordings = (assignment.wording(question.index) for question in assignment.questions)
    asked = "".join("".join(wordings).split())

    found = defaultdict(set)
    for texts in [own, *(_answer_texts(cells_of(parse(text))) for text in related)]:
        for name in wanted & texts.keys():
            text = texts[name]
            if text.startswith("def "):
                # Mending a given function leads everyone to the same lines.
                is_given = f"def{name}(" in asked
                is_distinctive = len(text) > DISTINCTIVE and not is_given
            else:
                is_other_sheets = text != own.get(name) and len(text) > len(name) + 8
                is_distinctive = len(text) > DISTINCTIVE or is_other_sheets
            if is_distinctive:
                found[name].add(text)
    return dict(found)


def repeats(cells: CellMap, solutions: Solutions) -> list[str]:
    """Return the names of the answers that are a solution's, but for comments and spacing."""
    if cells.is_the_solution:
        return ["the solution notebook itself"]
    own = _answer_texts(cells.cells)
    prose = _words(" ".join(cell.source for cell in cells.cells if not cell.is_code))
    written = {question.name for question in cells.assignment.written}
    names = []
    for name, texts in sorted(solutions.items()):
        is_quoted = name in written and any(text[20:150] in prose for text in texts)
        if own.get(name) in texts or is_quoted:
            names.append(name)
    return names


def _answer_texts(cells: list[Cell]) -> dict[str, str]:
    """Return each written answer, and each definition without its docstring, by name."""
    texts = {}
    for cell in cells:
        if cell.role == "written" and not cell.is_code:
            texts[cell.name] = _words(cell.source.rpartition("BEGIN SOLUTION")[2])
        if not cell.is_code or cell.role == "test":
            continue
        for node in statements(cell.source):
            if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
                node.body = node.body[1:] or node.body
            if isinstance(node, ast.FunctionDef | ast.Assign):
                text = ast.unparse(node)
                texts |= dict.fromkeys(names_in(text).binds, text)
    return texts


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))

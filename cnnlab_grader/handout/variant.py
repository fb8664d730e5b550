"""A private solution notebook: the book's questions, drawn anew and marked by hidden tests."""

import json
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from cnnlab.checks import Function, catalogue, sheet
from cnnlab.checks.cases import generator
from cnnlab.checks.exercise import Exercise
from cnnlab.checks.form import id_of
from cnnlab.checks.outline import form_of
from cnnlab.checks.seeds import Seed, split
from cnnlab_grader.handout import book
from cnnlab_grader.handout.assignment import read_assignment
from cnnlab_grader.handout.notebooks import Cell

LONGEST_EXAMPLE = 400  # characters of arguments in a visible test
HOW_TO = (
    "These questions are not quite those of the book. Their numbers differ, and so may the task: "
    "read each one afresh, with its docstring.\n\n"
    "Replace each `...` with your answer, and run that cell with Shift+Enter. The cell below it "
    "checks only that your answer has the right *form*. Whether it is right is marked after you "
    f"hand in.\n\n{sheet.WRITING}\n\n"
    "Before you hand in this `.ipynb` file, choose Run > Run All Cells, and save it."
)


def questions_in(solution: Path) -> list[str]:
    """Return the ids of a solution notebook's questions.

    A variant is drawn from the book, so a notebook with any cell of the teacher's own is refused.
    """
    assignment = read_assignment(solution)
    original = {_content(cell) for cell in book.all_cells()}
    for cell in assignment.cells:
        if cell.source.strip() and _content(cell) not in original:
            raise ValueError(
                f"Cannot vary {solution}: {cell.place} is not as the book has it, and a variant "
                "would drop the change. Vary the book's present notebook, which `cnnlab lab` puts "
                "in solutions/. Then edit the private notebook, and give it to assign with --force."
            )
    return [question.name for question in assignment.questions]


def _content(cell: Cell) -> tuple[object, ...]:
    return cell.source.strip(), cell.role, cell.points


def picked(wanted: list[str], available: list[str]) -> list[str]:
    """Return the ids of these questions, each once and after the answers that it calls."""
    names: list[str] = []
    for name in (id_of(catalogue.script(each)) for each in wanted):
        if name not in available:
            raise ValueError(f"The question {name!r} is in none of the solutions that you named.")
        needs = catalogue.load(name).needs
        names += [*picked(needs, available + needs), name]
    return list(dict.fromkeys(names))


def too_new_for(names: list[str], seed: Seed) -> list[str]:
    """Return those of these questions that vary only with a seed of a later edition."""
    edition, _ = split(seed)
    return [name for name in names if catalogue.load(name).varies_since > edition]


def variant(names: list[str], seed: Seed, exam: str = "") -> str:
    """Return the text of the solution notebook. An `exam` has that title, and its own numbering."""
    paths = [catalogue.script(name) for name in names]
    sets = {path.parent: catalogue.read_set(path.parent) for path in paths}
    first = paths[0].parent
    title = exam or f"Homework {catalogue.set_number(first)}. {sets[first].title}"
    fingerprint = sha256(repr((seed, names)).encode()).hexdigest()[:6]
    warning = f"# PRIVATE: the solution to grade with\n\nDo not post it. Its seed is {seed}."
    set_ups = dict.fromkeys(exercise_set.set_up for exercise_set in sets.values())
    cells = [
        sheet.explanation("private", warning, ""),
        sheet.text("title", f"# {title}\n\nVariant {fingerprint}."),
        sheet.text("how-to", HOW_TO),
        sheet.code("set-up", "\n".join([*set_ups, "from cnnlab.checks import check_form"])),
    ]
    for folder, group in groupby(enumerate(paths, 1), lambda pair: pair[1].parent):
        numbered = dict(group)
        if conventions := sets[folder].conventions:
            scope = _scope(list(numbered)) if exam else ""
            cells.append(sheet.text(f"conventions-{min(numbered)}", scope + conventions))
        for count, path in numbered.items():
            number = f"{count}." if exam else catalogue.number(path)
            cells += _question_cells(id_of(path), number, seed)
    return json.dumps(sheet.notebook(cells), ensure_ascii=False, indent=1) + "\n"


def _scope(numbers: list[int]) -> str:
    """Return the words that say which of an exam's questions some conventions are for."""
    if len(numbers) == 1:
        return f"**For question {numbers[0]}.** "
    return f"**For questions {numbers[0]} to {numbers[-1]}.** "


def _question_cells(name: str, number: str, seed: Seed) -> list[sheet.Cell]:
    exercise = catalogue.load(name, seed)
    test = ""
    if exercise.question:
        hidden = f'cnnlab.check(cnnlab.checks.draw("{name}", {json.dumps(seed)}), {name})'
        test = f"{_form_check(exercise)}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return sheet.question_cells(exercise, number, test)


def _form_check(exercise: Exercise) -> str:
    """Return the visible test, which tells a student only whether an answer has the right form."""
    question = exercise.question
    form = "a function"
    example = ""
    if isinstance(question, Function):
        case = min(question.cases(generator(exercise.id)), key=lambda case: len(_code(case)))
        if len(_code(case)) <= LONGEST_EXAMPLE:
            form = form_of(question.reference(*case))
            example = f", example={_code(case)}"
    elif "ANSWER" in exercise.names:
        form = form_of(exercise.names["ANSWER"])
    return f"check_form({exercise.id}, {json.dumps(form)}{example})"


def _code(value: Any) -> str:
    """Return Python that makes this argument."""
    if isinstance(value, np.ndarray):
        kind = "" if value.dtype in (float, int, bool) else f", np.{value.dtype}"
        return f"np.array({value.tolist()}{kind})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_code(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_code, value))
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    return repr(value.item() if isinstance(value, np.generic) else value)

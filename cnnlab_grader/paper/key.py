"""The key to a paper: each answer as its value or its code, and how to give part marks."""

import re
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from cnnlab.checks import credit
from cnnlab.checks.template import as_literal
from cnnlab_grader.handout import regions
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.paper import printing
from cnnlab_grader.run import encoding
from cnnlab_grader.run.folder import lay_out
from cnnlab_grader.run.rehearsal import PATIENCE
from cnnlab_grader.run.results import Scheme
from cnnlab_grader.run.student import Student
from cnnlab_grader.run.worker import Job

LONGEST_VALUE = 1000  # characters; for a longer one, the key shows the code that makes it
_EDITION = re.compile(r"^Variant \w+\.$", re.MULTILINE)  # which tells a key's paper from others
_SCALE = {
    credit.DETAIL: "right but for a detail",
    credit.SLIP: "the right method, with one step wrong",
    credit.MOST: "one of several steps or rules missed",
    credit.HALF: "one of two ideas",
    credit.SOME: "sound work that misses the main idea",
    credit.MISUNDERSTANDING: "real work on a wrong idea",
}


@dataclass(frozen=True)
class Entry:
    """What the key says of one question."""

    question: Cell
    answers: list[Markup]
    notes: list[Markup]
    scheme: Scheme | None


def key(job: Job, schemes: dict[str, Scheme]) -> bytes:
    """Return the key's page. This runs the solution, to find the values of its answers."""
    assignment = job.assignment
    values = _values(job)
    shown: set[int] = set()  # a cell that serves several questions stands under the first
    entries = []
    for question in assignment.questions:
        answers = _answer_cells(question, assignment)
        own_notes = assignment.explanations(question.index)
        entries.append(
            Entry(
                question,
                [_answer(cell, assignment, values) for cell in answers if cell.index not in shown],
                [_secret(cell, assignment) for cell in own_notes if cell.index not in shown],
                schemes.get(question.name),
            )
        )
        shown |= {cell.index for cell in answers + own_notes}
    edition = _EDITION.search("\n".join(assignment.blanks.values()))
    scale = {Fraction(share).limit_denominator(100): words for share, words in _SCALE.items()}
    return printing.page(
        "key.html", assignment, entries=entries, edition=edition and edition[0], scale=scale
    )


def _answer_cells(question: Cell, assignment: Assignment) -> list[Cell]:
    if question.role != "test":
        return [question]
    indices = set(assignment.inputs[question.index].values())
    return [assignment.cells[index] for index in sorted(indices)]


def _answer(cell: Cell, assignment: Assignment, values: dict[str, str]) -> Markup:
    """Return the values of a cell's answers if they all have one to show, or else the cell."""
    names = [name for name, index in assignment.answers.items() if index == cell.index]
    if cell.role == "answer" and all(name in values for name in names):
        return printing.code("\n".join(values[name] for name in names))
    if cell.role == "task":
        return _secret(cell, assignment)
    whole = "\n".join(line for part in regions.split(cell.source) for line in part.lines)
    return printing.code(whole) if cell.is_code else printing.prose(whole, cell, assignment)


def _secret(cell: Cell, assignment: Assignment) -> Markup:
    """Return what students do not get of a Markdown cell, as HTML."""
    return printing.prose(regions.secret(cell.source), cell, assignment)


def _values(job: Job) -> dict[str, str]:
    """Return a line `name = value` for each answer that is plain data, and short enough to read."""
    assignment = job.assignment
    program = {
        cell.index: regions.public(cell.source) if cell.role == "test" else cell.source
        for cell in assignment.cells
        if cell.is_code
    }
    lines = {}
    with tempfile.TemporaryDirectory(dir=job.launcher.library.parent) as folder:
        lay_out(Path(folder), job.shared, [], "")
        with closing(Student(program, job.launcher, Path(folder), PATIENCE)) as solution:
            for name, index in sorted(assignment.answers.items(), key=lambda item: item[1]):
                solution.run_to(index + 1)
                reply = solution.ask({"do": "fetch", "name": name})
                with suppress(ValueError, KeyError):  # it is, or holds, a function or an object
                    lines[name] = _assignment(name, encoding.decode(reply["value"]))
    return {name: line for name, line in lines.items() if len(line) <= LONGEST_VALUE}


def _assignment(name: str, value: Any) -> str:
    """Return `name = value`, with a line for each row of a matrix."""
    start = f"{name} = "
    if isinstance(value, np.ndarray) and value.size > LONGEST_VALUE:
        raise ValueError("too long to show")
    text = as_literal(value)
    if text.startswith("[["):
        text = text.replace("], [", "],\n" + " " * len(start) + " [")
    return start + text

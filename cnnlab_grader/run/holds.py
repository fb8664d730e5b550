"""Decide which marks are held for the teacher.

A question that lost marks is held if code for it could not run here, if its answer is missing
though the student worked on it, or if something that they handed in was not read. Untouched work,
and work that ran and is wrong, is never held. Each reason is a sentence for teacher and student.
"""

import re
from collections.abc import Iterator

from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.run import work
from cnnlab_grader.run.cell_map import CellMap
from cnnlab_grader.run.faults import Obstacle
from cnnlab_grader.run.results import TOTAL, Mark, Outcome
from cnnlab_grader.run.student import Student

WRONG_SHEET = "This is the wrong sheet: its questions are not those set."


def hold_tests(outcome: Outcome, cells: CellMap, student: Student) -> None:
    """Hold the tests whose lost marks are in doubt, and make their messages give the cause."""
    for test in cells.assignment.tests:
        mark = outcome.marks[test.name]
        if mark.points >= test.points:
            continue
        if cells.is_asked_otherwise(test.index):
            outcome.hold(TOTAL, WRONG_SHEET)
        positions = work.code_work(cells, test)
        if positions:
            for reason in _explain(mark, test, positions, cells, student):
                outcome.hold(test.name, reason)
        elif mark.obstacle:
            outcome.marks[test.name] = Mark(0, "Not attempted.", attempted=False)


def hold_unread(outcome: Outcome, questions: list[Cell], unread: list[str]) -> None:
    """Hold each lost mark and empty written answer, as the files `unread` may hold the work."""
    if not unread:
        return
    reason = f"Handed in, but not read: {', '.join(unread[:3])}."
    for question in (question for question in questions if question.points):
        if question.role == "test":
            if outcome.marks[question.name].points < question.points:
                outcome.hold(TOTAL, reason)
        elif not outcome.answers[question.name].text or question.name in outcome.holds:
            outcome.hold(question.name, reason)


def _explain(
    mark: Mark, test: Cell, positions: list[int], cells: CellMap, student: Student
) -> list[str]:
    """Return the reasons to hold a test that the student worked on, the true cause first."""
    if mark.is_forbidden:
        lines = [line for position in positions for line in work.own_lines(cells, position)]
        if any(re.search(r"\bassert", line) for line in lines):
            return ["It makes a forbidden call, but perhaps only to check its own result."]
        return []

    obstacles = list(_obstacles(mark, test, cells, student))
    reasons = [sentence for _, sentence in obstacles]
    limits = [obstacle for obstacle, _ in obstacles if obstacle.is_limit]
    if mark.missing:
        reasons += _why_missing(mark.missing[0], positions, cells, student, bool(obstacles))
    if limits or mark.missing:
        mark.message = " ".join(reasons)
        if mark.missing:
            mark.detail = ""  # which could only say that the test found nothing
        mark.mistake = limits[0].text if limits else "answer not found"
        mark.attempted = True
    elif not mark.attempted:
        mark.message = "The answer is unfinished."
        mark.mistake = "unfinished"
        mark.attempted = True
    return reasons


def _obstacles(
    mark: Mark, test: Cell, cells: CellMap, student: Student
) -> Iterator[tuple[Obstacle, str]]:
    """Yield what stopped the code above a test, a later try at its answer, or the answer itself."""
    end = cells.position_of(test.index)
    answers = cells.assignment.inputs[test.index].keys()
    for position, obstacle in sorted(student.obstacles.items()):
        if position < end or cells.binds[position] & answers:
            who = f"Cell {position + 1}" if position >= 0 else "The set-up"
            yield obstacle, f"{who} {obstacle.text}."
    if mark.obstacle:
        yield Obstacle(mark.obstacle, mark.hit_limit), f"The answer {mark.obstacle}."


def _why_missing(
    name: str, positions: list[int], cells: CellMap, student: Student, is_explained: bool
) -> list[str]:
    """Return the sentences that say what became of an answer, if no obstacle has said so."""
    if is_explained:
        return [f"So {name} is missing."]
    for position in positions:
        fault = student.faults.get(position, "")
        if fault and "NotImplementedError" not in fault:
            return [f"Cell {position + 1} {fault}.", f"So {name} is missing."]
    where = f"cell {positions[0] + 1}"
    if not cells.cells[positions[0]].is_code:
        where += ", which is text and is not run"
    return [f"The answer must be named {name}, which is missing, but there is work in {where}."]

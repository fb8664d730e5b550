"""review.html, where the teacher marks. It gets its data as JSON, and draws one answer at a time.

A field named `..._html` is safe HTML. The page's script treats every other as text.
"""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cnnlab_grader.handout import regions
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.reports import edits, pages
from cnnlab_grader.reports.gradebook import Record, Score
from cnnlab_grader.reports.mark_sheet import MarkSheet, Typed
from cnnlab_grader.reports.markdown import as_code, to_html
from cnnlab_grader.reports.received import copy_to_open
from cnnlab_grader.reports.store import Store
from cnnlab_grader.run.results import HIDDEN, TOTAL

Json = dict[str, Any]
SCRIPTS = ("edits.js", "review.js")
# The groups of a test's answers, after those of its mistakes.
_GROUPS = {
    "wrong": "Other lost marks",
    "blank": "Not attempted",
    "right": "Full marks",
    "unread": "Not graded",
}


def review_page(
    store: Store,
    records: list[Record],
    sheet: MarkSheet,
    lists: dict[str, list[str]],
    changes: list[str],
) -> bytes:
    """Return the teacher's page, and copy the students' files to where it links."""
    assignment = store.assignment
    data = {
        "format": edits.FORMAT,
        "folder": store.id,
        "taken": sorted(sheet.taken()),
        "most": assignment.points,
        "students": [_student(record, store.out) for record in records],
        "questions": [
            _question(assignment, question, [record.scores[number] for record in records], sheet)
            for number, question in enumerate(assignment.questions)
        ],
    }
    templates = files("cnnlab_grader.reports") / "templates"
    script = "\n".join((templates / name).read_text("utf-8") for name in SCRIPTS)
    return pages.render(
        "review.html",
        assignment,
        data=data,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        folder=store.out.resolve().name,
        lists=lists,
        changes=changes,
        failures=_hidden_failures(records).most_common(pages.LISTED),
    )


def _student(record: Record, out: Path) -> Json:
    held = record.held
    waiting = record.waiting
    answers = [
        _row(record, score.question.name, score.typed, held)
        | _answer(score)
        | {"is_waiting": score.question.name in waiting and not record.outcome.problem}
        for score in record.scores
    ]
    return {
        "student": record.student,
        "name": record.name,
        "page": quote(record.page),
        "status": record.status,
        "files": [
            [file.label.original, quote(copy_to_open(out, record.student, file))]
            for file in record.submission.files
        ],
        "answers": answers,
        "total": _row(record, TOTAL, record.whole, held) | {"points": record.sum},
    }


def _row(record: Record, name: str, typed: Typed, held: dict[str, list[str]]) -> Json:
    return _typed(typed) | {"version": record.versions[name], "held": held.get(name, [])}


def _typed(typed: Typed) -> Json:
    return {"marks": typed.opinions, "comment": typed.comment, "is_stale": typed.stale}


def _answer(score: Score) -> Json:
    answer: Json = {"points": score.points, "answer_html": pages.answer_html(score)}
    if score.mark:
        answer |= {"tested": score.mark.points, "said": score.mark.detail or score.mark.message}
    elif not all(is_code for is_code, _ in score.answer.cells):
        answer["source"] = score.answer.text
    return answer


def _question(
    assignment: Assignment, question: Cell, scores: list[Score], sheet: MarkSheet
) -> Json:
    is_test = question.role == "test"
    wording = re.sub(r"\A#+ .*", "", assignment.wording(question.index))
    return {
        "name": question.name,
        "title": assignment.question_titles[question.name],
        "most": question.points,
        "is_test": is_test,
        "wording_html": to_html(wording),
        "key_html": _solution_html(assignment, question) if is_test else _rubric_html(question),
        "test": question.source if is_test else "",
        "worked_html": _worked_html(assignment, question),
        "rule": _typed(sheet.rule(question.name)),
        "groups": _groups(question, scores, sheet) if is_test else [],
    }


def _groups(question: Cell, scores: list[Score], sheet: MarkSheet) -> list[Json]:
    """Return the students who made each mistake, the commonest first, and then all the others."""
    by_mistake = defaultdict(list)
    others: dict[str, list[int]] = {kind: [] for kind in _GROUPS}
    for student, score in enumerate(scores):
        mark = score.mark
        if mark is None:
            others["unread"].append(student)
        elif mark.points >= question.points:
            others["right"].append(student)
        elif not mark.mistakes:
            others["wrong" if mark.attempted else "blank"].append(student)
        else:
            for mistake in mark.mistakes:
                by_mistake[mistake].append(student)
    groups = [
        {"title": mistake, "students": students, "rule": _typed(sheet.rule(question.name, mistake))}
        for mistake, students in sorted(by_mistake.items(), key=lambda pair: -len(pair[1]))
    ]
    return groups + [{"title": _GROUPS[k], "students": some} for k, some in others.items() if some]


def _solution_html(assignment: Assignment, test: Cell) -> str:
    indices = sorted(set(assignment.inputs[test.index].values()))
    return as_code("\n\n".join(_unmarked(assignment.cells[index]) for index in indices))


def _rubric_html(question: Cell) -> str:
    secret = [part.text for part in regions.split(question.source) if part.kind]
    rubric = "\n\n".join(secret) if secret or question.role == "task" else question.source
    return as_code(rubric) if question.is_code else to_html(rubric)


def _worked_html(assignment: Assignment, question: Cell) -> str:
    worked = assignment.explanations(question.index)
    return to_html("\n\n".join(regions.secret(cell.source) for cell in worked))


def _unmarked(cell: Cell) -> str:
    """Return all of a cell but its BEGIN and END lines."""
    return "\n".join(line for part in regions.split(cell.source) for line in part.lines)


def _hidden_failures(records: list[Record]) -> Counter[tuple[str, str]]:
    """Count the students who failed at each hidden line of each question's test."""
    failures = Counter[tuple[str, str]]()
    for record in records:
        for name, mark in record.outcome.marks.items():
            line = re.search(r"\(line \d+: (.*)\)", mark.detail)
            if line and mark.cause == HIDDEN:
                failures[name, line[1]] += 1
    return failures

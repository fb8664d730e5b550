"""The pages for a student and for the class. Jinja escapes every value in them."""

import statistics
from collections import Counter
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.reports.gradebook import Record, Score
from cnnlab_grader.reports.markdown import as_code, to_html

LISTED = 10  # the commonest mistakes on a page
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("cnnlab_grader.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_PAGES.filters.update(points=lambda value: f"{round(value, 2):g}", link=quote)
_PAGES.filters.update(mean=statistics.fmean, median=statistics.median, markdown=to_html)


def feedback_page(assignment: Assignment, record: Record) -> bytes:
    """Return a student's page. It has only their work and marks, so no secret can be in it."""
    return render("student.html", assignment, record=record, answer_html=answer_html)


def answer_html(score: Score) -> Markup:
    """Return a student's answer with its pictures: prose rendered, and code as it was typed."""
    answer = score.answer
    shown = Markup()
    for is_code, text in answer.cells or [(True, answer.text)]:
        if text not in ("", "[picture]"):
            shown += as_code(text) if is_code else to_html(text, keep_lines=True)
    for number, picture in enumerate(answer.pictures, 1):
        shown += Markup('<img src="{}" alt="Picture {} of the answer">').format(picture, number)
    return shown


def summary(assignment: Assignment, record: Record) -> str:
    """Return the gist of a student's page, in plain text."""
    titles = assignment.question_titles
    lines = [f"{record.sum:g} of {assignment.points:g} points."]
    for score in record.scores:
        if score.has_lost_marks or score.comment:
            said = score.mark.message if score.mark and score.has_lost_marks else ""
            points = f"{score.points or 0:g} of {score.question.points:g}"
            lines.append(f"{titles[score.question.name]}: {points}. {said} {score.comment}")
    lines.append(record.whole.comment)
    return "\n".join(" ".join(line.split()) for line in lines if line)


def class_page(assignment: Assignment, everyone: list[Record]) -> bytes:
    """Return the page of counts. It has no name and no hidden test, so it is safe to show."""
    records = [record for record in everyone if record.total is not None]
    totals = [record.sum for record in records]
    questions = []
    mistakes = Counter[tuple[str, str]]()
    for number, question in enumerate(assignment.questions):
        # A total that the teacher typed leaves its unmarked questions with nothing to count.
        scores = [
            record.scores[number]
            for record in records
            if record.waiting or record.scores[number].points is not None
        ]
        points = [score.points for score in scores if score.points is not None]
        questions.append((question, Counter(score.kind for score in scores), points))
        for mark in (score.mark for score in scores if score.has_lost_marks):
            if mark and (cause := mark.mistake or mark.cause):
                mistakes[question.name, cause] += 1
    return render(
        "class.html",
        assignment,
        totals=totals,
        bins=_histogram(totals, assignment.points),
        questions=questions,
        mistakes=mistakes.most_common(LISTED),
        handed_in=len(everyone),
        is_unfinished=any(record.waiting for record in records),
    )


def _histogram(totals: list[float], most: float) -> list[tuple[str, int]]:
    """Return each tenth of full marks, and how many totals are in it. The last includes 100%."""
    tenths = Counter(min(9, int(10 * total / (most or 1) + 1e-9)) for total in totals)
    labels = [*(f"{start}–{start + 9}" for start in range(0, 90, 10)), "90–100"]
    return [(label, tenths[tenth]) for tenth, label in enumerate(labels)]


def render(template: str, assignment: Assignment, **values: Any) -> bytes:
    """Return a page. Its template gets these values, and the assignment's titles and points."""
    page = _PAGES.get_template(template).render(
        values, title=assignment.title, most=assignment.points, titles=assignment.question_titles
    )
    return page.encode()

"""Check answers, and keep the score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

from cnnlab.checks import markup
from cnnlab.checks.catalogue import bundled, find, number, script
from cnnlab.checks.marking import mark
from cnnlab.checks.questions import Question
from cnnlab.checks.result import Result, record


class Row(NamedTuple):
    """One line of a score card."""

    question: str
    points: float
    max_points: float
    verdict: str
    number: str = ""

    @property
    def label(self) -> str:
        return f"{self.number} {self.question}".strip()


UNCHECKED = "not checked"
_RUN_ALL = (
    "A check counts once it has been run since Python started. Your saved answers are not lost: "
    "choose Run > Run All Cells to mark them all."
)
_latest: dict[str, Row] = {}


def check(question: str | Question, answer: object) -> Result:
    """Mark an answer, and name its mistake. End a cell with this call, or print its result.

    Args:
        question: The id of a question in the book, or a question of your own.
        answer: A value, or a function without brackets after its name.
    """
    found = find(question)
    result = replace(mark(found, answer), asked=found)
    record(result)
    _latest[found.id] = Row(found.id, result.points, result.max_points, result.verdict)
    if isinstance(question, str) and result.attempted and not result:
        offer = markup.text(f'For a hint, run cnnlab.hint("{found.id}") in a new cell.')
        return replace(result, evidence=result.evidence + offer)
    return result


@dataclass(frozen=True, repr=False)
class ScoreCard:
    """A table of marks: plain text in a terminal, HTML in a notebook."""

    rows: Sequence[Row]

    @property
    def total(self) -> str:
        earned = sum(row.points for row in self.rows)
        return f"{earned:g} of {sum(row.max_points for row in self.rows):g} points"

    def __repr__(self) -> str:
        width = max((len(row.label) for row in self.rows), default=0)
        lines = [
            f"{row.label:{width}}  {row.points:4g} / {row.max_points:<2g}  {row.verdict}"
            for row in self.rows
        ]
        if self.rows and all(row.verdict == UNCHECKED for row in self.rows):
            return f"No score yet. {_RUN_ALL}"
        return "\n".join([*lines, f"Total: {self.total}"])

    def _repr_html_(self) -> str:
        body = f'<table style="margin:6px 0 0 0">{"".join(map(_html_row, self.rows))}</table>'
        unchecked = sum(row.verdict == UNCHECKED for row in self.rows)
        if not unchecked:
            is_done = all(row.points == row.max_points for row in self.rows)
            colour = markup.GREEN if is_done else markup.BLUE
            return markup.panel(colour, f"Score: {self.total}", body)
        heading = "No score yet" if unchecked == len(self.rows) else f"Score so far: {self.total}"
        return markup.panel(markup.BLUE, heading, body + markup.text(_RUN_ALL))


def _html_row(row: Row) -> str:
    points = "–" if row.verdict == UNCHECKED else f"{row.points:g}"
    verdict = f"\N{CHECK MARK} {row.verdict}" if row.points == row.max_points else row.verdict
    cells = [row.label, f"{points} / {row.max_points:g}", verdict]
    html = "".join(f'<td style="text-align:left">{escape(cell)}</td>' for cell in cells)
    return f'<tr style="background-color:transparent">{html}</tr>'


def score_card(chapter: int | str | None = None) -> ScoreCard:
    """Return the latest mark for each of a chapter's questions, or for all that were checked."""
    if chapter is None:
        return ScoreCard(list(_latest.values()))
    rows = []
    for question in bundled(chapter):
        row = _latest.get(question.id, Row(question.id, 0, question.points, UNCHECKED))
        rows.append(row._replace(number=number(script(question.id))))
    return ScoreCard(rows)

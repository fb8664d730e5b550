"""What `check` returns: points for a grader, and feedback for a person."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from cnnlab.checks import markup
from cnnlab.checks.questions import Question

_recorded: ContextVar[list["Result"]] = ContextVar("recorded")


class Part(NamedTuple):
    """The mark for one part of an answer: its share of that part's points, and its mistake."""

    credit: float
    mistake: str | None = None


RIGHT = Part(1)


class Assessment(NamedTuple):
    """What was found in an answer, before that is turned into points."""

    parts: Sequence[Part]
    message: str
    evidence: str = ""

    @property
    def share(self) -> float:
        """The share of the points that the answer earns."""
        return sum(part.credit for part in self.parts) / len(self.parts)


@dataclass(frozen=True, repr=False)
class Result:
    """The mark for one answer. `print` gives its feedback, and `repr` its points.

    Attributes:
        question: The question's id.
        points: What the answer earns, out of `max_points`.
        message: Feedback that gives away neither an answer nor a case, so a grader can pass it on.
        mistake: The name of the first mistake that was recognised.
        evidence: HTML for the notebook alone, since it may show a case and its right output.
        parts: The mark for each part of the answer. The parts share the points equally.
        asked: The question itself, for a marking key.
    """

    question: str
    points: float
    max_points: float
    message: str
    mistake: str | None = None
    attempted: bool = True
    evidence: str = ""
    parts: Sequence[Part] = ()
    asked: Question | None = field(default=None, compare=False)

    @property
    def verdict(self) -> str:
        """A few words for a score card, such as "partly right: missing +1"."""
        if not self.attempted:
            return "not attempted"
        if self:
            return "correct"
        state = "partly right" if self.points else "not yet"
        return f"{state}: {self.mistake}" if self.mistake else state

    def __bool__(self) -> bool:
        """Return whether it has full marks, so that a teacher can write `assert check(...)`."""
        return self.points == self.max_points

    def __repr__(self) -> str:
        """Return the points alone, since nbgrader gives full marks to any other text."""
        return f"{self.points:g}"

    def __str__(self) -> str:
        return f"{self._heading(',')}. {self._feedback()}".strip()

    def _repr_html_(self) -> str:
        heading = self._heading(" \N{MIDDLE DOT}")
        feedback = self._feedback()
        body = (markup.text(feedback) if feedback else "") + self.evidence
        if self:
            return markup.panel(markup.GREEN, f"\N{CHECK MARK} {heading}", body)
        if self.attempted:
            return markup.panel(markup.RED, f"\N{BALLOT X} {heading}", body)
        return markup.panel(markup.GREY, heading, body)

    def _heading(self, separator: str) -> str:
        verdict = self.verdict[0].upper() + self.verdict[1:]
        return f"{verdict}{separator} {self.points:g} of {markup.count(self.max_points, 'point')}"

    def _feedback(self) -> str:
        if not self.attempted:
            return "Run your answer's cell, and then this one."
        return self.message.removeprefix("Correct.").lstrip()


def record(result: Result) -> None:
    """Add a result to the list of the `recording` that is under way, if there is one."""
    _recorded.get([]).append(result)


@contextmanager
def recording() -> Iterator[list[Result]]:
    """Collect the result of every `check`, even one in a loop or above an assert."""
    token = _recorded.set([])
    try:
        yield _recorded.get()
    finally:
        _recorded.reset(token)

"""What grading one submission found, in the form in which it is kept between runs."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

TOTAL = "total"  # stands in for a question's name where the whole submission is meant
HIDDEN = "a hidden test"


@dataclass
class Mark:
    """The outcome of one test. Only `detail` may give away a hidden test or a solution."""

    points: float
    message: str
    mistake: str | None = None  # for the class page, so it holds no name that a student chose
    attempted: bool = True
    cause: str = ""  # which visible test failed, to count for the class page
    detail: str = ""  # for the teacher alone
    missing: list[str] = field(default_factory=list)  # answers that are undefined or still blank
    is_forbidden: bool = False  # the answer called something that the question forbids
    obstacle: str = ""  # why the answer could not run here, as the end of a sentence
    hit_limit: bool = False  # that obstacle was a lack of time or memory
    blame: dict[str, float] = field(default_factory=dict)  # of an answer with parts: see `mistakes`

    @property
    def mistakes(self) -> dict[str, float]:
        """Each mistake that was recognised, and its share of the lost points."""
        if self.mistake in self.blame:
            return self.blame
        return {self.mistake: 1} if self.mistake else {}


@dataclass
class Answer:
    """What the student put for one question. `version` changes when that does."""

    text: str
    version: str
    pictures: list[str] = field(default_factory=list)  # as data: addresses
    is_written: bool = False  # the teacher is to mark it
    cells: list[tuple[bool, str]] = field(default_factory=list)  # if so: (is_code, text) of each


class PartMark(NamedTuple):
    """What one part of an answer earns with a foreseen mistake, and the values that show it."""

    points: float
    mistake: str
    values: list[str]


class Scheme(NamedTuple):
    """How the checker shares out a test's points."""

    parts: int  # which have equal shares
    follows: list[str]  # the parts that keep their points if they follow from a wrong one
    marks: list[PartMark]
    is_design: bool  # it has many right answers


@dataclass
class Outcome:
    """All that is known of one submission before the teacher has looked at it."""

    problem: str = ""  # why there are no marks
    file: int = 0  # which of the student's notebooks this is about
    others: list[int] = field(default_factory=list)  # further copies of this assignment
    marks: dict[str, Mark] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    holds: dict[str, list[str]] = field(default_factory=dict)  # reasons, by question or TOTAL
    repeats: list[str] = field(default_factory=list)  # answers that are a solution's, to the letter
    used_files: list[str] = field(default_factory=list)  # those handed in that the code opened
    notes: list[str] = field(default_factory=list)  # on cells that failed
    slowest: float = 0.0  # the seconds of the slowest cell or question
    teacher_files: list[str] = field(default_factory=list)  # those that the tests opened
    schemes: dict[str, Scheme] = field(default_factory=dict)  # by test, of the solution alone
    lasting: bool = True  # False if the fault was the grader's, so that the next run tries again

    @property
    def points(self) -> float:
        """The sum of the automatic marks."""
        return sum(mark.points for mark in self.marks.values())

    def hold(self, question: str, reason: str) -> None:
        """Add a reason to hold a question, or the TOTAL."""
        reasons = self.holds.setdefault(question, [])
        if reason not in reasons:
            reasons.append(reason)


def digest(*parts: bytes | str) -> str:
    """Return a fingerprint of some texts."""
    contents = (part.encode() if isinstance(part, str) else part for part in parts)
    hashes = (hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]

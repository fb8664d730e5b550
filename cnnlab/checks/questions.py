"""The three kinds of question: a value to work out, a function to write, a design to judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

Pictures = Mapping[str, Any]  # {title: array}
Case = tuple[Any, ...]  # the arguments of one call


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known way to be wrong.

    Args:
        name: A few words, under which a grader groups the answers that make it.
        message: What to tell the learner. It must not give the answer.
        like: For a `Value`, the wrong value; of a dict, only the keys concerned. For a
            `Function`, a wrong function that the answer agrees with. If the result is a tuple,
            that function may return `...` for the items that the mistake says nothing about.
        only_when: In place of `like`, a test of the arguments that is true of just the cases
            that the answer fails. That is an observation, so name and word it as one.
        credit: The share of the points, from 0 to 1, that an answer with this mistake keeps.
    """

    name: str
    message: str
    like: Any = None
    only_when: Callable[..., Any] | None = None
    credit: float = 0

    def __post_init__(self) -> None:
        _check_credit(self.name, self.credit)


class Wrong(Exception):
    """Raised to reject an answer.

    Args:
        name: The mistake's name, or None if it has none.
        message: What to tell the learner.
        pictures: Arrays to show with it, by title.
        credit: The share of the points, from 0 to 1, that the answer keeps.
    """

    def __init__(
        self, name: str | None, message: str, pictures: Pictures | None = None, credit: float = 0
    ) -> None:
        super().__init__(message)
        _check_credit(name, credit)
        self.name = name
        self.message = message
        self.pictures = pictures or {}
        self.credit = credit


class Unreadable(Wrong):
    """Raised to reject an answer that fails, or has the wrong form, before it can be judged."""


class WrongParts(Wrong):
    """Raised to reject some parts of an answer. `faults` has None for each part that is right."""

    def __init__(self, faults: Sequence[Wrong | None]) -> None:
        found = [fault for fault in faults if fault]
        message = "\n".join(fault.message for fault in found)
        super().__init__(found[0].name, message, found[0].pictures)
        self.faults = faults


class NotAttempted(Exception):
    """The answer is still the `...` that the hand-out came with."""


def _check_credit(name: str | None, credit: object) -> None:
    if not isinstance(credit, int | float) or not 0 <= credit <= 1:
        raise ValueError(
            f"The credit of {name!r} is a share of the points, from 0 to 1, and not {credit!r}."
        )


@dataclass(frozen=True, eq=False)
class Question:
    """What every question has.

    Args:
        id: Its name, which is also the name of its answer in the notebook.
        points: What a right answer earns.
        hints: What `hint` shows, one more at each call.
        book_answer: In a variant, the answer to the book's version, which earns nothing.
        solution: The code of a model answer. With it, a function whose fault is not known
            earns part marks by how much of the work it holds.
    """

    id: str
    points: float
    _: KW_ONLY
    hints: Sequence[str] = ()
    book_answer: Any = None
    solution: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.points, int | float) or not 0 < self.points < float("inf"):
            raise ValueError(f"{self.id!r} must be worth more than 0 points, not {self.points!r}.")


@dataclass(frozen=True, eq=False)
class Value(Question):
    """A question with one right answer.

    Args:
        expected: A number, word, shape or array, or a dict of them, which share the points.
        mistakes: The wrong values that are foreseen.
        tolerance: How far a float may be out, relative to its size if that is above 1.
            Integers must be exact.
        follows: For each key that is worked out from others, a function of the learner's dict
            that does so. A part that follows rightly from a wrong one keeps its points.
    """

    expected: Any
    _: KW_ONLY
    mistakes: Sequence[Mistake] = ()
    tolerance: float = 1e-4
    follows: Mapping[Any, Callable[[Mapping[Any, Any]], Any]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Function(Question):
    """A question whose answer is a function.

    Args:
        reference: A right function, which the answer must agree with.
        cases: Takes a random generator, and gives the argument tuples to compare them on.
        mistakes: The wrong functions, and patterns of failure, that are foreseen.
        forbidden: Library functions, classes or packages that the answer may not run, such as
            "conv2d", "Conv.forward" or "scipy.signal".
        tolerance: As for `Value`.
    """

    reference: Callable[..., Any]
    cases: Callable[[np.random.Generator], Iterable[Case]]
    _: KW_ONLY
    mistakes: Sequence[Mistake] = ()
    forbidden: Sequence[str] = ()
    tolerance: float = 1e-4


@dataclass(frozen=True, eq=False)
class Design(Question):
    """A question with many right answers.

    Args:
        judge: Takes the answer and a random generator. It raises `Wrong`, or returns what to
            say of a right answer: a sentence, or a sentence and pictures.
        forbidden: As for `Function`, if the answer is a function.
        keys: Those of the answer, if it is a dict. The judge is then given all of them, as they
            are spelt here, with `...` for any that is left out.
        earlier: The questions whose answers this one calls.
        stand_ins: Code that defines right answers to those, which take the place of faulty ones.
            It runs beside the learner's code, so it must be no secret.
    """

    judge: Callable[[Any, np.random.Generator], str | tuple[str, Pictures]]
    _: KW_ONLY
    forbidden: Sequence[str] = ()
    keys: Sequence[str] = ()
    earlier: Sequence[Question] = ()
    stand_ins: str = ""

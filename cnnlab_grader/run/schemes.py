"""A question's part marks, set out for a person who marks on paper."""

from collections.abc import Mapping
from typing import Any

from cnnlab.checks import Design, Function, Mistake, Value
from cnnlab.checks.compare import same
from cnnlab.checks.questions import Question
from cnnlab.checks.template import as_literal
from cnnlab_grader.run.results import PartMark, Scheme

LONGEST_VALUE = 160  # characters; a longer wrong answer is known by its mistake's name alone


def scheme_of(question: Question, points: float) -> Scheme:
    """Return what each foreseen mistake earns, the best first, in a test worth `points`."""
    expected = question.expected if isinstance(question, Value) else None
    parts = len(expected) if isinstance(expected, Mapping) else 1
    signs: dict[tuple[float, str], list[str]] = {}  # one mistake may have several forms
    for mistake in question.mistakes if isinstance(question, Value | Function) else []:
        found = _wrong_values(question, mistake) if isinstance(question, Value) else []
        if found or isinstance(question, Function):  # with some numbers, a mistake does no harm
            short = [text for text in found if len(text) <= LONGEST_VALUE]
            signs.setdefault((mistake.credit, mistake.name), []).extend(short)
    marks = [
        PartMark(credit * points / parts, name, list(dict.fromkeys(values)))
        for (credit, name), values in signs.items()
    ]
    marks.sort(key=lambda mark: -mark.points)
    follows = list(map(str, question.follows)) if isinstance(question, Value) else []
    return Scheme(parts, follows, marks, isinstance(question, Design))


def _wrong_values(question: Value, mistake: Mistake) -> list[str]:
    """Return what a student with this mistake writes, for each part that it makes wrong."""
    wrong: list[tuple[str, Any, Any]] = [("", question.expected, mistake.like)]
    if isinstance(question.expected, Mapping) and isinstance(mistake.like, Mapping):
        wrong = [(f"{k}: ", question.expected.get(k), like) for k, like in mistake.like.items()]
    return [
        label + as_literal(like)
        for label, right, like in wrong
        if like is not None and not same(right, like, question.tolerance)
    ]

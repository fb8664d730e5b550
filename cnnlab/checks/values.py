"""Assess a value. The feedback says where it is wrong, and never what would be right."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnnlab.checks import markup, slips
from cnnlab.checks.compare import describe, numeric, same, share_right, with_keys, wrong_cells
from cnnlab.checks.credit import SLIP
from cnnlab.checks.questions import Mistake, Value, Wrong
from cnnlab.checks.result import RIGHT, Assessment, Part

CARRIED_FORWARD = Mistake(
    "error carried forward",
    "This follows rightly from a part that is wrong, so it keeps its points. Mend that one first.",
    credit=1,
)


def assess_value(question: Value, answer: Any) -> Assessment:
    """Mark each part of the answer. One that is not a dict is a single part, with the key None."""
    if isinstance(question.expected, Mapping):
        answer = with_keys(question.expected, answer)
        if not isinstance(answer, Mapping):
            raise Wrong(None, _explain(question.expected, answer, question.tolerance))
    expected = _by_key(question, question.expected)
    answer = _by_key(question, answer)
    given = {key: _squeeze_leading(right, answer[key]) for key, right in expected.items()}
    faults = {
        key: value
        for key, value in given.items()
        if not same(expected[key], value, question.tolerance)
    }
    parts = dict.fromkeys(expected, RIGHT)
    lines = []
    pictures = []
    for key, value in faults.items():
        if mistake := _recognise(question, given, faults, key):
            parts[key] = Part(mistake.credit, mistake.name)
            line = mistake.message
        else:
            parts[key] = Part(_credit_for_numbers(expected[key], value, question.tolerance))
            line = _explain(expected[key], value, question.tolerance)
        lines.append(line if key is None else f"{key}: {line}")
        wrong = wrong_cells(expected[key], value, question.tolerance)
        if wrong is not None and wrong.size > 1:
            pictures.append(markup.picture(str(key or "yours"), value, wrong))
    extra_keys = set(answer) - set(expected)
    if faults and extra_keys:
        lines.append(f"Not asked for: {', '.join(sorted(map(repr, extra_keys)))}"[:200])
    message = "\n".join(lines) or "Correct."
    return Assessment(list(parts.values()), message, markup.side_by_side(pictures))


def _credit_for_numbers(right: Any, given: Any, tolerance: float) -> float:
    """Return the credit for those of a part's numbers that are right."""
    if isinstance(right, tuple):  # a shape, some of whose sizes can be copied from the question
        return 0
    return min(SLIP, share_right(right, given, tolerance))


def _by_key(question: Value, value: Any) -> Mapping[Any, Any]:
    return value if isinstance(question.expected, Mapping) else {None: value}


def _squeeze_leading(right: Any, given: Any) -> Any:
    """Drop leading axes of length 1 that are not asked for, such as an operator returns."""
    wanted = numeric(right)
    array = numeric(given)
    if wanted is None or array is None or not isinstance(given, np.ndarray):
        return given
    while array.ndim > wanted.ndim and len(array) == 1:
        array = array[0, ...]
    return array if array.ndim == wanted.ndim else given


def _recognise(
    question: Value, given: Mapping[Any, Any], faults: Mapping[Any, Any], key: Any
) -> Mistake | None:
    """Return the mistake that accounts for one wrong part, if any does."""
    foreseen = _foreseen(question, faults, key)
    if question.book_answer is not None:
        in_the_book = _by_key(question, question.book_answer)[key]
        if same(in_the_book, given[key], question.tolerance):
            return foreseen or slips.BOOK_ANSWER
    if _follows(question, given, key):
        return CARRIED_FORWARD
    return foreseen or slips.in_value(_by_key(question, question.expected)[key], given[key])


def _follows(question: Value, given: Mapping[Any, Any], key: Any) -> bool:
    """Return whether a part is worked out rightly from the learner's other parts."""
    if key not in question.follows:
        return False
    # A rule sees only parts of the right shape, as arrays, so it has no need to check them.
    usable = {
        name: numeric(value)
        for name, value in given.items()
        if wrong_cells(question.expected[name], value, question.tolerance) is not None
    }
    try:
        result = question.follows[key](usable)
    except KeyError:  # a part that it needs is blank, or of another shape
        return False
    exact = np.asarray(question.expected[key]).dtype.kind in "iu"
    tolerance = 1e-12 if exact else question.tolerance
    return bool(np.isfinite(result).all()) and same(result, given[key], tolerance)


def _foreseen(question: Value, faults: Mapping[Any, Any], key: Any) -> Mistake | None:
    """Of the mistakes that give this wrong part, return the one that best fits all the faults."""

    def fit(mistake: Mistake, part: Any) -> int:
        """Return 2 if the mistake gives that part exactly, 1 if to three decimals, else 0."""
        like = _by_key(question, mistake.like).get(part)
        if like is None:
            return 0
        tolerances = (1e-6, max(question.tolerance, 1e-3))
        return sum(same(like, faults[part], tolerance) for tolerance in tolerances)

    candidates = [mistake for mistake in question.mistakes if fit(mistake, key)]
    support = {mistake: sum(fit(mistake, part) for part in faults) for mistake in candidates}
    most = max(support.values(), default=0)
    best = {mistake.name: mistake for mistake in candidates if support[mistake] == most}
    if len(best) < 2:
        return next(iter(best.values()), None)
    causes = "".join(f"\n- {mistake.message}" for mistake in best.values())
    credit = min(mistake.credit for mistake in best.values())
    return Mistake(", or ".join(best), f"More than one slip gives this:{causes}", credit=credit)


def _explain(right: Any, given: Any, tolerance: float) -> str:
    """Say how a value is wrong, when no known mistake accounts for it."""
    if given is ...:
        return "Not answered yet."
    if isinstance(given, tuple | list) and any(part is ... for part in given):
        return "Part of the answer is still `...`."
    wrong = wrong_cells(right, given, tolerance)
    if wrong is None and describe(right) != describe(given):
        return _explain_form(right, given)
    if wrong is not None and wrong.size > 1:
        count = int(wrong.sum())
        return f"{count} of your {wrong.size} numbers {'is' if count == 1 else 'are'} wrong."
    if wrong is not None and isinstance(right, int) and np.ravel(given)[0] % 1:
        return "The answer is a whole number, and yours is not."
    return "That is not the answer, nor a slip that the check knows. Redo it step by step."


def _explain_form(right: Any, given: Any) -> str:
    """Say what kind of value is wanted, without its size, which may be part of the answer."""
    wanted = numeric(right)
    array = numeric(given)
    if wanted is None or wanted.ndim == 0:
        form = describe(right)
    elif array is not None and array.ndim == wanted.ndim:
        return f"Yours is {describe(given)}, which is not the right size. Work that out first."
    elif wanted.ndim == 1:
        form = "a list of numbers"
    else:
        form = "nested lists of numbers, row by row"
    return f"The answer should be {form}, but yours is {describe(given)}."

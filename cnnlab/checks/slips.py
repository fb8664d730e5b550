"""Slips that any question allows, recognised from how a result relates to the right one.

Each message first says what was seen, which is certain, and only then what may have caused it.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product
from math import prod
from typing import Any

import numpy as np

from cnnlab.checks.compare import differences, has_parts, numeric, same
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP
from cnnlab.checks.questions import Mistake
from cnnlab.ops.arrays import Array

BOOK_ANSWER = Mistake(
    "the book's answer",
    "That answers the question as the book has it. This one differs: read it again.",
)


def is_all_zero(value: Any) -> bool:
    """Return whether a result, or each item of it, holds no number but 0."""
    if has_parts(value):
        return all(map(is_all_zero, value))
    array = numeric(value)
    return array is not None and not array.any()


def _close(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool((abs(a - b) <= 1e-6 + 1e-6 * abs(b)).all())


def _transposed(right: Array, given: Array) -> bool:
    return any(_close(right.transpose(order), given) for order in permutations(range(right.ndim)))


def _cut_short(end: int, right: Array, given: Array) -> bool:
    """Return whether it is right as far as `end` along some axes, and missing or 0 beyond."""
    given = given[None] if right.ndim == given.ndim + 1 else given
    for cut in product([slice(None), slice(end)], repeat=right.ndim):
        alone = np.zeros_like(right)
        alone[cut] = right[cut]
        if _close(right[cut], given) or (alone.any() and _close(alone, given)):
            return True
    return False


def _too_large(right: Array, given: Array) -> bool:
    return right.ndim == given.ndim and _close(given[tuple(map(slice, right.shape))], right)


def _rounded(right: Array, given: Array) -> bool:
    return right.shape == given.shape and any(
        _close(given.round(n), given) and (abs(given - right) < 0.501 / 10**n).all()
        for n in range(0 if right.ndim else 2, 4)  # one short number could be near by chance
    )


def _scaled(right: Array, given: Array) -> bool:
    if right.shape != given.shape or not given.any() or not right.any():
        return False
    return _close(right * (given * right).sum() / (right * right).sum(), given)


def _shuffled(right: Array, given: Array) -> bool:
    return _close(np.sort(right, axis=None), np.sort(given, axis=None))


def _one_wrong(right: Array, given: Array) -> bool:
    return right.shape == given.shape and right.size > 3 and (abs(right - given) > 1e-3).sum() == 1


def _one_digit_wrong(right: Array, given: Array) -> bool:
    """Return whether a long number is near the right one, and differs from it in one digit."""
    if right < 1000 or given.ndim or given % 1 or abs(given - right) > right / 10:
        return False
    return sum(a != b for a, b in zip(f"{right:.0f}", f"{given:.0f}")) == 1


# Each slip's `like` is true of the right numbers and the given ones, if they show it.
_FLOOR = Mistake(
    "missing floor",
    "A whole number is wanted, and yours has a fraction left on it. Round down: // does.",
    lambda right, given: np.array_equal(right, np.floor(given + 1e-9)),
    credit=SLIP,
)
_FLOOR_BY_HAND = replace(_FLOOR, credit=HALF)  # there the rounding is much of the question
_ROUNDED = Mistake(
    "result rounded", "That is right, but rounded. Keep all the digits.", _rounded, credit=DETAIL
)
_SIGNS = Mistake(
    "signs reversed",
    "Each number has the right size and the wrong sign.",
    lambda right, given: _close(-right, given),
    credit=HALF,
)
_OF_ARRAYS = [
    _SIGNS,
    Mistake(
        "axes in the wrong order",
        "The numbers are right, but the axes are in another order. Compare the two shapes.",
        _transposed,
        credit=SLIP,
    ),
    Mistake(
        "right numbers, wrong shape",
        "The numbers are right, and in the right order, but the shape is not the one asked for.",
        lambda right, given: _close(right.ravel(), given.ravel()),
        credit=SLIP,
    ),
    _ROUNDED,
    Mistake(
        "negative results set to 0",
        "It is right, except that each negative number has become 0, as after a ReLU.",
        lambda right, given: _close(np.maximum(right, 0), given),
        credit=HALF,
    ),
    Mistake(
        "signs lost",
        "Each number has the right size, but the negative ones have become positive.",
        lambda right, given: _close(abs(right), given),
        credit=HALF,
    ),
    Mistake(
        "output too large",
        "It begins with the right numbers, but goes on past them. Work out its size again.",
        _too_large,
        credit=HALF,
    ),
]
_OF_RESULTS = [
    Mistake(
        "stops early",
        "Only the first part of the result is there. Is the return indented into a loop?",
        partial(_cut_short, 1),
        credit=MOST,
    ),
    Mistake(
        "one short",
        "It is right, except that the last entries along an axis are missing or still 0. "
        "range(n) stops at n - 1: is a loop or a size one too small?",
        partial(_cut_short, -1),
        credit=SLIP,
    ),
    Mistake(
        "off by a factor",
        "Within each result, every number is the right one times the same factor. Look for a "
        "mean in place of a sum, or for a factor that is missing or extra.",
        _scaled,
        credit=HALF,
    ),
    Mistake(
        "numbers in the wrong places",
        "The right numbers are all there, in other places. Check the order of the axes and of the "
        "loops. A reshape keeps the numbers in their order: only a transpose moves an axis.",
        _shuffled,
        credit=MISUNDERSTANDING,
    ),
]
_OF_SHAPES = [
    Mistake(
        "numbers in the wrong order",
        "These are the right numbers, but not in the order that the question asks for.",
        _shuffled,
        credit=HALF,
    ),
    Mistake(
        "first axis left out",
        "These sizes are right, but one more comes before them.",
        lambda right, given: _close(right[1:], given),
        credit=HALF,
    ),
]
_ARITHMETIC = Mistake(
    "slip in one number",
    "Every number but one is right. Redo the arithmetic of that one, and mind its signs.",
    _one_wrong,
    credit=SLIP,
)
_ONE_DIGIT = Mistake(
    "slip in one digit",
    "That is close. Redo the arithmetic, and see that every term is there.",
    _one_digit_wrong,
    credit=HALF,
)
_PERCENT = Mistake(
    "percentage or fraction",
    "That is right in another unit. See whether a fraction or a percentage is asked for.",
    lambda right, given: same(100 * right, given, 1e-3) or same(right, 100 * given, 1e-3),
    credit=DETAIL,
)
_OTHER_FORM = Mistake(
    "right value, wrong form",
    "The value is right. Give it as plain real numbers, with no quotes, units or extra brackets.",
    credit=DETAIL,
)
_NUMBER = re.compile(r"(-?\d+(?:\.\d+|/[1-9]\d*)?) ?(%?)")  # such as 9/16, or 12.5%
_COMMA = Mistake("comma in a number", "Python reads 12,345 as two numbers. Write 12345 or 12_345.")
# Here `like` gives the ways in which the right tuple may come out.
_OF_TUPLES = [
    Mistake(
        "results in the wrong order",
        "Each result is right, but their order is not.",
        lambda parts: permutations(parts) if len(parts) < 5 else (),
        credit=SLIP,
    ),
    Mistake(
        "a result is missing",
        "What it returns is right, but not all the results are there.",
        lambda parts: [*combinations(parts, max(len(parts) - 1, 1)), *parts],
        credit=HALF,
    ),
]
_FLOAT_AS_SIZE = (
    r"float\w*' object cannot be interpreted as an int|slice indices must|integral type"
)
# By its sign in the feedback, each fault that `mending` knows. `like` is its name there.
_SMALL_FAULTS = {
    r"returns None": Mistake("no return", "", "return", credit=DETAIL),
    r"raised (Name|Attribute)Error": Mistake("misspelt name", "", "spelling", credit=DETAIL),
    _FLOAT_AS_SIZE: Mistake("missing floor", "", "division", credit=SLIP),
}
_ERRORS = {
    _FLOAT_AS_SIZE: Mistake(
        "missing floor",
        "A size or an index is a float. / gives one even for 6 / 2: use //.",
        credit=SLIP,
    ),
    r"remapped shapes.*requested shape \(\d, ?2\)": Mistake(
        "not one pair for each axis",
        "np.pad needs one (before, after) pair for each axis, with (0, 0) for those left alone.",
        credit=SLIP,
    ),
    r"shapes (\(\d+,\d+,[\d,]+\) \(\d+,\)|\(\d+,\) \(\d+,\d+,)": Mistake(
        "vector on the wrong axis",
        "Broadcasting lines a vector up with the last axis. If it belongs to another, give it an "
        "axis of length 1 for each later one, as in v[:, None, None].",
        credit=SLIP,
    ),
    r"Cannot cast ufunc .* to dtype\('u?int": Mistake(
        "whole numbers only",
        "An array of integers cannot take fractions. Make it with floats.",
        credit=SLIP,
    ),
    r"truth value of an array": Mistake(
        "array used as one truth value",
        "Python's if, and, or, max and min take single values. For arrays, use np.where, &, |, "
        "np.maximum and np.minimum.",
        credit=SLIP,
    ),
    r"matmul: Input operand 1 has a mismatch|not aligned": Mistake(
        "matrix product does not fit",
        "A matrix product needs its inner sizes to be equal. Print both shapes: is a transpose or "
        "a flattening missing, or are the two in the wrong order?",
        credit=SLIP,
    ),
}


def in_value(right: Any, given: Any) -> Mistake | None:
    """Return the slip that a wrong value shows, if any."""
    if is_all_zero(given):  # it is no evidence of work, and may be one number from the answer
        return None
    if isinstance(right, int) and right >= 1000 and isinstance(given, tuple | list):
        if same([int(group) for group in f"{right:,}".split(",")], given):
            return replace(_COMMA, credit=DETAIL)
        return _COMMA
    array = numeric(right)
    if same(right, _numbers_in(given, () if array is None else array.shape)):
        return _OTHER_FORM
    # Of a single number, it would give the answer away to say that only its sign is wrong.
    if array is None or array.size == 1:
        possible = [_FLOOR_BY_HAND, _ONE_DIGIT] if isinstance(right, int) else [_ROUNDED, _PERCENT]
        return _first_shown([(right, given)], possible)
    if isinstance(right, tuple):
        return _first_shown([(right, given)], [*_OF_SHAPES, _FLOOR_BY_HAND])
    # Only a size or a count is floored. Among other numbers, a stray half is bad arithmetic.
    return _first_shown([(right, given)], [_ROUNDED, _ARITHMETIC, *_OF_ARRAYS, _PERCENT])


def _numbers_in(given: Any, shape: tuple[int, ...]) -> Any:
    """Return the plain numbers of a text, a complex number or a list of one, in this shape."""
    if isinstance(given, list | tuple) and len(given) == 1:
        return given[0]
    if isinstance(given, complex):
        return np.real_if_close(given, tol=1e-9)
    if not isinstance(given, str) or len(given) > 300:
        return given
    found = _NUMBER.findall(given if shape else given.replace(",", ""))
    numbers = [float(Fraction(number)) / (100 if percent else 1) for number, percent in found]
    return np.reshape(numbers, shape) if len(numbers) == prod(shape) else given


def in_results(pairs: Sequence[tuple[Any, Any]], tolerance: float) -> Mistake | None:
    """Return the slip that each of these wrong (expected, returned) pairs shows, if any."""
    if all(isinstance(right, tuple) for right, _ in pairs):
        for slip in _OF_TUPLES:
            if all(_is_among(given, slip.like(right), tolerance) for right, given in pairs):
                return slip
    parts = [found[1:] for pair in pairs for found in differences(*pair, tolerance)]
    wanted = [numeric(right) for right, _ in parts]
    several = any(array is not None and np.count_nonzero(array) > 2 for array in wanted)
    others = _OF_ARRAYS + _OF_RESULTS if several else [_SIGNS]
    return _first_shown(parts, [_FLOOR, *others])


def _is_among(given: Any, candidates: Iterable[Any], tolerance: float) -> bool:
    return any(same(candidate, given, tolerance) for candidate in candidates)


def _first_shown(pairs: Sequence[tuple[Any, Any]], slips: Sequence[Mistake]) -> Mistake | None:
    arrays = [(numeric(right), numeric(given)) for right, given in pairs]
    if any(array is None or not np.isfinite(array).all() for pair in arrays for array in pair):
        return None
    return next((slip for slip in slips if all(slip.like(*pair) for pair in arrays)), None)


def small_fault(feedback: str) -> Mistake | None:
    """Return the fault that this feedback on a function shows, if it is one that can be mended."""
    found = (fault for sign, fault in _SMALL_FAULTS.items() if re.search(sign, feedback))
    return next(found, None)


def in_errors(errors: Sequence[str]) -> Mistake | None:
    """Return the slip that each of these errors shows, if there is one."""
    for signs, slip in _ERRORS.items():
        if errors and all(re.search(signs, error) for error in errors):
            return slip
    return None

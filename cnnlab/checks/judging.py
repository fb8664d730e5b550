"""Helpers with which the judge of a `Design` reads an answer. Each raises `Wrong` if it cannot."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from cnnlab.checks.compare import describe, numeric
from cnnlab.checks.questions import Unreadable, Wrong, WrongParts
from cnnlab.ops.arrays import Array

Shape = Sequence[int | None]  # None stands for any length


def as_array(answer: object, shape: Shape) -> Array:
    """Return the answer as finite floats of this shape, in which None is any length."""
    if answer is ...:
        raise Unreadable(None, "Not answered yet.")
    array = numeric(answer)
    if array is None or array.size == 0 or not np.isfinite(array).all():
        wanted = "finite numbers, in rows of equal length" if len(shape) > 1 else "finite numbers"
        raise Unreadable(None, f"The answer should hold {wanted}. Yours is {describe(answer)}.")
    long_axes = [n for n in shape if n != 1]
    if not _fits(array.shape, shape) and _fits(array.squeeze().shape, long_axes):
        lengths = iter(array.squeeze().shape)  # only its brackets differ
        array = array.reshape([1 if n == 1 else next(lengths) for n in shape])
    if not _fits(array.shape, shape):
        wanted = f"have shape {tuple(shape)}".replace("None", "any") if shape else "be one number"
        yours = f"has shape {array.shape}" if array.ndim else "is one number"
        is_transposed = array.ndim == 2 and _fits(array.shape[::-1], shape)
        name = "rows and columns swapped" if is_transposed else "wrong shape"
        raise Unreadable(name, f"The answer should {wanted}, but yours {yours}.")
    return array


def as_fields(answer: object, **shapes: Shape) -> list[Array]:
    """Return the values of a dict that has just these keys, each read by `as_array`."""
    fields = _as_dict(answer, shapes)
    arrays = []
    for key, shape in shapes.items():
        try:
            arrays.append(as_array(fields[key], shape))
        except Wrong as wrong:
            raise _labelled(key, wrong) from None
    return arrays


def judge_parts(answer: object, **judges: Callable[[Any], object]) -> None:
    """Judge each value of a dict by the function of its key, so that they share the points."""
    parts = _as_dict(answer, judges)
    faults: list[Wrong | None] = []
    for key, judge in judges.items():
        try:
            judge(parts[key])
        except Wrong as wrong:
            faults.append(_labelled(key, wrong))
        else:
            faults.append(None)
    if any(faults):
        raise WrongParts(faults)


def reject_if_any(broken: Iterable[Wrong]) -> None:
    """Reject an answer for all the rules that it breaks. Each keeps its credit of what is left."""
    faults = list(broken)
    if faults:
        message = "\n".join(fault.message for fault in faults)
        credit = prod(fault.credit for fault in faults)
        raise Wrong(faults[0].name, message, faults[0].pictures, credit)


def _fits(shape: Sequence[int], wanted: Shape) -> bool:
    return len(shape) == len(wanted) and all(n in (None, m) for n, m in zip(wanted, shape))


def _as_dict(answer: object, keys: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(answer, Mapping) or set(answer) != set(keys):
        raise Unreadable(
            None, f"The answer should be {describe(keys)}. Yours is {describe(answer)}."
        )
    return answer


def _labelled(key: str, wrong: Wrong) -> Wrong:
    return type(wrong)(wrong.name, f"{key}: {wrong.message}", wrong.pictures, wrong.credit)

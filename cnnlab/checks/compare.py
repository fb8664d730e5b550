"""Whether two results are the same, in whatever containers and number types they come."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from cnnlab.ops.arrays import Array


def numeric(value: object) -> Array | None:
    """Return `value` as an array of floats, or None if it is not a rectangle of real numbers."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":  # fractions and huge integers, but also None and `...`
            return np.array([item + 0.0 for item in array.flat], float).reshape(array.shape)
        return array.astype(float) if array.dtype.kind in "biuf" else None
    except (TypeError, ValueError, OverflowError):
        return None


def has_parts(value: object) -> bool:
    """Return whether this is several results, such as (dx, dw, db), and not one block."""
    if not isinstance(value, tuple | list):
        return False
    return numeric(value) is None or any(isinstance(part, np.ndarray) for part in value)


def labels(parts: Sequence[object]) -> list[str]:
    """Return what to call each part: "[0]", or "[0] (dx)" in a named tuple."""
    if names := getattr(parts, "_fields", None):
        return [f"[{i}] ({name})" for i, name in enumerate(names)]
    return [f"[{i}]" for i in range(len(parts))]


def wrong_cells(expected: object, actual: object, tolerance: float) -> Array | None:
    """Return True wherever two blocks of numbers differ, or None if their shapes do."""
    right = numeric(expected)
    given = numeric(actual)
    if right is None or given is None or right.shape != given.shape:
        return None
    absolute = relative = tolerance / 2
    if np.asarray(expected).dtype.kind in "biu":  # or else 122,305 would pass for 122,304
        absolute = 1e-6
        relative = 0
    if np.isfinite(right).all():  # as isclose, which is several times slower
        return np.asarray(~(abs(given - right) <= absolute + relative * abs(right)))
    return np.asarray(~np.isclose(given, right, relative, absolute, equal_nan=True))


def differences(
    expected: Any, actual: Any, tolerance: float, place: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Yield each (place, expected, actual) at which two results differ. A place is like "[1]"."""
    if not isinstance(expected, Mapping) and not has_parts(expected):
        if not _same_leaf(expected, actual, tolerance):
            yield place, expected, actual
        return
    pairs = _pair_parts(expected, actual)
    if pairs is None:
        yield place, expected, actual
        return
    for label, right, given in pairs:
        yield from differences(right, given, tolerance, place + label)


def _pair_parts(expected: Any, actual: Any) -> list[tuple[str, Any, Any]] | None:
    """Return (label, expected, actual) for each part, or None if the two have other parts."""
    if isinstance(expected, Mapping):
        if not isinstance(actual, Mapping) or set(actual) != set(expected):
            return None
        return [(f"[{key!r}]", expected[key], actual[key]) for key in expected]
    is_sequence = isinstance(actual, tuple | list) or getattr(actual, "ndim", 0) > 0
    if not is_sequence or len(actual) != len(expected):
        return None
    return list(zip(labels(expected), expected, actual))


def _same_leaf(expected: Any, actual: Any, tolerance: float) -> bool:
    if type(expected) is type(actual) is np.ndarray and np.array_equal(expected, actual):
        return True  # without making floats of what may be thousands of images
    if isinstance(expected, str):
        return isinstance(actual, str) and _texts([actual]) == _texts([expected])
    if isinstance(expected, Set):
        return isinstance(actual, Set | list | tuple) and _texts(actual) == _texts(expected)
    if numeric(expected) is None:
        return np.array_equal(expected, actual)
    wrong = wrong_cells(expected, actual, tolerance)
    return wrong is not None and not wrong.any()


def _texts(items: Iterable[object]) -> set[str]:
    return {str(item).strip().casefold() for item in items}


def same(expected: object, actual: object, tolerance: float = 1e-4) -> bool:
    """Return whether they agree. A list may stand for a tuple or an array, and 3.0 for 3."""
    if type(expected) is type(actual) is int:  # most of the time of a draw would go on these
        return expected == actual
    return not any(differences(expected, actual, tolerance))


def share_right(expected: Any, actual: Any, tolerance: float) -> float:
    """Return the share of the numbers that are right, beyond those that a guess could get.

    Where a number repeats, the best guess repeats the commonest one, and has a share of 0.
    """
    if same(expected, actual, tolerance):
        return 1
    if isinstance(expected, Mapping) or has_parts(expected):
        pairs = _pair_parts(expected, actual) or []
        shares = [share_right(right, given, tolerance) for _, right, given in pairs]
        return sum(shares) / len(expected) if shares else 0
    wrong = wrong_cells(expected, _blanks_as_nan(actual), tolerance)
    if wrong is None:
        return 0
    commonest = np.unique(expected, return_counts=True)[1].max()
    guessed = commonest if commonest > 1 else 0
    return float(max(0, 1 - wrong.sum() / max(1, wrong.size - guessed)))


def _blanks_as_nan(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_blanks_as_nan(item) for item in value]
    return np.nan if value is ... else value


def with_keys(keys: Iterable[Any], answer: Any) -> Any:
    """Return a dict or a sequence as a dict with these keys, where there is one way to read it.

    A key may differ in case, and a key that is left out has `...`.
    """
    wanted = list(keys)
    if isinstance(answer, tuple | list) and len(answer) == len(wanted):
        return dict(zip(wanted, answer))
    if not isinstance(answer, Mapping):
        return answer
    parts = dict(answer)
    for key in wanted:
        alike = [other for other in parts if other not in wanted and same(str(key), str(other))]
        if alike and key not in parts:
            parts[key] = parts.pop(alike[0])
    return dict.fromkeys(wanted, ...) | parts


def describe(value: object) -> str:
    """Return words for what kind of thing this is, without its numbers."""
    array = numeric(value)
    if isinstance(value, str):
        return "text"
    if isinstance(value, bool | np.bool_):
        return "True or False"
    if isinstance(value, Mapping):
        return f"a dict with the keys {', '.join(map(repr, value))}"[:200] if value else "{}"
    if isinstance(value, tuple | list) and (array is None or array.ndim == 1 or has_parts(value)):
        return "a sequence of 1 item" if len(value) == 1 else f"a sequence of {len(value)} items"
    if array is not None:
        return f"an array of shape {array.shape}" if array.ndim else "a single number"
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} values"
    return "None" if value is None else f"of type {type(value).__name__}"

"""Pooling in few passes. Its output has whatever order in memory its input has."""

from itertools import product
from math import prod

import numpy as np

from cnnlab.fast.layout import band, copy_runs, from_memory, gathered, to_memory
from cnnlab.fast.threads import cut, share
from cnnlab.ops.arrays import Array, as_batch, gradient
from cnnlab.ops.pool import window_areas
from cnnlab.ops.windows import Windows

SHORT_RUN = 32  # images: with fewer, it pays to copy pixels together before comparing them


def max_pool2d(x: Array, windows: Windows) -> Array:
    """Do as `ops.max_pool2d` does."""
    return _reduce(np.maximum, x, -np.inf, windows)


def max_pool2d_backward(grad: Array, y: Array, x: Array, windows: Windows) -> Array:
    """Do as `ops.max_pool2d_backward` does. The output, y, saves finding the maxima again."""
    grad = to_memory(as_batch(gradient(grad, windows.shape, x)))
    maxima = to_memory(as_batch(y))
    padded = to_memory(windows.pad(as_batch(x), -np.inf))
    dx = np.empty(padded.shape, x.dtype)
    tiled = windows.stride == windows.kernel and padded.size == y.size * prod(windows.kernel)
    overlap = any(stride < size for stride, size in zip(windows.stride, windows.kernel))
    read = gathered if len(as_batch(x)) < SHORT_RUN else np.asarray

    def fill(channels: slice) -> None:
        if not tiled:
            dx[:, channels] = 0
        rows = [windows.met_by(a, axis=0) for a in range(windows.kernel[0])]
        columns = [windows.met_by(b, axis=1) for b in range(windows.kernel[1])]
        *others, last = product(rows, [channels], columns)  # the window's entries, in reading order
        unclaimed = gathered(grad[:, channels])
        for pixels in others:
            won = unclaimed * (read(padded[pixels]) == maxima[:, channels])
            unclaimed -= won  # nothing is left for a later entry that ties
            copy_runs(dx[pixels], dx[pixels] + won if overlap else won)
        copy_runs(dx[last], dx[last] + unclaimed if overlap else unclaimed)

    share(fill, cut(maxima.shape[1], work=4 * x.size, size=2 * x.size))
    return windows.crop(from_memory(dx)).reshape(x.shape)


def avg_pool2d(x: Array, windows: Windows) -> Array:
    """Do as `ops.avg_pool2d` does."""
    return np.divide(_reduce(np.add, x, 0, windows), _areas(x, windows))


def avg_pool2d_backward(grad: Array, x: Array, windows: Windows) -> Array:
    """Do as `ops.avg_pool2d_backward` does."""
    dx = windows.pad(np.zeros_like(x))
    each = np.empty_like(dx, shape=windows.shape)  # in the same order in memory
    np.divide(gradient(grad, windows.shape, x), _areas(x, windows), out=each)
    for *_, pixels in windows.entries():
        dx[pixels] += each
    return windows.crop(dx)


def _areas(x: Array, windows: Windows) -> Array | int:
    """Count the values in each window: as one number, unless the last ones overhang."""
    overhangs = any(after > before for before, after in windows.sides)
    return window_areas(x, windows) if overhangs else windows.kernel[0] * windows.kernel[1]


def _reduce(combine: np.ufunc, x: Array, border: float, windows: Windows) -> Array:
    """Combine each window's rows, which are the longer runs in memory, and then its columns."""
    x = as_batch(x)
    y = np.empty_like(x, shape=(*x.shape[:2], *windows.positions))

    def fill(rows: slice) -> None:
        source, part = band(x, windows, rows)
        padded = part.pad(source, border)
        met_rows = [padded[:, :, part.met_by(a, axis=0)] for a in range(part.kernel[0])]
        lines = _combine(combine, met_rows)
        met_columns = [lines[..., part.met_by(b, axis=1)] for b in range(part.kernel[1])]
        _combine(combine, met_columns, out=y[:, :, rows])

    share(fill, cut(y.shape[2], work=2 * x.size, size=x.size))
    return y.reshape(windows.shape)


def _combine(combine: np.ufunc, arrays: list[Array], out: Array | None = None) -> Array:
    """Return all the arrays combined into one, in `out` if that is given."""
    first, *rest = arrays
    total: Array = combine(first, rest[0], out=out) if rest else np.positive(first, out=out)
    for array in rest[1:]:
        combine(total, array, out=total)
    return total

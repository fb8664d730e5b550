"""Batch normalisation in few passes over memory. A channel's sums are products with ones."""

from collections.abc import Callable

import numpy as np

from cnnlab.fast.layout import from_memory, to_memory
from cnnlab.fast.threads import cut, share
from cnnlab.ops.arrays import Array


def _rows(x: Array) -> Array:
    """View (N, C, H, W) as (H, C, W * N), as it lies in memory, or (N, C) as (1, C, N)."""
    volumes = x.reshape(*x.shape[:2], x.shape[2] if x.ndim > 2 else 1, -1)
    return to_memory(volumes).reshape(volumes.shape[2], x.shape[1], -1)


def _restore(rows: Array, shape: tuple[int, ...]) -> Array:
    """Undo `_rows`."""
    return from_memory(rows.reshape(*rows.shape[:2], -1, shape[0])).reshape(shape)


def _total(rows: Array, other: Array | None = None) -> Array:
    """Return each channel's sum of rows, or of rows * other: (C, 1)."""
    sums = rows @ np.ones(rows.shape[2], rows.dtype) if other is None else np.vecdot(rows, other)
    return np.asarray(sums.sum(axis=0)[:, None])


def _in_pieces(job: Callable[[slice], tuple[Array, Array]], rows: Array) -> list[Array]:
    """Run a job on a few channels at a time. Return its two results, each joined into (C,)."""
    parts = share(job, cut(rows.shape[1], work=5 * rows.size, size=3 * rows.size))
    return [np.concatenate(arrays)[:, 0] for arrays in zip(*parts)]


def batch_norm(x: Array, weight: Array, bias: Array, eps: float) -> tuple[Array, ...]:
    """Return the output, then x less its mean, and each channel's mean and variance."""
    rows = _rows(x)
    count = x.size // len(weight)
    centred = np.empty(rows.shape, rows.dtype)
    y = np.empty(rows.shape, np.result_type(rows, weight))

    def normalise(c: slice) -> tuple[Array, Array]:
        mean = _total(rows[:, c]) / count
        np.subtract(rows[:, c], mean, out=centred[:, c])
        variance = _total(centred[:, c], centred[:, c]) / count
        np.multiply(centred[:, c], weight[c, None] / np.sqrt(variance + eps), out=y[:, c])
        y[:, c] += bias[c, None]
        return mean, variance

    mean, variance = _in_pieces(normalise, rows)
    return _restore(y, x.shape), centred, mean, variance


def batch_norm_backward(
    grad: Array, centred: Array, variance: Array, weight: Array, eps: float
) -> tuple[Array, Array, Array]:
    """Return (dx, dweight, dbias), from the `centred` and `variance` of `batch_norm`."""
    rows = _rows(grad)
    count = grad.size // len(weight)
    spread = np.sqrt(variance[:, None] + eps)
    dx = np.empty(rows.shape, np.result_type(rows, centred))

    def differentiate(c: slice) -> tuple[Array, Array]:
        dweight = _total(rows[:, c], centred[:, c]) / spread[c]
        dbias = _total(rows[:, c])
        part = centred[:, c] * (-dweight / (count * spread[c]))
        part += rows[:, c]
        part -= dbias / count
        np.multiply(part, weight[c, None] / spread[c], out=dx[:, c])
        return dweight, dbias

    dweight, dbias = _in_pieces(differentiate, rows)
    return _restore(dx, grad.shape), dweight, dbias

"""Dense and locally connected layers, with the batch kept innermost in memory."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.fast.layout import from_memory, stored
from cnnlab.fast.threads import PRODUCTS_PER_COPY, cut, share
from cnnlab.ops.arrays import Array, as_batch, gradient
from cnnlab.ops.dense import dense_arguments
from cnnlab.ops.windows import Windows

FEWEST_ROWS = 256  # each piece of a product rearranges the whole of the second matrix again


def multiply(a: Array, b: Array) -> Array:
    """Return the matrix product a @ b. A large one is shared out by the rows of a."""
    bands = cut(len(a), a.size * b[0].size // PRODUCTS_PER_COPY, shortest=FEWEST_ROWS)
    if len(bands) == 1 or b.ndim != 2:
        return np.asarray(a @ b)
    out = np.empty((len(a), b.shape[1]), np.result_type(a, b))
    share(lambda rows: np.matmul(a[rows], b, out=out[rows]), bands)
    return out


def flatten(x: Array) -> Array:
    """Return x.reshape(N, -1)."""
    return x.transpose(*range(1, x.ndim), 0).reshape(-1, len(x)).T


def dense(x: Array, weight: Array, bias: Array) -> Array:
    """Do as `ops.dense` does."""
    x, weight = dense_arguments(x, weight)
    out = multiply(weight, x.T).T
    out += bias
    return out


def dense_backward(grad: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Do as `ops.dense_backward` does."""
    x, weight = dense_arguments(x, weight)
    grad = gradient(grad, (*x.shape[:-1], len(weight)), x)
    dx = multiply(weight.T, grad.T).T
    return dx, *dense_parameter_gradients(grad, x)


def dense_parameter_gradients(grad: Array, x: Array) -> tuple[Array, Array]:
    """Return (dweight, dbias), from the gradient (N, neurons) and the input (N, inputs)."""
    by_neuron = grad.reshape(-1, grad.shape[-1]).T
    return multiply(by_neuron, x.reshape(-1, x.shape[-1])), by_neuron.sum(axis=1)


def local2d(x: Array, weight: Array, windows: Windows, bias: Array) -> Array:
    """Do as `ops.local2d` does, as one small dense layer at each position."""
    patches, w_rows = _patches_and_rows(x, weight, windows)
    out = from_memory(np.ascontiguousarray((w_rows @ patches).transpose(0, 2, 1, 3)))
    out += bias
    return out.reshape(windows.shape)


def local2d_backward(grad: Array, x: Array, weight: Array, windows: Windows) -> tuple[Array, ...]:
    """Do as `ops.local2d_backward` does."""
    patches, w_rows = _patches_and_rows(x, weight, windows)
    grad = as_batch(gradient(grad, windows.shape, x))
    by_position = np.ascontiguousarray(grad.transpose(2, 3, 1, 0))
    dweight = (by_position @ patches.mT).transpose(2, 0, 1, 3).reshape(weight.shape)
    dpatches = (w_rows.mT @ by_position).reshape(*weight.shape[1:], -1)
    dx = from_memory(np.zeros_like(stored(x, windows.sides)))
    for a, b, pixels in windows.entries():
        dx[pixels] += dpatches[:, :, :, a, b].transpose(3, 2, 0, 1)
    return windows.crop(dx), dweight, grad.sum(axis=0)


def _patches_and_rows(x: Array, weight: Array, windows: Windows) -> tuple[Array, Array]:
    """Return the patches (OH, OW, C * FH * FW, N) and the filters (OH, OW, K, C * FH * FW)."""
    down, across = windows.stride
    count = windows.positions
    views = sliding_window_view(stored(x, windows.sides), windows.kernel, axis=(0, 2))
    patches = views[::down, :, ::across].transpose(0, 2, 1, 4, 5, 3).reshape(*count, -1, len(x))
    return patches, weight.reshape(len(weight), *count, -1).transpose(1, 2, 0, 3)

"""Convolution by the method that suits the layer's shape."""

from typing import Any

import numpy as np

from cnnlab.fast import strips, strips_dx, winograd
from cnnlab.fast.dense import multiply
from cnnlab.fast.layout import stored
from cnnlab.ops import im2col
from cnnlab.ops.arrays import Array, as_batch, gradient
from cnnlab.ops.windows import Windows, conv_arguments

LARGEST_X_COL = 1 << 24  # numbers


def conv2d(
    x: Array, weight: Array, bias: Array | None, *settings: Any, in_tiles: bool = False
) -> Array:
    """Do as `ops.conv2d` does. The settings are its stride, padding, dilation and groups.

    `in_tiles` allows Winograd's method, whose rounding errors spread over a tile.
    """
    x, weight, windows = conv_arguments(x, weight, *settings)
    x = x.astype(weight.dtype, copy=False)
    if in_tiles and winograd.is_worthwhile(x.shape, weight.shape, windows):
        out = winograd.convolve(x, winograd.transform(weight), bias, windows)
    else:
        out = convolve(x, weight, bias, windows)
    return out.reshape(windows.shape)


def convolve(x: Array, weight: Array, bias: Array | None, windows: Windows) -> Array:
    """Return a new (N, K, OH, OW), for checked arguments of one type of float."""
    if not suits_im2col(x, weight, windows):
        return strips.correlate(x, weight, bias, windows)
    z = multiply(weight.reshape(len(weight), -1), im2col.columns(x, windows))
    if bias is not None:
        z += bias[:, None]
    return z.reshape(-1, len(x), *windows.positions).swapaxes(0, 1)


def suits_im2col(x: Array, weight: Array, windows: Windows) -> bool:
    """Is one large product better here than strips, which need long rows and few weights?"""
    height, width = windows.positions
    many_filters = len(weight) >= 128 and len(weight) > len(x) * width
    one_group = x.shape[1] == weight.shape[1]
    return many_filters and one_group and weight[0].size * len(x) * height * width <= LARGEST_X_COL


def conv2d_backward(
    grad: Array,
    x: Array,
    weight: Array,
    *settings: Any,
    input_grad: bool = True,
    in_tiles: bool = False,
) -> tuple[Array, Array, Array]:
    """Do as `ops.conv2d_backward` does. Without `input_grad`, dx may be left as zeros."""
    batch, weight, windows = conv_arguments(x, weight, *settings)
    batch = batch.astype(weight.dtype, copy=False)
    grad = as_batch(gradient(grad, windows.shape, weight))
    if in_tiles and winograd.is_worthwhile(batch.shape, weight.shape, windows):
        dx, dweight, dbias = winograd.backward(grad, batch, weight, windows)
    elif suits_im2col(batch, weight, windows):
        dx, dweight, dbias = _backward_by_im2col(grad, batch, weight, windows, input_grad)
    else:
        dx, dweight, dbias = _backward_by_strips(grad, batch, weight, windows, input_grad)
    return dx.reshape(np.shape(x)), dweight, dbias


def _backward_by_im2col(
    grad: Array, x: Array, weight: Array, windows: Windows, input_grad: bool
) -> tuple[Array, Array, Array]:
    """Return the gradients at x, the weight and the bias, by two large products."""
    grad_rows = grad.swapaxes(0, 1).reshape(len(weight), -1)
    dweight = multiply(grad_rows, im2col.columns(x, windows).T).reshape(weight.shape)
    dx = windows.pad(np.zeros_like(x.swapaxes(0, 1), order="C"))
    if input_grad:  # col2im
        dx_col = multiply(weight.reshape(len(weight), -1).T, grad_rows)
        dpatches = dx_col.reshape(*weight.shape[1:], -1, *windows.positions)
        for a, b, pixels in windows.entries():
            dx[pixels] += dpatches[:, a, b]
    return windows.crop(dx).swapaxes(0, 1), dweight, grad_rows.sum(axis=1)


def _backward_by_strips(
    grad: Array, x: Array, weight: Array, windows: Windows, input_grad: bool
) -> tuple[Array, Array, Array]:
    """Return the gradients at x, the weight and the bias, a row at a time."""
    grad = stored(grad)
    dweight, dbias = strips.weight_gradient(grad, x, weight.shape[1], windows)
    if not input_grad:
        return np.broadcast_to(0.0, x.shape), dweight, dbias
    return strips_dx.input_gradient(grad, weight, x.shape, windows), dweight, dbias

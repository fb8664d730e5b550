"""Convolution and its weight gradient for thin layers, on batches held as (H, C, W, N).

Textbook im2col copies each pixel FH * FW times. Here it is copied only FW times, once for each
column of the kernel, into `strips`. The im2col matrix of one output row is then FH neighbouring
rows of `strips`, which already lie one after the other in memory. Chapter 10 builds this up. The
idea is that of MEC (Cho and Brand, 2017).

Each of the G groups is a convolution of its own, so G is the first axis of every product, and C
and K here count one group's channels and filters.
"""

from functools import lru_cache
from itertools import product
from math import prod

import numpy as np
from numpy.lib.stride_tricks import as_strided

from cnnlab.fast.layout import band, from_memory, gathered, stored
from cnnlab.fast.threads import PRODUCTS_PER_COPY, cut, share
from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import Windows
from cnnlab.shapes import Shape, span

Piece = tuple[slice, slice]  # some groups, and some rows
FEW_FILTERS = 8  # a product with fewer rows than this spends more time loading than multiplying


def stack_rows(rows: Array, size: int, stride: int, dilation: int = 1) -> Array:
    """Slide a window of `size` matrices down (G, H, M, L), and stack each: (G, OH, size * M, L).

    The windows overlap in memory. Without dilation, nothing is copied.
    """
    groups, height, m, length = rows.shape
    reach = span(size, dilation)
    count = (height - reach) // stride + 1
    if count == 1:  # a plain slice is quicker to make
        return rows[:, :reach:dilation].reshape(groups, 1, size * m, length)
    group, down, *rest = rows.strides
    steps = (group, down * stride, down * dilation, *rest)
    windows = as_strided(rows, (groups, count, size, m, length), steps)
    return windows.reshape(groups, count, size * m, length)


def columns(x: Array, windows: Windows, depth: int, piece: Piece) -> Array:
    """Return the im2col matrices of a piece of x: (G, rows, FH * C * FW, OW * N)."""
    groups, rows = piece
    x, windows = band(x[:, groups.start * depth : groups.stop * depth], windows, rows)
    padded = stored(x, windows.sides)
    fh, fw = windows.kernel
    row, channel, column, image = padded.strides
    shape = (x.shape[1] // depth, len(padded), depth, fw, windows.positions[1], len(x))
    across = (column * windows.dilation[1], column * windows.stride[1])
    steps = (channel * depth, row, channel, *across, image)
    strips = np.ndarray(shape, x.dtype, padded, strides=steps)  # a view: nothing is copied yet
    if not strips.flags.c_contiguous:
        strips = gathered(strips)
    matrices = strips.reshape(*shape[:2], depth * fw, -1)
    return stack_rows(matrices, fh, windows.stride[0], windows.dilation[0])


def correlate(x: Array, weight: Array, bias: Array | None, windows: Windows) -> Array:
    """Return a new (N, K, OH, OW): W_row @ X_col + bias, with one product for each output row."""
    height, width = windows.positions
    depth = weight.shape[1]
    groups = x.shape[1] // depth
    w_row = weight.transpose(0, 2, 1, 3).reshape(groups, 1, len(weight) // groups, -1)
    out = np.empty((height, len(weight), width, len(x)), x.dtype)
    maps = by_group(out, groups)

    def fill(piece: Piece) -> None:
        z = np.matmul(w_row[piece[0]], columns(x, windows, depth, piece), out=maps[piece])
        if bias is not None:
            z += bias.reshape(groups, 1, -1, 1)[piece[0]]

    share(fill, pieces_of(x.shape, weight.shape, windows, height))
    return from_memory(out)


def weight_gradient(grad: Array, x: Array, depth: int, windows: Windows) -> tuple[Array, Array]:
    """Return dweight, which is grad @ X_col.T, and dbias. `grad` is (OH, K, OW, N)."""
    height, filters, _, _ = grad.shape
    groups = x.shape[1] // depth
    if groups == 1 and filters < FEW_FILTERS and height % 2 == 0 and windows.dilation[0] == 1:
        return _weight_gradient_by_pairs(grad, x, windows)
    fh, fw = windows.kernel
    maps = by_group(grad, groups)

    def sums(piece: Piece) -> tuple[Array, Array]:
        products = columns(x, windows, depth, piece) @ maps[piece].mT
        return products.sum(axis=1), np.einsum("ghkl->gk", maps[piece])

    pieces = pieces_of(x.shape, (filters, depth, fh, fw), windows, height)
    dweight = np.zeros((groups, fh * depth * fw, filters // groups), grad.dtype)
    dbias = np.zeros((groups, filters // groups), grad.dtype)
    for (chosen, _), (for_weight, for_bias) in zip(pieces, share(sums, pieces)):
        dweight[chosen] += for_weight
        dbias[chosen] += for_bias
    dweight = dweight.reshape(groups, fh, depth, fw, -1).transpose(0, 4, 2, 1, 3)
    return dweight.reshape(filters, depth, fh, fw), dbias.ravel()


def _weight_gradient_by_pairs(grad: Array, x: Array, windows: Windows) -> tuple[Array, Array]:
    """Return (dweight, dbias), taking two output rows as one of twice as many, taller, filters."""
    height, filters, width, count = grad.shape
    fh, fw = windows.kernel
    down, across = windows.stride
    taller = windows._replace(
        kernel=(fh + down, fw), stride=(2 * down, across), positions=(height // 2, width)
    )
    pairs = grad.reshape(height // 2, 2 * filters, width, count)
    dweight, dbias = weight_gradient(pairs, x, x.shape[1], taller)
    upper = dweight[:filters, :, :fh]
    lower = dweight[filters:, :, down:]
    return upper + lower, dbias[:filters] + dbias[filters:]


def by_group(maps: Array, groups: int) -> Array:
    """View (H, G * K, W, N) as (G, H, K, W * N)."""
    height, channels, _, _ = maps.shape
    return maps.reshape(height, groups, channels // groups, -1).swapaxes(0, 1)


@lru_cache(256)
def pieces_of(x: Shape, weight: Shape, windows: Windows, height: int) -> list[Piece]:
    """Cut a convolution by its groups and then, if they are too large, into bands of `height`."""
    count, channels, rows, _ = x
    fh, fw = windows.kernel
    strips = count * channels * rows * fw * windows.positions[1]
    outputs = count * weight[0] * prod(windows.positions)
    size = strips + outputs
    work = size + outputs * prod(weight[1:]) // PRODUCTS_PER_COPY
    groups = cut(channels // weight[1], work, size)
    bands = cut(height, work // len(groups) ** 2, size // len(groups), shortest=max(1, fh - 1))
    return list(product(groups, bands))

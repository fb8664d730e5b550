"""The gradient at a convolution's input, by the method of `strips` run backwards."""

from functools import lru_cache
from itertools import groupby
from math import gcd
from typing import NamedTuple

import numpy as np

from cnnlab.fast.layout import copy_runs, from_memory
from cnnlab.fast.strips import Piece, by_group, pieces_of, stack_rows
from cnnlab.fast.threads import share
from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import Windows
from cnnlab.shapes import Shape


def input_gradient(grad: Array, weight: Array, shape: Shape, windows: Windows) -> Array:
    """Return dx, of `shape`: a copy of each filter at each position, scaled by (OH, K, OW, N).

    Downwards it is a full convolution with the filters upside down. Across, each strip is added
    back to the pixels from which it would have been copied.
    """
    count, channels, height, width = shape
    _, depth, fh, fw = weight.shape
    groups = channels // depth
    left, right = windows.sides[1]
    maps = by_group(grad, groups)
    upside_down = weight[:, :, ::-1].reshape(groups, 1, -1, depth, fh, fw)
    matrices = upside_down.transpose(0, 1, 3, 5, 4, 2).reshape(groups, 1, depth * fw, fh, -1)
    dx = np.empty((height, groups, depth, left + width + right, count), grad.dtype)
    one_to_one = fw == windows.stride[1] == 1  # then the strips are the pixels themselves

    def fill(piece: Piece) -> None:
        chosen, rows = piece
        out = dx[rows, chosen].swapaxes(0, 1)
        if one_to_one:
            _strips_of_gradient(matrices[chosen], maps[chosen], windows, rows, out)
            return
        strips = np.empty((*out.shape[:3], fw, *grad.shape[2:]), grad.dtype)
        _strips_of_gradient(matrices[chosen], maps[chosen], windows, rows, strips)
        _add_strips(strips, windows, out)

    share(fill, pieces_of(shape, weight.shape, windows, height))
    return from_memory(dx.reshape(height, channels, -1, count))[..., left : left + width]


def _add_strips(strips: Array, windows: Windows, out: Array) -> None:
    """Fill `out` (..., W, N) with the sum of the strips (..., FW, OW, N), each in its place."""
    fw, width, _ = strips.shape[-3:]
    stride = windows.stride[1]
    # The first strips may cover the columns, once each: those need only be copied.
    copied = stride if windows.dilation[1] == 1 and stride <= fw else 0
    out[..., copied * width :, :] = 0
    for b in range(fw):
        pixels = out[..., windows.met_by(b, axis=1), :]
        if b < copied:
            copy_runs(pixels, strips[..., b, :, :])
        else:
            pixels += strips[..., b, :, :]


def _strips_of_gradient(
    matrices: Array, maps: Array, windows: Windows, rows: slice, out: Array
) -> None:
    """Fill `out`, (G, rows, C, FW, OW, N), with the gradient at the strips of some input rows.

    `matrices` are the filters upside down, (G, 1, C * FW, FH, K), and `maps` the output's gradient.
    """
    stride = windows.stride[0]
    dilation = windows.dilation[0]
    # The kernel rows that meet one input row are this far apart, and so are their output rows.
    kernel_step = stride // gcd(stride, dilation)
    output_step = dilation // gcd(stride, dilation)
    strips = out.reshape(*out.shape[:2], matrices.shape[2], -1)
    for run in _runs(windows, rows.start, rows.stop):
        target = strips[:, run.start : run.start + run.length * stride : stride]
        if run.readers == 0:
            target[...] = 0
            continue
        kernel_rows = matrices[:, :, :, run.kernel_row :: kernel_step][:, :, :, : run.readers]
        stop = run.first_reader + run.length + (run.readers - 1) * output_step
        output_rows = stack_rows(maps[:, run.first_reader : stop], run.readers, 1, output_step)
        matrix = kernel_rows.reshape(*matrices.shape[:3], -1)
        # A column times a row needs no sums, and `matmul` is slow at it.
        multiply = np.multiply if matrix.shape[-1] == 1 else np.matmul
        multiply(matrix, output_rows, out=target)


class Run(NamedTuple):
    """Input rows, a stride apart, that meet the same kernel rows, and so can share a product."""

    start: int  # the first of them, counted from the top of the band
    length: int
    readers: int  # how many output rows read each
    first_reader: int  # the first output row to read the first of them
    kernel_row: int  # the row of the upturned kernel by which it does


@lru_cache(1024)
def _runs(windows: Windows, top: int, bottom: int) -> list[Run]:
    """Sort a band of input rows into runs. All but the rows at the edges fall into a few."""
    stride = windows.stride[0]
    runs = []
    for phase in range(stride):
        rows = range(top + phase, bottom, stride)
        for kernel_rows, run in groupby(rows, lambda row: list(_readers(windows, row))):
            first, *others = run
            readers = _readers(windows, first)
            a = min(kernel_rows, default=0)
            runs.append(Run(first - top, 1 + len(others), len(readers), readers.get(a, 0), a))
    return runs


def _readers(windows: Windows, row: int) -> dict[int, int]:
    """Return {row of the upturned kernel: the output row that reads this input row by it}."""
    readers = {}
    for a in range(windows.kernel[0]):
        offset = (windows.kernel[0] - 1 - a) * windows.dilation[0]
        reader, remainder = divmod(windows.sides[0][0] + row - offset, windows.stride[0])
        if remainder == 0 and 0 <= reader < windows.positions[0]:
            readers[a] = reader
    return readers

"""The order of numbers in memory.

Shapes are always (N, C, H, W) to the caller. Most of `fast` keeps a batch as (H, C, W, N): the
same pixel of every image lies side by side, so that each slice NumPy copies or compares is a long
unbroken run. Going between the two is a transpose, which moves no data.
"""

from functools import lru_cache

import numpy as np

from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import Windows
from cnnlab.shapes import Pair, Shape, span

NO_PADDING = (0, 0), (0, 0)
IMAGES_LAST = 2, 1, 3, 0  # (H, C, W, N)
CHANNELS_LAST = 2, 0, 3, 1  # (H, N, W, C): the better order for few images of many channels


def to_memory(x: Array) -> Array:
    """View (N, C, H, W) as (H, C, W, N)."""
    return x.transpose(2, 1, 3, 0)


def from_memory(x: Array) -> Array:
    """View (H, C, W, N) as (N, C, H, W)."""
    return x.transpose(3, 1, 0, 2)


def stored(x: Array, sides: tuple[Pair, Pair] = NO_PADDING, order: Shape = IMAGES_LAST) -> Array:
    """Return (N, C, H, W) with a border of zeros, as an unbroken (H, C, W, N) or in `order`."""
    if sides == NO_PADDING:
        return np.ascontiguousarray(x.transpose(order))
    (top, bottom), (left, right) = sides
    count, depth, height, width = x.shape
    shape = count, depth, top + height + bottom, left + width + right
    inside = slice(None), slice(None), slice(top, top + height), slice(left, left + width)
    padded = np.zeros([shape[axis] for axis in order], x.dtype)
    padded[tuple(inside[axis] for axis in order)] = x.transpose(order)
    return padded


def copy_runs(target: Array, source: Array) -> None:
    """Do target[...] = source, quickly even if the last axis is short.

    NumPy pays for each unbroken run that it starts. Viewed as one item of many bytes, a run costs
    less than half as much.
    """
    run = source.shape[-1] * source.itemsize  # in bytes
    unbroken = target.strides[-1] == source.strides[-1] == source.itemsize
    joined = target.strides[-2] == source.strides[-2] == run  # into runs that are longer still
    if unbroken and not joined:
        target.view(f"V{run}")[...] = source.view(f"V{run}")
    else:
        target[...] = source


def gathered(view: Array) -> Array:
    """Return an unbroken copy of a view."""
    copy = np.empty(view.shape, view.dtype)
    copy_runs(copy, view)
    return copy


def band(x: Array, windows: Windows, rows: slice) -> tuple[Array, Windows]:
    """Return the rows of (N, C, H, W) that some rows of windows read, and those windows."""
    source, part = _band(x.shape[2], windows, rows.start, rows.stop)
    return x[:, :, source], part


@lru_cache(4096)
def _band(height: int, windows: Windows, first: int, last: int) -> tuple[slice, Windows]:
    """Do the arithmetic of `band`, for the rows of windows from `first` to before `last`."""
    (top, _), across = windows.sides
    start = first * windows.stride[0] - top
    stop = (last - 1) * windows.stride[0] - top + span(windows.kernel[0], windows.dilation[0])
    above = max(0, min(stop, 0) - start)  # rows of padding
    below = max(0, stop - max(start, height))
    positions = last - first, windows.positions[1]
    part = windows._replace(sides=((above, below), across), positions=positions)
    return slice(max(start, 0), max(stop, 0)), part

"""A convolution for inference, where its filters can be prepared once for many images."""

from functools import cached_property
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.fast import winograd
from cnnlab.fast.conv import convolve
from cnnlab.fast.layout import CHANNELS_LAST, IMAGES_LAST, stored
from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import Windows, conv_arguments
from cnnlab.shapes import Padding, Shape, Size

PATCH_BYTES = 1 << 20  # patches made at a time


class FoldedConv:
    """A convolution with the batch normalisation and the ReLU that follow it.

    In inference, normalising is a scale and a shift for each map, which the filters can take in.
    One of these serves one job of `images`, so the weights are free to change between jobs.
    `settings` are the stride, padding, dilation and groups.
    """

    def __init__(
        self,
        filters: Array,
        bias: Array | None,
        settings: tuple[Size, Padding, Size, int],
        images: int,
    ) -> None:
        self.filters = filters
        self.settings = settings
        self.images = images
        self.scale: Array | None = None
        self.shift = np.zeros(len(filters), np.float32) if bias is None else bias
        self.relu = False
        self.transformed: dict[Shape, Array] = {}  # Winograd's filters, by order in memory

    def absorb(self, scale: Array, shift: Array) -> None:
        """Take in a further step, y * scale + shift, with one of each for each map."""
        self.scale = scale if self.scale is None else self.scale * scale
        self.shift = self.shift * scale + shift

    def forward(self, x: Array) -> Array:
        """Return the output for a batch, by whichever method suits its shape."""
        x, filters, windows = conv_arguments(x, self.filters, *self.settings)
        x = x.astype(filters.dtype, copy=False)
        few_outputs = self.images * prod(windows.positions) < filters[0].size
        plain = x.shape[1] == filters.shape[1] and windows.dilation == (1, 1)
        # With many images in a batch, or few filters, nothing beats strips.
        many_filters = plain and len(filters) >= max(64, 4 * len(x))
        job = (self.images, *x.shape[1:])
        if winograd.is_worthwhile(job, filters.shape, windows) and winograd.is_accurate(x):
            y = self.convolve_by_tiles(x, windows)
        elif many_filters and not few_outputs:
            y = self.convolve_by_patches(x, windows)
        elif few_outputs and self.scale is not None:  # less work than scaling the filters
            y = convolve(x, filters, None, windows)
            y *= self.scale[:, None, None]
            y += self.shift[:, None, None]
        else:
            y = convolve(x, self.scaled_filters(), self.shift, windows)
        return y.clip(0, np.inf, out=y) if self.relu else y

    def scaled_filters(self) -> Array:
        """Return the filters, each multiplied by its map's scale."""
        if self.scale is None:
            return self.filters
        return np.multiply(self.filters, self.scale[:, None, None, None])

    def convolve_by_tiles(self, x: Array, windows: Windows) -> Array:
        """Use Winograd's method, in whichever order in memory has the longer runs."""
        order = CHANNELS_LAST if len(self.filters) >= 4 * len(x) else IMAGES_LAST
        if order not in self.transformed:
            self.transformed[order] = winograd.transform(self.scaled_filters(), order)
        return winograd.convolve(x, self.transformed[order], self.shift, windows, order)

    @cached_property
    def w_col(self) -> Array:
        """The scaled filters as the columns of (FH * FW * C, K)."""
        return self.scaled_filters().transpose(2, 3, 1, 0).copy().reshape(-1, len(self.filters))

    def convolve_by_patches(self, x: Array, windows: Windows) -> Array:
        """Do im2col with the channels innermost, the better order for few images."""
        down, across = windows.stride
        height, width = windows.positions
        patch_size, filters = self.w_col.shape
        out = np.empty((len(x), height, width, filters), x.dtype)
        band = max(1, PATCH_BYTES // (width * patch_size * x.itemsize))
        shifts = np.tile(self.shift, width)  # a whole row at a time makes longer runs
        padded = stored(x, windows.sides, CHANNELS_LAST).swapaxes(0, 1)
        views = sliding_window_view(padded, windows.kernel, (1, 2))[:, ::down, ::across]
        for patches, maps in zip(views, out):
            for top in range(0, height, band):
                rows = slice(top, top + band)
                x_row = patches[rows].transpose(0, 1, 3, 4, 2).reshape(-1, patch_size)
                z = np.matmul(x_row, self.w_col, out=maps[rows].reshape(len(x_row), -1))
                z.reshape(-1, len(shifts))[...] += shifts
        return out.transpose(0, 3, 1, 2)

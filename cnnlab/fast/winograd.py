"""Winograd's F(4x4, 3x3): 36 multiplications for each 4x4 tile of outputs, in place of 144.

Y = A.T [(G w G.T) * (B.T x B)] A, for a 6x6 tile x of the input. Summed over channels, each of the
36 entries of * is a matrix product. Chapter 10 derives the smallest case, F(2, 3), and the matrices
are those of Lavin and Gray (2016).

In memory a batch is (H, P, W, Q), where P and Q are its channels and its images, in either order.
The transforms treat both alike. A transformed tile is held column by column.
"""

from math import ceil, prod

import numpy as np

from cnnlab.fast.layout import CHANNELS_LAST, IMAGES_LAST, band, copy_runs, gathered, stored
from cnnlab.fast.threads import PRODUCTS_PER_COPY, cut, share
from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import Windows
from cnnlab.shapes import Shape

BT = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
AT = np.array([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])
GG = np.kron(G, G)  # G w G.T as one product: (36, 9)
FEWEST_TILES = 96  # in a band: fewer do not repay fetching the filters again
LARGEST_CONTRAST = 100  # between the sizes of two pixels, in `is_accurate`


def is_worthwhile(x: Shape, weight: Shape, windows: Windows) -> bool:
    """Are there enough channels to repay transforming the tiles, and tiles for the filters?"""
    filters, depth, _, _ = weight
    plain = windows.stride == windows.dilation == (1, 1) and depth == x[1]
    widest_padding = max(*windows.sides[0], *windows.sides[1])
    if not plain or windows.kernel != (3, 3) or widest_padding > 2:
        return False
    tiles = prod(_tiling(windows).positions)
    filled = prod(windows.positions) / (16 * tiles)  # the last tiles may overhang
    products_per_number = filters * depth / (filters + depth)
    enough_channels = filled * products_per_number >= 16
    enough_tiles = x[0] * tiles >= max(48, filters / 4)
    return enough_channels and enough_tiles


def is_accurate(x: Array) -> bool:
    """Are each image's pixels of like sizes, so that every output of (N, C, H, W) will be right?

    A tile's inputs are all mixed, so each output gets the rounding error of the largest of them.
    """
    squares = np.einsum("nchw,nchw->nhw", x, x).reshape(len(x), -1)
    return bool(np.all(squares.max(axis=1) / LARGEST_CONTRAST**2 <= squares.min(axis=1)))


def transform(weight: Array, order: Shape = IMAGES_LAST) -> Array:
    """Return G w G.T for each kernel of (K, C, 3, 3): (36, K, C), or channels last (36, C, K)."""
    axes = (3, 2, 1, 0) if order == CHANNELS_LAST else (3, 2, 0, 1)
    kernels = weight.transpose(axes)
    out: Array = GG.astype(weight.dtype) @ kernels.reshape(9, -1)
    return out.reshape(36, *kernels.shape[2:])


def convolve(
    x: Array, transformed: Array, bias: Array | None, windows: Windows, order: Shape = IMAGES_LAST
) -> Array:
    """Return a new (N, K, OH, OW), from x (N, C, H, W) and what `transform` made of the filters."""
    tiling = _tiling(windows)
    filters = transformed[0].size // x.shape[1]
    out = _room_for_tiles(x, filters, tiling, order)

    def fill(rows: slice) -> None:
        tiles = _transform_tiles(*band(x, tiling, rows), order)
        if order == CHANNELS_LAST:
            products = tiles.reshape(36, -1, x.shape[1]) @ transformed
        else:
            products = transformed @ tiles.reshape(36, x.shape[1], -1)
        if bias is not None:  # A adds entry 7, which is (1, 1), once to every output
            products[7] += bias if order == CHANNELS_LAST else bias[:, None]
        _transform_back(products, out[rows])

    share(fill, _bands(len(x), transformed.shape, tiling))
    return _untiled(out, windows.positions, order)


def backward(grad: Array, x: Array, weight: Array, windows: Windows) -> tuple[Array, Array, Array]:
    """Return (dx, dweight, dbias).

    dx is a convolution too: of `grad`, with the filters turned round. The same transformed tiles
    of `grad` then give dweight, in a product with those of x.
    """
    filters, depth, _, _ = weight.shape
    (top, bottom), (left, right) = windows.sides
    sides = (2 - top, 2 - bottom), (2 - left, 2 - right)
    tiling = _tiling(windows._replace(sides=sides, positions=x.shape[2:]))
    overhang = (0, -x.shape[2] % 4), (0, -x.shape[3] % 4)  # up to the next multiple of 4
    blocks = tiling._replace(kernel=(4, 4), sides=overhang)
    turned = transform(weight[:, :, ::-1, ::-1].swapaxes(0, 1))
    dx = _room_for_tiles(x, depth, tiling, IMAGES_LAST)

    def fill(rows: slice) -> tuple[Array, Array]:
        tiles = _transform_tiles(*band(grad, tiling, rows), IMAGES_LAST).reshape(36, filters, -1)
        _transform_back(turned @ tiles, dx[rows])
        products = tiles @ _spread_blocks(*band(x, blocks, rows)).mT
        return GG.T.astype(x.dtype) @ products.reshape(36, -1), _sum_maps(grad, rows, tiling)

    parts = share(fill, _bands(len(x), turned.shape, tiling))
    kernels, dbias = (np.sum(arrays, axis=0) for arrays in zip(*parts))
    dweight = kernels.reshape(3, 3, filters, depth).transpose(2, 3, 1, 0)[:, :, ::-1, ::-1]
    return _untiled(dx, x.shape[2:], IMAGES_LAST), dweight, dbias


def _sum_maps(grad: Array, rows: slice, tiling: Windows) -> Array:
    """Return each channel's sum over one band of (N, K, OH, OW). The last band takes the rest."""
    stop = None if rows.stop == tiling.positions[0] else 4 * rows.stop
    total: Array = np.einsum("nkhw->k", grad[:, :, 4 * rows.start : stop])
    return total


def _tiling(windows: Windows) -> Windows:
    """Return the 6x6 windows, 4 apart, whose tiles cover the output of these 3x3 windows."""
    (top, bottom), (left, right) = windows.sides
    height, width = windows.positions
    down = ceil(height / 4)
    across = ceil(width / 4)
    sides = (top, bottom + 4 * down - height), (left, right + 4 * across - width)
    return Windows((6, 6), (4, 4), sides, (down, across), shape=())


def _bands(count: int, transformed: Shape, tiling: Windows) -> tuple[slice, ...]:
    """Cut the rows of tiles into bands."""
    down, across = tiling.positions
    size = count * down * across * 36 * sum(transformed[1:])
    work = size + count * down * across * prod(transformed) // PRODUCTS_PER_COPY
    return cut(down, work, size, shortest=ceil(FEWEST_TILES / (count * across)))


def _room_for_tiles(x: Array, channels: int, tiling: Windows, order: Shape) -> Array:
    """Return an empty output, (down, 4, P, across, 4, Q)."""
    down, across = tiling.positions
    p, q = (len(x), channels) if order == CHANNELS_LAST else (channels, len(x))
    return np.empty((down, 4, p, across, 4, q), x.dtype)


def _untiled(out: Array, size: Shape, order: Shape) -> Array:
    """View (down, 4, P, across, 4, Q) as (N, K, *size)."""
    down, _, p, across, _, q = out.shape
    maps = out.reshape(4 * down, p, 4 * across, q).transpose(np.argsort(order))
    return maps[..., : size[0], : size[1]]


def _transform_tiles(x: Array, tiling: Windows, order: Shape) -> Array:
    """Return B.T x B for every 6x6 tile of (N, C, H, W), as (6, 6 * P * down * across * Q)."""
    padded = stored(x, tiling.sides, order)
    bt = BT.astype(x.dtype)
    rows = _runs_of_six(padded.reshape(len(padded), -1), axis=0)
    half = (bt @ rows).reshape(-1, 6, *padded.shape[1:])
    tiles = _runs_of_six(half, axis=3)  # (down, 6, P, across, 6, Q)
    out: Array = bt @ gathered(tiles.transpose(4, 1, 2, 0, 3, 5)).reshape(6, -1)
    return out


def _runs_of_six(a: Array, axis: int) -> Array:
    """View an axis of length 4 * T + 2, in an unbroken array, as T overlapping runs of six."""
    step = a.strides[axis]
    shape = (*a.shape[:axis], a.shape[axis] // 4, 6, *a.shape[axis + 1 :])
    strides = (*a.strides[:axis], 4 * step, step, *a.strides[axis + 1 :])
    return np.ndarray(shape, a.dtype, a, strides=strides)


def _transform_back(products: Array, out: Array) -> None:
    """Fill `out` (down, 4, P, across, 4, Q) with A.T m A, for each 6x6 tile m of the products."""
    at = AT.astype(out.dtype)
    half = at @ products.reshape(6, -1)
    blocks = out.transpose(4, 1, 2, 0, 3, 5)
    copy_runs(blocks, (at @ half.reshape(4, 6, -1)).reshape(blocks.shape))


def _spread_blocks(x: Array, blocks: Windows) -> Array:
    """Return A b A.T for every 4x4 block b of (N, C, H, W), as (36, C, tiles)."""
    count, depth, _, _ = x.shape
    down, across = blocks.positions
    padded = stored(x, blocks.sides).reshape(down, 4, depth, across, 4, count)
    a = AT.T.astype(x.dtype)
    half = a @ gathered(padded.transpose(4, 1, 2, 0, 3, 5)).reshape(4, 4, -1)
    out: Array = a @ half.reshape(4, -1)
    return out.reshape(36, depth, -1)

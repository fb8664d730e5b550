"""The convolution

The stride is 1, and there is no padding. The filters are square, but the images need not be.

Speed matters now, because training will send thousands of digits through this function. Python
loops over the output's rows and columns, as in chapter 8, are fast enough. Loops over the images,
the filters or the channels as well are not.
"""

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2


def own_conv(x, weight, bias):
    """x is (N, C, H, W), weight is (K, C, F, F) and bias is (K,). Return (N, K, H2, W2)."""
    windows = np.lib.stride_tricks.sliding_window_view(x, weight.shape[2:], axis=(2, 3))
    z = np.einsum("ncijab,kcab->nkij", windows, weight, optimize=True)
    return z + bias[:, None, None]


WHY = """
`windows` is a view with the shape `(N, C, H2, W2, F, F)`. The `einsum` multiplies each window by each
filter, and adds over the channel `c` and the kernel's rows and columns, `a` and `b`. With
`optimize=True`, NumPy does that as one matrix product, which is chapter 10's im2col.
"""

HINTS = [
    "At one position, flatten every image's window to (N, C*F*F). The layer is then dense.",
    "For more speed, sliding_window_view(x, (F, F), axis=(2, 3)) gives all the windows at once.",
]

SIZES = [  # the input, then the number of filters and their size
    (integers, (1, 1, 2, 2), 1, 2),
    (integers, (1, 1, 3, 3), 1, 2),
    (integers, (1, 2, 3, 3), 2, 2),
    (reals, (2, 1, 4, 4), 3, 3),
    (reals, (1, 1, 3, 5), 2, 2),
    (reals, (2, 3, 6, 4), 4, 3),
    (reals, (3, 2, 7, 7), 2, 5),
]


def cases(rng):
    for draw, shape, k, f in SIZES:
        yield draw(rng, *shape), draw(rng, k, shape[1], f, f), draw(rng, k)


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    shared.flipped_kernel(lambda x, w, b: ops.conv2d(x, np.flip(w, (2, 3)), b)),
    shared.no_bias(lambda x, w, b: ops.conv2d(x, w)),
    shared.bias_per_channel(lambda x, w, b: ops.conv2d(x, w, b * w.shape[1])),
    shared.bias_per_weight(lambda x, w, b: ops.conv2d(x, w, b * w[0].size)),
    common.missing_one(lambda x, w, b: ops.conv2d(x, w, b)[:, :, :-1, :-1]),
    shared.oblong(only_when=lambda x, w, b: x.shape[2] != x.shape[3]),
    shared.several_images(only_when=lambda x, w, b: len(x) > 1),
    shared.several_channels(only_when=lambda x, w, b: x.shape[1] > 1),
    shared.several_filters(only_when=lambda x, w, b: len(w) > 1),
    Mistake(
        "reshaped, not reordered",
        "The numbers are right, but in the wrong places. To move the filters' axis from last to second, use transpose and not reshape.",
        lambda x, w, b: np.moveaxis(z := ops.conv2d(x, w, b), 1, 3).reshape(z.shape),
        credit=MOST,
    ),
]


def stopped_early(x, weight, bias):
    z = ops.conv2d(x, weight, bias)
    z[:, :, -1] = 0
    z[..., -1] = 0
    return z


RARER = [
    common.missing_one(stopped_early),
    *shared.window_slips(shared.conv_by_loops),
    *shared.conv_slips(),
]
CREDITS = {
    "first channel only": HALF,
    "one filter for all the maps": HALF,
    "first image only": HALF,
    "fails when height and width differ": SLIP,
    "flipped kernel": MOST,
    "last channel only": MOST,
    "one bias for all the maps": MOST,
    "bias added to the kernel": MOST,
    "summed over the filters": SOME,
    "images mixed": SOME,
}

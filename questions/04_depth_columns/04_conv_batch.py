"""The whole layer

Write the convolutional layer as libraries have it: a batch of images, many channels, and many
filters, which need not be square. Use NumPy, but not a ready-made convolution, such as cnnlab's or SciPy's.<<axes.note>>

For a challenge, loop only over the output's rows and columns.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import conv2d

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "CNHW"]))


SOLUTION = '''
def conv_batch(x, weight, bias, stride, padding):
    """x is <<axes.shape("N C H W")>>, weight is (K, C, FH, FW) and bias is (K,). Return <<axes.shape("N K OH OW")>>.

    stride and padding are whole numbers, the same for height and width.
    """
    <<axes.first("x")>>k, _, fh, fw = weight.shape
    x = np.pad(x, ((0, 0), (0, 0), (padding, padding), (padding, padding)))
    height = (x.shape[2] - fh) // stride + 1
    width = (x.shape[3] - fw) // stride + 1
    z = np.zeros((len(x), k, height, width))
    for i, j in np.ndindex(height, width):
        fields = x[:, :, i * stride : i * stride + fh, j * stride : j * stride + fw]
        z[:, :, i, j] = fields.reshape(len(x), -1) @ weight.reshape(k, -1).T + bias
    return z<<axes.back>>
'''


WHY = r"""
<<axes.why>>At one position, each image offers a receptive field of $C \cdot FH \cdot FW$ numbers, and each
filter has as many weights, in the same order. Flatten both, and one matrix product gives that
position's depth column for every image. It is chapter 1's dense layer, run once for each position.
"""

HINTS = [
    *axes.first_hint("x"),
    "Pad the last two axes only: np.pad takes a (before, after) pair for each of the four.",
    "At one position, the windows of all the images are an array (N, C, FH, FW).",
    "Flatten them to (N, C*FH*FW) and the filters to (K, C*FH*FW). It is a dense layer.",
]


def layer(x, weight, bias, stride, padding):
    return conv2d(x, weight, bias, stride, padding)


def usual_cases(rng):
    for draw, (n, c, h, w), (k, fh, fw), stride, padding in [
        (integers, (1, 2, 2, 2), (1, 2, 2), 1, 0),
        (integers, (1, 1, 2, 2), (1, 2, 2), 1, 1),
        (integers, (1, 1, 2, 4), (2, 1, 2), 1, 0),
        (integers, (1, 1, 4, 4), (1, 2, 2), 2, 0),
        (integers, (2, 1, 3, 3), (1, 2, 2), 1, 0),
        (reals, (1, 2, 3, 4), (2, 2, 3), 2, 1),
        (reals, (2, 2, 4, 4), (2, 3, 3), 1, 1),
        (reals, (1, 1, 4, 4), (3, 2, 2), 1, 0),
        (reals, (2, 3, 8, 5), (4, 3, 2), 2, 1),
        (reals, (3, 2, 5, 10), (2, 2, 4), 3, 2),
    ]:
        yield draw(rng, n, c, h, w), draw(rng, k, c, fh, fw), draw(rng, k), stride, padding


reference = axes.function(layer)
cases = axes.cases(usual_cases)
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION


MISTAKES = axes.mistakes(
    [
        shared.flipped_kernel(lambda x, w, b, s, p: layer(x, np.flip(w, (2, 3)), b, s, p)),
        shared.bias_per_channel(lambda x, w, b, s, p: layer(x, w, b * x.shape[1], s, p)),
        shared.no_bias(lambda x, w, b, s, p: layer(x, w, 0 * b, s, p)),
        Mistake(
            "last channel only",
            "Only the last channel counts. Each channel's sum is replacing the one before, "
            "when it should be added to it.",
            lambda x, w, b, s, p: layer(x[:, -1:], w[:, -1:], b, s, p),
            credit=MOST,
        ),
        Mistake(
            "fails with padding",
            "It is right without padding. Zeros go on both sides of the last two axes, and on "
            "no other axis: np.pad(x, 1) also adds images and channels.",
            only_when=lambda x, w, b, s, p: p > 0,
            credit=MOST,
        ),
        shared.strided(only_when=lambda x, w, b, s, p: s > 1),
        shared.several_images(
            only_when=lambda x, w, b, s, p: len(x) > 1,
        ),
        shared.oblong(only_when=lambda x, w, b, s, p: x.shape[2] != x.shape[3]),
        shared.bias_in_kernel(
            lambda x, w, b, s, p: layer(x, w + b[:, None, None, None], 0 * b, s, p)
        ),
        shared.bias_per_weight(lambda x, w, b, s, p: layer(x, w, b * w[0].size, s, p)),
        Mistake(
            "bias on the wrong axis",
            "The biases are lying along the output's columns, since broadcasting lines up the last axes. Each belongs to one map: give them the shape (K, 1, 1).",
            lambda x, w, b, s, p: layer(x, w, 0 * b, s, p) + b,
            credit=SLIP,
        ),
        common.padding_ignored(lambda x, w, b, s, p: layer(x, w, b, s, 0)),
        shared.several_channels(only_when=lambda x, w, b, s, p: x.shape[1] > 1),
        Mistake(
            "fails with several filters",
            "It is right for one filter. Check that each map has its own filter and its own bias.",
            only_when=lambda x, w, b, s, p: len(w) > 1,
            credit=MOST,
        ),
        shared.size_before_padding(
            lambda x, w, b, s, p: shared.corner(layer(x, w, b, s, p), layer(x, w, b, s, 0))
        ),
    ]
)


def all_padded(x, w, b, s, p):
    return shared.conv_by_loops(x, w, b, s, p, sides=lambda sides: p)


RARER = [
    *axes.mistakes(shared.window_slips(shared.conv_by_loops, "stride", "padding", "oblong")),
    *axes.mistakes(shared.conv_slips()),
    *map(
        shared.every_axis_padded,
        [
            axes.function(all_padded),
            axes.function(lambda x, w, b, s, p: shared.conv_by_loops(np.pad(x, p), w, b, s)),
        ],
    ),
    *axes.mistakes(
        [
            Mistake(
                "fails without padding",
                "It is right with padding. With none, a slice from p to -p is empty, because -0 is 0.",
                only_when=lambda x, w, b, s, p: p == 0,
                credit=DETAIL,
            ),
            Mistake(
                "stride and padding ignored",
                "This is the result for stride 1 and no padding, whatever the arguments say.",
                lambda x, w, b, s, p: layer(x, w, b, 1, 0),
                credit=SOME,
            ),
        ]
    ),
]
CREDITS = {
    "padding ignored": HALF,
    "stride ignored": MOST,
    "first channel only": HALF,
    "last channel only": MOST,
    "one filter for all the maps": HALF,
    "first image only": HALF,
    "images mixed": HALF,
    "summed over the filters": HALF,
    "flipped kernel": MOST,
    "one bias for all the maps": SLIP,
    "fails with a stride": MOST,
    "fails when height and width differ": SLIP,
    "every axis padded": MOST,
}

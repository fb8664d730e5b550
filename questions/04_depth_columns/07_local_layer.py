"""Take the sharing away

Write a locally connected layer for one image, with stride 1 and no padding. Each neuron has a
filter and a bias of its own. Do not use cnnlab's layer, or a ready-made convolution.<<axes.note>>
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import conv2d, local2d

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
axes = shared.Axes("CHW", vary("CHW", ["HWC", "WHC", "HCW"]))


SOLUTION = '''
def local_layer(x, weight, bias):
    """x is <<axes.shape("C H W")>>, weight is (K, OH, OW, C, F, F) and bias is (K, OH, OW).

    Return <<axes.shape("K OH OW")>>.
    """
    <<axes.first("x")>>f = weight.shape[-1]
    z = np.zeros(bias.shape)
    for k, i, j in np.ndindex(z.shape):
        z[k, i, j] = np.sum(weight[k, i, j] * x[:, i : i + f, j : j + f]) + bias[k, i, j]
    return z<<axes.back>>
'''


WHY = """
<<axes.why>>The only change from a convolution is that `weight[k]` and `bias[k]` have become `weight[k, i, j]`
and `bias[k, i, j]`. The loops are the same, and so is the amount of arithmetic. But the output's
size is now built into the weights, so the layer accepts images of one size only.
"""

HINTS = [
    *axes.first_hint("x"),
    "The output has the shape of the bias.",
    "weight[k, i, j] is a whole filter, (C, F, F), used at that one position.",
]


def unshared(x, weight, bias):
    return local2d(x, weight, bias)


def usual_cases(rng):
    for draw, (c, h, w), k, f in [
        (integers, (1, 2, 3), 1, 2),
        (integers, (2, 2, 2), 1, 1),
        (reals, (1, 3, 3), 2, 2),
        (reals, (3, 4, 6), 2, 3),
        (reals, (2, 6, 4), 3, 2),
    ]:
        neurons = (k, h - f + 1, w - f + 1)
        yield draw(rng, c, h, w), draw(rng, *neurons, c, f, f), draw(rng, *neurons)


reference = axes.function(unshared)
cases = axes.cases(usual_cases)
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION


MISTAKES = axes.mistakes(
    [
        Mistake(
            "weights shared",
            "Every position is using the weights of the first. Each has its own.",
            lambda x, w, b: conv2d(x, w[:, 0, 0]) + b,
            credit=SOME,
        ),
        shared.no_bias(lambda x, w, b: unshared(x, w, 0 * b)),
        shared.bias_per_channel(lambda x, w, b: unshared(x, w, b * len(x))),
        shared.oblong(only_when=lambda x, w, b: x.shape[1] != x.shape[2]),
        Mistake(
            "biases shared",
            "Every position is using the bias of the first. Each has its own.",
            lambda x, w, b: unshared(x, w, 0 * b + b[:, :1, :1]),
            credit=MOST,
        ),
        shared.bias_per_weight(lambda x, w, b: unshared(x, w, b * w[0, 0, 0].size)),
        shared.several_channels(only_when=lambda x, w, b: len(x) > 1),
        shared.filters_summed(lambda x, w, b: unshared(x, w, 0 * b).sum(0) + b),
        shared.several_filters(only_when=lambda x, w, b: len(w) > 1),
    ]
)
RARER = [
    *map(
        shared.first_channel_only,
        [axes.function(lambda x, w, b: unshared(x[:1], w[:, :, :, :1], b)), {"x[:, i": "x[0, i"}],
    ),
    shared.last_channel_only(axes.function(lambda x, w, b: unshared(x[-1:], w[:, :, :, -1:], b))),
    shared.mean_for_sum({"np.sum(": "np.mean("}),
    shared.kernel_transposed({"weight[k, i, j]": "weight[k, i, j].mT"}),
    shared.flipped_kernel({"weight[k, i, j]": "weight[k, i, j, :, ::-1, ::-1]"}),
    *map(
        common.axes_swapped,
        [{"weight[k, i, j]": "weight[k, j, i]"}, {"i : i + f, j : j + f": "j : j + f, i : i + f"}],
    ),
    shared.windows_apart({"i : i + f, j : j + f": "i * f : i * f + f, j * f : j * f + f"}),
    Mistake(
        "weights and biases shared",
        "Every position is using the weights and the bias of the first. Each has its own.",
        {"weight[k, i, j]": "weight[k, 0, 0]", "bias[k, i, j]": "bias[k, 0, 0]"},
        credit=SOME,
    ),
    Mistake(
        "biases shared",
        "Every map is using the biases of the first. Each neuron has its own.",
        {"bias[k, i, j]": "bias[0, i, j]"},
        credit=MOST,
    ),
    *(
        Mistake(
            "F read from the wrong axis",
            "weight is (K, OH, OW, C, F, F), so the window's size is its last axis.",
            like,
            credit=SLIP,
        )
        for like in [
            {"weight.shape[-1]": "weight.shape[2]"},
            {"weight.shape[-1]": "weight.shape[3]"},
        ]
    ),
    Mistake(
        "bias indexed by map",
        "bias is (K, OH, OW), so bias[k] is a whole map of them. Each neuron has its own.",
        {"bias[k, i, j]": "bias[k]"},
        credit=MOST,
    ),
]
CREDITS = {
    "first channel only": HALF,
    "last channel only": MOST,
    "summed over the filters": HALF,
    "flipped kernel": MOST,
    "fails when height and width differ": SLIP,
}

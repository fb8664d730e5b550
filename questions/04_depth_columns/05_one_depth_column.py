"""Find the two bugs

This function is meant to compute the one depth column `z[:, i, j]`, without computing the rest of
the output.

```python
def one_depth_column(x, weight, bias, stride, padding, i, j):
    f = weight.shape[-1]
    x = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    column = np.zeros(len(weight))
    for c in range(len(x)):
        field = x[c, i : i + f, j : j + f]
        column += (weight[:, c] * field).sum(axis=(1, 2)) + bias
    return column
```

It is right on MNIST's grey digits at stride 1, whatever the padding. Mend its two bugs, with no
ready-made convolution.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.ops import conv2d

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def one_depth_column(x, weight, bias, stride, padding, i, j):
    """x is (C, H, W), weight is (K, C, F, F) and bias is (K,). Return K numbers."""
    f = weight.shape[-1]
    x = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    top = i * stride
    left = j * stride
    column = np.zeros(len(weight))
    for c in range(len(x)):
        field = x[c, top : top + f, left : left + f]
        column += (weight[:, c] * field).sum(axis=(1, 2))
    return column + bias


WHY = """
The receptive field of output $(i, j)$ starts at $(iS, jS)$, and the stride was never used. And the
bias was inside the loop, so it was added once for each channel. That second bug can hide for a long
time, since training simply learns a smaller bias. It shows on the day that you load weights trained
by somebody else.
"""

HINTS = [
    "Set all the weights to zero. What should the column be, and what is it?",
    "Which pixel does the receptive field of output (1, 1) start at, when the stride is 2?",
]


def column(x, weight, bias, stride, padding, i, j):
    return conv2d(x, weight, bias, stride, padding)[:, i, j]


def cases(rng):
    for draw, (c, h, w), (k, f), *settings in [
        (integers, (2, 2, 2), (2, 1), 1, 0, 0, 1),
        (integers, (1, 3, 4), (2, 2), 2, 0, 0, 1),
        (integers, (2, 2, 3), (2, 2), 1, 1, 2, 0),
        (reals, (3, 5, 4), (2, 3), 2, 1, 2, 1),
        (reals, (2, 6, 9), (4, 3), 3, 2, 1, 3),
        (reals, (2, 8, 9), (2, 3), 2, 1, 1, 2),
        (reals, (4, 5, 5), (3, 2), 2, 1, 0, 0),
    ]:
        yield draw(rng, c, h, w), draw(rng, k, c, f, f), draw(rng, k), *settings


reference = column
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION


MISTAKES = [
    shared.bias_per_channel(lambda x, w, b, *rest: column(x, w, b * len(x), *rest), credit=HALF),
    common.stride_ignored(lambda x, w, b, s, *rest: column(x, w, b, 1, *rest), credit=HALF),
    Mistake(
        "both bugs remain",
        "One bug shows when the input has several channels, and the other when the "
        "stride is above 1. Both are still there.",
        lambda x, w, b, s, *rest: column(x, w, b * len(x), 1, *rest),
    ),
    shared.no_bias(lambda x, w, b, *rest: column(x, w, 0 * b, *rest), credit=HALF),
    Mistake(
        "height and width swapped",
        "i counts the rows, and j the columns.",
        lambda x, w, b, s, p, i, j: column(x, w, b, s, p, j, i),
        credit=SLIP,
    ),
    shared.one_axis_strided(lambda x, w, b, s, *rest: column(x, w, b, (s, 1), *rest)),
    shared.one_axis_strided(lambda x, w, b, s, *rest: column(x, w, b, (1, s), *rest)),
    shared.filters_summed(lambda x, w, b, *rest: column(x, w, 0 * b, *rest).sum() + b, credit=HALF),
]
RARER = [
    shared.last_channel_only({"column +=": "column ="}, credit=MOST),
    shared.first_channel_only({"range(len(x))": "range(1)"}, credit=MOST),
    *(
        Mistake(
            "padding taken off twice",
            "The image is already padded, so a window starts at i * stride in it, with no correction for the padding.",
            like,
            credit=MOST,
        )
        for like in [
            {"i * stride": "i * stride - padding", "j * stride": "j * stride - padding"},
            {"i * stride": "i * stride + padding", "j * stride": "j * stride + padding"},
        ]
    ),
    *(
        Mistake(
            "window ends in the wrong place",
            "A window ends F places after its own start, whatever the stride.",
            like,
            credit=MOST,
        )
        for like in [
            {"top + f": "i + f", "left + f": "j + f"},
            {"top + f": "(i + f) * stride", "left + f": "(j + f) * stride"},
        ]
    ),
    *(
        Mistake(
            "stride added",
            "The stride multiplies a window's number. It is not added to it.",
            like,
            credit=HALF,
        )
        for like in [
            {"i * stride": "i + stride", "j * stride": "j + stride"},
            {"i * stride": "i + stride - 1", "j * stride": "j + stride - 1"},
        ]
    ),
    Mistake(
        "stride ignored and bias left out",
        "The windows still start as at stride 1, and no bias is added.",
        lambda x, w, b, s, *rest: column(x, w, 0 * b, 1, *rest),
    ),
    Mistake(
        "stride on one axis and bias per channel",
        "The stride moves the window both down and across. The other bug is still there: it shows when the input has several channels.",
        lambda x, w, b, s, *rest: column(x, w, b * len(x), (s, 1), *rest),
        credit=SOME,
    ),
    Mistake(
        "bias added twice",
        "The bias is added after the loop, but it is still being added inside it too.",
        lambda x, w, b, *rest: column(x, w, b * (len(x) + 1), *rest),
        credit=HALF,
    ),
    shared.strided(only_when=lambda x, w, b, s, *rest: s > 1, credit=HALF),
    shared.several_channels(only_when=lambda x, *rest: len(x) > 1, credit=HALF),
]

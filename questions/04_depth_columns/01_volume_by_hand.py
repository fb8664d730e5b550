r"""Two channels, by hand

An input has two channels, and so one filter has two kernels:

$$
x_0 = <<x[0]>>, \quad x_1 = <<x[1]>>,
$$

$$
w_0 = <<w[0]>>, \quad w_1 = <<w[1]>>.
$$

Its bias is $<<b>>$, with $S = 1$ and $P = 0$. Give all of this filter's outputs, from left to right, as
one flat list.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
from cnnlab.checks.form import borrow, require, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
x = vary_each([[[1, 0, 2], [3, 1, 0]], [[2, 2, 1], [0, -1, 4]]], range(-1, 5))
w = vary_each([[[1, 2], [0, -1]], [[0, 1], [-2, 1]]], range(-2, 3))
b = vary(3, [-3, -2, 1, 2, 3, 4])
require(np.count_nonzero(w) >= 6)
slide = shared.slide
parts = slide(x[0], w[0])[0], slide(x[1], w[1])[0]

ANSWER = sum(parts) + b

WHY = """
Channel 0 contributes $<<parts[0]>>$ and channel 1 contributes $<<parts[1]>>$. Their sum is $<<sum(parts)>>$, and the
bias is added once to each. Two channels went in, but one filter makes only one map.
"""

HINTS = [
    "Slide each kernel over its own channel, as in chapter 2. That gives two small maps.",
    "Add the maps together, and then add the bias once.",
]

MISTAKES = [
    shared.bias_per_channel(ANSWER + b),
    shared.no_bias(ANSWER - b),
    shared.flipped_kernel(slide(x, np.flip(w, (1, 2)))[0, 0] + b),
    Mistake(
        "channels not summed",
        "You have a map for each channel. One filter makes one map, which is their sum.",
        np.array(parts) + b,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "first channel only",
        "This is the first channel alone. The filter reads both.",
        parts[0] + b,
        credit=MISUNDERSTANDING,
    ),
    shared.bias_per_weight(ANSWER + 7 * b),
    *(
        Mistake(
            "channels not summed",
            "You have outputs for each channel. One filter makes one map, which is their sum.",
            np.ravel(parts) + bias,
            credit=MISUNDERSTANDING,
        )
        for bias in (0, b)
    ),
]
RARER = [
    shared.kernel_transposed(slide(x, w.mT)[0, 0] + b),
    *(
        Mistake(
            "channels averaged",
            "A filter adds its channels up. It does not take their mean.",
            like,
            credit=SLIP,
        )
        for like in [sum(parts) / 2 + b, (ANSWER + b) / 2 - b / 2]
    ),
    *(
        Mistake(
            "kernels on the wrong channels",
            "Each kernel slides over its own channel only.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [slide(x, w[::-1])[0, 0] + b, slide(x.sum(0), w.sum(0))[0] + b]
    ),
    Mistake(
        "last channel only",
        "This is the second channel alone. The filter reads both.",
        parts[1] + b,
        credit=HALF,
    ),
    *(
        Mistake(
            "channels not summed",
            "You have outputs for each channel. One filter makes one map, which is their sum.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [np.transpose(parts).ravel() + b, np.array(parts)]
    ),
    common.missing_one(ANSWER[:-1]),
]
CREDITS = {
    "bias added per channel": HALF,
    "bias left out": HALF,
    "bias added per weight": HALF,
    "missing +1": HALF,
}

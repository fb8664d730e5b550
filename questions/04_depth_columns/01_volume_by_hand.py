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

from functools import partial

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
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

channels_apart = partial(
    Mistake,
    "channels not summed",
    "You have outputs for each channel. One filter makes one map, which is their sum.",
    credit=SOME,
)
MISTAKES = [
    shared.bias_per_channel(ANSWER + b),
    shared.no_bias(ANSWER - b),
    shared.flipped_kernel(slide(x, np.flip(w, (1, 2)))[0, 0] + b),
    Mistake(
        "channels not summed",
        "You have a map for each channel. One filter makes one map, which is their sum.",
        np.array(parts) + b,
        credit=SOME,
    ),
    Mistake(
        "first channel only",
        "This is the first channel alone. The filter reads both.",
        parts[0] + b,
        credit=SOME,
    ),
    shared.bias_per_weight(ANSWER + 7 * b),
    *(channels_apart(np.ravel(parts) + bias) for bias in (0, b)),
]


def with_one_product(factor):
    """Yield each answer in which one product of one output is multiplied by `factor`."""
    for j in range(len(ANSWER)):
        products = (x[:, :, j : j + 2] * w).ravel()
        for product in products[products != 0]:
            outputs = ANSWER.copy()
            outputs[j] += (factor - 1) * product
            yield outputs


RARER = [
    shared.kernel_transposed(slide(x, w.mT)[0, 0] + b),
    *(
        Mistake(
            "channels averaged",
            "A filter adds its channels up. It does not take their mean.",
            like,
            credit=MOST,
        )
        for like in [sum(parts) / 2 + b, (ANSWER + b) / 2 - b / 2]
    ),
    Mistake(
        "kernels exchanged",
        "Each kernel slides over its own channel.",
        slide(x, w[::-1])[0, 0] + b,
        credit=MOST,
    ),
    *map(channels_apart, [np.transpose(parts).ravel() + b, np.array(parts)]),
    common.missing_one(ANSWER[:-1]),
    Mistake(
        "flipped kernel and no bias",
        "This is the result for the kernels reversed, with no bias added. A CNN lays a kernel on each window just as it is written.",
        slide(x, np.flip(w, (1, 2)))[0, 0],
        credit=SOME,
    ),
    *(
        Mistake(
            "slip in one product",
            "One output is right. In the other, a product seems to be missing or to have the wrong sign.",
            like,
            credit=SLIP,
        )
        for like in [*with_one_product(0), *with_one_product(-1)]
    ),
]
CREDITS = {
    "bias added per channel": MOST,
    "bias left out": SLIP,
    "bias added per weight": HALF,
    "flipped kernel": MOST,
    "kernel transposed": MOST,
    "missing +1": HALF,
}

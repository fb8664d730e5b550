r"""Initialise from the data

He's rule, a variance of $2 / \text{fan-in}$, is right only on average over the random weights.
Another way is to measure. Given a batch and some random filters, multiply each filter by a positive
number and choose its bias, so that its outputs on that batch, over all images and positions, have a
mean of 0 and an `np.std` of <<spread>>.

The layer has stride 1 and no padding. You may use `cnnlab.conv2d`.
"""

from typing import NamedTuple

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary
from cnnlab.ops import conv2d
from cnnlab.ops.arrays import Array

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
spread = vary(1, [0.25, 0.5, 2, 3])
in_spreads = "" if spread == 1 else f" / {spread}"
meaning = "" if spread == 1 else f"Here *deviation* is the measured one divided by {spread}. "


SOLUTION = '''
def calibrated_layer(x, weight):
    """x is (N, C, H, W) and weight is (K, C, FH, FW). Return the new (weight, bias)."""
    z = cnnlab.conv2d(x, weight)
    mean = z.mean(axis=(0, 2, 3))
    deviation = z.std(axis=(0, 2, 3))<<in_spreads>>
    return weight / deviation[:, None, None, None], -mean / deviation
'''


WHY = r"""
<<meaning>>We want $(z - \text{mean}) / \text{deviation}$. A convolution is linear in its filter, so dividing
the filter divides $z$, and what is left over is the bias. No map can now start dead, since a map
with a mean of 0 that varies at all is positive somewhere. This holds only until the weights move.
Chapter 13's batch normalisation does the same at every step.
"""

HINTS = [
    "Run the layer as it is. Each filter's outputs lie along axes 0, 2 and 3.",
    "You want (z - mean) / deviation<<in_spreads.replace('/', '*')>>. Which part of that is a weight, and which a bias?",
]


class Layer(NamedTuple):
    weight: Array
    bias: Array


def standardised(x, weight, power=1, axis=(0, 2, 3)):
    z = conv2d(x, weight)
    scale = np.ones(len(weight)) * (spread / z.std(axis)) ** power
    return Layer(weight * scale[:, None, None, None], -z.mean((0, 2, 3)) * scale)


def cases(rng):
    yield np.array([[[[1.0, 3]]], [[[1, 3]]]]), np.array([[[[2.0]]]])
    yield np.abs(integers(rng, 2, 1, 2, 3)), np.array([[[[1.0, 2]]], [[[-3, 1]]]])
    for shape, filters in [((3, 2, 4, 4), (2, 2, 2, 2)), ((4, 3, 5, 7), (5, 3, 3, 2))]:
        yield reals(rng, *shape) + 1, reals(rng, *filters)


reference = standardised
MISTAKES = [
    Mistake(
        "variance for deviation",
        "Dividing a filter by a number divides its outputs' variance by that number's "
        "square. So the variance is not the number to divide by.",
        lambda x, w: (standardised(x, w, power=2).weight, ...),
        credit=MOST,
    ),
    Mistake(
        "one scale for all",
        "The whole layer has been scaled by one number. Each filter needs its own.",
        lambda x, w: (standardised(x, w, axis=None).weight, ...),
        credit=HALF,
    ),
    Mistake(
        "bias not scaled",
        "This bias cancels the mean of the old filters' outputs. Scaling a filter changes "
        "that mean too.",
        lambda x, w: (..., standardised(x, w, power=0).bias),
        credit=MOST,
    ),
    Mistake(
        "bias of the wrong sign",
        "This bias doubles the mean, when it should cancel it.",
        lambda x, w: (..., -standardised(x, w).bias),
        credit=SLIP,
    ),
]
RARER = [
    Mistake(
        "bias left at zero",
        "Scaling alone does not move the mean to 0. The bias has to cancel it.",
        lambda x, w: (..., np.zeros(len(w))),
        credit=HALF,
    ),
    Mistake(
        "weights not scaled",
        "The bias is right, but the filters have their old magnitude.",
        {"weight / deviation[:, None, None, None]": "weight"},
        credit=HALF,
    ),
    Mistake(
        "multiplied by the deviation",
        f"To bring the deviation to {spread}, divide by it.",
        lambda x, w: (standardised(x, w, power=-1).weight, ...),
        credit=MOST,
    ),
    *(
        Mistake(
            "scales on the wrong axis",
            "The scales are lying along a later axis of the weights. Each belongs to one whole filter: give them the shape (K, 1, 1, 1).",
            like,
            credit=SLIP,
        )
        for like in [
            {"deviation[:, None, None, None]": "deviation"},
            {"deviation[:, None, None, None]": "deviation[:, None, None]"},
        ]
    ),
    Mistake(
        "one mean for all",
        "Each filter's outputs have a mean of their own.",
        {"z.mean(axis=(0, 2, 3))": "z.mean()"},
        credit=MOST,
    ),
    *(
        Mistake(
            "statistics over the wrong axes",
            "A filter's outputs lie along the images, the rows and the columns: axes 0, 2 and 3.",
            like,
            credit=HALF,
        )
        for like in [
            {"(0, 2, 3)": "(1, 2, 3)"},
            {"(0, 2, 3)": "(2, 3)"},
            {"(0, 2, 3)": "0"},
            {"(0, 2, 3)": "(0, 1, 2)"},
        ]
    ),
    Mistake(
        "first image only",
        "The mean and the deviation are those of the whole batch.",
        lambda x, w: standardised(x[:1], w),
        credit=HALF,
    ),
    Mistake(
        "deviations averaged",
        "This is the mean of each image's own deviation. Take one deviation over all the images together.",
        {"z.std(axis=(0, 2, 3))": "z.std(axis=(2, 3)).mean(0)"},
        credit=MOST,
    ),
    Mistake(
        "variance over M - 1",
        "This deviation divides by one less than the number of values. np.std does not, by default.",
        {"z.std(": "z.std(ddof=1, "},
        credit=DETAIL,
    ),
    Mistake(
        "weights measured, not outputs",
        f"It is the deviation of each filter's outputs on this batch that must become {spread}.",
        lambda x, w: (spread * w / w.std((1, 2, 3), keepdims=True), ...),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "variance for deviation",
        "The variance is the square of the number to divide by, in the weights and in the bias.",
        lambda x, w: standardised(x, w, power=2),
        credit=MOST,
    ),
    Mistake(
        "one scale for all",
        "The whole layer has been scaled by one number. Each filter needs its own.",
        lambda x, w: standardised(x, w, axis=None),
        credit=HALF,
    ),
    *(
        Mistake(
            "one scale for all",
            "The whole layer has been measured at once. Each filter needs its own mean and deviation.",
            {"axis=(0, 2, 3)": "", "[:, None, None, None]": "", "-mean": bias},
            credit=SOME,
        )
        for bias in ["-mean", "np.full(len(weight), -mean)"]
    ),
    Mistake(
        "mean for bias",
        "The bias has to cancel the mean, and scaling a filter changes that mean too.",
        lambda x, w: (..., -standardised(x, w, power=0).bias),
        credit=HALF,
    ),
    *(
        Mistake(
            "bias with extra axes",
            "The numbers are right, but a bias has the shape (K,).",
            lambda x, w, shape=shape: (..., standardised(x, w).bias.reshape(shape)),
            credit=DETAIL,
        )
        for shape in [(1, -1, 1, 1), (-1, 1, 1, 1)]
    ),
]

r"""Normalise without the batch

*Layer normalisation* takes its mean and variance from each image alone, over all of that image's
channels and positions. Each channel then has its own $\gamma$ and $\beta$, as in batch
normalisation. An image's output does not depend on the other images, so one mode is enough.

Write its forward pass, with $\epsilon = 10^{-5}$.<<axes.note>>
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "HWNC"]))


SOLUTION = '''
def layer_norm(x, gamma, beta):
    """x is <<axes.shape("N C H W")>>, and gamma and beta are (C,). Return y, in the shape of x."""
    <<axes.first("x")>>mean = x.mean(axis=(1, 2, 3), keepdims=True)
    variance = x.var(axis=(1, 2, 3), keepdims=True)
    x_hat = (x - mean) / np.sqrt(variance + 1e-5)
    y = gamma[:, None, None] * x_hat + beta[:, None, None]
    return y<<axes.back>>
'''


WHY = r"""
<<axes.why>>Only the axes change. Batch normalisation averages over every axis but the channels, and layer
normalisation over every axis but the images. `keepdims=True` leaves the statistics in a shape that
broadcasts. A blank image has a variance of 0, and $\epsilon$ is what makes its output $\beta$ and
not NaN.
"""

HINTS = [
    *axes.first_hint("x"),
    "There are N means and N variances. Which axes must disappear?",
    "Use keepdims=True, and give gamma and beta the shape (C, 1, 1).",
]


def normalised(x, gamma, beta, axes=(1, 2, 3), power=0.5, ddof=0, inside=1e-5, outside=0):
    spread = (x.var(axes, keepdims=True, ddof=ddof) + inside) ** power + outside
    return gamma[:, None, None] * (x - x.mean(axes, keepdims=True)) / spread + beta[:, None, None]


def usual_cases(rng):
    yield np.array([[[[1.0, 1]], [[5, 5]]]]), integers(rng, 2), integers(rng, 2)
    for shape in (2, 2, 2, 2), (3, 4, 2, 5):
        yield reals(rng, *shape), reals(rng, shape[1]), reals(rng, shape[1])
    yield np.ones((1, 2, 2, 3)), integers(rng, 2), integers(rng, 2)
    # Only on a faint image does it show how large epsilon is, and where it is added.
    yield reals(rng, 1, 2, 2, 3) / 100, integers(rng, 2), integers(rng, 2)


reference = axes.function(normalised)
cases = axes.cases(usual_cases)
IMAGE = "x"
MISTAKES = axes.mistakes(
    [
        Mistake(
            "batch statistics",
            "This is batch normalisation: each channel's statistics come from all the images.",
            lambda *case: normalised(*case, axes=(0, 2, 3)),
            credit=SOME,
        ),
        Mistake(
            "each map alone",
            "Each feature map has its own statistics here. An image's channels should share them.",
            lambda *case: normalised(*case, axes=(2, 3)),
            credit=HALF,
        ),
        Mistake(
            "images mixed",
            "This takes one mean and one variance from the whole batch. Each image needs its own.",
            lambda *case: normalised(*case, axes=None),
            credit=SOME,
        ),
        Mistake(
            "divided by the variance",
            "To get a variance of 1, divide by the square root of the variance.",
            lambda *case: normalised(*case, power=1),
            credit=MOST,
        ),
        Mistake(
            "variance over M - 1",
            "This variance divides by one less than the number of values. Take the plain mean.",
            lambda *case: normalised(*case, ddof=1),
            credit=DETAIL,
        ),
        Mistake(
            "fails on a faint image",
            "It is right except where an image's variance is tiny or 0. Check epsilon and its size.",
            only_when=lambda x, gamma, beta: x.var() < 1e-3,
            credit=SLIP,
        ),
        Mistake(
            "epsilon outside the root",
            "Epsilon has been added to the standard deviation. It belongs with the variance, under the root.",
            lambda *case: normalised(*case, inside=0, outside=1e-5),
            credit=DETAIL,
        ),
        Mistake(
            "epsilon left out",
            "There is no epsilon under the root, so a blank image divides 0 by 0.",
            lambda *case: normalised(*case, inside=0),
            credit=SLIP,
        ),
    ]
)
RARER = axes.mistakes(
    [
        Mistake(
            "each position alone",
            "The statistics come from the channels at one position. They should cover all of an image's positions too.",
            lambda *case: normalised(*case, axes=1),
            credit=HALF,
        ),
        *(
            Mistake(
                "statistics over the wrong axes",
                "An image's mean and variance run over axes 1, 2 and 3.",
                like,
                credit=HALF,
            )
            for like in [
                lambda *case: normalised(*case, axes=3),
                lambda *case: normalised(*case, axes=0),
                lambda *case: normalised(*case, axes=(1, 2)),
            ]
        ),
        Mistake(
            "keepdims left out",
            "The statistics have the shape (N,), so broadcasting lays them along the columns. Keep their axes.",
            {", keepdims=True": ""},
            credit=MOST,
        ),
        *(
            Mistake(
                "gamma and beta on the wrong axis",
                "gamma and beta are lying along the columns, since broadcasting lines up the last axes. Give them the shape (C, 1, 1).",
                like,
                credit=MOST,
            )
            for like in [{"[:, None, None]": ""}, {"[:, None, None]": "[:, None]"}]
        ),
        *(
            Mistake(
                "gamma or beta left out",
                "The standardised value is multiplied by gamma, and then beta is added.",
                like,
                credit=MOST,
            )
            for like in [
                lambda x, gamma, beta: normalised(x, gamma**0, 0 * beta),
                lambda x, gamma, beta: normalised(x, gamma, 0 * beta),
                lambda x, gamma, beta: normalised(x, gamma**0, beta),
            ]
        ),
        Mistake(
            "gamma and beta exchanged",
            "gamma multiplies, and beta is added.",
            lambda x, gamma, beta: normalised(x, beta, gamma),
            credit=MOST,
        ),
        Mistake(
            "beta added too soon",
            "beta is added after the multiplication by gamma.",
            lambda x, gamma, beta: normalised(x, gamma, gamma * beta),
            credit=MOST,
        ),
        Mistake(
            "mean not subtracted",
            "The mean is taken off before the division.",
            {"(x - mean)": "x"},
            credit=MOST,
        ),
        Mistake(
            "root taken twice",
            "The standard deviation is already the root of the variance.",
            {"x.var(": "x.std("},
            credit=SLIP,
        ),
        *(
            Mistake(
                "epsilon of another size",
                "Epsilon is 1e-5 here, and on a faint image its size shows.",
                like,
                credit=DETAIL,
            )
            for like in [{"1e-5": "1e-8"}, {"1e-5": "1e-6"}, {"1e-5": "1e-4"}, {"1e-5": "1e-3"}]
        ),
        Mistake(
            "nothing lined up for broadcasting",
            "Broadcasting lines up the last axes. Keep the axes of the statistics, and give gamma and beta the shape (C, 1, 1).",
            {", keepdims=True": "", "[:, None, None]": ""},
            credit=HALF,
        ),
    ]
)

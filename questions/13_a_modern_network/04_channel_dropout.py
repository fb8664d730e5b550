"""Drop whole feature maps

Neighbouring values in a feature map are alike, so dropping one of them hides very little.
*Channel dropout* drops a whole feature map of an image at once, with probability $p$.

Write its forward and backward pass, in training mode. So that the result can be checked, you are
given the random numbers: drop map `c` of image `n` if `chance[n, c] < p`.<<axes.note>>
"""

from typing import NamedTuple

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops.arrays import Array

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
VARIES_SINCE = 2
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "HWNC"]), arrays=2, results=2)


def moved_back(product):
    return f"({product}){axes.back}" if axes.differs else product


SOLUTION = '''
def channel_dropout(x, grad, chance, p):
    """x and grad are <<axes.shape("N C H W")>>, and chance is (N, C). Return (y, dx)."""
    <<axes.first("x", "grad")>>mask = (chance >= p)[:, :, None, None] / (1 - p)
    return <<moved_back("x * mask")>>, <<moved_back("grad * mask")>>
'''


WHY = """
<<axes.why>>The mask has one number for each image and channel. Two axes of length 1 let it broadcast over the
positions. Everything else is ordinary dropout: the kept maps are divided by $1 - p$, and the
gradient goes through the same mask.
"""

HINTS = [
    *axes.first_hint("x", "grad"),
    "Make a mask of shape (N, C), whose mean over many draws would be 1.",
    "NumPy lines shapes up from the right. Give the mask the shape (N, C, 1, 1).",
]


class Passes(NamedTuple):
    y: Array
    dx: Array


def masked(x, grad, forwards, backwards=None):
    backwards = forwards if backwards is None else backwards
    return Passes(x * forwards[:, :, None, None], grad * backwards[:, :, None, None])


def dropped(x, grad, chance, p):
    return masked(x, grad, (chance >= p) / (1 - p))


def usual_cases(rng):
    yield integers(rng, 1, 2, 1, 2), integers(rng, 1, 2, 1, 2), np.array([[0.9, 0.1]]), 0.75
    yield integers(rng, 1, 2, 1, 2), integers(rng, 1, 2, 1, 2), np.array([[0.25, 0.1]]), 0.25
    for shape, p in [((2, 2, 2, 2), 0.4), ((2, 3, 4, 5), 0.2), ((3, 4, 2, 1), 0.0)]:
        chance = rng.permutation(np.linspace(0.03, 0.97, shape[0] * shape[1])).reshape(shape[:2])
        yield reals(rng, *shape), reals(rng, *shape), chance, p


reference = axes.function(dropped)
cases = axes.cases(usual_cases)
MISTAKES = axes.mistakes(
    [
        Mistake(
            "not rescaled",
            "The right maps are dropped, but the mean is now smaller than in inference.",
            lambda x, g, chance, p: masked(x, g, chance >= p),
            credit=HALF,
        ),
        Mistake(
            "the wrong maps dropped",
            "This keeps the maps that should be dropped, and drops the others.",
            lambda x, g, chance, p: masked(x, g, (chance < p) / (1 - p)),
            credit=MOST,
        ),
        Mistake(
            "gradient not rescaled",
            "y is right. Its derivative includes the factor by which the kept maps were enlarged.",
            lambda x, g, chance, p: masked(x, g, (chance >= p) / (1 - p), chance >= p),
            credit=SLIP,
        ),
        Mistake(
            "gradient not masked",
            "y is right, but dx is just grad. A dropped map had no effect on the loss.",
            lambda x, g, chance, p: Passes(dropped(x, g, chance, p).y, g),
            credit=HALF,
        ),
        Mistake(
            "divided by p",
            "The kept maps are divided by the chance of being dropped. Use the chance of being kept.",
            lambda x, g, chance, p: masked(x, g, (chance >= p) / np.float64(p)),
            credit=MOST,
        ),
    ]
)


def kept(chance, p):
    return (chance >= p) / (1 - p)


RARER = axes.mistakes(
    [
        Mistake(
            "tie dropped",
            "A map is dropped only if its chance is below p. One that equals p is kept.",
            {">= p": "> p"},
            credit=DETAIL,
        ),
        Mistake(
            "multiplied by the chance of being kept",
            "The kept maps are made larger, so that the mean is as before. Divide by that chance.",
            {"/ (1 - p)": "* (1 - p)"},
            credit=MOST,
        ),
        *(
            Mistake(
                "the wrong maps dropped",
                "p is the chance of being dropped: a map goes if its number is below p.",
                like,
                credit=MOST,
            )
            for like in [
                {"chance >= p": "chance < 1 - p"},
                {"chance >= p": "chance >= 1 - p"},
            ]
        ),
        Mistake(
            "gradient not masked",
            "y is right, but a dropped map had no effect on the loss, so its gradient is 0.",
            {"grad * mask": "grad / (1 - p)"},
            credit=MOST,
        ),
        Mistake(
            "output not rescaled",
            "dx is right, but the kept maps of y have their old size.",
            lambda x, g, chance, p: masked(x, g, chance >= p, kept(chance, p)),
            credit=SLIP,
        ),
        Mistake(
            "gradient multiplied by the input",
            "The layer multiplies x by the mask, so its derivative is the mask alone.",
            {"grad * mask": "grad * x * mask"},
            credit=MOST,
        ),
        *(
            Mistake(
                "mask on the wrong axes",
                "The mask is lying along the rows and columns, since broadcasting lines up the last axes. Give it the shape (N, C, 1, 1).",
                like,
                credit=MOST,
            )
            for like in [{"[:, :, None, None]": ""}, {"[:, :, None, None]": "[:, :, None]"}]
        ),
        Mistake(
            "one mask for all the images",
            "Each image drops its own maps.",
            lambda x, g, chance, p: masked(x, g, kept(chance[:1], p)),
            credit=HALF,
        ),
        Mistake(
            "the wrong maps dropped",
            "This keeps the maps that should be dropped, and drops the others.",
            {"chance >= p": "chance <= p"},
            credit=MOST,
        ),
        *(
            Mistake(
                "not rescaled, and another slip",
                "The kept maps have their old size. Check also which maps are dropped, in y and in dx.",
                {" / (1 - p)": ""} | slip,
                credit=SOME,
            )
            for slip in [
                {"chance >= p": "chance < p"},
                {"grad * mask": "grad"},
                {"[:, :, None, None]": ""},
            ]
        ),
        Mistake(
            "not rescaled",
            "The mean is now smaller than in inference. Also, a map whose chance equals p is kept.",
            {" / (1 - p)": "", ">= p": "> p"},
            credit=HALF,
        ),
    ]
)

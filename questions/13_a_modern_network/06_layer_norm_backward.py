r"""Its backward pass

Layer normalisation computes $\hat{x} = (x - \mu) / \sqrt{\sigma^2 + 10^{-5}}$, with one $\mu$ and one
$\sigma^2$ for each image, and then $y = \gamma \hat{x} + \beta$, with one $\gamma$ and one $\beta$
for each channel. Write its backward pass.

Follow the chapter's three routes, but take care: one step of its derivation is no longer allowed.<<axes.note>>
"""

from typing import NamedTuple

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops.arrays import Array

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
VARIES_SINCE = 2
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "HWNC"]), arrays=2)


SOLUTION = '''
def layer_norm_backward(grad, x, gamma):
    """grad and x are <<axes.shape("N C H W")>>, and gamma is (C,). Return (dx, dgamma, dbeta)."""

    def mean(a):
        return a.mean(axis=(1, 2, 3), keepdims=True)

    <<axes.first("grad", "x")>>s = np.sqrt(mean((x - mean(x)) ** 2) + 1e-5)
    x_hat = (x - mean(x)) / s
    g = grad * gamma[:, None, None]
    dx = (g - mean(g) - x_hat * mean(g * x_hat)) / s
    dgamma = (grad * x_hat).sum(axis=(0, 2, 3))
    dbeta = grad.sum(axis=(0, 2, 3))
    return dx<<axes.back>>, dgamma, dbeta
'''


WHY = r"""
<<axes.why>>The three routes are the same, with each mean taken over one image. In batch normalisation all the
values in a mean had the same $\gamma$, so it could be moved to the front. Here they come from
different channels, so the gradient must be multiplied by $\gamma$ *before* the means are taken.
The parameters are still shared by all images and positions, so their gradients sum over those.
"""

HINTS = [
    *axes.first_hint("grad", "x"),
    "First find the gradient at x_hat. Then go from x_hat to x, by the three routes.",
    "The means for dx run over one set of axes, and the sums for dgamma and dbeta over another.",
    "Do all the values in one mean have the same gamma?",
]


class Gradients(NamedTuple):
    dx: Array
    dgamma: Array
    dbeta: Array


def gradients(grad, x, gamma, centre=1, spread=1, outside=False):
    axes = {"axis": (1, 2, 3), "keepdims": True}
    gamma = gamma[:, None, None]
    s = np.sqrt(x.var(**axes) + 1e-5)
    x_hat = (x - x.mean(**axes)) / s
    g = grad if outside else gamma * grad
    dx = (g - centre * g.mean(**axes) - spread * x_hat * (g * x_hat).mean(**axes)) / s
    sums = (a.sum((0, 2, 3)) for a in (grad * x_hat, grad))
    return Gradients(gamma * dx if outside else dx, *sums)


def usual_cases(rng):
    yield integers(rng, 1, 2, 1, 2), np.array([[[[1.0, 5]], [[1, 5]]]]), np.array([1.0, 2])
    for shape in (2, 2, 2, 2), (3, 4, 2, 5):
        yield reals(rng, *shape), reals(rng, *shape), integers(rng, shape[1])
    # Only on a faint image does epsilon show.
    yield reals(rng, 1, 2, 2, 3), reals(rng, 1, 2, 2, 3) / 100, integers(rng, 2)


reference = axes.function(gradients)
cases = axes.cases(usual_cases)
MISTAKES = axes.mistakes(
    [
        Mistake(
            "gamma outside the means",
            "dx uses batch normalisation's formula, in which gamma stands in front. Here one mean "
            "covers channels with different gammas.",
            lambda *case: (gradients(*case, outside=True).dx, ..., ...),
            credit=MOST,
        ),
        Mistake(
            "statistics treated as constants",
            "dx has only the direct route. A value also moves its image's mean and variance.",
            lambda *case: (gradients(*case, centre=0, spread=0).dx, ..., ...),
            credit=SOME,
        ),
        Mistake(
            "route through the spread left out",
            "dx allows for the mean, but a value changes its image's variance too.",
            lambda *case: (gradients(*case, spread=0).dx, ..., ...),
            credit=MOST,
        ),
        Mistake(
            "gamma left out",
            "dx is right for a gamma of 1. The gradient passes through gamma on its way to x_hat.",
            lambda g, x, gamma: (gradients(g, x, gamma**0).dx, ..., ...),
            credit=MOST,
        ),
        Mistake(
            "averaged, not summed",
            "dbeta is a mean. A shared parameter's gradient is a sum over all its uses.",
            lambda g, x, gamma: (..., ..., g.mean((0, 2, 3))),
            credit=SLIP,
        ),
        Mistake(
            "dgamma from the input",
            "dgamma uses x. What gamma multiplies is x_hat.",
            lambda g, x, gamma: (..., (g * x).sum((0, 2, 3)), ...),
            credit=SLIP,
        ),
        *shared.bias_gradient_slips("dbeta"),
        Mistake(
            "fails on a faint image",
            "It is right except where an image's variance is tiny. Check that epsilon is added to the variance, under the root.",
            only_when=lambda g, x, gamma: x.var() < 1e-3,
            credit=DETAIL,
        ),
    ]
)
RARER = axes.mistakes(
    [
        Mistake(
            "route through the mean left out",
            "dx allows for the variance, but a value changes its image's mean too.",
            {"g - mean(g) - ": "g - "},
            credit=MOST,
        ),
        *(
            Mistake(
                "batch statistics",
                "The means run over the batch, as in batch normalisation. Here each is over one image: axes 1, 2 and 3.",
                like,
                credit=SOME,
            )
            for like in [
                {"axis=(1, 2, 3)": "axis=(0, 2, 3)"},
                {
                    "mean(g) ": "g.mean((0, 2, 3), keepdims=True) ",
                    "mean(g * x_hat)": "(g * x_hat).mean((0, 2, 3), keepdims=True)",
                },
            ]
        ),
        Mistake(
            "each map alone",
            "The means run over one map. An image's channels share them.",
            {"axis=(1, 2, 3)": "axis=(2, 3)"},
            credit=MOST,
        ),
        *(
            Mistake(
                "sums for means",
                "The routes through the mean and the variance divide by the number of values in one image, C × H × W.",
                like,
                credit=MOST,
            )
            for like in [
                {"mean(g": "x[0].size * mean(g"},
                {"mean(g": "x.shape[1] * mean(g"},
                {"mean(g": "x.shape[1] / len(x) * mean(g"},
                {"mean(g": "x[0].size / len(x) * mean(g"},
            ]
        ),
        *(
            Mistake(
                "not divided by the deviation",
                "x_hat is divided by the standard deviation, so dx is too.",
                like,
                credit=MOST,
            )
            for like in [
                {"x_hat)) / s": "x_hat))"},
                {"x_hat)) / s": "x_hat)) / s**2"},
                {"x_hat)) / s": "x_hat)) * s"},
            ]
        ),
        *(
            Mistake(
                "a route has the wrong sign",
                "Raising a value raises the mean and the variance, and both of those lower x_hat.",
                like,
                credit=SLIP,
            )
            for like in [{"- x_hat *": "+ x_hat *"}, {"- mean(g) ": "+ mean(g) "}]
        ),
        Mistake(
            "x_hat left out of a route",
            "The route through the variance is x_hat times the mean of the gradient times x_hat.",
            {"- x_hat * mean": "- mean"},
            credit=MOST,
        ),
        *(
            Mistake(
                "gamma in the parameters' gradients",
                "dgamma and dbeta use the gradient at y, before it is multiplied by gamma.",
                like,
                credit=SLIP,
            )
            for like in [
                {"(grad * x_hat).sum": "(g * x_hat).sum"},
                {"(grad * x_hat).sum": "(g * x_hat).sum", "grad.sum": "g.sum"},
            ]
        ),
        Mistake(
            "gamma on the wrong axis",
            "gamma is lying along the columns, since broadcasting lines up the last axes. Give it the shape (C, 1, 1).",
            {"gamma[:, None, None]": "gamma"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "epsilon left out or misplaced",
                "Epsilon is added to the variance, under the root, as in the forward pass.",
                like,
                credit=DETAIL,
            )
            for like in [{" + 1e-5": ""}, {" + 1e-5)": ") + 1e-5"}]
        ),
        Mistake(
            "averaged, not summed",
            "dgamma and dbeta are means. A shared parameter's gradient is a sum over all its uses.",
            {".sum(": ".mean("},
            credit=SLIP,
        ),
        Mistake(
            "last image only",
            "dgamma and dbeta hold the last image's terms alone. They should add up those of every image.",
            {".sum(axis=(0, 2, 3))": "[-1].sum(axis=(1, 2))"},
            credit=SLIP,
        ),
        Mistake(
            "factor of 2 in a route",
            "The route through the variance is out by a factor of 2. The square gives a 2, and the root a half.",
            {"- x_hat *": "- x_hat / 2 *"},
            credit=SLIP,
        ),
        Mistake(
            "gamma in one route only",
            "The gradient at x_hat includes gamma, and all three routes start from it.",
            {"mean(g)": "mean(grad)", "mean(g * x_hat)": "mean(grad * x_hat)"},
            credit=MOST,
        ),
    ]
)

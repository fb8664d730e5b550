r"""Fold a batch normalisation

The chapter folded batch normalisation into a convolution that had no bias. This convolution has
one. Its output $z$ goes into $\gamma (z - \mu) / \sqrt{\sigma^2 + \epsilon} + \beta$.

Return the weight and the bias of one convolution that does the work of both layers.<<axes.note>>
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
axes = shared.Axes("KCHW", vary("KCHW", ["HWCK", "CHWK", "CKHW", "HWKC"]))


SOLUTION = '''
def fold_with_bias(weight, bias, gamma, beta, mean, variance, eps):
    """weight is <<axes.shape("K C F F")>>, eps is a number, and the rest are (K,). Return (weight, bias)."""
    <<axes.first("weight")>>scale = gamma / np.sqrt(variance + eps)
    filters = weight * scale[:, None, None, None]
    return filters<<axes.back>>, (bias - mean) * scale + beta
'''


def folded(weight, bias, gamma, beta, mean, variance, eps):
    scale = gamma / np.sqrt(variance + eps)
    return np.einsum("kcab,k->kcab", weight, scale), (bias - mean) * scale + beta


WHY = r"""
<<axes.why>>With $s = \gamma / \sqrt{\sigma^2 + \epsilon}$ and $z = w * x + b$, the output is
$(s\,w) * x + s\,(b - \mu) + \beta$. The old bias appears only as $b - \mu$. In training, $\mu$ is
the mean of $z$ and so contains $b$, which cancels. That is why ResNet's convolutions have no bias.
"""

HINTS = [
    *axes.first_hint("weight"),
    "Put z = w * x + b into the formula, and collect what multiplies x and what does not.",
    "There is one scale for each filter, and filters lie along the first axis of the weight.",
]


def usual_cases(rng):
    for k, c, f, eps in [(1, 1, 1, 0.5), (3, 3, 3, 0.1), (2, 4, 3, 0.01), (4, 1, 2, 0.1)]:
        bias, gamma, beta, mean, spread = reals(rng, 5, k)
        yield reals(rng, k, c, f, f), bias, gamma, beta, mean, 0.05 + np.abs(spread), eps


def bias_unscaled(weight, bias, *norm):
    filters, shift = folded(weight, 0 * bias, *norm)
    return filters, shift + bias


def bias_dropped(weight, bias, *norm):
    return folded(weight, 0 * bias, *norm)


def no_root(*case):
    *others, variance, eps = case
    return folded(*others, (variance + eps) ** 2, 0)


def no_eps(*case):
    return folded(*case[:-1], 0)


reference = axes.function(folded)
cases = axes.cases(usual_cases)
MISTAKES = axes.mistakes(
    [
        Mistake(
            "old bias not scaled",
            "The old bias is part of z, so it is scaled too.",
            bias_unscaled,
            credit=MOST,
        ),
        Mistake(
            "old bias dropped",
            "This is right only for a convolution with no bias.",
            bias_dropped,
            credit=HALF,
        ),
        Mistake(
            "square root left out",
            "This divides by a variance, and not by its root.",
            no_root,
            credit=SLIP,
        ),
        Mistake(
            "eps left out",
            "The argument eps is added to the variance, under the root.",
            no_eps,
            credit=DETAIL,
        ),
    ]
)
BIAS = "(bias - mean) * scale + beta"
NO_ROOT = {"np.sqrt(variance + eps)": "(variance + eps)"}
RARER = axes.mistakes(
    [
        *(
            Mistake(
                "mean not scaled",
                "The mean is taken off before the scaling, so it is scaled too.",
                like,
                credit=MOST,
            )
            for like in [{BIAS: "bias * scale - mean + beta"}, {BIAS: "bias - mean + beta"}]
        ),
        *(
            Mistake(
                "mean added",
                "The mean is taken off, so it enters the bias with a minus sign.",
                like,
                credit=SLIP,
            )
            for like in [{"bias - mean": "bias + mean"}, {"bias - mean": "mean - bias"}]
        ),
        Mistake(
            "mean left out",
            "Taking off the mean leaves a constant, which belongs in the bias.",
            {"(bias - mean)": "bias"},
            credit=MOST,
        ),
        Mistake(
            "beta left out",
            "beta is a constant too, and belongs in the bias.",
            {"scale + beta": "scale"},
            credit=SLIP,
        ),
        Mistake(
            "beta scaled",
            "beta is added after the scaling.",
            {BIAS: "(bias - mean + beta) * scale"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "gamma left out",
                "gamma multiplies the whole fraction, so it scales the filters and the bias.",
                like,
                credit=MOST,
            )
            for like in [{"gamma / np": "1 / np"}, {"* scale + beta": "* scale / gamma + beta"}]
        ),
        Mistake(
            "eps outside the root",
            "eps is added to the variance, under the root.",
            {
                "(variance + eps)": "(variance)",
                "gamma / np.sqrt(variance)": "gamma / (np.sqrt(variance) + eps)",
            },
            credit=DETAIL,
        ),
        Mistake(
            "variance squared",
            "`variance` is already the square of sigma.",
            {"variance + eps": "variance**2 + eps"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "scales on the wrong axis",
                "The scales are lying along a later axis of the weight. Each belongs to one whole filter: give them the shape (K, 1, 1, 1).",
                like,
                credit=SLIP,
            )
            for like in [
                {"scale[:, None, None, None]": "scale"},
                {"scale[:, None, None, None]": "scale[:, None, None]"},
            ]
        ),
        Mistake(
            "weight not scaled",
            "The bias is right, but the filters have their old size.",
            {" * scale[:, None, None, None]": ""},
            credit=HALF,
        ),
        Mistake(
            "weight shifted",
            "The mean and beta are constants, which belong in the bias alone. The filters are only scaled.",
            {
                "weight * scale[:, None, None, None]": "((weight.T - mean) * scale + beta).T",
            },
            credit=SOME,
        ),
        Mistake(
            "bias unchanged",
            "The filters are right, but the old bias has come back as it was. It is normalised too.",
            {BIAS: "bias"},
            credit=HALF,
        ),
        *(
            Mistake(
                "square root left out, and old bias mishandled",
                "This divides by a variance, and not by its root. And the old bias is part of z, so it is scaled too.",
                NO_ROOT | {BIAS: wrong},
                credit=HALF,
            )
            for wrong in ["beta - mean * scale", "bias + beta - mean * scale"]
        ),
    ]
)

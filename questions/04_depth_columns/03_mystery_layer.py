"""Name the layer

A convolutional layer with <<parameters:,>> parameters turns a volume of shape `<<c, height, width>>` into one of shape
`<<k, *output(s, p)>>`. Its filters are square, and its stride and padding are the same both ways. Find its
number of filters $K$, their size $F$, its stride $S$ and its padding $P$.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import MISUNDERSTANDING, SOME
from cnnlab.checks.form import require, vary

POINTS = 2
DIFFICULTY = 2
c = vary(6, range(2, 9))
k = vary(12, range(9, 25))
f = vary(5, range(3, 8))
s = vary(3, range(2, 5))
p = vary(3, range(1, 4))
height = vary(22, range(14, 26))
width = vary(33, range(26, 48))
parameters = (f * f * c + 1) * k


def output(s, p):
    return tuple((n - f + 2 * p) // s + 1 for n in (height, width))


require(p < f and s <= f)
strides, paddings = np.ogrid[1:25, 0:25]
fits = [size == wanted for size, wanted in zip(output(strides, paddings), output(s, p))]
require((fits[0] & fits[1]).sum() == 1)
allowed = [" or ".join(map(str, np.flatnonzero(fit[s - 1]))) for fit in fits]

ANSWER = {"K": k, "F": f, "S": s, "P": p}

WHY = r"""
$K$ is the output's depth, <<k>>. Each filter then has $<<parameters>> / <<k>> = <<parameters // k>>$ parameters: a
bias and $<<f * f * c>> = F \cdot F \cdot <<c>>$ weights, so $F = <<f>>$. There are <<width - height>> more columns
than rows, and <<output(s, p)[1] - output(s, p)[0]>> more outputs across than down. Try the strides near that
ratio: only for $S = <<s>>$ does one padding suit both. The height allows $P$ to be <<allowed[0]>>, and the
width <<allowed[1]>>. The count told us nothing of $S$ or $P$, and the shapes could not have told us
$F$.
"""

HINTS = [
    "K can be read off. Then the number of parameters leaves only one F.",
    "Try S = 2, 3 and 4. For each, which P gives the height, and which the width?",
]

MISTAKES = [
    Mistake("depths confused", "That is the input's depth, which no layer picks.", {"K": c}),
    Mistake("F squared", "That is the number of weights in one kernel.", {"F": f * f}, credit=SOME),
    Mistake(
        "both sides counted",
        "P is the number of zeros on each side.",
        {"P": 2 * p},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "one axis checked",
            "With the right F and S, this padding gives one of the two sizes, but not the other.",
            {"P": int(other)},
        )
        for other in np.flatnonzero(fits[0][s - 1] ^ fits[1][s - 1])
        if other != 2 * p
    ),
]
RARER = [
    *(
        Mistake(
            "padding does not fit",
            "With the right F and S, this padding gives neither of the two sizes. Put it into the size formula, with 2P.",
            like,
        )
        for like in [{"P": 0}, {"P": p - 2}]
    ),
    *(
        Mistake(
            "stride does not fit",
            "No padding gives both sizes at this stride. The ratio of the sizes is only a first guess, since padding enlarges them.",
            like,
        )
        for like in [{"S": s - 1}, {"S": s + 1}, {"S": 1}]
    ),
    Mistake(
        "depth left out of the count",
        "A filter has F × F weights for each input channel, so divide by the depth before you take the root.",
        {"F": round((f * f * c) ** 0.5)},
    ),
    *(
        Mistake(
            "kernel size does not fit",
            "Count the parameters that this F would give: F × F weights for each input channel, and a bias, for each filter.",
            like,
        )
        for like in [{"F": f - 2}, {"F": f - 1}, {"F": f + 1}, {"F": f + 2}]
    ),
]

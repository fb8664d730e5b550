r"""ReLU and pooling, backwards by hand

This slice goes through ReLU, and then through 2×2 max pooling at stride **1**:

$$
z = <<z>>.
$$

The gradient at the four outputs is $<<g>>$. Give the gradient at $z$, as a list of rows.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
z = vary_each([[1, 5, 2, -3, -1], [4, 0, 5, -2, -4]], [-2, 1, 2, 3, 4, 5, 5])
z[:, 3:] = vary_each(z[:, 3:], range(-4, 0))
z = z[:, :: vary(1, [1, -1])]
g = vary_each([2, 3, -1, 4], [-3, -2, -1, 1, 2, 3, 4])
a = np.maximum(z, 0)
ties = [
    [(i, j + k) for i, k in np.argwhere(a[:, j : j + 2] == a[:, j : j + 2].max()).tolist()]
    for j in range(4)
]


def routed(winners=lambda tied: tied[:1], keep=1, relu=True):
    dz = np.zeros_like(z)
    for tied, gradient in zip(ties, g):
        for place in winners(tied):
            dz[place] = keep * dz[place] + gradient
    return dz * (z > 0) if relu else dz


winners = ", ".join(str(tied[0]) for tied in ties)

ANSWER = routed()

WHY = """
As (row, column), counting from 0, the four winners are <<winners>>. A tie goes to the
first, and an entry that wins twice collects both gradients. One window is all zeros after ReLU. Its
first entry gets the gradient, but ReLU passes
nothing back to a negative $z$. Most ties in a real network are of this last kind, in which the rule
makes no difference.
"""

HINTS = [
    "Apply ReLU, and ring the winner of each of the four windows.",
    "Hand each window's gradient to its winner. Then ask which of those ReLU lets through.",
]


def shared_among_ties():
    dz = np.zeros(z.shape)
    for tied, gradient in zip(ties, g):
        for place in tied:
            dz[place] += gradient / len(tied)
    return dz * (z > 0)


def without_relu():
    dz = np.zeros_like(z)
    for j, gradient in enumerate(g):
        i, k = divmod(z[:, j : j + 2].argmax(), 2)
        dz[i, j + k] += gradient
    return dz


MISTAKES = [
    shared.every_tie(routed(lambda tied: tied)),
    shared.overwritten(routed(keep=0)),
    shared.last_tie(routed(lambda tied: tied[-1:])),
    Mistake(
        "ReLU left out",
        "This is the gradient at ReLU's output. One more layer lies between that and z.",
        routed(relu=False),
        credit=MOST,
    ),
    Mistake(
        "ReLU left out",
        "A window in which every z is negative has passed its gradient on. ReLU stops it.",
        without_relu(),
        credit=MOST,
    ),
]
RARER = [
    Mistake(
        "gradient shared among ties",
        "Sharing is a sound rule too, but here the first maximum takes it all.",
        shared_among_ties(),
        credit=MOST,
    ),
    *(
        Mistake(
            "gradient given to the whole window",
            "Only a window's largest value reaches the output, so only that one gets a gradient.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [np.convolve(g, [1, 1]) * (z > 0), np.convolve(g, [1, 1]) * (z > 0) / 4]
    ),
    *(
        Mistake(
            "ReLU applied to the gradient",
            "Going backwards, ReLU looks at the sign of z, and not at that of the gradient. A negative gradient passes too.",
            like,
            credit=MOST,
        )
        for like in [np.maximum(ANSWER, 0), np.maximum(routed(relu=False), 0)]
    ),
    Mistake(
        "first of two terms only",
        "An entry that wins two windows collects both gradients.",
        routed(lambda tied: tied[:1] * (tied is next(t for t in ties if t[0] == tied[0]))),
        credit=MOST,
    ),
    Mistake(
        "ReLU left out",
        "A window in which every z is negative has passed its gradient on. ReLU stops it.",
        routed(lambda tied: tied, relu=False),
        credit=SOME,
    ),
    Mistake(
        "ReLU left out, and a term lost",
        "An entry that wins two windows collects both gradients. And ReLU stops the gradient of a window in which every z is negative.",
        routed(keep=0, relu=False),
        credit=SOME,
    ),
    Mistake(
        "ReLU left out, and tie given to the last",
        "A tie goes to the first maximum, reading row by row. And ReLU stops the gradient of a window in which every z is negative.",
        routed(lambda tied: tied[-1:], relu=False),
        credit=SOME,
    ),
    Mistake(
        "gradient multiplied by the maximum",
        "The derivative of a maximum is 1, and so is ReLU's above zero. A winner gets the gradient as it is.",
        ANSWER * a,
        credit=SOME,
    ),
    Mistake(
        "gradient left out",
        "This marks the winners. Each should get the gradient at its output.",
        (ANSWER != 0).astype(int),
        credit=SOME,
    ),
]
CREDITS = {"tie given to the last": MOST, "= for +=": MOST, "gradient given to every tie": HALF}

r"""The output layer as a dense layer

LeNet-5's penalty for class $i$ is $y_i = \sum_j (x_j - c_{ij})^2$, where $x$ is F6's output and
$c_i$ is that class's code. The smallest wins. This looks nothing like a dense layer, yet there are
weights and biases for which, for every $x$,

$$
y_i = \sum_j x_j^2 \; - \; <<times>>(w_i \cdot x + b_i).
$$

The first term is the same for all classes, so the largest $w_i \cdot x + b_i$ picks the same
winner. Find those weights and biases, for any codes, and not only codes of ±1.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 3
scale = vary(1, [2, 4, 5, 8, 10])
times, over = ("", "") if scale == 1 else (scale, f" / {scale}")


SOLUTION = '''
def rbf_as_dense(codes):
    """codes is (classes, inputs). Return (weight, bias): (classes, inputs) and (classes,)."""
    weight = 2 * codes<<over>>
    bias = -(codes**2).sum(axis=1)<<over>>
    return weight, bias
'''


WHY = r"""
Expanding the square gives $y_i = \sum_j x_j^2 - 2\,c_i \cdot x + \sum_j c_{ij}^2$. For LeNet-5's
codes every bias is $<<-84 / scale>>$, so even those drop out, and the winner is the bitmap with the largest dot
product with $x$. As a classifier, the output is a dense layer whose weights were drawn by hand and
frozen. The distances differ from those scores only in how they train the layers below.
"""

HINTS = [
    "Expand the square in the sum of (x[j] - codes[i, j]) ** 2.",
    "One term has no code in it, one is linear in x, and one has no x.",
]


def linear_rbf(codes):
    return 2 * codes / scale, -(codes**2).sum(axis=1) / scale


def cases(rng):
    yield (integers(rng, 2, 3),)
    yield from ((reals(rng, *shape),) for shape in [(3, 3), (4, 2), (3, 7)])
    yield (np.sign(integers(rng, 10, 84)),)


reference = linear_rbf
MISTAKES = [
    Mistake(
        "signs reversed",
        "With these the smallest score would win. The scores are to be subtracted.",
        lambda codes: tuple(-part for part in linear_rbf(codes)),
        credit=MOST,
    ),
    Mistake(
        "bias of the wrong sign",
        "The weights are right. Follow the minus sign through the bracket to the bias.",
        lambda codes: (linear_rbf(codes)[0], -linear_rbf(codes)[1]),
        credit=SLIP,
    ),
    Mistake(
        "factor of two lost",
        "Expand (x - c) squared again, and look at the middle term.",
        lambda codes: (codes / scale, linear_rbf(codes)[1]),
        credit=SLIP,
    ),
]
RARER = [
    Mistake(
        "weights of the wrong sign",
        "The bias is right. Follow the minus sign through the bracket to the weights.",
        lambda codes: (-linear_rbf(codes)[0], linear_rbf(codes)[1]),
        credit=SLIP,
    ),
    Mistake(
        "codes taken to be ±1",
        "That bias is right only for codes of ±1. Here each class's squares add up differently.",
        lambda codes: (..., np.full(len(codes), -codes.shape[1] / scale)),
        credit=MOST,
    ),
    *(
        Mistake(
            "codes not squared", "The term with no x in it is a sum of squares.", like, credit=MOST
        )
        for like in [
            lambda codes: (..., -codes.sum(1) / scale),
            lambda codes: (..., -(codes.sum(1) ** 2) / scale),
            lambda codes: (..., -np.linalg.norm(codes, axis=1) / scale),
        ]
    ),
    *(
        Mistake(
            "summed over the wrong axis",
            "Each class has one bias, which is a sum over its own row of codes.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda codes: (..., -(codes**2).sum(0) / scale),
            lambda codes: (..., -(codes**2).sum() / scale),
            lambda codes: (..., -(codes**2) / scale),
        ]
    ),
    Mistake(
        "bias left out",
        "The term with no x in it differs between classes, so the biases are not 0.",
        lambda codes: (..., np.zeros(len(codes))),
        credit=HALF,
    ),
    Mistake(
        "both halved",
        "These pick the same winner, but they give half of what the equation asks for.",
        lambda codes: tuple(part / 2 for part in linear_rbf(codes)),
        credit=MOST,
    ),
    *(
        Mistake(
            "bias doubled or halved",
            "Only the middle term of the square has a factor of 2.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda codes: (linear_rbf(codes)[0], 2 * linear_rbf(codes)[1]),
            lambda codes: (linear_rbf(codes)[0], linear_rbf(codes)[1] / 2),
        ]
    ),
    Mistake(
        "factor of two and sign lost",
        "Expand (x - c) squared again, and look at the middle term. Then follow the minus sign through the bracket.",
        lambda codes: (codes / scale, -linear_rbf(codes)[1]),
        credit=HALF,
    ),
    Mistake(
        "weights transposed",
        "weight has a row for each class, as codes has.",
        lambda codes: (linear_rbf(codes)[0].T, ...),
        credit=DETAIL,
    ),
]

r"""Where LeNet-5's backward pass begins

<<whose>> has the sums $z$ and the activations $a = <<gain>> \tanh(<<top>>z/3)$. The penalty for
class $i$ is $\sum_j (a_j - c_{ij})^2$, where $c_i$ is that class's code. Take as the loss the
penalty of each image's *true* class, averaged over the batch.

Derive the gradient of that loss with respect to $z$, and write it without cnnlab's backward passes.
The derivative of $\tanh u$ is $1 - \tanh^2 u$.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 2
gain, top = vary((1.7159, 2), [(g, t) for g in (1.25, 1.4, 1.8, 2.5) for t in (1, 4, 5)])
whose = vary("LeNet-5's layer F6", ["In a changed LeNet-5, layer F6"])


SOLUTION = '''
def penalty_gradient(z, codes, labels):
    """z is (N, inputs), codes is (classes, inputs) and labels is (N,). Return (N, inputs)."""
    t = np.tanh(<<top>> * z / 3)
    da = 2 * (<<gain>> * t - codes[labels]) / len(z)
    return da * <<gain>> * (<<top>> / 3) * (1 - t**2)
'''


WHY = r"""
The square gives $2(a - c)$, the mean gives $1/N$, and the squashing gives
$<<gain>> \cdot \frac{<<top>>}{3} (1 - \tanh^2)$. That last factor shows why LeNet-5 has a gain of 1.7159. The
targets are ±1, which its function reaches at $z = \pm 1$, where its derivative is still about 0.76. A plain tanh
would reach them only at infinity, and training would drive it to where its derivative is almost 0.
"""

HINTS = [
    "codes[labels] is each image's target, in the shape of z.",
    "Multiply three derivatives: the mean's, the square's and the squashing function's.",
]


def at_activations(z, codes, labels):
    return 2 * (gain * np.tanh(top * z / 3) - codes[labels]) / len(z)


def at_sums(z, codes, labels):
    return at_activations(z, codes, labels) * gain * top / 3 / np.cosh(top * z / 3) ** 2


def cases(rng):
    yield np.array([[0.0, 3]]), np.array([[1.0, 1], [-1, 1]]), np.array([1])
    for count, inputs, classes in [(2, 3, 2), (3, 3, 3), (5, 7, 4)]:
        codes = np.sign(integers(rng, classes, inputs))
        yield reals(rng, count, inputs), codes, rng.integers(classes, size=count)


reference = at_sums
FORBIDDEN = ["cnnlab.scaled_tanh_backward", "cnnlab.nn"]
FROM_ACTIVATION = "1 - a**2 is the derivative of a plain tanh. Here a has a gain, so use the tanh itself, and keep both factors."
MISTAKES = [
    Mistake(
        "squashing left out",
        "This is the gradient at the activations. The squashing lies between them and z.",
        at_activations,
        credit=HALF,
    ),
    Mistake(
        "sum for mean",
        "It is right for one image. The loss is a mean, so each image has a share of it.",
        lambda z, *rest: at_sums(z, *rest) * len(z),
        credit=SLIP,
    ),
    Mistake(
        "inner factor lost",
        "Every number lacks the factor that stands before z. The chain rule applies inside the tanh too.",
        lambda *case: 3 / top * at_sums(*case),
        credit=SLIP,
    ),
    Mistake(
        "outer factor lost",
        "Every number is too small by the factor that stands before the tanh.",
        lambda *case: at_sums(*case) / gain,
        credit=SLIP,
    ),
    Mistake(
        "factor of two lost",
        "Every number is half what it should be. Differentiate the square again.",
        lambda *case: at_sums(*case) / 2,
        credit=SLIP,
    ),
    Mistake(
        "signs reversed",
        "This points downhill. A gradient points uphill, and the step subtracts it.",
        lambda *case: -at_sums(*case),
        credit=SLIP,
    ),
    Mistake(
        "derivative from the activation",
        FROM_ACTIVATION,
        lambda z, *rest: (
            at_activations(z, *rest) * gain * top / 3 * (1 - (gain * np.tanh(top * z / 3)) ** 2)
        ),
        credit=MOST,
    ),
    Mistake(
        "derivative at the wrong place",
        "The derivative of the tanh is taken at z. It belongs at the value that went into the tanh.",
        lambda z, *rest: at_activations(z, *rest) * gain * top / 3 / np.cosh(z) ** 2,
        credit=MOST,
    ),
]


def squashing_only(z, codes, labels):
    return gain * top / 3 / np.cosh(top * z / 3) ** 2 / len(z)


def summed(like):
    """Return a wrong function that also leaves out the 1/N of the mean."""
    return lambda z, *rest: like(z, *rest) * len(z)


def sloped(slope):
    return lambda z, *rest: at_activations(z, *rest) * slope(z, np.tanh(top * z / 3))


RARER = [
    *(
        Mistake(
            "both factors lost",
            "This uses the derivative of a plain tanh. The factor before the tanh and the one before z both come into it.",
            like,
            credit=HALF,
        )
        for like in [sloped(lambda z, t: 1 - t**2), sloped(lambda z, t: 1 - np.tanh(z) ** 2)]
    ),
    *(
        Mistake(
            "derivative from the activation",
            FROM_ACTIVATION,
            like,
            credit=HALF,
        )
        for like in [
            sloped(lambda z, t: 1 - (gain * t) ** 2),
            sloped(lambda z, t: top / 3 * (1 - (gain * t) ** 2)),
        ]
    ),
    *(
        Mistake(
            "tanh not squared", "The derivative of tanh is 1 minus its square.", like, credit=SLIP
        )
        for like in [
            sloped(lambda z, t: gain * top / 3 * (1 - t)),
            sloped(lambda z, t: gain * top / 3 * (1 - t) ** 2),
        ]
    ),
    *(
        Mistake(
            "averaged over the inputs too",
            "The penalty is a sum over the inputs. Only the images are averaged.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda z, *rest: at_sums(z, *rest) / z.shape[1],
            lambda z, *rest: at_sums(z, *rest) * len(z) / z.shape[1],
        ]
    ),
    Mistake(
        "gain left out of the activation",
        "What is compared with the code is a, which includes the factor before the tanh.",
        lambda z, codes, labels: at_sums(z, gain * codes, labels) / gain,
        credit=SLIP,
    ),
    Mistake(
        "sums compared with the codes",
        "The penalty compares the activations a with the code, and not the sums z.",
        lambda z, codes, labels: 2 * (z - codes[labels]) * squashing_only(z, codes, labels),
        credit=HALF,
    ),
    Mistake(
        "every class counted",
        "Only each image's true class is in the loss. codes[labels] picks its code.",
        lambda z, codes, labels: sum(at_sums(z, codes, 0 * labels + i) for i in range(len(codes))),
        credit=SOME,
    ),
    *(
        Mistake(
            "sum for mean, and a factor lost",
            "The loss is a mean, so each image has a share of it. A constant factor of the chain rule is missing too.",
            summed(lambda *case, lost=lost: at_sums(*case) / lost),
            credit=HALF,
        )
        for lost in (top / 3, gain, gain * top / 3)
    ),
    Mistake(
        "sum for mean, and squashing left out",
        "The loss is a mean, so each image has a share of it. And the squashing lies between the activations and z.",
        summed(at_activations),
        credit=SOME,
    ),
    *(
        Mistake(
            "sum for mean, and a plain tanh",
            "The loss is a mean, so each image has a share of it. And the squashing is not a plain tanh: it has a factor outside and one inside.",
            summed(sloped(slope)),
            credit=SOME,
        )
        for slope in [lambda z, t: 1 - np.tanh(z) ** 2, lambda z, t: 1 - (gain * t) ** 2]
    ),
    Mistake(
        "images merged",
        "Each image has its own z, and so its own row of the gradient. The mean only divides each row by N.",
        lambda *case: at_sums(*case).sum(axis=0),
        credit=MOST,
    ),
    Mistake(
        "loss for gradient",
        "This is the loss itself. The question asks for its derivative with respect to each z.",
        lambda z, *rest: (at_activations(z, *rest) ** 2).sum() * len(z) / 4,
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "penalty left out",
            "This is the squashing's derivative, and the codes have no effect on it. The penalty's own derivative multiplies it.",
            like,
            credit=SOME,
        )
        for like in [squashing_only, summed(squashing_only)]
    ),
]

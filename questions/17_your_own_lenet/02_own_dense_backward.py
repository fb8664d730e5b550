"""The dense layer, backwards

Return the gradients of the input, the weights and the biases. Each has the shape of the array that
it belongs to.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import MOST, SLIP
from cnnlab.checks.form import borrow

POINTS = 2
DIFFICULTY = 1


def own_dense_backward(grad, x, weight):
    """grad is (N, neurons). Return (dx, dweight, dbias)."""
    return grad @ weight, grad.T @ x, grad.sum(axis=0)


WHY = """
Every neuron reads each input, so `dx` is a sum over the neurons. Every image uses each parameter, so
`dweight` and `dbias` are sums over the images.
"""

HINTS = [
    "For each gradient, ask what is added over: the images, or the neurons?",
    "In a matrix product, the axis that is added over is the one in the middle.",
]


def cases(rng):
    for draw, n, inputs, neurons in [
        (integers, 1, 3, 2),
        (integers, 2, 2, 2),
        (reals, 3, 3, 3),
        (reals, 2, 5, 3),
        (reals, 4, 3, 6),
    ]:
        yield draw(rng, n, neurons), draw(rng, n, inputs), draw(rng, neurons, inputs)


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    Mistake(
        "dweight transposed",
        "dweight has a row for each input. Like weight, it should have a row for each neuron.",
        lambda g, x, w: (..., x.T @ g, ...),
        credit=SLIP,
    ),
    Mistake(
        "averaged over the batch",
        "dweight has been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (..., g.T @ x / len(x), ...),
        credit=SLIP,
    ),
    Mistake(
        "averaged over the batch",
        "dbias has been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (..., ..., g.mean(axis=0)),
        credit=SLIP,
    ),
    Mistake(
        "dbias not added over the images",
        "All the images share one bias for each neuron, so their gradients add.",
        lambda g, x, w: (..., ..., g),
        credit=MOST,
    ),
    Mistake(
        "dbias added over the neurons",
        "This has one number for each image. There is one bias for each neuron.",
        lambda g, x, w: (..., ..., g.sum(axis=1)),
        credit=SLIP,
    ),
]
RARER = [
    Mistake(
        "weights transposed in dx",
        "The forward pass multiplies by weight.T, so the backward pass multiplies by weight itself.",
        {"grad @ weight": "grad @ weight.T"},
        credit=SLIP,
    ),
    Mistake(
        "dbias added over everything",
        "This is one number. There is one bias for each neuron, so sum over the images only.",
        {"axis=0": ""},
        credit=SLIP,
    ),
    *(
        Mistake(
            "one image only",
            "Every image uses each parameter, so their gradients add.",
            like,
            credit=MOST,
        )
        for like in [
            lambda g, x, w: (..., np.outer(g[-1], x[-1]), ...),
            lambda g, x, w: (..., ..., g[0]),
            lambda g, x, w: (..., ..., g[-1]),
        ]
    ),
    Mistake(
        "averaged over the batch",
        "dx has been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (g @ w / len(g), ..., ...),
        credit=SLIP,
    ),
    Mistake(
        "ReLU included",
        "This layer has no ReLU, so nothing masks its gradient.",
        lambda g, x, w: (g @ w * (x > 0), ..., ...),
        credit=SLIP,
    ),
    Mistake(
        "averaged over the batch",
        "dweight and dbias have been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (..., g.T @ x / len(x), g.mean(axis=0)),
        credit=MOST,
    ),
]

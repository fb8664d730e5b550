"""The dense layer

Each neuron has one row of `weight` and one bias. Leave out the ReLU: you will add it when you join
the layers.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1


def own_dense(x, weight, bias):
    """x is (N, inputs), weight is (neurons, inputs) and bias is (neurons,). Return (N, neurons)."""
    return x @ weight.T + bias


WHY = """
Each output is a row of `x` times a row of `weight`. A matrix product multiplies rows by *columns*,
so `weight` is transposed. Broadcasting then adds the same biases to every image.
"""

HINTS = [
    "One matrix product does all the images and all the neurons.",
    "Write down the shapes: (N, inputs) @ (?, ?) must give (N, neurons).",
]


def cases(rng):
    for draw, n, inputs, neurons in [
        (integers, 1, 2, 2),
        (integers, 2, 2, 2),
        (reals, 3, 3, 3),
        (reals, 2, 5, 3),
        (reals, 4, 3, 6),
    ]:
        yield draw(rng, n, inputs), draw(rng, neurons, inputs), draw(rng, neurons)


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    shared.no_bias(lambda x, w, b: x @ w.T),
    Mistake(
        "weights not transposed",
        "Each neuron has been given a column of weight. Its weights are a row.",
        lambda x, w, b: x @ w + b,
        credit=HALF,
    ),
    Mistake(
        "ReLU included",
        "The negative outputs have become 0. The last layer must be able to give negative scores.",
        lambda x, w, b: np.maximum(x @ w.T + b, 0),
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "images along the columns",
            "This has a row for each neuron. The result has a row for each image.",
            like,
            credit=HALF,
        )
        for like in [lambda x, w, b: w @ x.T + b[:, None], lambda x, w, b: w @ x.T + b]
    ),
    Mistake(
        "product in the wrong order",
        "x has a row for each image, so it comes first, and meets the transpose of weight.",
        lambda x, w, b: w @ x + b,
        credit=SOME,
    ),
    *(
        Mistake(
            "multiplied entry by entry",
            "* multiplies entry by entry. A layer needs the matrix product, @.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [lambda x, w, b: x * w.T + b, lambda x, w, b: x * w + b]
    ),
    Mistake(
        "bias on the wrong axis",
        "Each neuron has a bias, and the neurons lie along the last axis, so the bias needs no new axis.",
        lambda x, w, b: x @ w.T + b[:, None],
        credit=SLIP,
    ),
    Mistake(
        "bias subtracted",
        "A bias is added, with the sign that it has.",
        lambda x, w, b: x @ w.T - b,
        credit=SLIP,
    ),
    shared.bias_per_weight(lambda x, w, b: x @ w.T + b * x.shape[1]),
    Mistake(
        "bias added to the input",
        "The bias is added to the weighted sum, after the product.",
        lambda x, w, b: (x + b) @ w.T,
        credit=SOME,
    ),
]
CREDITS = {"bias left out": HALF}

r"""An MLP, by hand

An MLP has two inputs, three hidden neurons with ReLU, and two class scores:

$$
w^{(1)} = <<w1>>, \quad b^{(1)} = <<b1[:, None]>>,
$$

$$
w^{(2)} = <<w2>>, \quad b^{(2)} = <<b2[:, None]>>.
$$

With pencil and paper, find its two scores for $x = <<x>>$. Give them as a list.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, require, vary_each

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
w1 = vary_each([[1, -1], [-2, 0], [1, 1]], range(-2, 3))
b1 = vary_each([0, 1, 1], range(-1, 3))
w2 = vary_each([[1, -2, -3], [2, -1, 1]], [-3, -2, -1, 1, 2, 3])
b2 = vary_each([-1, 1], [-2, -1, 1, 2])
x = vary_each([2, -1], [-2, -1, 1, 2, 3])
z = w1 @ x + b1
a = np.maximum(z, 0)
require((z < 0).sum() == 1 and z.all())
products = shared.products

ANSWER = w2 @ a + b2

WHY = """
The hidden layer's weighted sums are $z = <<z>>$, and ReLU makes them $a = <<a>>$. Before their
biases, the scores are $<<products(w2[0], a)>> = <<w2[0] @ a>>$ and
$<<products(w2[1], a)>> = <<w2[1] @ a>>$. With them, they are $<<ANSWER>>$. No ReLU follows the last
layer: a score may be negative.
"""

HINTS = [
    "Each row of a weight matrix is one neuron. Find the three hidden values of z first.",
    "Replace any negative one by 0. The results are the inputs of the second layer.",
]

MISTAKES = [
    Mistake(
        "ReLU left out",
        "One hidden neuron has a negative sum, which ReLU makes 0.",
        w2 @ z + b2,
        credit=SOME,
    ),
    Mistake(
        "ReLU on the scores",
        "ReLU follows hidden layers, not the last one.",
        np.maximum(ANSWER, 0),
        credit=HALF,
    ),
    shared.no_bias(w2 @ np.maximum(w1 @ x, 0)),
    shared.no_bias(w2 @ a),
    Mistake(
        "hidden layer only",
        "These are the hidden neurons' outputs. The second layer is still to come.",
        a,
        credit=SOME,
    ),
]
RARER = [
    shared.no_bias(w2 @ np.maximum(w1 @ x, 0) + b2),
    Mistake(
        "bias after the ReLU",
        "The bias is part of the weighted sum, so it is added before the ReLU.",
        w2 @ (np.maximum(w1 @ x, 0) + b1) + b2,
        credit=HALF,
    ),
    Mistake(
        "absolute value for ReLU",
        "ReLU makes a negative number 0. It does not make it positive.",
        w2 @ abs(z) + b2,
        credit=SOME,
    ),
    *(
        Mistake("bias subtracted", "A bias is added, with the sign that it has.", like, credit=HALF)
        for like in [w2 @ a - b2, w2 @ np.maximum(w1 @ x - b1, 0) - b2]
    ),
    Mistake(
        "ReLU on the input",
        "ReLU follows the hidden layer's sums. The input goes in as it is.",
        w2 @ np.maximum(w1 @ np.maximum(x, 0) + b1, 0) + b2,
        credit=SOME,
    ),
    Mistake(
        "ReLU and biases left out",
        "This is the two matrix products alone. Each layer adds its biases, and a ReLU follows the first.",
        w2 @ w1 @ x,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "scores exchanged",
        "The first row of weights gives the first score.",
        ANSWER[::-1],
        credit=MOST,
    ),
]


def with_one_sign_wrong(numbers):
    """Yield a copy of an array for each of its entries, with that entry's sign changed."""
    for place in np.ndindex(numbers.shape):
        changed = numbers.copy()
        changed[place] *= -1
        yield changed


def scores(w1=w1, b1=b1, w2=w2, b2=b2):
    return tuple(w2 @ np.maximum(w1 @ x + b1, 0) + b2)


sign_slips = {
    *(scores(w1=changed) for changed in with_one_sign_wrong(w1)),
    *(scores(b1=changed) for changed in with_one_sign_wrong(b1)),
    *(scores(w2=changed) for changed in with_one_sign_wrong(w2)),
    *(scores(b2=changed) for changed in with_one_sign_wrong(b2)),
}
explained = {tuple(mistake.like) for mistake in MISTAKES + RARER}
RARER += [
    Mistake(
        "one sign wrong",
        "This is what comes out if one term has the wrong sign. Check each product and each bias.",
        np.array(like),
        credit=MOST,
    )
    for like in sorted(sign_slips - explained - {scores()})
]
CREDITS = {"bias left out": HALF}

r"""Saliency, by hand

A tiny network convolves a signal with the kernel $<<kernel>>$, applies ReLU, max-pools in pairs, and
gives three scores by the dense layer

$$
w = <<w>>.
$$

There are no biases. The signal is $x = <<x>>$, and its true class is the first. Give the
gradient of the margin with respect to $x$, as a list.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, require, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
kernel = np.array(vary((2, -1), [(2, -1), (-1, 2), (3, -1), (1, -2), (3, -2)]))
x = vary_each([3, 1, 0, 2, 1], range(5))
z = np.correlate(x, kernel)
pairs = z.reshape(2, 2)
pooled = pairs.max(axis=1)
require(pooled.min() > 0 and (pairs[:, 0] != pairs[:, 1]).all() and (z < 0).sum() == 1 and z.all())
w = vary_each([[1, 2], [2, -1], [-1, 3]], [-2, -1, 1, 2, 3])
scores = w @ pooled
require(scores[0] > scores[1:].max() and scores[1] != scores[2])
rival, other = (1, 2) if scores[1] > scores[2] else (2, 1)
grad = w[0] - w[rival]
require(grad.all())
winners = pairs.argmax(axis=1) + [0, 2]
places = [["first", "second", "third", "last"][winner] for winner in winners]


def routed(grad, winners=winners):
    """Return the gradient at z."""
    dz = np.zeros(4)
    dz[winners] = grad
    return dz


def back(dz):
    return np.convolve(dz, kernel)


dx = back(routed(grad))
ANSWER = dx.astype(int).tolist()
terms = " + ".join(f"{term:g}" for term in dx * x if term).replace("+ -", "- ")
to_all = grad.repeat(2)

WHY = """
The convolution gives $<<z>>$, the pooling $<<pooled>>$, and the scores are $<<scores>>$. The
rival is the <<shared.ordinal(rival)>> class, so the gradient at the pooled values is $<<w[0]>> - <<w[rival]>> = <<grad>>$. It
goes back to the <<places[0]>> and the <<places[1]>> output of the convolution, and each lays a scaled kernel on its
window. Gradient × input adds up to $<<terms>> = <<dx @ x>>$, which is the margin: with no biases it
always does.
"""

HINTS = [
    "Go forwards first. Note the winner of each pair, and the best rival class.",
    "The margin's gradient at the pooled values is one row of the weights less another.",
]

MISTAKES = [
    Mistake(
        "score for margin",
        "This is the gradient of the true class's score. The rival's counts against it.",
        back(routed(w[0])),
        credit=HALF,
    ),
    Mistake(
        "wrong rival",
        "The rival is the best of the others.",
        back(routed(w[0] - w[other])),
        credit=MOST,
    ),
    shared.flipped_kernel(np.convolve(routed(grad), kernel[::-1])),
    Mistake(
        "pooling passed to all",
        "Max pooling sends the gradient back to the winner of each pair alone.",
        back(to_all * (z > 0)),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "margin reversed",
        "The margin is the true class's score minus the rival's, and not the other way round.",
        -dx,
        credit=SLIP,
    ),
    Mistake(
        "rival added",
        "The rival's score counts against the margin, so its row is subtracted.",
        back(routed(w[0] + w[rival])),
        credit=HALF,
    ),
    *(
        Mistake(
            "every rival subtracted",
            "Only the best of the other classes is in the margin.",
            like,
            credit=HALF,
        )
        for like in [back(routed(w[0] - rivals)) for rivals in (w[1:].sum(0), w[1:].mean(0))]
    ),
    *(
        Mistake(
            "ReLU and pooling passed to all",
            "Max pooling sends the gradient back to the winner of each pair alone, and ReLU stops it where z is negative.",
            like,
            credit=HALF,
        )
        for like in [back(to_all), back(to_all / 2), back(to_all / 2 * (z > 0))]
    ),
    *(
        Mistake(
            "wrong winner",
            "The gradient goes to the larger of each pair, after ReLU.",
            like,
            credit=HALF,
        )
        for like in [back(routed(grad, winners ^ swapped)) for swapped in ([0, 1], [1, 0])]
    ),
    *(
        Mistake(
            "convolution left out",
            "That is the gradient at the convolution's outputs. Each still lays the kernel on its window.",
            like,
            credit=HALF,
        )
        for like in [routed(grad), [*routed(grad), 0]]
    ),
    Mistake(
        "multiplied by the input",
        "That is gradient × input. The question asks for the gradient alone.",
        dx * x,
        credit=MOST,
    ),
    Mistake(
        "ReLU applied to the gradient",
        "Going backwards, ReLU looks at the sign of z, and not at that of the gradient.",
        back(routed(grad.clip(0))),
        credit=HALF,
    ),
    Mistake(
        "stopped at the pooled values",
        "That is the gradient at the pooled values. It has the pooling and the convolution still to go through.",
        grad,
        credit=SOME,
    ),
    *(
        Mistake(
            "forward pass only",
            "That comes from the forward pass. Now go back, to one derivative for each value of x.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [scores, scores[0] - scores[rival], pooled]
    ),
    *(
        Mistake(
            "score for margin, and another slip",
            "This starts from the true class's score alone, without the rival's. Check also how it goes back through the pooling and the convolution.",
            like,
            credit=SOME,
        )
        for like in [
            routed(w[0]),
            np.convolve(routed(w[0]), kernel[::-1]),
            back(w[0].repeat(2)),
            back(w[0].repeat(2) * (z > 0)),
            back(routed(w[0])) * x,
        ]
    ),
    Mistake(
        "one route only",
        "Each pair has a winner, and the gradient goes back through both.",
        back(routed(grad * [1, 0])),
        credit=HALF,
    ),
    Mistake(
        "signs lost",
        "These are the magnitudes, as a picture might show them. A gradient keeps its signs.",
        abs(dx),
        credit=MOST,
    ),
    *(
        Mistake(
            "slip in subtracting the rows",
            "The way back is right, but one of the two numbers at the pooled values is not. Mind the signs in the subtraction.",
            back(routed(np.where(place, slipped, grad))),
            credit=SLIP,
        )
        for place in ([1, 0], [0, 1])
        for slipped in (w[0] + w[rival], -grad)
    ),
]
CREDITS = {"flipped kernel": MOST}

"""Max pooling, backwards

If a window has a tie, give its whole gradient to the first of the largest values, reading the window
row by row.
"""

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2


def own_pool_backward(grad, x):
    """grad is (N, C, H / 2, W / 2). Return dx."""
    corners = [np.s_[:, :, i::2, j::2] for i in (0, 1) for j in (0, 1)]
    largest = np.max([x[corner] for corner in corners], axis=0)
    dx = np.zeros(x.shape, grad.dtype)
    waiting = np.ones(grad.shape, bool)
    for corner in corners:
        wins = waiting & (x[corner] == largest)
        dx[corner] = grad * wins
        waiting &= ~wins
    return dx


WHY = """
The loop visits the four corners of all the windows, in reading order. `waiting` marks the windows
that have no winner yet, so a later corner that ties gets nothing. Ties are common in training: on
blank paper, all four values are equal.
"""

HINTS = [
    "Stack the four corners of every window. argmax over that axis gives the first winner.",
    "Then fill dx one corner at a time: dx[:, :, i::2, j::2] = ...",
]


def cases(rng):
    yield integers(rng, 1, 1, 1, 1), integers(rng, 1, 1, 2, 2)
    yield integers(rng, 1, 1, 1, 2), np.array([[[[1.0, 3, 2, 2], [3, 0, 2, 2]]]])
    yield reals(rng, 1, 2, 2, 2), -abs(rng.normal(size=(1, 2, 4, 4)))
    yield reals(rng, 2, 1, 2, 2), rng.integers(0, 2, (2, 1, 4, 4)).astype(float)
    yield reals(rng, 2, 3, 3, 2), rng.integers(-1, 2, (2, 3, 6, 4)).astype(float)


def enlarged(x):
    return x.repeat(2, axis=2).repeat(2, axis=3)


def winners(x):
    return x == enlarged(ops.max_pool2d(x, 2))


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    shared.every_tie(lambda g, x: enlarged(g) * winners(x)),
    shared.last_tie(lambda g, x: np.flip(ops.max_pool2d_backward(np.flip(g), np.flip(x), 2))),
    Mistake(
        "tie shared",
        "The gradient has been shared among tied values. That would train too, but this question "
        "asks for all of it to go to the first.",
        lambda g, x: enlarged(g / (4 * ops.avg_pool2d(1.0 * winners(x), 2))) * winners(x),
        credit=MOST,
    ),
    Mistake(
        "gradient given to all four",
        "Only a window's largest value reaches the output, so only that one gets a gradient.",
        lambda g, x: enlarged(g),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "gradient left out",
        "Each winner gets 1. It should get the gradient at its output.",
        lambda g, x: own_pool_backward(g**0, x),
        credit=HALF,
    ),
]
own_pool = borrow("own_pool").own_pool
RARER = [
    Mistake(
        "gradient spread over the window",
        "That is the backward pass of average pooling. Only a window's largest value gets a gradient.",
        lambda g, x: enlarged(g) / 4,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "tie read by columns",
        "A tie goes to the first maximum reading row by row, and not column by column.",
        lambda g, x: own_pool_backward(g.mT, x.mT).mT,
        credit=DETAIL,
    ),
    Mistake(
        "smallest for largest",
        "The gradient is going to each window's smallest value.",
        lambda g, x: own_pool_backward(g, -x),
        credit=HALF,
    ),
    Mistake(
        "gradient multiplied by the maximum",
        "The derivative of a maximum is 1, so the winner gets the gradient as it is.",
        lambda g, x: x * own_pool_backward(g, x),
        credit=SOME,
    ),
    Mistake(
        "row and column exchanged",
        "Inside each window, the winner's row and column have changed places.",
        {"dx[corner] =": "dx[corner[:2] + corner[:1:-1]] ="},
        credit=MOST,
    ),
    Mistake(
        "gradient given to one corner",
        "Each gradient goes to the same corner of its window. It belongs where the largest value is.",
        lambda g, x: own_pool_backward(g, 0 * x),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "ReLU included",
        "A window whose values are all negative still has a largest, which gets the gradient.",
        lambda g, x: own_pool_backward(g, x) * (x > 0),
        credit=SLIP,
    ),
    *(
        Mistake(
            "tiled, not repeated",
            "Whole copies of the gradient's map lie side by side. Each of its numbers should go to its own window.",
            like,
            credit=HALF,
        )
        for like in [
            lambda g, x: np.tile(g, (2, 2)) * own_pool_backward(g**0, x),
            lambda g, x: np.tile(g, (2, 2)) * winners(x),
        ]
    ),
    Mistake(
        "maximum for gradient",
        "Each winner gets its own value back. It should get the gradient at its output.",
        lambda g, x: own_pool_backward(own_pool(x), x),
        credit=SOME,
    ),
]
CREDITS = {"gradient given to every tie": MOST}

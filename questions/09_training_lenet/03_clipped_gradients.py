"""Find the two bugs

One unlucky minibatch can give a huge gradient, and kill ReLUs in a single step. **Gradient
clipping** guards against that. Treat the gradients of all the parameters as one long vector. If its
length is above `limit`, shrink it to that length without changing its direction. Otherwise leave it
alone.

```python
def clipped_gradients(grads, limit):
    clipped = []
    for grad in grads:
        length = np.sqrt(np.sum(grad**2))
        clipped.append(grad * limit / length)
    return clipped
```

This is right for a single array whose gradient is huge. Mend its two bugs.
"""

from math import sqrt

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def clipped_gradients(grads, limit):
    """grads is a list of arrays, of any shapes. Return a new list like it."""
    length = np.sqrt(sum(np.sum(grad**2) for grad in grads))
    scale = limit / length if length > limit else 1
    return [grad * scale for grad in grads]


WHY = """
Giving each array a scale of its own changes the proportions between the layers, and so the
direction of the step. One length and one scale serve them all. And with no test of the length, a
small gradient is *stretched* to the limit: the steps never shrink as the minimum nears, and a
gradient of zero becomes NaN.
"""

HINTS = [
    "Try it on two arrays, [6] and [-8], with a limit of 5 and then of 50.",
    "Find one length for the whole list first, and from it one scale.",
]


def length(grads):
    return sqrt(sum(np.sum(grad**2) for grad in grads))


def clipped(grads, limit):
    return [grad * limit / max(limit, length(grads)) for grad in grads]


def stretched(grads, limit):
    return [grad * limit / length(grads) for grad in grads]


def cases(rng):
    yield [np.array([3.0, -4])], 10.0
    yield [np.array([6.0]), np.array([-8.0])], 5.0
    yield [np.array([6.0, -8]), np.zeros(1)], 5.0
    yield [np.array([2.0, 0]), np.array([[1.0], [2]])], 4.0
    for limit in (0.5, 4.0, 100.0):
        yield [reals(rng, 2, 1, 2, 3), reals(rng, 2), reals(rng, 3, 4)], limit


reference = clipped
MISTAKES = [
    Mistake(
        "both bugs remain",
        "Every array comes out with the length `limit`, whatever its own length was, and "
        "whatever the others hold. That is two faults.",
        lambda grads, limit: [stretched([grad], limit)[0] for grad in grads],
    ),
    Mistake(
        "each array clipped alone",
        "The arrays are being scaled by different amounts, which turns the whole vector.",
        lambda grads, limit: [clipped([grad], limit)[0] for grad in grads],
        credit=HALF,
    ),
    Mistake(
        "small gradients stretched",
        "A gradient that was within the limit has been made longer.",
        stretched,
        credit=HALF,
    ),
    Mistake(
        "each number clipped alone",
        "Cutting off the large entries changes the direction, and does not set the length.",
        lambda grads, limit: [grad.clip(-limit, limit) for grad in grads],
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "lengths added",
        "The length of the whole is not the sum of its parts' lengths: their squares add.",
        lambda grads, limit: [
            grad * limit / max(limit, sum(length([g]) for g in grads)) for grad in grads
        ],
        credit=MOST,
    ),
    Mistake(
        "square root left out",
        "This uses the sum of the squares as the length. The length is its square root.",
        lambda grads, limit: [grad * limit / max(limit, length(grads) ** 2) for grad in grads],
        credit=SLIP,
    ),
]
RARER = [
    Mistake(
        "shrunk to length 1",
        "A long gradient is shrunk to the length `limit`, and not to 1.",
        {"limit / length if": "1 / length if"},
        credit=SLIP,
    ),
    Mistake(
        "scale upside down",
        "A long gradient has been made longer. The scale is the limit over the length.",
        {"limit / length if": "length / limit if"},
        credit=SLIP,
    ),
    Mistake(
        "test the wrong way round",
        "It is a gradient longer than the limit that is shrunk.",
        {"length > limit": "length < limit"},
        credit=HALF,
    ),
    Mistake(
        "longest array taken as the length",
        "The length is that of all the arrays together: their squares add.",
        {"np.sqrt(sum(": "np.sqrt(max("},
        credit=HALF,
    ),
    Mistake(
        "last array taken as the length",
        "Each array's sum of squares is replacing the one before. Add them up.",
        {"sum(np.sum(grad**2) for grad in grads)": "np.sum(grads[-1] ** 2)"},
        credit=MOST,
    ),
    Mistake(
        "square root left out",
        "The sum of the squares is compared with the limit. The length is its square root.",
        {"length > limit": "length**2 > limit"},
        credit=SLIP,
    ),
    Mistake(
        "sizes added, not squares",
        "A vector's length is the root of the sum of its squares.",
        {"np.sqrt(sum(np.sum(grad**2)": "(sum(np.sum(abs(grad))"},
        credit=MOST,
    ),
    Mistake(
        "lengths added",
        "The length of the whole is not the sum of its parts' lengths, nor the root of that: their squares add.",
        {"np.sum(grad**2)": "np.linalg.norm(grad)"},
        credit=MOST,
    ),
    Mistake(
        "short arrays left out",
        "An array within the limit is missing from the result. And one length serves them all.",
        lambda grads, limit: [stretched([g], limit)[0] for g in grads if length([g]) > limit],
        credit=SOME,
    ),
    Mistake(
        "whole length tested, each array scaled alone",
        "The test is right, but the arrays are scaled by different amounts, which turns the whole vector.",
        {"grad * scale": "grad * limit / np.linalg.norm(grad) if scale < 1 else grad"},
        credit=MOST,
    ),
    Mistake(
        "joined into one array",
        "The numbers are right. Return them as a list of arrays, of the shapes that came in.",
        lambda *case: np.concatenate([grad.ravel() for grad in clipped(*case)]),
        credit=MOST,
    ),
    Mistake(
        "fails when the shapes differ",
        "It is right while the arrays have one shape. Otherwise they cannot be stacked into one array.",
        only_when=lambda grads, limit: len({grad.shape for grad in grads}) > 1,
        credit=MOST,
    ),
    Mistake(
        "fails within the limit",
        "It is right unless the gradient is within the limit, when it should come back as it was.",
        only_when=lambda grads, limit: length(grads) <= limit,
        credit=HALF,
    ),
]

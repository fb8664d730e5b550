"""Broadcasting

Multiply each <<thing>> of a batch by its own factor. Return a new array, and try to use no loop.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
VARIES_SINCE = 2
AXES = ["images", "channels", "height", "width"]
axis = vary(1, [0, 2])
thing = ["image", "channel", "row of pixels"][axis]
letter = "NCHW"[axis]
later = 3 - axis
ones = ["one axis", "two axes", "three axes"][later - 1]
rest = [
    "",
    "NumPy adds the missing axis for N on the left.",
    "NumPy adds the missing axes on the left.",
][axis]


SOLUTION = '''
def scale_channels(batch, factors):
    """batch is (N, C, H, W), and factors is (<<letter>>,). Return (N, C, H, W)."""
    return batch * factors[:<<', None' * later>>]
'''


WHY = """
Shapes line up on the right, so `factors` needs <<ones>> of length 1 after its own: `(<<letter>><<', 1' * later>>)`.
<<rest>>
"""

HINTS = [
    "Write (N, C, H, W), and under it the shape of factors, lined up on the right.",
    "Each None in an index adds an axis of length 1. How many must come after <<letter>>?",
]


def cases(rng):
    yield np.ones((1, 2, 2, 2)), np.array([2.0, 5.0])
    for shape in (3, 3, 3, 3), (2, 3, 4, 5), (4, 1, 2, 3):
        yield reals(rng, *shape), reals(rng, shape[axis])


def lined_up(other):
    """Return the mistake of laying the factors along another axis."""
    shape = f"({letter}{', 1' * (3 - other) or ','})"
    return Mistake(
        f"factors lined up with the {AXES[other]}",
        f"Shapes line up on the right, so a shape of {shape} meets the axis for the {AXES[other]}.",
        lambda batch, factors: batch * factors.reshape(-1, *[1] * (3 - other)),
        credit=MISUNDERSTANDING if other == 3 else HALF,
    )


others = [other for other in (3, 2, 1, 0) if other != axis]
MISTAKES = [lined_up(others[0]), lined_up(others[1])]
RARER = [
    lined_up(others[2]),
    Mistake(
        "factors added",
        f"Each {thing} is multiplied by its factor.",
        lambda batch, factors: batch + factors.reshape(-1, *[1] * later),
        credit=HALF,
    ),
    *(
        Mistake(
            "matrix product",
            "@ adds up along an axis. Here each number is only multiplied, with *.",
            like,
        )
        for like in [
            lambda batch, factors: batch @ factors,
            lambda batch, factors: np.einsum(batch, range(4), factors, [axis]),
        ]
    ),
    Mistake(
        "fails unless there are three factors",
        f"It is right for three factors, but there is one for each {thing}, however many that is.",
        only_when=lambda batch, factors: len(factors) != 3,
        credit=SLIP,
    ),
]

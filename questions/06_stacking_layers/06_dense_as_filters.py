"""A dense layer from another library

You are given the weights of a dense layer, to rewrite as filters. But it was trained in a library
that stores volumes as `(<<", ".join(order)>>)`, so its inputs were flattened in that order:
`volume.transpose<<theirs>>.ravel()`, for a volume of ours. Return filters that give the same outputs
when `cnnlab.conv2d` lays them on our `(C, H, W)` volume.
"""

from math import prod

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
order = vary("HWC", ["WHC", "CWH", "HCW", "WCH"])
theirs = tuple(map("CHW".index, order))
ours = (0, *(1 + order.index(axis) for axis in "CHW"))
sizes = ", ".join({"C": "depth", "H": "height", "W": "width"}[axis] for axis in order)


SOLUTION = '''
def dense_as_filters(weight, shape):
    """weight is (K, <<" * ".join(order)>>), and shape is our (C, H, W). Return (K, C, H, W)."""
    depth, height, width = shape
    unflattened = weight.reshape(len(weight), <<sizes>>)
    return np.transpose(unflattened, <<ours>>)
'''


WHY = """
`reshape` never reorders numbers, so it must be given the axes in the order in which they were
flattened. `transpose` then does the reordering. A plain `reshape(K, C, H, W)` has the right shape
and raises no error, but it shuffles the layer's inputs, and chapter 1 showed what that does to a
trained network.
"""

HINTS = [
    "First undo the flattening, by reshaping to the axes in the order that they had.",
    "Then put those axes in the order (K, C, H, W), with transpose.",
]


def folded(weight, shape):
    return weight.reshape(-1, *(shape[axis] for axis in theirs)).transpose(ours)


def cases(rng):
    yield integers(rng, 1, 8), (2, 2, 2)
    for neurons, shape in [(1, (2, 2, 3)), (2, (3, 2, 2)), (3, (2, 4, 3)), (2, (5, 1, 3))]:
        yield reals(rng, neurons, prod(shape)), shape


reference = folded
MISTAKES = [
    Mistake(
        "reshaped, not reordered",
        "A reshape keeps the numbers in their order, so this would be right for a volume "
        "flattened as (C, H, W), and this one was not. ",
        lambda weight, shape: weight.reshape(-1, *shape),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "channels left last",
        "Each weight is with the right pixel, but the filters are (K, H, W, C).",
        lambda weight, shape: folded(weight, shape).transpose(0, 2, 3, 1),
        credit=HALF,
    ),
    common.axes_swapped(lambda weight, shape: folded(weight, shape).mT),
]
RARER = [
    Mistake(
        "axes moved the wrong way",
        "The reshape is right, but the transpose is not. It lists, for each new place, the old axis that goes there.",
        lambda weight, shape: weight.reshape(-1, *np.take(shape, theirs)).transpose(
            0, *np.add(theirs, 1)
        ),
        credit=HALF,
    ),
    *(
        Mistake(
            "unflattened in our order",
            "The reshape has to undo their flattening, so it takes the sizes in their order. The transpose comes after.",
            like,
            credit=SOME,
        )
        for like in [
            lambda weight, shape: weight.reshape(-1, *shape).transpose(ours),
            lambda weight, shape: weight.reshape(-1, *shape).transpose(0, *np.add(theirs, 1)),
        ]
    ),
    *map(
        common.axes_swapped,
        [
            lambda weight, shape: folded(weight, (shape[0], shape[2], shape[1])),
            lambda weight, shape: folded(weight, (shape[0], shape[2], shape[1])).mT,
        ],
    ),
    Mistake(
        "filters' axis left out",
        "This would do for one row of weight. There are K rows, and each becomes a filter.",
        lambda weight, shape: folded(weight.reshape(1, prod(shape)), shape)[0],
        credit=HALF,
    ),
]
CREDITS = {"height and width swapped": MOST}

"""A border

Add `rows` rows of zeros above and below each channel of an image, and `columns` columns of zeros to
its left and right. The number of channels must not change.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1


def add_border(image, rows, columns):
    """image is (C, H, W). Return (C, H + 2 * rows, W + 2 * columns)."""
    return np.pad(image, ((0, 0), (rows, rows), (columns, columns)))


WHY = """
The image has three axes, so `np.pad` needs three pairs. Each is (before, after), and the pair for
the channels is (0, 0).
"""

HINTS = [
    "Give np.pad one pair (before, after) for each axis.",
    "The channels are an axis too. How much do you want before and after them?",
]


def cases(rng):
    yield np.array([[[1, 2], [3, 4]]]), 1, 2
    for shape, rows, columns in ((3, 2, 4), 1, 1), ((2, 4, 3), 2, 0), ((1, 3, 5), 0, 3):
        yield reals(rng, *shape), rows, columns


def one_sided(like):
    message = "The zeros are on one side only. Each axis needs a pair: how many before, and how many after."
    return Mistake("padding on one side", message, like, credit=HALF)


MISTAKES = [
    Mistake(
        "pair read as (before, after)",
        "np.pad(x, (a, b)) puts a zeros before and b zeros after, on every axis.",
        lambda x, rows, columns: np.pad(x, (rows, columns)),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "each pair is (rows, columns)",
        "Each pair belongs to one axis, and says how much goes before it and after it.",
        lambda x, rows, columns: np.pad(x, ((0, 0), (rows, columns), (rows, columns))),
        credit=HALF,
    ),
    one_sided(lambda x, rows, columns: np.pad(x, ((0, 0), (0, rows), (0, columns)))),
    one_sided(lambda x, rows, columns: np.pad(x, ((0, 0), (rows, 0), (columns, 0)))),
    common.axes_swapped(lambda x, rows, columns: add_border(x, columns, rows)),
]
RARER = [
    *map(
        shared.every_axis_padded,
        [
            lambda x, rows, columns: np.pad(x, rows),
            {"(0, 0)": "(rows, rows)"},
            {"(0, 0)": "(1, 1)"},
        ],
    ),
    Mistake(
        "pairs on the wrong axes",
        "The channels come first, so the first pair is theirs, and should be (0, 0).",
        {"(0, 0), (rows, rows), (columns, columns)": "(rows, rows), (columns, columns), (0, 0)"},
        credit=HALF,
    ),
    Mistake(
        "one size for both axes",
        "The rows and the columns each have their own number.",
        {"(columns, columns)": "(rows, rows)"},
        credit=HALF,
    ),
    *(
        Mistake(
            "border that is not zeros",
            "The border holds copies of the image's own pixels. It should hold zeros.",
            like,
            credit=HALF,
        )
        for like in [{"columns)))": "columns)), 'edge')"}, {"columns)))": "columns)), 'reflect')"}]
    ),
    Mistake(
        "slice that ends at -0",
        "With a border of 0, a slice from p to -p is empty, because -0 is 0. Say where it ends by counting from the front.",
        {
            "return np.pad(": "out = np.pad(",
            "columns)))": "columns)))\n    out[:, rows:-rows, columns:-columns] = image\n    return out",
        },
        credit=SLIP,
    ),
]
CREDITS = {"every axis padded": SOME}

"""Reshape or transpose?

Another library gives you a batch of photos with the <<last>> last. Put it in this book's order.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
VARIES_SINCE = 2
stored = vary("NHWC", ["HWCN", "CHWN"])
order = tuple(map(stored.index, "NCHW"))
last = "channels" if stored[-1] == "C" else "images"


SOLUTION = '''
def to_channels_first(photos):
    """photos is (<<", ".join(stored)>>). Return the same photos as (N, C, H, W)."""
    return photos.transpose<<order>>
'''


WHY = """
An axis has to move, so this is a transpose. List the old axes in their new order: N was axis <<order[0]>>,
C was <<order[1]>>, H was <<order[2]>> and W was <<order[3]>>. A reshape gives the right shape, but mixes the pixels.
"""

HINTS = [
    "Must an axis move past others, or are axes only joined or split?",
    "Number the old axes from 0. Then write those numbers in the order N, C, H, W.",
]


def cases(rng):
    yield (np.arange(12).reshape(1, 2, 3, 2),)
    for shape in (2, 3, 3, 3), (2, 4, 5, 3), (3, 5, 2, 1):
        yield (reals(rng, *shape),)


MISTAKES = [
    Mistake(
        "reshaped",
        "The shape is right, but reshape keeps the reading order, so the channels are mixed up.",
        lambda x: x.reshape(x.transpose(order).shape),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "two axes exchanged",
        "Exchanging two axes moves both of them, and here more than two have to move.",
        lambda x: x.swapaxes("NCHW".index(stored[-1]), 3),
        credit=HALF,
    ),
    Mistake(
        "destinations listed",
        "This would undo the change that is wanted. transpose does not ask where each axis goes. It asks which old axis comes in each place.",
        lambda x: x.transpose(np.argsort(order)),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "all the axes reversed",
        ".T reverses all four axes, which is not the order that is wanted.",
        lambda x: x.T,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "channels before the images",
        "The images belong on the first axis, and the channels come second.",
        lambda x: x.transpose(order).swapaxes(0, 1),
        credit=HALF,
    ),
    Mistake("nothing moved", f"The {last} are still on the last axis.", lambda x: x),
]

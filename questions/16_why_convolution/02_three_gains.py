r"""Three waves through one kernel

Find the frequency response $H(f)$ of the symmetric kernel $(<<a>>, <<b>>, <<a>>)$, with its sign, for
three waves: the `constant` one ($f = 0$), the `whistle` ($f = 1/4$) and the `fastest` ($f = 1/2$).
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 1
a = vary(3, [-3, -2, 2, 3, 4])
b = vary(5, [1, 5, 7, 9])

ANSWER = {"constant": b + 2 * a, "whistle": b, "fastest": b - 2 * a}
WHY = r"""
$H(f) = b + 2a\cos 2\pi f$, and the cosine is 1, 0 and $-1$ at these three frequencies. You can also
see it directly: a sample's two neighbours equal it in the constant wave, cancel each other in the
whistle, and are its opposite in the fastest wave.
"""
HINTS = [
    "Write out four or five samples of each wave, and put the kernel's middle on a 1.",
    "The waves are 1, 1, 1, then 0, 1, 0, and then -1, 1, -1.",
]
MISTAKES = [
    Mistake(
        "one neighbour",
        "The middle sample has two neighbours, and each has a weight.",
        {"constant": b + a, "fastest": b - a},
        credit=SOME,
    ),
    Mistake(
        "sign dropped",
        "That is the gain. The response keeps its sign, which says whether the wave turns over.",
        {key: abs(value) for key, value in ANSWER.items() if value < 0} or {"fastest": 2 * a - b},
        credit=SOME,
    ),
]


def in_degrees(f):
    """H(f) from a calculator that takes the angle 2πf to be in degrees."""
    return b + 2 * a * np.cos(np.radians(2 * np.pi * f))


RARER = [
    Mistake(
        "kernel normalised",
        "The kernel is used as it is, without dividing by its sum.",
        {key: value / (b + 2 * a or 1) for key, value in ANSWER.items()},
        credit=HALF,
    ),
    *(
        Mistake(
            "cosine at the wrong angle",
            "The angle is 2π times f. Write out a few samples of the wave, and see what the two neighbours are.",
            like,
            credit=SOME,
        )
        for like in [
            {"whistle": b + a * 2**0.5, "fastest": b},
            {"whistle": b - 2 * a, "fastest": b + 2 * a},
            {"whistle": b + 2 * a * np.cos(0.25), "fastest": b + 2 * a * np.cos(0.5)},
            {"whistle": in_degrees(1 / 4), "fastest": in_degrees(1 / 2)},
        ]
    ),
    Mistake(
        "middle weight left out",
        "The middle weight always meets the sample itself, and counts in full.",
        {"constant": 2 * a, "whistle": 0, "fastest": -2 * a},
        credit=SOME,
    ),
    Mistake(
        "weights exchanged",
        "It is the middle weight that stands alone. The outer one counts twice.",
        {"constant": a + 2 * b, "whistle": a, "fastest": a - 2 * b},
        credit=SOME,
    ),
    *(
        Mistake(
            "neighbours do not cancel",
            "In the whistle, a sample's two neighbours are opposites.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"whistle": b + 2 * a}, {"whistle": b + a}]
    ),
    Mistake(
        "kernel not centred",
        "The kernel's middle belongs on the sample whose output you want. With its first weight there, the wave is delayed as well.",
        {"whistle": 0, "fastest": 2 * a - b},
        credit=SOME,
    ),
    Mistake(
        "sign turned over",
        "Put the kernel's middle on a 1 of the wave, and not on a -1.",
        {"whistle": -b},
        credit=SOME,
    ),
]

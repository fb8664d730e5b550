"""A photo of another size

ResNet-18 halves its maps five times. The first convolution has $F = 7$, $S = 2$, $P = 3$. The max
pooling, and the first convolution of each of stages 2, 3 and 4, have $F = 3$, $S = 2$, $P = 1$.
Every other layer before the global average pooling keeps the size.

A square photo is <<side>> pixels wide. List the side of the maps after each of the five halvings.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
side = vary(150, range(101, 300, 7))


def sides(step):
    found = [side]
    for f, p in [(7, 3)] + [(3, 1)] * 4:
        found.append(step(found[-1], f, p))
    return found[1:]


ANSWER = sides(lambda w, f, p: (w - f + 2 * p) // 2 + 1)

WHY = r"""
In each case $2P - F = -1$, so the side becomes $\lfloor (W - 1)/2 \rfloor + 1$, which is half of
$W$, rounded *up*. Whatever the last side is, global average pooling turns each map into one number.
That is why the same weights take a photo of any size.
"""

HINTS = [
    "Use the size formula of chapter 3 five times. Each output is the next input.",
    "Take the floor before you add 1. What does that do to an odd side?",
]

MISTAKES = [
    Mistake(
        "halved and rounded down",
        "An odd side does not simply lose its last pixel. Put it through the size formula.",
        sides(lambda w, f, p: w // 2),
        credit=SOME,
    ),
    common.missing_one(sides(lambda w, f, p: (w - f + 2 * p) // 2)),
    common.padding_ignored(sides(lambda w, f, p: (w - f) // 2 + 1)),
    Mistake(
        "input included",
        "The list begins with the photo's own side. Begin after the first halving.",
        [side, *ANSWER[:-1]],
        credit=SLIP,
    ),
    Mistake(
        "input included",
        "The list begins with the photo's own side. Begin after the first halving.",
        [side, *ANSWER],
        credit=SLIP,
    ),
]
RARER = [
    common.rounded_up(sides(lambda w, f, p: (w - f + 2 * p + 1) // 2 + 1)),
    common.one_sided_padding(sides(lambda w, f, p: (w - f + p) // 2 + 1)),
    *map(
        shared.not_floored,
        [sides(lambda w, f, p: (w - f + 2 * p) / 2 + 1), sides(lambda w, f, p: w / 2)],
    ),
    *(
        Mistake(
            "a halving left out",
            "There are five halvings: the first convolution, the pooling, and three stages.",
            like,
            credit=MOST,
        )
        for like in [ANSWER[:-1], ANSWER[1:]]
    ),
]
CREDITS = {"missing +1": HALF, "rounded up": HALF, "missing floor": SOME, "padding ignored": SOME}

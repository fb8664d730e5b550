"""One impulse is enough

A linear, translation-equivariant layer works on a ring of five samples. It turns the impulse
$(1, 0, 0, 0, 0)$ into $(<<a>>, <<b>>, 0, 0, <<c>>)$. What does it make of $(0, <<p>>, 0, 0, <<q>>)$? Give a
list of five numbers.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
a = vary(3, [2, 3, 4])
b = vary(1, [1, 5, 6])
c = vary(-2, [-1, -2, -3])
p = vary(2, [2, 3])
q = vary(1, [1, 4])
response = np.array([a, b, 0, 0, c])


def output(response, direction=1):
    return p * np.roll(response, direction) + q * np.roll(response, 4 * direction)


ANSWER = output(response).tolist()
WHY = """
The input is <<p>> times the impulse moved one place, plus <<q>> times the impulse moved four places.
So the output is the sum of the response moved and scaled in those two ways:
`<<(p * np.roll(response, 1)).tolist()>>` plus `<<(q * np.roll(response, 4)).tolist()>>`.
"""
HINTS = [
    "Write the input as two impulses, each moved and scaled.",
    "Move and scale the response in the same two ways. What leaves one end comes in at the other.",
]
MISTAKES = [
    Mistake(
        "moved the wrong way",
        "When the impulse moves to the right, so does its response.",
        output(response, -1).tolist(),
        credit=HALF,
    ),
    Mistake(
        "response taken for the kernel",
        "You slid the response over the input as if it were the kernel. The two are mirror images.",
        output(np.array([a, c, 0, 0, b])).tolist(),
        credit=SOME,
    ),
    Mistake(
        "ring not joined",
        "What moves past the right end comes back in at the left.",
        np.convolve([0, p, 0, 0, q], response)[:5].tolist(),
        credit=HALF,
    ),
    Mistake(
        "heights ignored",
        "The layer is linear, so an impulse that is twice as high gives twice the response.",
        (np.roll(response, 1) + np.roll(response, 4)).tolist(),
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "one impulse only",
            "The input holds two impulses, and their responses add.",
            like,
            credit=SOME,
        )
        for like in [p * np.roll(response, 1), q * np.roll(response, 4)]
    ),
    *(
        Mistake(
            "response not moved",
            "The layer is translation equivariant: when the impulse moves, its response moves with it.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [(p + q) * response, p * np.roll(response, 1) + q * response]
    ),
    Mistake(
        "moved one place too far",
        "Places are counted from 0, where the first impulse is.",
        np.roll(ANSWER, 1),
        credit=HALF,
    ),
    *(
        Mistake(
            "moved one place too few",
            "The impulses are one and four places from the first.",
            like,
            credit=HALF,
        )
        for like in [np.roll(ANSWER, -1), p * np.roll(response, 1) + q * np.roll(response, 3)]
    ),
    Mistake(
        "heights exchanged",
        "Each response is scaled by the height of its own impulse.",
        q * np.roll(response, 1) + p * np.roll(response, 4),
        credit=HALF,
    ),
    Mistake(
        "multiplied entry by entry",
        "Each impulse lays down a whole copy of the response.",
        response * [0, p, 0, 0, q],
    ),
    Mistake(
        "ring not joined",
        "What moves past the right end comes back in at the left.",
        np.convolve([0, p, 0, 0, q], response),
        credit=HALF,
    ),
    Mistake(
        "response taken for the kernel",
        "You slid the response over the input as if it were the kernel. The two are mirror images.",
        [np.roll([0, p, 0, 0, q], -i) @ response for i in range(5)],
        credit=SOME,
    ),
]

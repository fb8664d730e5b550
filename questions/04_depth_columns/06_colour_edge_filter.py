"""Design a filter that only sees colour edges

Design one filter of shape `(3, 1, 2)`: a kernel of one row and two columns for each of red, green
and blue. With no bias, it must give

- 0 everywhere on any grey picture, in which the three channels are equal, whatever edges it has;
- 0 everywhere on any picture that is one flat colour;
- more than 0 where pure <<COLOURS[left]>>, on the left, meets pure <<COLOURS[right]>>, on the right.

Write it as `[[[a, b]], [[c, d]], [[e, f]]]`. Any filter that does all three will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, SLIP
from cnnlab.checks.form import vary
from cnnlab.checks.judging import reject_if_any

POINTS = 2
DIFFICULTY = 2
COLOURS = ("red", "green", "blue")
left, right = vary((0, 1), [(1, 0), (1, 2), (2, 0)])
ANSWER = np.zeros((3, 1, 2), int)
ANSWER[left] = (1, -1)
ANSWER[right] = (-1, 1)


WHY = """
To be blind to grey, the three weights at each position must sum to zero. To be blind to flat
colour, so must the two weights of each kernel. This filter computes "<<COLOURS[left]>> minus <<COLOURS[right]>>" on the left,
minus the same on the right. No filter with the same kernel in every channel could do it, and nor
could any filter on a grey copy of the photo.
"""

HINTS = [
    "A grey pixel meets its three weights with the same value. What must they add up to?",
    "A flat colour meets the two weights of each kernel with the same value.",
]


def broken_rules(weight):
    slack = 1e-6 * np.abs(weight).max()
    if np.abs(weight.sum(axis=0)).max() > slack:
        lit = np.eye(2)[np.abs(weight.sum(axis=0)).argmax()]
        message = "It responds to a grey picture: one in which red, green and blue are equal."
        yield Wrong(
            "sees grey", message, {"each channel of such a picture": lit[None]}, credit=HALF
        )
    if np.abs(weight.sum(axis=1)).max() > slack:
        colour = COLOURS[np.abs(weight.sum(axis=1)).argmax()]
        yield Wrong(
            "sees flat colour",
            f"It responds to a picture that is pure {colour} all over.",
            credit=HALF,
        )
    z = weight[left, 0] + weight[right, 1]
    if z <= slack:
        message = f"With pure {COLOURS[left]} on the left and pure {COLOURS[right]} on the right it gives {z:g}."
        if z < -slack:
            yield Wrong(
                "signs reversed", f"{message} It is looking for the opposite edge.", credit=SLIP
            )
        else:
            yield Wrong("misses the edge", message, credit=HALF if np.ptp(weight) else 0)


def judge(answer, rng):
    reject_if_any(broken_rules(as_array(answer, (3, 1, 2))[:, 0]))
    return "It sees the edge, and is blind to every grey picture and to every flat colour."

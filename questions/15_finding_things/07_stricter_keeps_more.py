"""A stricter limit that keeps more

A lower IoU limit makes non-maximum suppression stricter, so it should keep fewer boxes. Show that
this is not always so. Give a list of at most six boxes of one class, the most confident first, of
which it keeps *more* with a limit of <<low>> than with a limit of <<high>>.
"""

from itertools import pairwise

import numpy as np

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 3
VARIES_SINCE = 2
low, high = vary((0.2, 0.4), [(0.25, 0.4), (0.25, 0.45), (0.3, 0.4), (0.3, 0.45), (0.35, 0.45)])
half = int(50 * low) + 1  # of the height of a strip across the square's middle

ANSWER = [[50 - half, 0, 50 + half, 100], [0, 0, 100, 100], [0, 0, 50, 100], [50, 0, 100, 100]]

WHY = """
Take a square, its top half and its bottom half, in that order. The square removes both halves, since
each has an IoU of 0.5 with it. Now put in front a more confident box, whose IoU with the square is
between the two limits, and with each half is below both. At <<high>> it leaves the square alone, and two
boxes remain. At <<low>> it removes the square, so nothing removes the halves, and three remain.
"""

HINTS = [
    "A box that has been removed cannot remove others. Four boxes are enough.",
    "Let the second box remove the third and the fourth. Let the first remove the second, but only "
    "at the stricter limit.",
]


def kept(boxes, limit):
    def iou(a, b):
        shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
        return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)

    chosen = []
    for i, box in enumerate(boxes):
        chosen += [i] if all(iou(box, boxes[k]) <= limit for k in chosen) else []
    return chosen


def works_for_other_limits(boxes):
    counts = [len(kept(boxes, limit)) for limit in np.linspace(0.05, 0.95, 91)]
    return any(stricter > looser for stricter, looser in pairwise(counts))


def judge(answer, rng):
    boxes = as_array(answer, (None, 4))
    if len(boxes) > 6:
        raise Wrong(None, f"Use at most six boxes. You have {len(boxes)}.")
    if (boxes[:, 2:] <= boxes[:, :2]).any():
        raise Wrong(
            "box inside out",
            "A box needs bottom > top and right > left. Its last two numbers are edges, and not a height and a width.",
        )
    strict = kept(boxes, low)
    loose = kept(boxes, high)
    report = f"Counting from 0, a limit of {low} keeps boxes {strict}, and {high} keeps {loose}."
    if len(strict) > len(loose):
        return report
    if len(kept(boxes[::-1], low)) > len(kept(boxes[::-1], high)):
        raise Wrong(
            "least confident first", f"{report} In the opposite order they would do.", credit=SLIP
        )
    if works_for_other_limits(boxes):
        raise Wrong(
            "right for other limits",
            f"{report} They would do for another pair of limits, so work out each IoU again.",
            credit=MOST,
        )
    is_an_attempt = len(boxes) > 2 and len(strict) < len(boxes)
    if strict == loose:
        raise Wrong(
            "the limit changes nothing",
            f"{report} They differ only where a box's IoU with a kept one lies between the limits, and nothing else removes it.",
            credit=MISUNDERSTANDING if is_an_attempt else 0,
        )
    if len(strict) == len(loose):
        raise Wrong(
            "too few are saved",
            f"{report} Removing one box does save another, but it must save two.",
            credit=HALF if len(boxes) > 3 else SOME,
        )
    raise Wrong(
        "no more are kept",
        f"{report} Removing one box must save two others.",
        credit=MISUNDERSTANDING if is_an_attempt else 0,
    )

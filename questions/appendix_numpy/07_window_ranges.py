"""Every window

For each place where a <<fh>>×<<fw>> window fits in an image, find the window's largest value minus its
smallest. The window moves one pixel at a time. Try `np.ndindex` for the loop.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 2
VARIES_SINCE = 2
fh, fw = vary((2, 2), [(3, 3), (2, 3), (3, 2), (3, 4), (4, 2)])


SOLUTION = '''
def window_ranges(image):
    """image is (H, W). Return (H - <<fh - 1>>, W - <<fw - 1>>)."""
    out = np.zeros((image.shape[0] - <<fh - 1>>, image.shape[1] - <<fw - 1>>))
    for i, j in np.ndindex(out.shape):
        window = image[i : i + <<fh>>, j : j + <<fw>>]
        out[i, j] = window.max() - window.min()
    return out
'''


def windows(x):
    return np.lib.stride_tricks.sliding_window_view(x, (fh, fw))


def ranges(x):
    return np.ptp(windows(x), axis=(2, 3))


WHY = """
Loop over the positions of the *output*, not of the image, so that every window fits. The slice
`i : i + <<fh>>` holds rows `i` <<"and" if fh == 2 else "to">> `i + <<fh - 1>>`.
"""

HINTS = [
    "Make an output of zeros first, and loop over its shape.",
    "A slice does not include its stop. Which slice holds <<shared.word(fh)>> rows, starting at row i?",
]


def usual_cases(rng):
    yield (np.array([[1, 0, 5], [2, 3, 1], [9, 4, 4]]),)
    for draw, shape in (integers, (3, 5)), (reals, (6, 4)), (reals, (2, 2)):
        yield (draw(rng, *shape),)


def cases(rng):
    for (image,) in usual_cases(rng):
        yield (np.resize(image, np.add(image.shape, (fh - 2, fw - 2))),)


MISTAKES = [
    Mistake(
        "loop over the image",
        "The output is as large as the image, so the last windows hang over the edge.",
        lambda x: ranges(np.pad(x, ((0, fh - 1), (0, fw - 1)), "edge")),
        credit=HALF,
    ),
    Mistake(
        "smallest not subtracted",
        "These are the windows' largest values. Subtract each window's smallest.",
        lambda x: windows(x).max(axis=(2, 3)),
        credit=HALF,
    ),
    Mistake(
        "every result is 0",
        "Every result is 0, as it would be for windows of one pixel. A slice ends before its stop, so i : i + 1 holds one row.",
        lambda x: 0 * ranges(x),
    ),
]
RARER = [
    shared.windows_apart(lambda x: ranges(x)[::fh, ::fw]),
    *map(
        common.axes_swapped,
        [
            {f"i : i + {fh}, j : j + {fw}": f"j : j + {fw}, i : i + {fh}"},
            {f"[0] - {fh - 1}, image.shape[1]": f"[1] - {fh - 1}, image.shape[0]"},
        ],
    ),
    Mistake(
        "window too large",
        f"A slice ends just before its stop, so i : i + {fh} already holds {shared.word(fh)} rows.",
        {": i +": ": 1 + i +", ": j +": ": 1 + j +"},
        credit=MOST,
    ),
    common.missing_one({"] - ": "] - 1 - "}),
    Mistake(
        "subtracted the wrong way round",
        "It is the largest value minus the smallest.",
        {"window.max() - window.min()": "window.min() - window.max()"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "whole image measured",
            "The largest and the smallest are those of each window.",
            like,
            credit=SOME,
        )
        for like in [
            {"window.max() - window.min()": "image.max() - image.min()"},
            {"window.min()": "image.min()"},
        ]
    ),
]

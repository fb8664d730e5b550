"""From cells to boxes

Another detector has one cell for every `stride` × `stride` pixels. For each cell it outputs four
numbers `(dy, dx, h, w)`. The box's centre is `dy` cells below the cell's centre and `dx` cells to its
right. The box is $e^h$ cells high and $e^w$ cells wide.

Turn its output into boxes, measured in pixels. With a stride of 4, the top left cell has its centre
at (2, 2).<<axes.note>>
"""

from itertools import combinations

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
axes = shared.Axes("CHW", vary("CHW", ["HWC", "HCW"]))


SOLUTION = '''
def cell_boxes(output, stride):
    """output is <<axes.shape("4 rows columns")>>. Return <<axes.shape("4 rows columns")>>: top, left, bottom and right."""
    <<axes.first("output")>>centre = np.indices(output.shape[1:]) + 0.5 + output[:2]
    half = np.exp(output[2:]) / 2
    return stride * np.concatenate([centre - half, centre + half])<<axes.back>>
'''


WHY = """
<<axes.why>>Work in cells, and multiply by the stride at the end. The network supplies only offsets, because a
convolution gives the same output for the same object anywhere. The position comes from *which* cell
spoke. The exponential makes every height and width positive, whatever the network outputs, so a box
can never be inside out.
"""

HINTS = [
    *axes.first_hint("output"),
    "Measured in cells, the centre of cell (i, j) is at (i + 0.5, j + 0.5).",
    "Find each box's centre and size. Its edges are half its size away from its centre.",
]


def decoded(output, stride, middle=0.5, share=0.5, size=np.exp, placed=1, order=1):
    centre = placed * np.indices(output.shape[1:])[::order] + middle + output[:2]
    reach = share * size(output[2:])
    return stride * np.concatenate([centre - reach, centre + reach])


def usual_cases(rng):
    yield np.zeros((4, 1, 2)), 4
    for shape, stride in ((2, 2), 4), ((3, 5), 8), ((4, 2), 3):
        yield reals(rng, 4, *shape), stride


reference = axes.function(decoded)
cases = axes.cases(usual_cases)
MISTAKES = axes.mistakes(
    [
        Mistake(
            "measured from the cell's corner",
            "Every box is half a cell too high and too far left. Offsets start at the cell's centre.",
            lambda *case: decoded(*case, middle=0),
            credit=SLIP,
        ),
        Mistake(
            "boxes twice too large",
            "Each edge is a whole height or width from the centre.",
            lambda *case: decoded(*case, share=1),
            credit=SLIP,
        ),
        Mistake(
            "exponential left out",
            "h and w are the logarithms of the height and the width.",
            lambda *case: decoded(*case, size=np.positive),
            credit=MOST,
        ),
        Mistake(
            "left in cells",
            "These boxes are measured in cells, and not in pixels.",
            lambda output, stride: decoded(output, 1),
            credit=SLIP,
        ),
        Mistake(
            "cell's position left out",
            "Every box is placed as if it came from the top left cell.",
            lambda *case: decoded(*case, placed=0),
            credit=SOME,
        ),
        Mistake(
            "rows and columns swapped",
            "A cell's column has been used for its top and bottom, and its row for its sides.",
            lambda *case: decoded(*case, order=-1),
            credit=SLIP,
        ),
    ]
)
# Slips that are often made two at a time: what to check, and the edit that makes each.
COMMON_SLIPS = {
    "where a cell's centre is": {" + 0.5": ""},
    "that a cell's centre depends on the stride": {" + 0.5": " + 2 / stride"},
    "the unit of dy and dx": {"output[:2]": "output[:2] / stride"},
    "the unit of the sizes": {"half = ": "half = 1 / stride * "},
    "how far each edge is from the centre": {"]) / 2": "])"},
    "that h and w are logarithms": {"np.exp(": "("},
}
RARER = axes.mistakes(
    [
        Mistake(
            "offsets not in cells",
            "dy and dx are measured in cells, so they are multiplied by the stride too.",
            {"+ output[:2]": "+ output[:2] / stride"},
            credit=SLIP,
        ),
        Mistake(
            "sizes not in cells",
            "The height and the width are measured in cells, so they are multiplied by the stride too.",
            {"output[2:]) / 2": "output[2:]) / 2 / stride"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "half a pixel for half a cell",
                "A cell's centre is half a stride from its corner.",
                like,
                credit=SLIP,
            )
            for like in [
                {"+ 0.5": "+ 0.5 / stride"},
                {"+ 0.5": "+ 2 / stride"},
            ]
        ),
        Mistake(
            "offsets left out",
            "The box's centre is dy and dx away from the cell's.",
            {" + output[:2]": ""},
            credit=HALF,
        ),
        Mistake(
            "offsets reversed",
            "A positive dy moves the box down, and a positive dx moves it right.",
            {"+ output[:2]": "- output[:2]"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "rows and columns swapped",
                "The order is dy before dx, and the height before the width.",
                like,
                credit=SLIP,
            )
            for like in [{"output[:2]": "output[1::-1]"}, {"output[2:]": "output[:1:-1]"}]
        ),
        *(
            Mistake(
                "edges in another order", "A box is (top, left, bottom, right).", like, credit=SLIP
            )
            for like in [
                lambda *case: decoded(*case)[[1, 0, 3, 2]],
                lambda *case: decoded(*case)[[0, 2, 1, 3]],
            ]
        ),
        Mistake(
            "centre and size returned",
            "These are each box's centre and size. Return its four edges.",
            {"centre - half, centre + half": "centre, 2 * half"},
            credit=HALF,
        ),
        Mistake(
            "centre taken as the corner",
            "The box lies half its size to each side of its centre.",
            {"centre - half, centre + half": "centre, centre + 2 * half"},
            credit=MOST,
        ),
        Mistake(
            "halved inside the exponential",
            "The height is e to the power h. It is that which is halved, and not h.",
            {"np.exp(output[2:]) / 2": "np.exp(output[2:] / 2)"},
            credit=SLIP,
        ),
        Mistake(
            "half a stride rounded down",
            "With an odd stride, a cell's centre is not at a whole number of pixels.",
            {"+ 0.5": "+ stride // 2 / stride"},
            credit=DETAIL,
        ),
        Mistake(
            "cell's position left out",
            "Every box is placed round the picture's corner. Add the centre of its own cell.",
            lambda *case: decoded(*case, placed=0, middle=0),
            credit=SOME,
        ),
        Mistake(
            "edges on another axis",
            "The boxes are right, but their four edges lie along the wrong axis.",
            lambda *case: np.moveaxis(decoded(*case), 0, -1),
            credit=DETAIL,
        ),
        Mistake(
            "grid transposed",
            "The grid of cells has its rows and columns swapped, as np.meshgrid gives them unless it has indexing='ij'.",
            {"np.indices(output.shape[1:])": "np.indices(output.shape[1:]).mT"},
            credit=SLIP,
        ),
        *(
            Mistake(
                "two slips",
                f"Two things are wrong. Check {first}, and {second}.",
                COMMON_SLIPS[first] | COMMON_SLIPS[second],
                credit=HALF,
            )
            for first, second in combinations(COMMON_SLIPS, 2)
            if COMMON_SLIPS[first].keys().isdisjoint(COMMON_SLIPS[second])
        ),
    ]
)

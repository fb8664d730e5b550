"""The first layer

How many trainable parameters does C1 have<<changed>>?
"""

from functools import partial

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
k = vary(6, range(4, 17))
f = vary(5, [3, 5, 7, 9])
changed = vary("", [f", if it is changed to have {k} filters of {f}×{f}"])

ANSWER = (f * f + 1) * k

SOLUTION = """
c1_parameters = (<<f>> * <<f>> * 1 + 1) * <<k>>
"""

WHY = """
Each of the <<k>> filters has <<f * f>> weights and a bias: <<ANSWER>>. The image's size does not come into it.
"""

HINTS = [
    "How many weights has one filter, on an input of depth 1?",
    "Each filter also has a bias. The size of the image does not come into it.",
]

connections_counted = partial(
    Mistake,
    "connections for parameters",
    "That counts each weight again at every position. A map's neurons share them.",
)
colour_assumed = partial(
    Mistake, "colour assumed", "The input is one grey map, so a filter has depth 1.", credit=SOME
)
MISTAKES = [
    shared.bias_not_counted(f * f * k),
    Mistake(
        "one bias a layer", "Each of the filters has a bias of its own.", f * f * k + 1, credit=HALF
    ),
    Mistake(
        "one filter only",
        "That is one filter, and C1 has several.",
        f * f + 1,
        credit=SOME,
    ),
    connections_counted(ANSWER * (33 - f) ** 2),
    colour_assumed((3 * f * f + 1) * k),
    Mistake(
        "neurons for parameters",
        "That is the number of neurons. Those of one map share their weights.",
        k * (33 - f) ** 2,
    ),
]
RARER = [
    shared.side_for_area((f + 1) * k),
    Mistake(
        "one kernel without its bias",
        "That is one filter's weights. C1 has several filters, and each has a bias.",
        f * f,
        credit=MISUNDERSTANDING,
    ),
    *map(
        connections_counted,
        [f * f * k * (33 - f) ** 2, f * f * k * (33 - f) ** 2 + k, ANSWER * 32**2],
    ),
    Mistake(
        "a bias for each neuron",
        "The neurons of one map share their bias, as they do their weights.",
        f * f * k + k * (33 - f) ** 2,
        credit=SOME,
    ),
    colour_assumed(3 * f * f * k),
]

"""A map that adds up

A network ends in $K$ feature maps, global average pooling, and a dense layer with no bias. For such
a network there is a map of evidence that needs neither a gradient nor occlusion.

The **lead** is the score of class `label` minus the score of class `rival`. Write a function that
splits the lead among the positions. Entry $(i, j)$ is the part of the lead that comes from
the depth column `maps[<<axes.shape(": i j").strip("()")>>]`, so that the entries add up to the lead exactly.<<axes.note>>
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
VARIES_SINCE = 2
axes = shared.Axes("KHW", vary("KHW", ["HWK", "HKW"]), results=0)


SOLUTION = '''
def class_evidence(maps, weight, label, rival):
    """maps is <<axes.shape("K H W")>>, and weight is (classes, K). Return (H, W)."""
    <<axes.first("maps")>>_, height, width = maps.shape
    preference = weight[label] - weight[rival]
    return (preference[:, None, None] * maps).sum(axis=0) / (height * width)
'''


WHY = r"""
<<axes.why>>A score is $\sum_k w_{ck} \frac{1}{HW} \sum_{i,j} a_{kij}$, and the two sums can change places. So
the dense layer may as well come first, as a 1×1 convolution that gives a score at each position,
with the averaging after it. This is called a *class activation map*. It is exact, but coarse: it
says which receptive fields voted, and not which pixels within them.
"""

HINTS = [
    *axes.first_hint("maps"),
    "Write a score as a sum over the maps k, with a sum over positions (i, j) inside it.",
    "Swap the two sums. What is then inside the outer one is the share of position (i, j).",
]


def evidence(maps, weight, label, rival):
    return np.tensordot(weight[label] - weight[rival], maps, 1) / maps[0].size


def usual_cases(rng):
    yield np.abs(integers(rng, 2, 1, 2)), integers(rng, 2, 2), 0, 1
    yield np.abs(integers(rng, 2, 2, 2)), integers(rng, 3, 2), 2, 0
    for shape, classes in [((3, 3, 3), 3), ((4, 2, 5), 3), ((5, 4, 3), 10)]:
        pair = rng.permutation(classes)[:2].tolist()
        yield np.abs(reals(rng, *shape)), reals(rng, classes, shape[0]), *pair


reference = axes.function(evidence)
cases = axes.cases(usual_cases)
MISTAKES = axes.mistakes(
    [
        Mistake(
            "sum for average",
            "The pattern is right, but it adds up to too much. The pooling takes a mean.",
            lambda maps, *rest: evidence(maps, *rest) * maps[0].size,
            credit=MOST,
        ),
        Mistake(
            "rival left out",
            "This adds up to the score of `label`. The lead is that, less the rival's score.",
            lambda maps, w, label, rival: np.tensordot(w[label], maps, 1) / maps[0].size,
            credit=HALF,
        ),
        Mistake(
            "evidence against cut off",
            "Some places favour the rival. Their shares are negative, and must be kept.",
            lambda *case: np.maximum(evidence(*case), 0),
            credit=MOST,
        ),
        Mistake(
            "averaged over the maps",
            "The pooling averages over positions. The dense layer adds the maps up.",
            lambda maps, *rest: evidence(maps, *rest) * maps[0].size / len(maps),
            credit=MOST,
        ),
    ]
)
RARER = axes.mistakes(
    [
        Mistake(
            "label and rival exchanged",
            "The lead is the score of `label` minus that of `rival`.",
            lambda maps, w, label, rival: evidence(maps, w, rival, label),
            credit=SLIP,
        ),
        Mistake(
            "rival added",
            "The rival's score is subtracted.",
            {"- weight[rival]": "+ weight[rival]"},
            credit=MOST,
        ),
        Mistake(
            "rival and average left out",
            "This uses the weights of `label` alone, and lacks the division by the number of positions.",
            {" - weight[rival]": "", " / (height * width)": ""},
            credit=SOME,
        ),
        *(
            Mistake(
                "divided by the wrong count",
                "The pooling divides by the number of positions: the height times the width.",
                like,
                credit=SLIP,
            )
            for like in [
                {"height * width": "maps.size"},
                {"height * width": "height"},
                {"height * width": "height + width"},
                {"height * width": "height * height"},
                {"/ (height * width)": "/ height * width"},
            ]
        ),
        Mistake(
            "columns for rows",
            "A class's weights are a row of weight.",
            {"weight[label] - weight[rival]": "weight[:, label] - weight[:, rival]"},
            credit=HALF,
        ),
        Mistake(
            "weights on the wrong axis",
            "The weights are lying along the maps' columns, since broadcasting lines up the last axes. Give them the shape (K, 1, 1).",
            {"preference[:, None, None]": "preference"},
            credit=MOST,
        ),
        Mistake(
            "maps not added",
            "Each position's share is a sum over all the maps.",
            {".sum(axis=0)": ""},
            credit=HALF,
        ),
        Mistake(
            "lead not split",
            "That is the lead itself. Keep each position's share of it.",
            {"sum(axis=0)": "sum()"},
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "lead spread evenly",
            "Every position has the same share. Each should have what its own depth column gives.",
            {"sum(axis=0)": "sum(axis=0).mean() * np.ones((height, width))"},
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "shares of 1",
            "The entries add up to 1. They should add up to the lead.",
            lambda *case: evidence(*case) / evidence(*case).sum(),
            credit=MOST,
        ),
        *(
            Mistake(
                "sum for average, and another slip",
                "The pooling takes a mean, so a division is missing. Check also the sign of each share, and the axis that the weights lie along.",
                {" / (height * width)": ""} | slip,
                credit=HALF,
            )
            for slip in [
                {"weight[label] - weight[rival]": "weight[rival] - weight[label]"},
                {"sum(axis=0)": "sum(axis=0).clip(0)"},
                {"preference[:, None, None]": "preference"},
            ]
        ),
    ]
)

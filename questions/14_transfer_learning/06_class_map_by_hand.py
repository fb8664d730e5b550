"""A class activation map, by hand

A network's last volume has two maps:

$$a_0 = <<a[0]>>$$

$$a_1 = <<a[1]>>$$

Global average pooling and a dense layer follow. The class *cat* has the weights
$(<<w[0]>>, <<w[1]>>)$ and the bias <<bias>>. Give its class activation `"map"`, which has no
bias and no ReLU, in a list of rows, and its `"score"`.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
a = np.array(vary_each([[[4, 0], [1, 3]], [[0, 2], [5, 1]]], range(6)))
w = [vary(3, [2, 3, 4]), vary(-2, [-1, -2, -3])]
bias = vary(-1, [-3, -1, 2])
evidence = w[0] * a[0] + w[1] * a[1]

ANSWER = {"map": evidence.tolist(), "score": float(evidence.mean() + bias)}

WHY = """
Weight each map and add them, place by place. The mean of the result is <<evidence.mean()>>, and the
bias makes the score. Pooling first gives the same: the maps' means are <<a[0].mean()>> and
<<a[1].mean()>>, and the dense layer weights those. A negative entry is a place that lowers the score.
"""

HINTS = [
    "At each place, the map holds what the dense layer's weights make of that depth column.",
    "The bias belongs to no place. It is added once, after the mean.",
]

FOLLOWS = {"score": lambda given: given["map"].mean() + bias}
MISTAKES = [
    shared.no_bias({"score": evidence.mean()}),
    Mistake(
        "sum for mean",
        "Global average pooling takes the mean over the places.",
        {"score": evidence.sum() + bias},
        credit=SOME,
    ),
    Mistake(
        "bias in the map",
        "The chapter's map holds the weighted sums alone. The bias comes after.",
        {"map": (evidence + bias).tolist()},
        credit=HALF,
    ),
]


def weighed(evidence):
    return {"map": evidence, "score": evidence.mean() + bias}


RARER = [
    Mistake(
        "evidence against cut off",
        "The chapter's map keeps its negative entries, which are the places that lower the score.",
        weighed(np.maximum(evidence, 0)),
        credit=SOME,
    ),
    Mistake(
        "weights exchanged",
        "The first weight belongs to the first map.",
        weighed(w[1] * a[0] + w[0] * a[1]),
        credit=SOME,
    ),
    Mistake(
        "sign of a weight lost",
        "The second weight is negative.",
        weighed(w[0] * a[0] - w[1] * a[1]),
        credit=SOME,
    ),
    Mistake(
        "weights left out",
        "Each map is multiplied by its weight before they are added.",
        weighed(a.sum(0)),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "map divided",
            "The chapter's map holds the weighted sums themselves. The mean is taken afterwards, for the score.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"map": evidence / 4}, weighed(evidence / 2)]
    ),
    Mistake(
        "maximum for mean",
        "Global average pooling takes the mean over the places.",
        {"score": evidence.max() + bias},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "sum for mean",
            "Global average pooling takes the mean over the places, and the bias is added after it.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"score": evidence.sum()}, {"score": evidence.sum() + 4 * bias}]
    ),
    *(
        Mistake(
            "bias not added once",
            "The bias is added once, with its own sign, after the mean.",
            like,
            credit=HALF,
        )
        for like in [
            {"score": evidence.mean() + 2 * bias},
            {"score": evidence.mean() - bias},
            {"score": evidence.mean() + bias / 4},
        ]
    ),
]
CREDITS = {"bias left out": HALF}

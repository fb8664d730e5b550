"""Three costs

<<net.AGAIN>>

Find the total number of parameters, and the total number of connections in
its convolutional and dense layers. Then find how many bytes the output of conv1 alone takes, for a
batch of <<batch>> photos, at four bytes a number.
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
net = borrow("traced_shapes", drawn=True)
batch = vary(64, [8, 16, 32, 50, 100])
area1, area2, area3 = (net.heights[i] * net.widths[i] for i in (1, 3, 4))


def layers(bias=1, deep=True):
    return [
        (net.f1**2 * (3 if deep else 1) + bias) * net.k1,
        (9 * (net.k1 if deep else 1) + bias) * net.k2,
        (net.k2 * area3 + bias) * net.classes,
    ]


def costs(**slip):
    conv1, conv2, dense = layers(**slip)
    return {
        "parameters": conv1 + conv2 + dense,
        "connections": conv1 * area1 + conv2 * area2 + dense,
    }


numbers = batch * net.k1 * area1

ANSWER = costs() | {"bytes": 4 * numbers}

SOLUTION = """
conv1 = (<<net.f1>> * <<net.f1>> * 3 + 1) * <<net.k1>>
conv2 = (3 * 3 * <<net.k1>> + 1) * <<net.k2>>
dense = (<<net.k2>> * <<net.heights[4]>> * <<net.widths[4]>> + 1) * <<net.classes>>
network_costs = {
    "parameters": conv1 + conv2 + dense,
    "connections": conv1 * <<net.heights[1]>> * <<net.widths[1]>> + conv2 * <<net.heights[3]>> * <<net.widths[3]>> + dense,
    "bytes": <<batch>> * <<net.k1>> * <<net.heights[1]>> * <<net.widths[1]>> * 4,
}
"""

WHY = """
There are <<layers()[0]:,>> + <<layers()[1]:,>> + <<layers()[2]:,>> = <<ANSWER["parameters"]:,>> parameters, and
<<ANSWER["connections"]:,>> connections. conv1 has <<layers()[0] / ANSWER["parameters"]:.0%>> of the parameters, and
does <<layers()[0] * area1 / ANSWER["connections"]:.0%>> of the work. Its output for one batch takes
<<4 * numbers / 1e6:.2f>> MB, which is <<numbers / ANSWER["parameters"]:.0f>> times as much as all the network's
parameters.
"""

HINTS = [
    "Three layers have parameters. The dense one reads all of pool2's volume.",
    "A convolution's connections are its parameters, times its output's height and width.",
]


def connections_from_parameters(given):
    """Return the connections if one layer holds the parameters' error: the layer that fits best."""
    error = given["parameters"] - ANSWER["parameters"]
    totals = ANSWER["connections"] + error * np.array([area1, area2, 1])
    return totals[np.argmin(abs(totals - given["connections"]))]


FOLLOWS = {"connections": connections_from_parameters}
MISTAKES = [
    shared.bias_not_counted(costs(bias=0)),
    Mistake(
        "depth left out of the count",
        "A filter has F * F weights for each channel that it reads.",
        costs(deep=False),
        credit=SOME,
    ),
    Mistake(
        "parameters for connections",
        "A convolution uses each parameter again at every position of its output.",
        {"connections": ANSWER["parameters"]},
        credit=MISUNDERSTANDING,
    ),
    Mistake("numbers for bytes", "Each number takes four bytes.", {"bytes": numbers}, credit=HALF),
    Mistake(
        "one image",
        "Every image of the batch has its own.",
        {"bytes": 4 * numbers // batch},
        credit=HALF,
    ),
]
conv1, conv2, dense = layers()
area0 = net.height * net.width
pooled = net.heights[2] * net.widths[2]
unpooled = (net.k2 * area2 + 1) * net.classes - dense


def costs_for(heights=net.heights, widths=net.widths, depths=(3, net.k1), bias=1):
    """Return the answer for these sizes, and these depths of conv1's and conv2's filters."""
    areas = [height * width for height, width in zip(heights, widths)]
    first = (net.f1**2 * depths[0] + bias) * net.k1
    second = (9 * depths[1] + bias) * net.k2
    head = (net.k2 * areas[4] + bias) * net.classes
    return {
        "parameters": first + second + head,
        "connections": first * areas[1] + second * areas[3] + head,
        "bytes": 4 * batch * net.k1 * areas[1],
    }


RARER = [
    shared.one_bias_a_layer({"parameters": costs(bias=0)["parameters"] + 3}),
    shared.bias_per_kernel(
        {"parameters": ANSWER["parameters"] + 2 * net.k1 + (net.k1 - 1) * net.k2}
    ),
    Mistake(
        "dense layer left out",
        "The dense layer has parameters and connections too.",
        {key: total - dense for key, total in costs().items()},
        credit=HALF,
    ),
    Mistake(
        "colour forgotten",
        "conv1 reads a colour photo, so its filters have three channels.",
        costs_for(depths=(1, net.k1)),
        credit=SOME,
    ),
    *(
        Mistake(
            "filter of the wrong depth",
            "A filter is as deep as the volume that it reads, which is the one just below it.",
            costs_for(depths=depths),
            credit=SOME,
        )
        for depths in [(3, 3), (3, net.k2), (net.k1, net.k2), (3, 1)]
    ),
    Mistake(
        "pooling left out",
        "The dense layer reads pool2's volume, and not conv2's.",
        {key: total + unpooled for key, total in costs().items()},
        credit=SOME,
    ),
    Mistake(
        "input positions counted",
        "A filter is used once for each position of its output, not of its input.",
        {
            "connections": conv1 * area0 + conv2 * pooled + dense,
            "bytes": 4 * batch * net.k1 * area0,
        },
        credit=HALF,
    ),
    Mistake(
        "counted after the pooling",
        "A convolution's output is its own maps, before they are pooled.",
        {"connections": conv1 * pooled + conv2 * area3 + dense, "bytes": numbers},
        credit=SOME,
    ),
    *(
        Mistake(
            "biases counted once",
            "A bias is a connection at every position of its map.",
            like,
            credit=MOST,
        )
        for like in [
            {"connections": costs(bias=0)["connections"] + net.k1 + net.k2 + net.classes},
            {"connections": costs(bias=0)["connections"] + net.classes},
        ]
    ),
    Mistake(
        "bits for bytes",
        "A number takes four bytes, and that is the unit asked for.",
        {"bytes": 32 * numbers},
        credit=SLIP,
    ),
    Mistake(
        "eight bytes a number",
        "Here a number takes four bytes.",
        {"bytes": 8 * numbers},
        credit=SLIP,
    ),
    *(
        Mistake(
            "depth of the output",
            "conv1's output has one map for each of its filters.",
            like,
            credit=SOME,
        )
        for like in [
            {"bytes": 4 * batch * area1},
            {"bytes": 12 * batch * area1},
            {"bytes": 12 * numbers},
        ]
    ),
    Mistake(
        "depth and biases left out",
        "A filter has F * F weights for each channel that it reads, and a bias.",
        costs(bias=0, deep=False),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one image, and numbers for bytes",
        "Every image of the batch has its own output, and each number takes four bytes.",
        {"bytes": numbers // batch},
        credit=SOME,
    ),
    *(
        Mistake(
            "another unit",
            "That is the right amount in a larger unit. Give it in bytes.",
            {"bytes": amount},
            credit=DETAIL,
        )
        for unit in (1000, 1024, 1000**2, 1024**2)
        for amount in [4 * numbers / unit, *(round(4 * numbers / unit, n) for n in (1, 2))]
    ),
    Mistake(
        "parameters for outputs",
        "That is the size of conv1's parameters. The question is about its output.",
        {"bytes": 4 * batch * conv1},
    ),
]
misjudged = list(zip(net.misjudged(net.height), net.misjudged(net.width)))
RARER += net.new_mistakes(
    net.wrong_size, [costs_for(*sizes) for sizes in misjudged], MISTAKES + RARER
)
two_slips = partial(
    Mistake,
    "wrong size and wrong count",
    "This rests on a wrong size for a layer. Check each filter's depth and its bias too.",
    credit=HALF,
)
miscounts = [{"bias": 0}, {"depths": (3, 3)}, {"depths": (3, net.k2)}, {"depths": (1, 1)}]
both = [costs_for(*sizes, **miscount) for sizes in misjudged for miscount in miscounts]
RARER += net.new_mistakes(two_slips, both, MISTAKES + RARER)
CREDITS = {"bias left out of the count": MOST}

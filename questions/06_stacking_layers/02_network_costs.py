"""Three costs

<<net.AGAIN>>

Find the total number of parameters, and the total number of connections in
its convolutional and dense layers. Then find how many bytes the output of conv1 alone takes, for a
batch of <<batch>> photos, at four bytes a number.
"""

from itertools import product
from math import prod

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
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

MISTAKES = [
    shared.bias_not_counted(costs(bias=0)),
    Mistake(
        "depth left out of the count",
        "A filter has F * F weights for each channel that it reads.",
        costs(deep=False),
        credit=MISUNDERSTANDING,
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
        {
            "parameters": ANSWER["parameters"] - 2 * net.f1**2 * net.k1,
            "connections": ANSWER["connections"] - 2 * net.f1**2 * net.k1 * area1,
        },
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "filter of the wrong depth",
        "conv2 does not read the photo, but the volume just below it.",
        {
            "parameters": conv1 + 28 * net.k2 + dense,
            "connections": conv1 * area1 + 28 * net.k2 * area2 + dense,
        },
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "pooling left out",
        "The dense layer reads pool2's volume, and not conv2's.",
        {key: total + unpooled for key, total in costs().items()},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "input positions counted",
        "A filter is used once for each position of its output, not of its input.",
        {
            "connections": conv1 * area0 + conv2 * pooled + dense,
            "bytes": 4 * batch * net.k1 * area0,
        },
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "counted after the pooling",
        "A convolution's output is its own maps, before they are pooled.",
        {"connections": conv1 * pooled + conv2 * area3 + dense, "bytes": numbers},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "biases counted once",
            "A bias is a connection at every position of its map.",
            like,
            credit=HALF,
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
            credit=MISUNDERSTANDING,
        )
        for like in [
            {"bytes": 4 * batch * area1},
            {"bytes": 12 * batch * area1},
            {"bytes": 12 * numbers},
        ]
    ),
]


def misjudged(n):
    """Yield the sizes of conv1, conv2 and pool2, for each way to get one layer's size wrong."""
    windows = (net.f1, 1, 0), (2, 2, 0), (3, net.s2, 1), (2, 2, 0)
    slips = [
        lambda n, f, s, p: -((f - n - 2 * p) // s) + 1,  # rounded up
        lambda n, f, s, p: shared.size(n, f, s, p) - 1,
        lambda n, f, s, p: shared.size(n, f, s, 0),
        lambda n, f, s, p: shared.size(n, f, 1, p),
        lambda n, f, s, p: n // s,
    ]
    for slip, wrong_layer in product(slips, range(4)):
        sizes = [n]
        for layer, window in enumerate(windows):
            sizes.append((slip if layer == wrong_layer else shared.size)(sizes[-1], *window))
        yield sizes[1], sizes[3], sizes[4]


def costs_for(heights, widths):
    first, second, last = map(prod, zip(heights, widths))
    head = (net.k2 * last + 1) * net.classes
    return {
        "parameters": conv1 + conv2 + head,
        "connections": conv1 * first + conv2 * second + head,
        "bytes": 4 * batch * net.k1 * first,
    }


named = {part for mistake in MISTAKES + RARER for part in mistake.like.items()}
RARER += [
    Mistake(
        "wrong size carried forward",
        "The method is right, but it rests on a wrong size for one layer. Trace the shapes again.",
        dict(like.items() - named),
        credit=SLIP,
    )
    for like in map(costs_for, misjudged(net.height), misjudged(net.width))
]

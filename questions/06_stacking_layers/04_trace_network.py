"""Write your own summary

Describe a network as a list of tuples: `("conv", K, F, S, P)`, `("pool", F, S)`, `("relu",)` and
`("dense", neurons)`. A dense layer reads the whole volume, and gives one of shape
`(neurons, 1, 1)`. Write a function that returns the last layer's output shape and the network's <<counted>>. Every layer will fit its input.
Work it out yourself, without building the network in cnnlab.
"""

from math import prod

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import DETAIL, MOST, SLIP
from cnnlab.checks.form import borrow, vary
from cnnlab.shapes import output_size

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
# The variation: what the second result counts.
bias, counted = vary(
    (1, "number of parameters"),
    [
        (
            n,
            f"number of stored values, where **each filter or dense neuron stores its weights and {n} more values**",
        )
        for n in (2, 3, 4, 5)
    ],
)


SOLUTION = '''
def trace_network(shape, layers):
    """shape is the input's (C, H, W). Return ((depth, height, width), parameters)."""
    depth, height, width = shape
    parameters = 0
    for kind, *settings in layers:
        if kind == "conv":
            k, f, s, p = settings
            parameters += (f * f * depth + <<bias>>) * k
            depth = k
            height = (height - f + 2 * p) // s + 1
            width = (width - f + 2 * p) // s + 1
        elif kind == "pool":
            f, s = settings
            height = (height - f) // s + 1
            width = (width - f) // s + 1
        elif kind == "dense":
            parameters += (depth * height * width + <<bias>>) * settings[0]
            depth = settings[0]
            height = width = 1
    return (depth, height, width), parameters
'''


WHY = """
A layer's parameters depend on the shape that comes *in*, so they are counted before the shape is
updated. Treating a dense layer's output as a 1×1 volume means that a second dense layer needs no
special case.
"""

HINTS = [
    "Keep depth, height, width and a total, and update them for each layer in turn.",
    "`for kind, *settings in layers:` splits a tuple into its name and the rest.",
    "Count a layer's parameters before you overwrite the shape of its input.",
]


def steps(shape, layers, sides=2, deep=True):
    """Each layer's output shape, and the number of weights that one of its neurons has."""
    for kind, *settings in layers:
        weights = 0
        if kind == "conv":
            k, f, s, p = settings
            weights = f * f * (shape[0] if deep else 1)
            shape = (k, *(output_size(n + sides * p, f, s) for n in shape[1:]))
        elif kind == "pool":
            shape = (shape[0], *(output_size(n, *settings) for n in shape[1:]))
        elif kind == "dense":
            weights = prod(shape)
            shape = (settings[0], 1, 1)
        yield shape, weights


def traced(shape, layers, biases=bias, sides=2, deep=True):
    rows = list(steps(shape, layers, sides, deep))
    return rows[-1][0], sum(out[0] * (weights + biases) for out, weights in rows if weights)


def cases(rng):
    yield (2, 4, 4), [("conv", 3, 3, 1, 0)]
    yield (2, 3, 5), [("conv", 3, 2, 1, 0)]
    yield (2, 5, 5), [("conv", 4, 3, 2, 1)]
    yield (2, 7, 7), [("pool", 3, 2), ("relu",)]
    yield (2, 3, 3), [("dense", 4)]
    yield (2, 6, 6), [("conv", 3, 3, 1, 1), ("conv", 4, 3, 1, 0)]
    yield (2, 6, 6), [("pool", 2, 2)]
    yield (2, 8, 10), [("pool", 3, 2)]
    for last in (0, 1, 2, 4):
        c, k, m, f, h, w = rng.integers((1, 2, 10, 3, 30, 45), (4, 9, 20, 6, 45, 60)).tolist()
        blocks = [("conv", k, f, 1, 2), ("relu",), ("pool", 2, 2), ("conv", m, 3, 2, 1), ("relu",)]
        yield (c, h, w), blocks + [("pool", 3, 2), ("dense", 12), ("relu",), ("dense", 5)][:last]


reference = traced
FORBIDDEN = ["cnnlab.nn"]
MISTAKES = [
    shared.bias_not_counted(lambda shape, layers: traced(shape, layers, biases=0)),
    common.padding_ignored(lambda shape, layers: traced(shape, layers, sides=0)),
    common.one_sided_padding(lambda shape, layers: traced(shape, layers, sides=1)),
    Mistake(
        "fails with a dense layer",
        "It is right until there is a dense layer. That reads every number of its input, "
        "and gives a volume (neurons, 1, 1).",
        only_when=lambda shape, layers: any(row[0] == "dense" for row in layers),
        credit=MOST,
    ),
    Mistake(
        "fails with pooling",
        "It is right until there is a pooling. That follows the size formula, with no "
        "padding, keeps the depth and has no parameters.",
        only_when=lambda shape, layers: any(row[0] == "pool" for row in layers),
        credit=MOST,
    ),
    shared.oblong(only_when=lambda shape, layers: shape[1] != shape[2]),
    Mistake(
        "depth left out of the count",
        "A filter has F * F weights for each channel that it reads.",
        lambda shape, layers: traced(shape, layers, deep=False),
        credit=MOST,
    ),
    Mistake(
        "last layer only",
        "This is the count of the last layer with parameters. Add up those of all the layers.",
        lambda shape, layers: (
            ...,
            ([0] + [out[0] * (n + bias) for out, n in steps(shape, layers) if n])[-1],
        ),
        credit=SLIP,
    ),
    Mistake(
        "filter of the wrong depth",
        "Each filter is counted as deep as the layer's output. It is as deep as the input: count before you update the depth.",
        lambda shape, layers: (
            ...,
            sum(
                out[0] * ((row[2] ** 2 * out[0] if row[0] == "conv" else n) + bias)
                for row, (out, n) in zip(layers, steps(shape, layers))
                if n
            ),
        ),
        credit=SLIP,
    ),
    Mistake(
        "pooling only divides",
        "The pooling divides each size by its stride. That is right only when F equals S: use the size formula.",
        lambda shape, layers: traced(
            shape, [("pool", row[2], row[2]) if row[0] == "pool" else row for row in layers]
        ),
        credit=SLIP,
    ),
]
RARER = [
    common.axes_swapped(lambda shape, layers: traced((shape[0], shape[2], shape[1]), layers)),
    *map(
        common.missing_one,
        [{"// s + 1": "// s"}, {"p) // s + 1": "p) // s"}, {"f) // s + 1": "f) // s"}],
    ),
    shared.not_floored({"// s": "/ s"}),
    shared.plus_one_inside({") // s + 1": " + 1) // s"}),
    *map(
        common.rounded_up,
        [{") // s + 1": " + s - 1) // s + 1"}, {"f) // s + 1": "f + s - 1) // s + 1"}],
    ),
    common.stride_ignored({"p) // s + 1": "p) + 1"}),
    shared.side_for_area({"f * f * depth": "f * depth"}),
    shared.bias_per_kernel({"(f * f * depth + ": "depth * (f * f + "}),
    *map(
        shared.one_bias_a_layer,
        [
            {"(f * f * depth + ": "1 + (f * f * depth + 0 * "},
            {"+= (": "+= 1 + (", "depth + ": "depth + 0 * ", "width + ": "width + 0 * "},
        ],
    ),
    *map(shared.bias_not_counted, [{"depth + ": "depth + 0 * "}, {"width + ": "width + 0 * "}]),
    Mistake(
        "depth not updated",
        "After a convolution, the depth is its number of filters.",
        {"depth = k": "pass"},
        credit=SLIP,
    ),
    Mistake(
        "filter of the wrong depth",
        "Every filter is counted as deep as the network's input. It is as deep as the volume just below it.",
        {"f * f * depth": "f * f * shape[0]"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "dense layer reads only part",
            "A dense neuron has a weight for every number of its input: depth × height × width.",
            like,
            credit=MOST,
        )
        for like in [
            {"depth * height * width": "depth"},
            {"depth * height * width": "height * width"},
        ]
    ),
    *(
        Mistake(
            "dense layer keeps the shape",
            "After a dense layer, the shape is (neurons, 1, 1).",
            like,
            credit=SLIP,
        )
        for like in [
            {"height = width = 1": "pass"},
            {"depth = settings[0]": "pass", "height = width = 1": "pass"},
        ]
    ),
    Mistake(
        "dense layer counted too late",
        "The dense layer's inputs are counted after the shape has become (neurons, 1, 1). Count first, and then update it.",
        {"depth * height * width": "settings[0]"},
        credit=SLIP,
    ),
    Mistake(
        "pooling only divides",
        "The pooling divides each size by its window. That is right only when F equals S: use the size formula.",
        {"(height - f) // s + 1": "height // f", "(width - f) // s + 1": "width // f"},
        credit=SLIP,
    ),
    *(
        Mistake("pooling given parameters", "Max pooling has no parameters.", like, credit=MOST)
        for like in [
            {"f, s = settings": "f, s = settings; parameters += 2 * depth"},
            {"f, s = settings": "f, s = settings; parameters += f * f * depth"},
        ]
    ),
    Mistake(
        "height used for the width",
        "The width is being worked out from the height. The two may differ.",
        {"(width - f": "(height - f"},
        credit=SLIP,
    ),
    Mistake(
        "first layer only",
        "This is the result after the first layer. Return once the loop has been through them all.",
        {"in layers:": "in layers[:1]:"},
        credit=SLIP,
    ),
    Mistake(
        "dense layer's shape left flat",
        "The count is right, but after a dense layer the shape is (neurons, 1, 1).",
        {
            "return (depth, height, width)": 'return ((depth,) if kind == "dense" else (depth, height, width))'
        },
        credit=DETAIL,
    ),
    Mistake(
        "result not nested",
        "The numbers are right. Return two things: the shape, as a tuple of its own, and the count.",
        {"return (depth, height, width)": "return depth, height, width"},
        credit=DETAIL,
    ),
]
CREDITS = {
    "padding ignored": MOST,
    "F for F × F": MOST,
    "stride ignored": MOST,
    "bias left out of the count": SLIP,
    "padding on one side": SLIP,
    "a bias for every kernel": SLIP,
    "one bias a layer": SLIP,
    "fails when height and width differ": SLIP,
}

"""The same neurons, wired three ways

A volume of shape `<<c, height, width>>` meets $K = <<k>>$ filters with $F = <<f>>$, $S = 2$ and $P = <<p>>$. Give the
output's shape. Then count the parameters, biases included, of

- that convolutional layer;
- a locally connected layer with the same neurons and windows (a window at the border keeps all its
  weights, even those that lie on padding);
- a dense layer with the same number of neurons, on the unpadded input.
"""

from functools import partial

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
c = vary(8, range(2, 10))
height = vary(12, range(8, 17, 2))
width = vary(20, range(18, 31, 2))
k = vary(16, range(10, 33, 2))
f, p = vary((3, 1), [(3, 1), (5, 2), (5, 1), (7, 3)])
rows, columns = ((n - f + 2 * p) // 2 + 1 for n in (height, width))
neurons = k * rows * columns


def counts(depth=c, bias=1):
    each = f * f * depth + bias
    return {
        "convolutional": each * k,
        "local": each * neurons,
        "dense": (depth * height * width + bias) * neurons,
    }


ANSWER = {"shape": (k, rows, columns), **counts()}

SOLUTION = """
neurons = <<k>> * <<rows>> * <<columns>>
layer_counts = {
    "shape": <<ANSWER["shape"]>>,
    "convolutional": (<<f>> * <<f>> * <<c>> + 1) * <<k>>,
    "local": (<<f>> * <<f>> * <<c>> + 1) * neurons,
    "dense": (<<c>> * <<height>> * <<width>> + 1) * neurons,
}
"""

WHY = """
There are <<neurons:,>> neurons. Dense, they need <<ANSWER["dense"]:,>> parameters. Local connectivity cuts
each neuron from <<c * height * width + 1:,>> to <<f * f * c + 1>>, which leaves <<ANSWER["local"]:,>>. Sharing
then divides by the <<rows * columns>> positions of a depth slice, and leaves <<ANSWER["convolutional"]:,>>.
"""

HINTS = [
    "Count the weights and bias of one neuron. Then ask how many different sets there are.",
    "Shared: one set a depth slice. Otherwise: one set for each cell of the output.",
]

FOLLOWS = {
    "local": lambda given: (f * f * c + 1) * given["shape"].prod(),
    "dense": lambda given: (c * height * width + 1) * given["shape"].prod(),
}
biases_shared = partial(
    Mistake,
    "biases shared",
    "With nothing shared, every neuron has its own bias as well.",
    credit=SOME,
)
MISTAKES = [
    common.axes_swapped({"shape": (k, columns, rows)}),
    Mistake(
        "depth kept",
        "Each filter makes one map.",
        {"shape": (c, rows, columns)},
        credit=MISUNDERSTANDING,
    ),
    common.missing_one({"shape": (k, rows - 1, columns - 1)}),
    common.stride_ignored({"shape": (k, height - f + 2 * p + 1, width - f + 2 * p + 1)}),
    shared.bias_not_counted(counts(bias=0)),
    shared.depth_not_counted(counts(depth=1)),
    Mistake(
        "a bias for every kernel",
        "A filter has one bias, however many kernels it has.",
        {key: counts(bias=c)[key] for key in ("convolutional", "local")},
        credit=HALF,
    ),
    biases_shared({"local": f * f * c * neurons + k}),
    shared.one_bias_a_layer({"convolutional": f * f * c * k + 1}),
    Mistake(
        "a neuron for each filter",
        "The dense layer has as many neurons as the whole output volume has numbers.",
        {"dense": (c * height * width + 1) * k},
    ),
]


def sized(rows, columns):
    many = k * rows * columns
    return {
        "shape": (k, rows, columns),
        "local": (f * f * c + 1) * many,
        "dense": (c * height * width + 1) * many,
    }


RARER = [
    common.padding_ignored(sized((height - f) // 2 + 1, (width - f) // 2 + 1)),
    common.rounded_up(sized(rows + 1, columns + 1)),
    common.stride_ignored(sized(height - f + 2 * p + 1, width - f + 2 * p + 1)),
    common.missing_one(sized(rows - 1, columns - 1)),
    shared.side_for_area({"convolutional": (f * c + 1) * k, "local": (f * c + 1) * neurons}),
    Mistake(
        "depth and biases left out",
        "A neuron has a weight for each channel of its window, and a bias too.",
        counts(1, 0),
    ),
    Mistake(
        "depth last",
        "In this book a shape lists the depth first.",
        {"shape": (rows, columns, k)},
        credit=HALF,
    ),
    Mistake(
        "one filter only",
        "That counts one map's worth, and there are K maps.",
        {key: count // k for key, count in counts().items()},
    ),
    Mistake(
        "input positions counted",
        "There is a neuron for each position of the output, and not of the input.",
        {"local": (f * f * c + 1) * k * height * width},
    ),
    *(
        Mistake(
            "weights still shared",
            "In a locally connected layer, each position has weights of its own.",
            like,
        )
        for like in [{"local": ANSWER["convolutional"]}, {"local": f * f * c * k + neurons}]
    ),
    Mistake(
        "weights not shared",
        "A convolution's neurons share their filter, so the positions do not count.",
        {"convolutional": ANSWER["local"]},
    ),
    Mistake(
        "padding taken as input",
        "The dense layer reads the input without its padding.",
        {"dense": (c * (height + 2 * p) * (width + 2 * p) + 1) * neurons},
    ),
    biases_shared({"dense": c * height * width * neurons + k}),
    shared.window_not_subtracted(sized((height + 2 * p) // 2, (width + 2 * p) // 2)),
    common.one_sided_padding(sized((height - f + p) // 2 + 1, (width - f + p) // 2 + 1)),
    shared.one_bias_a_layer({key: counts(bias=0)[key] + 1 for key in ("local", "dense")}),
    shared.not_floored(sized(rows + 0.5, columns + 0.5)),
    Mistake(
        "filters counted twice",
        "The number of neurons already includes all K maps.",
        {"local": ANSWER["convolutional"] * neurons},
    ),
]
CREDITS = {
    "missing +1": 0,
    "rounded up": 0,
    "missing floor": 0,
    "stride ignored": 0,
    "padding ignored": 0,
    "padding on one side": 0,
    "window's size not taken off": 0,
    "height and width swapped": HALF,
}

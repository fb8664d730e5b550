"""What comes after the pooling

A volume of shape `<<c, height, width>>` is max-pooled with overlapping windows: $F = <<f>>$ and $S = 2$. Give
the output's shape in floor mode, and in ceiling mode.

Then take the floor-mode output, and count the parameters, biases included, of two layers that might
read it: a convolution with <<many>> 3×3 filters, and a dense layer of <<many>> neurons.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
c = vary(6, range(4, 17, 2))
height = vary(20, range(12, 25, 2))
width = vary(30, range(26, 45, 2))
f = vary(3, [3, 5])
k = vary(10, range(5, 21))
rows = (height - f) // 2 + 1
columns = (width - f) // 2 + 1
many = shared.word(k)

ANSWER = {
    "floor": (c, rows, columns),
    "ceiling": (c, rows + 1, columns + 1),
    "conv": (9 * c + 1) * k,
    "dense": (c * rows * columns + 1) * k,
}

SOLUTION = """
pooling_savings = {
    "floor": <<ANSWER["floor"]>>,
    "ceiling": <<ANSWER["ceiling"]>>,
    "conv": (3 * 3 * <<c>> + 1) * <<k>>,
    "dense": (<<c>> * <<rows>> * <<columns>> + 1) * <<k>>,
}
"""

WHY = """
There is room for $<<height - f>>/2$ steps down and $<<width - f>>/2$ across, and the two modes round these in opposite
ways. The dense layer has <<ANSWER["dense"]:,>> parameters, against <<(c * height * width + 1) * k:,>> with no pooling. The convolution has <<ANSWER["conv"]:,>>
either way: its count depends on the depth, which pooling leaves alone.
"""

HINTS = [
    f"The window is {f} and the stride 2, so this is not simply half of each size.",
    "Which of the two layers has a count that involves the width and the height?",
]

FOLLOWS = {
    "ceiling": lambda given: given["floor"] + (0, 1, 1),
    "conv": lambda given: (9 * given["floor"][0] + 1) * k,
    "dense": lambda given: (given["floor"].prod() + 1) * k,
}
MISTAKES = [
    common.axes_swapped({"floor": (c, columns, rows), "ceiling": (c, columns + 1, rows + 1)}),
    Mistake(
        "depth pooled",
        "Pooling works on each slice alone.",
        {"floor": (c // 2, rows, columns), "ceiling": (c // 2, rows + 1, columns + 1)},
    ),
    common.missing_one({"floor": (c, rows - 1, columns - 1), "ceiling": (c, rows, columns)}),
    Mistake(
        "one window too many",
        "In floor mode, only windows that fit are counted. Rounding up, or just halving the size, counts one that hangs over the edge.",
        {"floor": ANSWER["ceiling"], "dense": (c * (rows + 1) * (columns + 1) + 1) * k},
    ),
    shared.bias_not_counted({"conv": ANSWER["conv"] - k, "dense": ANSWER["dense"] - k}),
    shared.depth_not_counted({"conv": 10 * k, "dense": (rows * columns + 1) * k}),
    Mistake(
        "pooling left out",
        "The dense layer reads the pooled volume, not the original.",
        {"dense": (c * height * width + 1) * k},
    ),
]
dense = ANSWER["dense"]
RARER = [
    shared.bias_per_kernel({"conv": 10 * c * k}),
    shared.one_bias_a_layer({"conv": ANSWER["conv"] - k + 1, "dense": dense - k + 1}),
    common.missing_one({"dense": (c * (rows - 1) * (columns - 1) + 1) * k}),
    common.stride_ignored(
        {"floor": (c, height - f + 1, width - f + 1), "ceiling": (c, height - f + 1, width - f + 1)}
    ),
    Mistake(
        "ceiling rounded down",
        "In ceiling mode the division is rounded up, so a last window that hangs over the edge is counted.",
        {"ceiling": ANSWER["floor"]},
    ),
    *(
        Mistake(
            "connections for parameters",
            "A convolution's filters are shared by all the positions, so the maps' size does not count.",
            like,
        )
        for like in [
            {"conv": ANSWER["conv"] * rows * columns},
            {"conv": ANSWER["conv"] * (rows - 2) * (columns - 2)},
        ]
    ),
    Mistake(
        "dense layer after the convolution",
        "Both layers read the pooled volume. They are alternatives, and do not follow each other.",
        {"dense": (k * (rows - 2) * (columns - 2) + 1) * k},
    ),
    Mistake(
        "depth and biases left out",
        "A neuron has a weight for each channel that it reads, and a bias too.",
        {"conv": 9 * k, "dense": rows * columns * k},
    ),
    Mistake(
        "modes exchanged",
        "Floor mode rounds down, and drops a window that hangs over the edge. Ceiling mode keeps it. Both layers read the floor-mode output.",
        {
            "floor": ANSWER["ceiling"],
            "ceiling": ANSWER["floor"],
            "dense": (c * (rows + 1) * (columns + 1) + 1) * k,
        },
        credit=HALF,
    ),
    Mistake(
        "pooling's window for the filter's",
        "The convolution's filters are 3×3, whatever the pooling's window is.",
        {"conv": (f * f * c + 1) * k},
        credit=HALF,
    ),
    shared.side_for_area({"conv": (3 * c + 1) * k}),
]
CREDITS = {
    "missing +1": 0,
    "height and width swapped": HALF,
    "stride ignored": 0,
    "depth left out of the count": 0,
}

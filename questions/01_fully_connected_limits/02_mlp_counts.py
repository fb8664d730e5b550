"""Count the parameters

A colour photo, <<width>> pixels wide and <<height>> high, goes into dense layers of <<n1>>, <<n2>> and
<<n3>> neurons, one after another. How many parameters (weights and biases together) does the first
layer have? How many does the whole network have?

You may write the arithmetic, such as `3 * 4 + 5`, and let Python do it.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
width = vary(64, range(40, 101, 4))
height = vary(48, range(20, 40, 2))
n1 = vary(200, range(100, 501, 50))
n2 = vary(50, range(20, 91, 10))
n3 = vary(10, range(3, 13))
inputs = width * height * 3


def counts(depth=3, biases=lambda neurons: neurons):
    layers = [n * m + biases(m) for n, m in [(width * height * depth, n1), (n1, n2), (n2, n3)]]
    return {"first layer": layers[0], "whole network": sum(layers)}


ANSWER = counts()
first, whole = ANSWER.values()

SOLUTION = """
first = (<<width>> * <<height>> * 3 + 1) * <<n1>>
mlp_counts = {"first layer": first, "whole network": first + (<<n1>> + 1) * <<n2>> + (<<n2>> + 1) * <<n3>>}
"""

WHY = """
The photo is <<width>> × <<height>> × 3 = <<inputs:,>> numbers. Each of the first <<n1>>
neurons has a weight for each, and a bias: <<first:,>> parameters in all. The other two layers add
only <<whole - first:,>>. So <<first / whole:.1%>> of the network is spent on reading the pixels,
which is why it is the *first* layers that convolution replaces.
"""

HINTS = [
    "A neuron has a weight for each of its inputs, and one bias.",
    f"The inputs of the second layer are the {n1} outputs of the first.",
]

FOLLOWS = {"whole network": lambda given: given["first layer"] + whole - first}
MISTAKES = [
    shared.bias_not_counted(counts(biases=lambda neurons: 0)),
    Mistake(
        "colour forgotten",
        "This is the count for a grey photo. A colour pixel is three inputs.",
        counts(depth=1),
        credit=HALF,
    ),
    Mistake(
        "one bias a layer",
        "Every neuron has a bias of its own.",
        counts(biases=lambda neurons: 1),
        credit=SOME,
    ),
    Mistake(
        "a layer left out",
        "The last layer has parameters too.",
        {"whole network": first + (n1 + 1) * n2},
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "some biases left out",
            "Every layer has biases, one for each of its neurons.",
            {"whole network": whole - missing},
            credit=HALF,
        )
        for missing in [n1, n2, n3, n2 + n3]
    ),
    Mistake(
        "colour and biases forgotten",
        "A colour pixel is three inputs, and every neuron has a bias too.",
        counts(1, lambda neurons: 0),
        credit=SOME,
    ),
    Mistake(
        "a bias for each input",
        "A layer has one bias for each of its neurons, and not for each of its inputs.",
        {
            "first layer": inputs * (n1 + 1),
            "whole network": inputs * (n1 + 1) + n1 * (n2 + 1) + n2 * (n3 + 1),
        },
        credit=SOME,
    ),
    Mistake(
        "every layer reads the photo",
        "Only the first layer reads the pixels. Each later one reads the layer before it.",
        {"whole network": (inputs + 1) * (n1 + n2 + n3)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "first layer left out",
        "The whole network includes its first layer.",
        {"whole network": whole - first},
        credit=HALF,
    ),
    Mistake(
        "one neuron only",
        "That is one neuron, and the layer has many.",
        {"first layer": inputs + 1},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "colour forgotten, and one bias a layer",
        "A colour pixel is three inputs, and every neuron has a bias of its own.",
        counts(1, lambda neurons: 1),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "a layer left out",
        "The second layer has parameters too.",
        {"whole network": whole - (n1 + 1) * n2},
        credit=HALF,
    ),
]

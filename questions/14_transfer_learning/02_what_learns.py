"""How much is there to learn?

You give ResNet-18 a new head for <<classes>> classes. Its embedding has 512 numbers.

Its last stage takes 256 maps. It has four 3×3 convolutions in a row, each with 512 filters, and a
skip connection from the stage's input with 512 filters of size 1×1. No convolution has a bias.

Count the parameters that learn when you train only the `"head"`, and when you `"fine-tune"` the
head and the last stage together, with every batch normalisation frozen.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
classes = vary(12, range(3, 40))
head = 513 * classes
stage = 512 * (9 * 256 + 3 * 9 * 512 + 256)

ANSWER = {"head": head, "fine-tune": head + stage}

WHY = """
The head has 512 weights and a bias for each class, which makes <<head:,>>. The stage's first
convolution has filters of depth 256 and the other three of depth 512, so with the skip connection it has
512 × (9 × 256 + 3 × 9 × 512 + 256) = <<stage:,>> weights. Fine-tuning "only the last stage"
therefore changes nearly three quarters of the network, and a few pictures can easily overfit it.
"""

HINTS = [
    "The head is a dense layer. A filter's depth is the number of maps that enter its layer.",
    "Only two of the five convolutions read the stage's input.",
]

FOLLOWS = {"fine-tune": lambda given: given["head"] + stage}
MISTAKES = [
    shared.bias_not_counted({"head": 512 * classes, "fine-tune": 512 * classes + stage}),
    Mistake(
        "head left out",
        "The head goes on learning with the stage.",
        {"fine-tune": stage},
        credit=HALF,
    ),
    Mistake(
        "skip connection left out",
        "The skip connection's 1×1 convolution has weights too.",
        {"fine-tune": head + stage - 512 * 256},
        credit=HALF,
    ),
    Mistake(
        "first convolution too deep",
        "The first 3×3 convolution reads the stage's input, which has fewer maps than its output.",
        {"fine-tune": head + stage + 512 * 9 * 256},
        credit=HALF,
    ),
]


def total(change):
    return {"fine-tune": head + stage + change}


RARER = [
    shared.one_bias_a_layer({"head": 512 * classes + 1, "fine-tune": 512 * classes + 1 + stage}),
    shared.side_for_area(total(-512 * 6 * (256 + 3 * 512))),
    Mistake(
        "old head counted",
        "The new head has one neuron for each of your classes.",
        {"head": 513_000, "fine-tune": 513_000 + stage},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "convolutions given biases", "None of these convolutions has a bias.", like, credit=HALF
        )
        for like in [total(5 * 512), total(4 * 512)]
    ),
    *(
        Mistake(
            "batch normalisation counted",
            "The batch normalisations are frozen, so they do not learn.",
            like,
            credit=HALF,
        )
        for like in [total(10 * 512), total(8 * 512)]
    ),
    *(
        Mistake(
            "later convolutions too shallow",
            "Only the first 3×3 convolution reads the stage's input. The others read 512 maps.",
            like,
            credit=SOME,
        )
        for like in [total(-3 * 9 * 256 * 512), total(-9 * 256 * 512)]
    ),
    Mistake(
        "skip connection taken as 3×3",
        "The skip connection's filters are 1×1.",
        total(8 * 256 * 512),
        credit=HALF,
    ),
    *(
        Mistake(
            "skip connection too deep",
            "The skip connection reads the stage's input.",
            like,
            credit=HALF,
        )
        for like in [total(256 * 512), total(10 * 256 * 512)]
    ),
    *(
        Mistake("a convolution left out", "The stage has four 3×3 convolutions.", like, credit=HALF)
        for like in [total(-9 * 512 * 512), total(-18 * 512 * 512)]
    ),
    Mistake(
        "skip connection left out, and first convolution too deep",
        "The first 3×3 convolution reads the stage's input, and the skip connection has weights too.",
        {"fine-tune": head + 4 * 9 * 512 * 512},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "head and skip connection left out",
        "The head goes on learning with the stage, and the skip connection has weights too.",
        {"fine-tune": stage - 512 * 256},
        credit=MISUNDERSTANDING,
    ),
]

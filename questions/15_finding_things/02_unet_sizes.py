"""Size a U-Net

A U-Net halves its volumes <<levels>> times, and doubles them as often. At full size, the encoder's
volume has <<fine>> channels, and the upsampled volume has <<coarse>>. The two are concatenated, and
a last 3×3 convolution with biases gives the scores of <<classes>> classes. Find

- `"depth"`: the depth of that convolution's input;
- `"parameters"`: its number of parameters;
- `"width"`: the smallest width to which a picture <<size>> pixels wide can be padded, so that the
  volumes match at every skip connection.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow, require, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 1
levels = vary(4, [3, 5])
size = vary(97, range(65, 250, 2))
fine = vary(16, [8, 12, 20])
coarse = vary(24, [28, 32, 40])
classes = vary(5, range(3, 10))
depth = fine + coarse
step = 2**levels


def rounded_up(multiple):
    return -(-size // multiple) * multiple


require(rounded_up(step) != rounded_up(2))
ANSWER = {"depth": depth, "parameters": 9 * depth * classes + classes, "width": rounded_up(step)}

WHY = """
Concatenation adds the depths, which gives <<depth>>. There is one filter for each class, with
3 × 3 × <<depth>> weights and a bias. Halving an odd width loses a column that doubling does not bring
back. So the width must be even <<levels>> times over, which means a multiple of <<step>>.
"""

HINTS = [
    "Concatenation stacks two volumes along the depth. The last layer has a filter for each class.",
    "Halve an odd width, rounding down, and double it again. When does nothing go missing?",
]

FOLLOWS = {"parameters": lambda given: 9 * given["depth"] * classes + classes}
MISTAKES = [
    Mistake(
        "skip connection left out",
        "This is for the upsampled volume alone. The encoder's volume is stacked on it.",
        {"depth": coarse, "parameters": 9 * coarse * classes + classes},
        credit=MISUNDERSTANDING,
    ),
    shared.bias_not_counted({"parameters": 9 * depth * classes}),
    Mistake(
        "only the first halving",
        "That width can be halved once. It must be even at every level.",
        {"width": rounded_up(2)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "cropped, not padded",
        "That width fits the network, but it is narrower than the picture.",
        {"width": size // step * step},
        credit=SOME,
    ),
    *(
        Mistake(name, message, {"width": width}, credit=MISUNDERSTANDING)
        for name, message, width in [
            (
                "one halving short",
                "That width is odd when it reaches the last halving.",
                rounded_up(step // 2),
            ),
            (
                "wider than it need be",
                "That width fits, but a smaller one does too. It need not be a power of 2.",
                2 ** size.bit_length(),
            ),
        ]
        if width not in (ANSWER["width"], rounded_up(2))
    ),
]


def reading(depth):
    return {"depth": depth, "parameters": 9 * depth * classes + classes}


RARER = [
    shared.bias_per_kernel({"parameters": 10 * depth * classes}),
    shared.one_bias_a_layer({"parameters": 9 * depth * classes + 1}),
    shared.side_for_area({"parameters": (3 * depth + 1) * classes}),
    shared.depth_not_counted({"parameters": 10 * classes}),
    Mistake(
        "upsampled volume left out",
        "This is for the encoder's volume alone. The upsampled volume is stacked on it.",
        reading(fine),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "depths not added",
            "Concatenation stacks the two volumes, so their depths add.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [reading(fine * coarse), reading(2 * fine), reading(2 * coarse)]
    ),
    Mistake(
        "convolution taken as 1×1",
        "The last convolution's kernels are 3×3.",
        {"parameters": (depth + 1) * classes},
        credit=SOME,
    ),
    Mistake(
        "one filter only",
        "There is a filter for each class.",
        {"parameters": 9 * depth + 1},
        credit=SOME,
    ),
    Mistake(
        "not padded",
        "That width is odd, so it loses a column at the first halving.",
        {"width": size},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "halvings multiplied",
            "Each halving needs another factor of 2, so the factors multiply: it is 2 to the power of their number.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"width": rounded_up(levels)}, {"width": rounded_up(2 * levels)}]
    ),
    Mistake(
        "padding for width",
        "That is the number of columns to add. Give the width with them.",
        {"width": ANSWER["width"] - size},
        credit=SLIP,
    ),
    *(
        Mistake(
            "wrong depth, and no biases",
            "This counts the weights for one of the two volumes, and leaves out the biases.",
            {"parameters": 9 * one_volume * classes},
            credit=HALF,
        )
        for one_volume in (fine, coarse)
    ),
]

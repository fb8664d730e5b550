r"""How large are the matrices?

A batch of shape `<<n, c, height, width>>` meets <<shared.word(k)>> <<f>>×<<f>> filters, with $S = 2$ and $P = <<p>>$. Give the shapes
of $W_\text{row}$ and $X_\text{col}$ as tuples, and the `"bytes"` of $X_\text{col}$ at four bytes a number.

Then write the layer the other way, as a dense layer that makes the same output from the pixels of one
image, with no inputs for the padding. How many entries, zeros
included, does its weight matrix have? Give that number as `"dense"`.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
n = vary(32, [8, 16, 20, 50, 64])
c = vary(3, [2, 3, 4, 6])
height = vary(40, range(20, 41, 4))
width = vary(56, range(44, 65, 4))
k = vary(10, [6, 8, 12, 16, 20])
f = vary(5, [5, 7])
p = f // 2
patch = c * f * f
rows = height // 2
columns = width // 2
positions = rows * columns
inputs = c * height * width


def sized(positions):
    shape = patch, n * positions
    return {"X_col": shape, "bytes": 4 * patch * n * positions, "dense": k * positions * inputs}


ANSWER = {"W_row": (k, patch), **sized(positions)}
_, (_, count), memory, dense = ANSWER.values()
unpadded = sized(shared.size(height, f, 2) * shared.size(width, f, 2))

SOLUTION = """
patch = <<c>> * <<f>> * <<f>>
positions = <<rows>> * <<columns>>
matrix_sizes = {
    "W_row": (<<k>>, patch),
    "X_col": (patch, <<n>> * positions),
    "bytes": 4 * patch * <<n>> * positions,
    "dense": (<<k>> * positions) * (<<c>> * <<height>> * <<width>>),
}
"""

WHY = r"""
Each map is <<rows>>×<<columns>>, so $X_\text{col}$ is <<patch>> by <<count:,>>, and takes <<memory / 1e6:.1f>> MB. That is <<f * f / 4>> times the
input, or $F^2 / S^2$: a stride makes the windows overlap less. The dense matrix has <<dense:,>>
entries, to hold <<k * patch:,>> different weights.
"""

HINTS = [
    "Find the output's height and width first. X_col has a column for each position.",
    "The dense matrix has a row for each output number, and a column for each input.",
]

# A wrong size costs its points once, in the first part that has it.
FOLLOWS = {
    "X_col": lambda given: (given["W_row"][1], count),
    "bytes": lambda given: 4 * given["X_col"].prod(),
    "dense": lambda given: k * given["X_col"][1] / n * inputs,
}
MISTAKES = [
    Mistake(
        "depth left out of the count",
        "A patch runs through all the channels, and so does a filter.",
        {"W_row": (k, f * f), "X_col": (f * f, count), "bytes": memory // c},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "transposed",
        "In W_row a filter is a row, and in X_col a patch is a column.",
        {"W_row": (patch, k), "X_col": (count, patch)},
        credit=HALF,
    ),
    Mistake(
        "one image",
        "Every image of the batch adds its own columns.",
        {"X_col": (patch, positions), "bytes": memory // n},
        credit=SOME,
    ),
    common.stride_ignored(sized(height * width)),
    common.padding_ignored({key: unpadded[key] for key in ("X_col", "bytes")}),
    Mistake(
        "numbers for bytes", "Each number takes four bytes.", {"bytes": memory // 4}, credit=SOME
    ),
    Mistake(
        "padding taken as input",
        "The padding is always zero, so the dense layer needs no columns for it.",
        {"dense": k * positions * c * (height + 2 * p) * (width + 2 * p)},
        credit=SOME,
    ),
    Mistake(
        "one filter only",
        "The dense layer has a row for each output of each filter.",
        {"dense": dense // k},
        credit=SOME,
    ),
    Mistake(
        "depth left out of the count",
        "The dense layer has a column for each pixel of each channel.",
        {"dense": dense // c},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "batch counted",
        "The same matrix serves every image of the batch.",
        {"dense": n * dense},
        credit=SOME,
    ),
]
RARER = [
    common.padding_ignored(unpadded),
    common.missing_one(sized((rows - 1) * (columns - 1))),
    common.rounded_up(sized((rows + 1) * (columns + 1))),
    common.one_sided_padding(sized(shared.size(height + p, f, 2) * shared.size(width + p, f, 2))),
    shared.not_floored(sized((rows + 0.5) * (columns + 0.5))),
    Mistake(
        "bias given a column",
        "W_row and X_col hold the weights and the patches alone. The bias is added afterwards.",
        {"W_row": (k, patch + 1), "X_col": (patch + 1, count), "bytes": memory + 4 * count},
        credit=HALF,
    ),
    Mistake(
        "biases counted",
        "The question asks for the entries of the weight matrix alone.",
        {"dense": dense + k * positions},
        credit=HALF,
    ),
    *(
        Mistake(
            "zeros not counted",
            "That counts only the weights inside the windows. The dense matrix holds the zeros too.",
            like,
        )
        for like in [{"dense": k * positions * patch}, {"dense": k * patch}]
    ),
    Mistake(
        "not flattened",
        "W_row and X_col are matrices, with two axes each.",
        {"W_row": (k, c, f, f), "X_col": (n, patch, positions)},
        credit=SOME,
    ),
    Mistake(
        "filters counted",
        "All the filters read the same X_col.",
        {"X_col": (patch, k * count), "bytes": k * memory},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "eight bytes a number",
        "Here a number takes four bytes.",
        {"bytes": 2 * memory},
        credit=HALF,
    ),
    Mistake(
        "bits for bytes",
        "A number takes four bytes, and that is the unit asked for.",
        {"bytes": 8 * memory},
        credit=HALF,
    ),
    Mistake(
        "shape for count",
        "That is the dense matrix's shape. How many entries does it have?",
        {"dense": (k * positions, inputs)},
        credit=MOST,
    ),
    Mistake(
        "channels and filters left out",
        "The dense layer reads every channel, and has a row for each output of each filter.",
        {"dense": positions * height * width},
        credit=MISUNDERSTANDING,
    ),
]
CREDITS = {
    "stride ignored": 0,
    "missing +1": SOME,
    "rounded up": SOME,
    "missing floor": SOME,
    "padding on one side": SOME,
}

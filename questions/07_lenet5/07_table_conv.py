"""A convolution with a table

Write a convolution, at stride 1 with no padding, in which output map $k$ reads only the input maps
listed in `table[k]`. Only the kernels that are used are stored, in the table's order. For
`table = [[0, 2], [1]]` there are three: input 0 to output 0, input 2 to output 0, and input 1 to
output 1.

With a full table this is an ordinary convolution, so it will serve for C1 and C5 as well as for C3.
Leave out the squashing, and do not use a ready-made convolution, such as cnnlab's or SciPy's.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP
from cnnlab.checks.form import borrow
from cnnlab.ops import conv2d, scaled_tanh

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3


def table_conv(x, table, kernels, bias):
    """x is (C, H, W), table is K lists, kernels is (entries, F, F) and bias is (K,).

    Return (K, H - F + 1, W - F + 1).
    """
    f = kernels.shape[-1]
    z = np.zeros((len(table), x.shape[1] - f + 1, x.shape[2] - f + 1))
    used = 0
    for k, inputs in enumerate(table):
        maps = x[inputs]
        weight = kernels[used : used + len(inputs)]
        used += len(inputs)
        for i, j in np.ndindex(z.shape[1:]):
            z[k, i, j] = np.sum(maps[:, i : i + f, j : j + f] * weight) + bias[k]
    return z


WHY = """
`x[inputs]` picks out the maps that this output reads, and the next `len(inputs)` kernels make a
filter of just that depth. From there on it is chapter 4's layer. The bias belongs to the output
map, so it is added once, however long the table's row.
"""

HINTS = [
    "Keep one counter for the kernels, and add 1 to it for every entry of the table.",
    "For each entry, slide that kernel over that input map, and add to the output map.",
]


def wired(x, table, kernels, bias):
    weight = np.zeros((len(table), len(x), *kernels.shape[1:]))
    for (k, c), kernel in zip(((k, c) for k, row in enumerate(table) for c in row), kernels):
        weight[k, c] = kernel
    return conv2d(x, weight, bias)


def cases(rng):
    for draw, shape, table, f in [
        (integers, (2, 2, 2), [[1]], 2),
        (integers, (2, 2, 2), [[0, 1]], 2),
        (integers, (2, 2, 3), [[1], [0]], 2),
        (reals, (2, 3, 5), [[0, 1]], 3),
        (reals, (3, 4, 4), [[2, 0], [1], [0, 1, 2]], 2),
        (reals, (4, 6, 5), [[0, 1, 3], [2, 3], [1], [0, 2], [0, 1, 2, 3]], 3),
    ]:
        yield draw(rng, *shape), table, draw(rng, sum(map(len, table)), f, f), draw(rng, len(table))


reference = wired
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION
MISTAKES = [
    shared.flipped_kernel(lambda x, t, w, b: wired(x, t, np.flip(w, (1, 2)), b)),
    shared.bias_per_channel(lambda x, t, w, b: wired(x, t, w, b * list(map(len, t)))),
    shared.no_bias(lambda x, t, w, b: wired(x, t, w, 0 * b)),
    Mistake(
        "table ignored",
        "An output with n kernels is reading the first n input maps. "
        "The table says which ones it should read.",
        lambda x, t, w, b: wired(x, [range(len(row)) for row in t], w, b),
        credit=HALF,
    ),
    Mistake(
        "fails with several output maps",
        "It is right for one output map. The second map's kernels begin where the first "
        "map's end, so check that the count runs on, and that each map has its own bias.",
        only_when=lambda x, t, w, b: len(t) > 1,
        credit=HALF,
    ),
    Mistake(
        "last input only",
        "Each input map's sum is replacing the one before, when it should be added to it.",
        lambda x, t, w, b: wired(
            x, [row[-1:] for row in t], w[np.cumsum(list(map(len, t))) - 1], b
        ),
        credit=MOST,
    ),
    Mistake(
        "one kernel for each output",
        "Output map k is using kernel k for all its inputs. Each entry of the table has its own.",
        lambda x, t, w, b: wired(x, t, w[[k for k, row in enumerate(t) for _ in row]], b),
        credit=HALF,
    ),
    Mistake(
        "first kernel only",
        "Every entry of the table is using kernel 0. Move on to the next kernel after each entry.",
        lambda x, t, w, b: wired(x, t, 0 * w + w[0], b),
        credit=MOST,
    ),
    Mistake(
        "kernels numbered by input",
        "Input map c is always meeting kernel c. The kernels are stored in the order of the table's entries, so count the entries.",
        lambda x, t, w, b: wired(x, t, w[[c for row in t for c in row]], b),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "kernel count restarts",
        "Every output map starts again from kernel 0. The second map's kernels begin where the first map's end.",
        {"used += len(inputs)": ""},
        credit=MOST,
    ),
    Mistake(
        "kernel count moves once a map",
        "The count of kernels moves on by one for each output map. It should move on for every entry of the table.",
        {"used += len(inputs)": "used += 1"},
        credit=MOST,
    ),
    Mistake(
        "kernel count moves too soon",
        "The count of kernels moves on before its kernel has been used, so kernel 0 is skipped.",
        lambda x, t, w, b: wired(x, t, [w[i + 1] for i in range(len(w))], b),
        credit=MOST,
    ),
    Mistake(
        "table read in sorted order",
        "The kernels are stored in the table's own order, which need not be ascending.",
        {"x[inputs]": "x[sorted(inputs)]"},
        credit=DETAIL,
    ),
    Mistake(
        "squashing applied",
        "This has been through the squashing function. Leave that out.",
        lambda *case: scaled_tanh(wired(*case)),
        credit=DETAIL,
    ),
    shared.bias_per_weight(lambda x, t, w, b: wired(x, t, w, b * w[0].size * list(map(len, t)))),
    common.missing_one(lambda *case: wired(*case)[:, :-1, :-1]),
    shared.one_bias_for_all({"bias[k]": "bias[0]"}),
    shared.bias_on_the_last_axis({" + bias[k]": "", "return z": "return z + bias"}),
    Mistake(
        "rows taken to be equally long",
        "The table's rows differ in length, so a map's first kernel cannot be found by multiplying. Count the entries before it.",
        lambda x, t, w, b: wired(
            x, t, w[[k * len(row) + n for k, row in enumerate(t) for n in range(len(row))]], b
        ),
        credit=HALF,
    ),
    shared.oblong(only_when=lambda x, t, w, b: x.shape[1] != x.shape[2], credit=SLIP),
    Mistake(
        "output taken to be square",
        "The output is being made as wide as it is high. Its width comes from the input's width.",
        {"x.shape[2] - f": "x.shape[1] - f"},
        credit=DETAIL,
    ),
]
CREDITS = {"flipped kernel": MOST, "one bias for all the maps": SLIP}

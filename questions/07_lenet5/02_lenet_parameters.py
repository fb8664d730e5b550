"""The other layers

Count the trainable parameters of each layer after the first.<<CHANGES>>
"""

from functools import partial

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
k1 = vary(6, [7, 8, 9, 10])
c5 = vary(120, range(60, 201, 20))
f6 = vary(84, [35, 48, 60, 96])
# C3's maps that read 3 maps, and 4
few = vary(6, range(4, 13))
some = vary(9, range(4, 13))
k3 = few + some + 1
kernels = 3 * few + 4 * some + k1
CHANGES = vary(
    "",
    [
        f"\n\nThis network is not quite LeNet-5. C1 has {k1} filters. C3 has {k3} maps: {few} of them read 3 "
        f"of S2's maps, {some} read 4, and one reads all {k1}. C5 has {c5} filters, and F6 has {f6} "
        "neurons. The rest is as described."
    ],
)

ANSWER = {
    "S2": 2 * k1,
    "C3": 25 * kernels + k3,
    "S4": 2 * k3,
    "C5": (25 * k3 + 1) * c5,
    "F6": (c5 + 1) * f6,
    "output": 0,
}
biases = {"S2": k1, "C3": k3, "S4": k3, "C5": c5, "F6": f6}

SOLUTION = """
lenet_parameters = {
    "S2": 2 * <<k1>>,
    "C3": (<<few>> * 3 + <<some>> * 4 + 1 * <<k1>>) * 25 + <<k3>>,
    "S4": 2 * <<k3>>,
    "C5": (5 * 5 * <<k3>> + 1) * <<c5>>,
    "F6": (<<c5>> + 1) * <<f6>>,
    "output": 0,
}
"""

WHY = """
C3 has <<kernels>> kernels, where full wiring would have <<k1 * k3>>, and one bias for each of its <<k3>> maps:
<<ANSWER["C3"]:,>>. S2 and S4 learn two numbers for each map, <<2 * k1>> and <<2 * k3>>. C5 has <<ANSWER["C5"]:,>> and
F6 <<ANSWER["F6"]:,>>. The output's <<10 * f6>> weights are fixed, so none is trainable. With C1, the total is
<<26 * k1 + sum(ANSWER.values()):,>>.
"""

HINTS = [
    "For C3, count the kernels first: one for each S2 map that each C3 map reads.",
    "A subsampling layer learns two numbers for each map. Does the output learn any?",
]

table_ignored = partial(Mistake, "table ignored", "Most of C3's maps read only some of S2's.")
weight_per_cell = partial(
    Mistake,
    "a weight for each cell of the block",
    "The four values of a block are added first, and share one coefficient.",
)
MISTAKES = [
    shared.bias_not_counted({name: ANSWER[name] - biases[name] for name in biases}),
    Mistake(
        "pooling taken to be free",
        "That is true of max pooling, but LeNet-5's subsampling learns.",
        {"S2": 0, "S4": 0},
    ),
    weight_per_cell({"S2": 5 * k1, "S4": 5 * k3}),
    table_ignored({"C3": (25 * k1 + 1) * k3}),
    Mistake("a bias for every kernel", "A map has one bias in all.", {"C3": 26 * kernels}),
    Mistake("depth left out", "A C5 filter reads all of S4's maps.", {"C5": 26 * c5}),
    Mistake(
        "codes taken as learned",
        "The output layer's bitmaps are fixed, so they are not parameters.",
        {"output": 10 * f6},
    ),
    Mistake("a dense output assumed", "The output is not a dense layer.", {"output": 10 * f6 + 10}),
    Mistake(
        "one pair a layer",
        "Each map has its own coefficient and bias.",
        {"S2": 2, "S4": 2},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "depth left out",
        "A C3 map has a kernel for each of S2's maps that it reads.",
        {"C3": 26 * k3},
    ),
]
RARER = [
    shared.one_bias_a_layer({name: ANSWER[name] - biases[name] + 1 for name in biases}),
    shared.bias_per_kernel({"C5": 26 * k3 * c5}, credit=0),
    *map(table_ignored, [{"C3": 25 * k1 * k3}, {"C3": 26 * k1 * k3}]),
    weight_per_cell({"S2": 4 * k1, "S4": 4 * k3}),
    Mistake(
        "a pair for each neuron",
        "All the neurons of a subsampling map share its coefficient and its bias.",
        {"S2": 2 * k1 * 196, "S4": 2 * k3 * 25},
    ),
    Mistake(
        "depth of the wrong layer",
        "S4 has as many maps as C3, and C5 reads them all.",
        {"S4": 2 * k1, "C5": (25 * k1 + 1) * c5},
    ),
    Mistake(
        "a map left out",
        "One of C3's maps reads all of S2's, and it counts too.",
        {"C3": ANSWER["C3"] - 25 * k1 - 1},
        credit=HALF,
    ),
    Mistake(
        "C5's maps taken as 5×5",
        "C5's filters cover the whole of S4's maps, so each gives one number.",
        {"F6": (25 * c5 + 1) * f6},
    ),
    Mistake(
        "coefficient left out",
        "A subsampling map has a coefficient as well as a bias.",
        {"S2": k1, "S4": k3},
        credit=HALF,
    ),
    Mistake(
        "depth and biases left out",
        "A map has a kernel for each map that it reads, and a bias too.",
        {"C3": 25 * k3, "C5": 25 * c5},
    ),
    Mistake(
        "connections for parameters",
        "That counts each weight again at every position. A map's neurons share them.",
        {"S2": 5 * k1 * 196, "C3": 100 * ANSWER["C3"], "S4": 5 * k3 * 25},
    ),
]

"""A LeNet-5 for colour letters

Adapt the network to read <<letters>> letters in 32×32 *colour* images. C1 gets <<k1>> filters. C3 gets <<k3>> maps: <<word(few)>> read 3 of S2's maps, <<word(some)>> read 5, and one reads all <<k1>>. There are <<letters>> fixed bitmaps.
Everything else follows the description above. Count the trainable parameters of three of the
layers, and of the whole network.
"""

from functools import partial

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
letters = vary(26, range(20, 41))
k1 = vary(8, [7, 9, 10, 12])
# C3's maps that read 3 maps, and 5
few = vary(12, range(6, 16))
some = vary(11, range(6, 16))
k3 = few + some + 1
word = shared.word
layers = {"C1": 76 * k1, "C3": (3 * few + 5 * some + k1) * 25 + k3, "C5": (25 * k3 + 1) * 120}
total = sum(layers.values()) + 2 * k1 + 2 * k3 + 10_164

ANSWER = layers | {"total": total}

SOLUTION = """
colour_lenet = {
    "C1": (5 * 5 * 3 + 1) * <<k1>>,
    "C3": (<<few>> * 3 + <<some>> * 5 + <<k1>>) * 25 + <<k3>>,
    "C5": (5 * 5 * <<k3>> + 1) * 120,
}
colour_lenet["total"] = sum(colour_lenet.values()) + 2 * <<k1>> + 2 * <<k3>> + 10_164
"""

WHY = """
They are <<layers["C1"]:,>>, <<layers["C3"]:,>> and <<layers["C5"]:,>>, and with S2, S4 and F6 the total is <<total:,>>. C5's
description did not change, but its count did, because it reads a volume of another depth. The extra classes
cost nothing, since a class is only a fixed bitmap.
"""

HINTS = [
    "A change in one layer's depth also changes the layers that read it.",
    "The total includes S2, S4 and F6. Do more classes add any parameters?",
]


def total_that_follows(given):
    """The total of the learner's three layers and the rest. If C5 has no biases, F6 may lack them too."""
    carried = total + sum(given[name] - layers[name] for name in layers)
    if given["C5"] == layers["C5"] - 120 and given["total"] == carried - 84:
        return carried - 84
    return carried


FOLLOWS = {"total": total_that_follows}
table_ignored = partial(Mistake, "table ignored", "Most of C3's maps read only some of S2's.")
c5_unchanged = partial(Mistake, "C5 left as it was", "Its filters are as deep as S4.")
MISTAKES = [
    shared.bias_not_counted({"C1": 75 * k1, "C3": layers["C3"] - k3, "C5": layers["C5"] - 120}),
    Mistake("colour forgotten", "A C1 filter now reads three channels.", {"C1": 26 * k1}),
    table_ignored({"C3": (25 * k1 + 1) * k3}),
    c5_unchanged({"C5": 48_120}),
    Mistake(
        "pooling taken to be free",
        "S2 and S4 have parameters too.",
        {"total": total - 2 * k1 - 2 * k3},
    ),
    Mistake("codes taken as learned", "The bitmaps are fixed.", {"total": total + 84 * letters}),
    Mistake(
        "colour forgotten",
        "This total has a C1 that reads one channel.",
        {"total": total - 50 * k1},
    ),
]


def changed(name, count):
    return {name: count, "total": total - layers[name] + count}


kernels = 3 * few + 5 * some + k1
RARER = [
    *map(
        shared.bias_per_kernel,
        [changed("C1", 78 * k1), changed("C3", 26 * kernels), changed("C5", 26 * k3 * 120)],
    ),
    table_ignored(changed("C3", (25 * k1 + 1) * k3)),
    c5_unchanged(changed("C5", 48_120)),
    Mistake(
        "S2 left as it was",
        "The map that reads all of S2 now reads as many maps as C1 has filters.",
        changed("C3", layers["C3"] - 25 * (k1 - 6)),
        credit=SOME,
    ),
    *(
        Mistake("depth left out", "A filter has a kernel for each map that it reads.", like)
        for like in [changed("C3", 26 * k3), changed("C5", 26 * 120)]
    ),
    Mistake("F6 left out", "The total includes F6.", {"total": total - 10_164}, credit=HALF),
    Mistake(
        "three layers only",
        "The total includes S2, S4 and F6 as well.",
        {"total": sum(layers.values())},
    ),
    Mistake(
        "subsampling left as it was",
        "S2 and S4 have two parameters for each map, and there are now more maps.",
        {"total": total - 2 * k1 - 2 * k3 + 44},
        credit=HALF,
    ),
    Mistake(
        "a dense output assumed",
        "The output is fixed bitmaps, with nothing to train.",
        {"total": total + 85 * letters},
    ),
    *map(
        shared.bias_not_counted,
        [{"total": total - k1 - k3 - 120}, {"total": total - 84}, {"total": total - k1 - k3}],
    ),
    *map(
        shared.one_bias_a_layer,
        [
            changed("C1", 75 * k1 + 1),
            changed("C3", 25 * kernels + 1),
            changed("C5", 25 * k3 * 120 + 1),
        ],
    ),
    Mistake(
        "biases left as they were",
        "C3 has a bias for each of its maps, and there are now more maps.",
        changed("C3", 25 * kernels + 16),
        credit=HALF,
    ),
]
CREDITS = {"a bias for every kernel": 0}

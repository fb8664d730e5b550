"""The connections

Count the connections of each layer. As in the paper, each input to a neuron counts as one connection, and so does its bias.<<net.CHANGES>>
"""

from functools import partial

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
net = borrow("lenet_parameters", drawn=True)
k1 = net.k1
k3 = net.k3
c3 = net.ANSWER["C3"]
c5 = net.ANSWER["C5"]
f6 = net.ANSWER["F6"]
neurons = {
    "C1": k1 * 784,
    "S2": k1 * 196,
    "C3": k3 * 100,
    "S4": k3 * 25,
    "C5": net.c5,
    "F6": net.f6,
}

ANSWER = {
    "C1": 26 * neurons["C1"],
    "S2": 5 * neurons["S2"],
    "C3": c3 * 100,
    "S4": 5 * neurons["S4"],
    "C5": c5,
    "F6": f6,
}
total = sum(ANSWER.values()) + 10 * net.f6
parameters = 26 * k1 + sum(net.ANSWER.values())

SOLUTION = """
lenet_connections = {
    "C1": <<26 * k1>> * 28 * 28,
    "S2": (4 + 1) * <<k1>> * 14 * 14,
    "C3": <<c3>> * 10 * 10,
    "S4": (4 + 1) * <<k3>> * 5 * 5,
    "C5": <<c5>> * 1 * 1,
    "F6": <<f6>>,
}
"""

WHY = """
A convolution uses all its parameters at each position of its output. C5 has only one position, so
its two counts are equal, like a dense layer's. A subsampling neuron has five connections, though
four of them share one coefficient. With the output's <<10 * net.f6>>, the total is <<total:,>>. C1 and C3 have
<<(26 * k1 + c3) / parameters:.0%>> of the parameters, and <<(ANSWER["C1"] + ANSWER["C3"]) / total:.0%>> of the connections.
"""

HINTS = [
    "For each layer: how many neurons are there, and how many lines run into each?",
    "A subsampling neuron has four inputs and a bias.",
]

table_ignored = partial(Mistake, "table ignored", "Most of C3's maps read only some of S2's.")
MISTAKES = [
    shared.bias_not_counted({name: ANSWER[name] - neurons[name] for name in neurons}),
    Mistake(
        "parameters for connections",
        "A shared weight is one parameter, but a connection at every position.",
        {"C1": 26 * k1, "S2": 2 * k1, "C3": c3, "S4": 2 * k3},
    ),
    Mistake(
        "input positions counted",
        "A filter is used once for each position of its output, not of its input.",
        {"C1": 26 * k1 * 32**2, "C3": c3 * 14**2, "C5": c5 * 5**2},
    ),
    Mistake(
        "one connection a block",
        "The four inputs of a block share a coefficient, but each is a connection.",
        {"S2": 2 * neurons["S2"], "S4": 2 * neurons["S4"]},
    ),
    table_ignored({"C3": (25 * k1 + 1) * k3 * 100}),
    Mistake(
        "digit without its border",
        "That is the count for a 28×28 input. LeNet-5's input is 32×32.",
        {"C1": 26 * k1 * 24**2, "S2": 5 * k1 * 12**2, "C3": c3 * 8**2, "S4": 5 * k3 * 4**2},
        credit=SOME,
    ),
]


def with_sides(c1_side, c3_side):
    """The counts if C1's and C3's maps had these sides."""
    return {
        "C1": 26 * k1 * c1_side**2,
        "S2": 5 * k1 * (c1_side // 2) ** 2,
        "C3": c3 * c3_side**2,
        "S4": 5 * k3 * (c3_side // 2) ** 2,
    }


RARER = [
    Mistake(
        "bias counted once a map",
        "A map's neurons share one bias, but each has a connection to it.",
        {
            "C1": 25 * neurons["C1"] + k1,
            "S2": 4 * neurons["S2"] + k1,
            "C3": (c3 - k3) * 100 + k3,
            "S4": 4 * neurons["S4"] + k3,
        },
        credit=HALF,
    ),
    shared.bias_per_kernel({"C3": 26 * net.kernels * 100, "C5": 26 * k3 * net.c5}),
    Mistake(
        "input positions counted",
        "A subsampling layer has a neuron for each position of its output, not of its input.",
        {"S2": 20 * neurons["S2"], "S4": 20 * neurons["S4"]},
    ),
    Mistake(
        "neurons for connections",
        "That is the number of neurons. Each has several connections.",
        neurons,
    ),
    Mistake(
        "one map only",
        "That is one of the layer's maps.",
        {"C1": 26 * 784, "S2": 5 * 196, "S4": 5 * 25},
    ),
    Mistake(
        "coefficient counted as a connection",
        "A subsampling neuron has its four inputs and its bias. The coefficient is the weight on those four.",
        {"S2": 6 * neurons["S2"], "S4": 6 * neurons["S4"]},
        credit=SOME,
    ),
    Mistake(
        "depth left out",
        "A neuron has a 5×5 window in each map that it reads.",
        {"C3": 26 * neurons["C3"], "C5": 26 * net.c5},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "maps counted twice",
        "A layer's parameters already include all its maps. Multiply them by the positions of one map.",
        {"C1": k1 * ANSWER["C1"], "C3": k3 * ANSWER["C3"]},
    ),
    common.missing_one({"C1": 26 * k1 * 27**2, "C3": c3 * 9**2}),
    shared.one_bias_a_layer(
        {
            "C1": (25 * k1 + 1) * 784,
            "C3": (c3 - k3 + 1) * 100,
            "C5": c5 - net.c5 + 1,
            "F6": f6 - net.f6 + 1,
        }
    ),
    *(shared.size_kept(with_sides(32, side), credit=SOME) for side in (16, 12)),
    table_ignored({"C3": 25 * k1 * k3 * 100}),
]
CREDITS = {"missing +1": SOME, "a bias for every kernel": HALF, "bias left out of the count": MOST}

"""Build to a budget

A small device has room for `budget` <<room>> weights and biases together. Write a function that
gives the largest number of hidden neurons that an MLP with one hidden layer can then have. It may
use the budget exactly, and at least one neuron will always fit.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
each = vary(1, [2, 4, 8])
room = "parameters," if each == 1 else f"**bytes**. A parameter takes {each} bytes, and that counts"
count = "budget" if each == 1 else f"budget // {each}"


SOLUTION = '''
def widest_hidden_layer(inputs, classes, budget):
    """All three arguments, and the result, are whole numbers."""
    return (<<count>> - classes) // (inputs + 1 + classes)
'''


in_bytes = "" if each == 1 else f"The budget holds `{count}` parameters. "
WHY = r"""
<<in_bytes>>With $h$ hidden neurons there are $(\text{inputs} + 1)\,h + (h + 1)\,\text{classes}$ parameters. The
output biases are paid for once. After that, each hidden neuron costs its incoming weights, its
bias, and one outgoing weight for each class. A million parameters buy 1,257 hidden neurons for
MNIST, but only 6 for a 224×224 colour photo in ten classes.
"""

HINTS = [
    *([] if each == 1 else ["First turn the bytes into a number of parameters: <<count>>."]),
    "Write down the number of parameters when there are h hidden neurons.",
    "It is a fixed cost, plus h times the cost of one more neuron. Solve for h.",
]


def widest(inputs, classes, budget):
    return (budget // each - classes) // (inputs + 1 + classes)


def cases(rng):
    for most in (4, 10, 100, 5000):
        inputs, classes, hidden = rng.integers(2, (most, 11, most)).tolist()
        exact = hidden * (inputs + 1 + classes) + classes
        yield from ((inputs, classes, each * (exact + extra)) for extra in (-1, 0, inputs))


reference = widest
MISTAKES = [
    shared.bias_not_counted(lambda i, c, budget: budget // each // (i + c)),
    Mistake(
        "output biases forgotten",
        "The output neurons have biases too, however wide the hidden layer is.",
        lambda i, c, budget: budget // each // (i + 1 + c),
        credit=MOST,
    ),
    Mistake(
        "output layer forgotten",
        "A hidden neuron costs more than its own weights: every output reads it.",
        lambda i, c, budget: budget // each // (i + 1),
        credit=SOME,
    ),
    Mistake(
        "not a whole number",
        "There is no such thing as part of a neuron. Round down, with //.",
        lambda i, c, budget: (budget / each - c) / (i + 1 + c),
        credit=SLIP,
    ),
    Mistake(
        "hidden biases forgotten",
        "Each hidden neuron has a bias too.",
        lambda i, c, budget: (budget // each - c) // (i + c),
        credit=MOST,
    ),
    Mistake(
        "rounded to the nearest",
        "Rounding up goes over the budget. Round down.",
        lambda i, c, budget: round((budget / each - c) / (i + 1 + c)),
        credit=SLIP,
    ),
    Mistake(
        "budget not used in full",
        "A network that uses the budget exactly is allowed.",
        lambda i, c, budget: widest(i, c, budget - each),
        credit=SLIP,
    ),
    Mistake(
        "one too many",
        "That is the first width that goes over the budget.",
        lambda *case: widest(*case) + 1,
        credit=SLIP,
    ),
    Mistake(
        "output layer forgotten",
        "A hidden neuron also costs one weight in each output neuron.",
        lambda i, c, budget: (budget // each - c) // (i + 1),
        credit=SOME,
    ),
]
RARER = [
    Mistake(
        "rounded up",
        "Rounding up goes over the budget. Round down.",
        lambda i, c, budget: -((c - budget // each) // (i + 1 + c)),
        credit=SLIP,
    ),
    Mistake(
        "output layer forgotten",
        "A hidden neuron costs more than its own weights: every output reads it.",
        lambda i, c, budget: budget // each // i,
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "output biases paid for each neuron",
            "The output biases are paid for once, however wide the hidden layer is.",
            like,
            credit=HALF,
        )
        for like in [
            lambda i, c, budget: budget // each // (i + 2 + c),
            lambda i, c, budget: budget // each // (i + 1 + 2 * c),
        ]
    ),
    Mistake(
        "one bias a layer",
        "Every neuron has a bias of its own, in both layers.",
        lambda i, c, budget: (budget // each - 2) // (i + c),
        credit=HALF,
    ),
    Mistake(
        "one too few",
        "One more neuron would still fit.",
        lambda *case: widest(*case) - 1,
        credit=SLIP,
    ),
    Mistake(
        "output biases added",
        "The output biases use up part of the budget, so they are taken off it.",
        lambda i, c, budget: (budget // each + c) // (i + 1 + c),
        credit=MOST,
    ),
    Mistake(
        "biases forgotten, and not rounded",
        "Every neuron has a bias too. And there is no such thing as part of a neuron.",
        lambda i, c, budget: budget / each / (i + c),
        credit=SOME,
    ),
    Mistake(
        "sizes multiplied",
        "A hidden neuron's incoming and outgoing weights are added, not multiplied.",
        lambda i, c, budget: budget // each // (i * c),
        credit=MISUNDERSTANDING,
    ),
]
CREDITS = {"bias left out of the count": SOME}

r"""Design a network to a budget

Design a network for digits of shape `<<1, side, side>>`, as a list of tuples:
`("conv", K, F, S, P)`, `("pool", F, S)`, `("relu",)` and `("dense", neurons)`.
The rules:

- it begins with a convolution, and its one dense layer is the last, `("dense", <<classes>>)`;
- every convolution has at least <<k>> filters, and is followed by `("relu",)`;
- every window has $S \le F \le 3$;
- a neuron of the last convolution has a receptive field at least <<side>> pixels wide;
- it has at most <<most_parameters:,>> parameters, and at most <<most_connections:,>> connections in its convolutional and dense
  layers.

Any such network will pass. Work out its figures as you go.
"""

from itertools import pairwise
from math import prod

from cnnlab.checks import Wrong
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any
from cnnlab.shapes import check_int, receptive_field

POINTS = 3
DIFFICULTY = 3
side = vary(28, [24, 26, 28, 30])
k = vary(8, [4, 6, 10, 12])
classes = vary(10, range(3, 10))
ANSWER = [("conv", k, 3, 2, 1), ("relu",)] * 4 + [("pool", 2, 2), ("dense", classes)]
sides = [-(-side // 2**n) for n in range(5)]
costs = [10 * k, *[(9 * k + 1) * k] * 3, (k + 1) * classes]
work = sum(cost * n * n for cost, n in zip(costs, [*sides[1:], 1]))
most_parameters = (sum(costs) // 100 + 1) * 100
most_connections = (work // 5000 + 1) * 5000


SOLUTION = """
halve = [("conv", <<k>>, 3, 2, 1), ("relu",)]
budget_network = halve * 4 + [("pool", 2, 2), ("dense", <<classes>>)]
"""

WHY = """
Each layer halves the size, which runs <<tuple(sides)>>, and doubles the jump, so the field grows 3, 7,
15, 31. The first convolution costs <<costs[0]>> parameters and the other three <<costs[1]:,>> each. A dense
layer on the 2×2×<<k>> volume would cost <<(4 * k + 1) * classes>>, so a pooling first takes it to 1×1×<<k>>, for
<<costs[-1]>>. The totals are <<sum(costs):,>> parameters and <<work:,>> connections. At stride 1, the first
layer alone would have had <<costs[0] * side * side:,>>.
"""

HINTS = [
    f"What does one 3 by 3 layer from {k} channels to {k} cost? How many can you afford?",
    "Stride early: it cuts the connections, and makes the receptive field grow.",
    "Shrink the last volume before the dense layer reads it.",
]

SETTINGS = {"conv": "KFSP", "pool": "FS", "relu": "", "dense": ["neurons"]}

steps = borrow("trace_network").steps


def is_layer(layer):
    try:
        kind, *settings = layer
        for name, value in zip(SETTINGS[kind], settings, strict=True):
            check_int(value, name, least=0 if name == "P" else 1)
    except (KeyError, TypeError, ValueError):
        return False
    return True


def read_layers(answer):
    if not isinstance(answer, list | tuple) or not 0 < len(answer) <= 100:
        raise Wrong(None, 'The answer should be a list of layers, such as [("relu",), ...].')
    answer = [
        ("relu",) if isinstance(layer, str) and layer == "relu" else layer for layer in answer
    ]
    unreadable = [layer for layer in answer if not is_layer(layer)]
    if unreadable:
        is_mostly_readable = len(answer) > 2 * len(unreadable) + 2
        raise Wrong(
            "not a layer",
            f'{unreadable[0]!r} is not a layer. Write ("conv", K, F, S, P), ("pool", F, S), '
            '("dense", neurons) or ("relu",), using whole numbers.',
            credit=SOME if is_mostly_readable else 0,
        )
    return [(kind, *map(int, settings)) for kind, *settings in answer]


def windows_of(layers):
    """Yield (kind, F, S) for each convolution and pooling."""
    for kind, *settings in layers:
        if kind in ("conv", "pool"):
            yield kind, *(settings[1:3] if kind == "conv" else settings)


def last_field(layers):
    """Return the receptive field of the last convolution."""
    windows = list(windows_of(layers))
    last = max(i for i, (kind, _, _) in enumerate(windows) if kind == "conv")
    return receptive_field([(f, s) for _, f, s in windows[: last + 1]])


def broken_layer_rules(layers):
    kinds = [layer[0] for layer in layers]
    if kinds[0] != "conv" or layers[-1] != ("dense", classes) or kinds.count("dense") > 1:
        message = f'Begin with a convolution, and end in the one ("dense", {classes}).'
        yield Wrong("wrong ends", message, credit=MOST)
    convolutions = [(layer, after) for layer, after in pairwise(layers) if layer[0] == "conv"]
    if any(after != ("relu",) for _, after in convolutions):
        yield Wrong("ReLU left out", 'Each convolution must be followed by ("relu",).', credit=SLIP)
    if any(layer[1] < k for layer, _ in convolutions):
        yield Wrong("too few filters", f"Each convolution needs {k} filters or more.", credit=HALF)
    largest = max(f for _, f, _ in windows_of(layers))
    if largest > 3:
        credit = HALF if largest <= 7 else SOME  # a huge window avoids the question
        yield Wrong("window too large", "One layer has an F above the limit of 3.", credit=credit)
    if any(s > f for _, f, s in windows_of(layers)):
        yield Wrong("stride too large", "One layer has an S above its F.", credit=MOST)


def credit_for_field(field):
    """Return less for a smaller field, since a network that sees little meets the budget easily."""
    for share, credit in (0.9, SLIP), (0.5, MOST), (0.25, HALF):
        if field > share * side:
            return credit
    return MISUNDERSTANDING


def count_costs(layers):
    """Return the parameters and the connections. Raises ValueError if a window does not fit."""
    rows = [(out, weights + 1) for out, weights in steps((1, side, side), layers) if weights]
    parameters = sum(out[0] * inputs for out, inputs in rows)
    connections = sum(prod(out) * inputs for out, inputs in rows)
    return parameters, connections


def missed_budgets(layers):
    try:
        parameters, connections = count_costs(layers)
    except ValueError as error:
        yield Wrong("does not fit", str(error), credit=HALF)
        return
    if parameters > most_parameters:
        message = f"It has {parameters:,} parameters. How many of them are in the head?"
        yield Wrong("too many parameters", message, credit=MOST)
    if connections > most_connections:
        message = f"It has {connections:,} connections. The early, wide layers do most of the work."
        yield Wrong("too many connections", message, credit=MOST)


def judge(answer, rng):
    layers = read_layers(answer)
    if not any(layer[0] == "conv" for layer in layers):
        raise Wrong("wrong ends", "Begin with a convolution.")
    faults = list(broken_layer_rules(layers))
    field = last_field(layers)
    if field < side:
        message = f"Its last convolution sees {field} pixels across. A stride speeds the growth of every later layer."
        faults.append(Wrong("sees too little", message, credit=credit_for_field(field)))
    reject_if_any([*faults, *missed_budgets(layers)])
    parameters, connections = count_costs(layers)
    return (
        f"It has {parameters:,} parameters and {connections:,} connections, "
        f"and its last convolution sees {field} pixels across."
    )

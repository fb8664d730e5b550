"""The starting weights

Make the network's ten arrays, with the names and shapes in the table at the top. Draw the weights
by He's rule, from `np.random.default_rng(seed)`. Start the biases at zero.

Arrays of type `np.float32` will train faster than NumPy's usual `float64`, but either will pass.
"""

import numpy as np

from cnnlab.checks import Wrong
from cnnlab.checks.credit import HALF, MOST, SLIP
from cnnlab.checks.form import borrow
from cnnlab.checks.judging import reject_if_any

POINTS = 2
DIFFICULTY = 1


def own_start(seed):
    """Return a dict with the keys "conv1.weight", "conv1.bias", ... "dense3.bias"."""
    shapes = {
        "conv1": (6, 1, 5, 5),
        "conv2": (16, 6, 5, 5),
        "dense1": (120, 256),
        "dense2": (84, 120),
        "dense3": (10, 84),
    }
    rng = np.random.default_rng(seed)
    params = {}
    for name, shape in shapes.items():
        fan_in = np.prod(shape[1:])
        params[f"{name}.weight"] = rng.normal(0, np.sqrt(2 / fan_in), shape).astype(np.float32)
        params[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    return params


WHY = """
A neuron's fan-in is the number of its weights, which is everything in the shape after the first
axis. That is 25 and 150 for the convolutions, and 256, 120 and 84 for the dense layers.
"""

HINTS = [
    "He's rule gives the standard deviation from the fan-in: the number of inputs to one neuron.",
    "A filter reads all of its input's channels, so they count in its fan-in.",
]

shared = borrow("_set")
FORBIDDEN = shared.READY_MADE


def fan_in(shape):
    return np.prod(shape[1:])


FAN_IN = "The fan-in is the number of weights that one neuron has: all of the shape after its first axis."
RULES = [  # wrong rules for a layer's standard deviation
    (
        "variance for deviation",
        "2 / fan-in is the variance. rng.normal takes its square root.",
        lambda shape: 2 / fan_in(shape),
    ),
    (
        "the 2 left out",
        "That would suit a linear layer. ReLU silences half of the signal.",
        lambda shape: fan_in(shape) ** -0.5,
    ),
    (
        "2 outside the root",
        "He's rule sets the variance, so the 2 is under the root too.",
        lambda shape: 2 * fan_in(shape) ** -0.5,
    ),
    ("window left out of the fan-in", FAN_IN, lambda shape: (2 / shape[1]) ** 0.5),
    (
        "depth left out of the fan-in",
        FAN_IN,
        lambda shape: (2 / fan_in(shape[1:] if shape[2:] else shape)) ** 0.5,
    ),
    ("fan-out for fan-in", FAN_IN, lambda shape: (2 / shape[0]) ** 0.5),
    ("fan-out for fan-in", FAN_IN, lambda shape: (2 * shape[1] / np.prod(shape)) ** 0.5),
    ("all the layer's weights counted", FAN_IN, lambda shape: (2 / np.prod(shape)) ** 0.5),
    (
        "Glorot's rule",
        "This uses the fan-out too. He's rule uses the fan-in alone.",
        lambda shape: (2 / (fan_in(shape) + np.prod(shape) / shape[1])) ** 0.5,
    ),
    *(
        (
            "one size for every layer",
            "By He's rule, each layer's size depends on its fan-in.",
            lambda shape, size=size: size,
        )
        for size in (1, 0.1, 0.01)
    ),
]
# Any other wrong rule keeps MOST.
RULE_CREDITS = {"one size for every layer": HALF, "Glorot's rule": HALF, "the 2 left out": SLIP}


def spread(starts, name):
    return np.std([start[f"{name}.weight"] for start in starts])


def follows(starts, rule):
    """Return whether every layer's weights have the standard deviation that a rule gives."""
    ratios = [spread(starts, name) / rule(shape) for name, shape in shared.WEIGHTS.items()]
    return all(0.88 < ratio < 1.12 for ratio in ratios)


def size_fault(starts):
    """Return what is wrong with the weights' mean or standard deviation, if anything is."""
    for name, shape in shared.WEIGHTS.items():
        drawn = np.array([start[f"{name}.weight"] for start in starts])
        if not np.ptp(drawn):
            return Wrong("equal weights", f"{name}'s neurons start alike, so they will stay alike.")
        if abs(drawn.mean()) > 0.2 * drawn.std():
            message = f"{name}'s weights should have a mean of 0."
            return Wrong("weights not centred", message, credit=HALF)
        ratio = drawn.std() / np.sqrt(2 / fan_in(shape))
        if 0.88 < ratio < 1.12:
            continue
        for slip, message, rule in RULES:
            if follows(starts, rule):
                return Wrong(slip, message, credit=RULE_CREDITS.get(slip, MOST))
        return Wrong(
            "weights of the wrong size",
            f"The standard deviation of {name}'s weights is {ratio:.2g} times what He's rule "
            "gives. Check the fan-in, the 2 and the square root.",
            credit=MOST,
        )
    return None


def seed_fault(answer, starts):
    """Return what is wrong with the use of the seed, if anything is."""
    again = [shared.as_parameters(answer(7))["conv1.weight"] for _ in range(2)]
    if not np.array_equal(*again):
        message = "The same seed gives different weights. Pass it to default_rng."
        return Wrong("seed not used", message, credit=SLIP)
    for name in shared.WEIGHTS:
        drawn = np.array([start[f"{name}.weight"] for start in starts])
        if np.ptp(drawn) and not np.ptp(drawn, axis=0).any():
            message = f"{name} gets the same weights from every seed."
            return Wrong("seed ignored", message, credit=SLIP)
    return None


def bias_fault(starts):
    if any(start[f"{name}.bias"].any() for start in starts for name in shared.WEIGHTS):
        return Wrong("biases not zero", "The biases should start at zero.", credit=SLIP)
    return None


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of a seed.")
    # Ten networks, so that even conv1 has enough weights to show their size.
    starts = [shared.as_parameters(answer(int(seed))) for seed in rng.choice(1000, 10, False)]
    faults = [bias_fault(starts), seed_fault(answer, starts), size_fault(starts)]
    reject_if_any(filter(None, faults))
    return "All five layers start at the right size."

"""Rescue a deep network

The network below has 20 residual blocks and He initialisation, but no batch normalisation. It does
not survive its first few steps. Run it, and see.

Rescue it by changing nothing but its *starting weights*. Yours are put into the same
network, which is trained by `train_briefly`. It must then get **at least 55%** of 500 other images
right, and every block must take part in the learning. Any start that does so will pass. So short a
run is partly luck, so a near miss is tried again with two other seeds.

Measure before you mend. `model.activations(model.prepare(clothes[:32]))` lists the input and then
every layer's output.
"""

from typing import NamedTuple

import numpy as np

import cnnlab
from cnnlab import nn
from cnnlab.checks import Wrong
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.data.collages import load_fashion

POINTS = 4
DIFFICULTY = 2
REPAIR = True
TARGET = 0.55
NEARLY = 0.4
shared = borrow("_shared")


def deep_network(seed):
    layers = [nn.Conv(12, 6, stride=4, padding=1), nn.ReLU()]
    for _ in range(20):
        f = [nn.Conv(12, 3, padding=1), nn.ReLU(), nn.Conv(12, 3, padding=1)]
        layers += [nn.Residual(f), nn.ReLU()]
    return nn.Sequential([*layers, nn.Flatten(), nn.Dense(10)], seed=seed)


def train_briefly(model, seed=0):
    """Train for 50 steps. Return the validation accuracy, or 0 if the numbers overflow."""
    (images, labels), _ = load_fashion()
    sgd = nn.SGD(0.02, momentum=0.9)
    try:
        cnnlab.fit(model, images[:1600], labels[:1600], 1, 32, seed, optimizer=sgd, progress=False)
        return model.accuracy(images[8000:8500], labels[8000:8500])
    except FloatingPointError:
        return 0


GIVEN = f"""from cnnlab import nn
from cnnlab.data.collages import load_fashion


{shared.source_of(deep_network, train_briefly)}


(clothes, _), _ = load_fashion()
print("some parameters:", *list(deep_network(0).parameters)[:6])
print("accuracy:", train_briefly(deep_network(0)) or "none, for its numbers overflowed")"""


def steady_start(seed):
    """Make a deep_network(seed), and change its weights. Return dict(model.parameters)."""
    model = deep_network(seed)
    for layer in model.layers:
        if isinstance(layer, nn.Residual):
            layer.layers[-1].weight[:] = 0  # the block begins as an exact copy
    return dict(model.parameters)


WHY = r"""
He initialisation makes $f(x)$ about as large as $x$. That is right for a plain stack, but a
residual block *adds* the two, so the magnitude grows by a steady factor in every block, and twenty
blocks make it hundreds or thousands of times too large. The cure is to make each $f$ start small. There is no
$\gamma$ here, so the zero start falls to the block's last convolution. Halving both convolutions
works too. Zeroing *both* does not: each one's gradient is then multiplied by the other's zeros, and
the network stays shallow for ever.
"""

HINTS = [
    "Print the root mean square of each layer's output. By what factor does it change in a block?",
    "A block adds f(x) to x. What would f have to give, for the magnitude to stay as it is?",
    "The chapter set each block's last gamma to zero. What comes last in these blocks?",
]


def growth(model):
    """Return how many times larger the activations are after the blocks than before them."""
    (images, _), _ = load_fashion()
    values = model.activations(model.prepare(images[:32]))
    return np.linalg.norm(values[-3]) / np.linalg.norm(values[2])


class Run(NamedTuple):
    accuracy: float
    growth: float
    stuck: list[str]  # the names of the weights that never moved
    changed: list[str]  # the names of the arrays that do not start as they were given


def trial_run(answer, seed):
    model = shared.with_parameters(deep_network(seed), answer(seed))
    start = model.parameters.copy()
    given = deep_network(seed).parameters
    changed = [name for name in start if not np.array_equal(start[name], given[name])]
    factor = growth(model)
    accuracy = train_briefly(model, seed)
    weights = [name for name in start if name.endswith("weight")]
    stuck = [name for name in weights if np.array_equal(start[name], model.parameters[name])]
    return Run(accuracy, factor, stuck, changed)


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of a seed.")
    runs = [trial_run(answer, seed=0)]
    if NEARLY <= runs[0].accuracy < TARGET:
        runs += [trial_run(answer, seed) for seed in (1, 2)]
    accuracy, factor, stuck, changed = max(runs)
    report = f"It gets {accuracy:.0%} right." if accuracy else "Its numbers overflow."
    if not changed:
        raise Wrong(
            "weights unchanged",
            f"{report} These are the weights that it had. `w = w * 2` makes a new array, while `w *= 2` changes the model's own.",
        )
    if NEARLY <= accuracy < TARGET and not stuck:
        raise Wrong(
            "does not learn",
            f"{report} It survives, which is most of the cure. Could each block start closer "
            "still to a copy of its input?",
            credit=SLIP,
        )
    if accuracy < TARGET and factor > 5:
        in_blocks = any(name.startswith("residual") and name.endswith("weight") for name in changed)
        raise Wrong(
            "activations explode",
            f"{report} At the start, the blocks multiply the magnitude of the activations by "
            f"{factor:,.0f}. Changing a layer before or after them cannot undo that.",
            credit=SOME if in_blocks else MISUNDERSTANDING,
        )
    if accuracy < TARGET:
        raise Wrong(
            "does not learn",
            f"{report} The blocks no longer make the activations explode. Does the picture still "
            "get through the first layer, and do its filters still differ?",
            credit=SOME if np.isfinite(factor) else 0,  # with no signal at all, it is 0 / 0
        )
    if stuck:
        raise Wrong(
            "blocks never learn",
            f"{report} But {len(stuck)} arrays of weights never moved, and {stuck[0]} is one of "
            "them. What multiplies its gradient?",
            credit=HALF,
        )
    return f"{report} All 42 layers are learning, with no normalisation at all."

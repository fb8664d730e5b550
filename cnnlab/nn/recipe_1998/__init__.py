"""Training LeNet-5 as its paper did: stochastic diagonal Levenberg-Marquardt.

One pattern at a time, each parameter steps by eta / (mu + h) times its gradient, where h is the
loss's curvature along it. docs/lenet5.md lists what is the paper's and what is our guess.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cnnlab.fast.threads import cores
from cnnlab.nn.augment import RandomWarp
from cnnlab.nn.lenet import RBF, lenet5
from cnnlab.nn.recipe_1998.curvature import curvature
from cnnlab.nn.recipe_1998.one_pattern import OnePattern, flatten, penalty
from cnnlab.nn.sequential import Sequential
from cnnlab.nn.train import History
from cnnlab.ops.arrays import Array
from cnnlab.ops.losses import class_labels
from cnnlab.progress import progress_bar
from cnnlab.shapes import whole

# The paper's numbers.
ETA = [0.0005] * 2 + [0.0002] * 3 + [0.0001] * 3 + [0.00005] * 4 + [0.00001] * 8  # one a pass
MU = 0.02
SAMPLE = 500  # patterns from which h is estimated

# Ours. docs/lenet5.md says which were compared on validation digits, and with what.
STEP_SCALE = 0.1  # twice this with distortions, which are harder to overfit
WARM_UP = 10_000  # patterns
DISTORTIONS = RandomWarp(shift=1.5, scale=0.08, squeeze=0.08, shear=0.15)
TEMPERATURE = 10.0  # for `probabilities` only: it plays no part in training

GROUP = 1000  # patterns that are prepared together; they still update the weights one by one


def fit_1998(
    model: Sequential,
    images: ArrayLike,
    labels: ArrayLike,
    epochs: int = len(ETA),
    seed: int = 0,
    *,
    distort: bool = False,
    step_scale: float | None = None,
    warm_up: int = WARM_UP,
    after_epoch: Callable[[History], None] | None = None,
    progress: bool = True,
) -> History:
    """Train a `lenet5()` in place, for the first `epochs` passes of the paper's schedule.

    The steps grow from nothing during the first `warm_up` patterns, while h is estimated often:
    in a new network h is almost zero, and says nothing of how steep the loss is about to become.
    With step_scale=1 and warm_up=0 the steps are the paper's, and the network saturates.
    """
    output, plan = model.layers[-1], lenet5()
    if not isinstance(output, RBF) or model.shapes != plan.shapes:
        raise ValueError("fit_1998 trains only cnnlab.lenet5(). For other models, use cnnlab.fit.")
    if described := getattr(images, "described", None):
        model.take_over(*described)
    images = model.batch(images)
    labels = class_labels(labels, len(images), 10)
    network, history, rng = OnePattern(model), History(), np.random.default_rng(seed)
    output.temperature = TEMPERATURE
    if step_scale is None:
        step_scale = 2 * STEP_SCALE if distort else STEP_SCALE
    order, seen = rng.permutation(len(images)), 0  # the same order in every pass
    total = whole(epochs, "epochs") * len(images)
    with progress_bar(total, "Training", progress) as show, cores(1):
        for epoch in range(epochs):
            eta, loss, right = step_scale * ETA[min(epoch, len(ETA) - 1)], 0.0, 0
            warps = np.random.default_rng([seed, 1 + epoch % 10])  # nine copies, and the originals
            for start in range(0, len(images), GROUP):
                chosen = order[start : start + GROUP]
                if start == 0 or seen <= warm_up:
                    sample = model.prepare(images[rng.choice(len(images), SAMPLE)])
                    ramp = min(1, (seen + len(chosen)) / max(warm_up, 1))
                    steps = ramp * eta / (MU + flatten(curvature(model, sample)))
                group, truth = images[chosen], labels[chosen]
                if distort and epoch % 10 != 9:
                    group = DISTORTIONS(group, warps)
                distances = _learn(network, model.prepare(group), truth, steps)
                history.batch_loss.append(float(penalty(distances, truth).mean()))
                if not math.isfinite(history.batch_loss[-1]):
                    raise FloatingPointError(
                        f"Training blew up after {seen:,} patterns: the loss is NaN. "
                        f"Start again with a step_scale below {step_scale:g}."
                    )
                loss += history.batch_loss[-1] * len(chosen)
                right += int((distances.argmin(axis=1) == truth).sum())
                show(seen := seen + len(chosen), f"pass {epoch + 1} of {epochs}")
            history.loss.append(loss / len(images))
            history.accuracy.append(right / len(images))
            if after_epoch is not None:
                after_epoch(history)
    return history


def _learn(network: OnePattern, inputs: Array, labels: Array, steps: Array) -> Array:
    """Update the weights once for each input. Return the distances (N, 10) seen on the way."""
    distances = []
    for x, label in zip(np.ascontiguousarray(inputs), labels.tolist()):
        distances.append(network.backpropagate(x, label))
        network.gradient *= steps
        network.weights -= network.gradient
    return np.array(distances)

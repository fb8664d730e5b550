"""Training LeNet-5 as its paper did: stochastic diagonal Levenberg-Marquardt.

One pattern at a time, each parameter steps by eta / (mu + h) times its gradient, where h is the
loss's curvature along it. docs/lenet5.md lists what is the paper's and what is our guess.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cnnlab.fast.threads import all_cores
from cnnlab.nn.augment import RandomWarp
from cnnlab.nn.dataset import Dataset
from cnnlab.nn.history import History
from cnnlab.nn.lenet import lenet5
from cnnlab.nn.lenet_layers import RBF
from cnnlab.nn.recipe_1998.curvature import curvature
from cnnlab.nn.recipe_1998.one_pattern import OnePattern, flatten, penalty
from cnnlab.nn.sequential import Sequential
from cnnlab.nn.task import prepare_task
from cnnlab.ops.arrays import Array
from cnnlab.progress import progress_bar
from cnnlab.shapes import check_positive_int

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
    images: ArrayLike | Dataset,
    labels: ArrayLike | None = None,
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
    output = model.layers[-1]
    if not isinstance(output, RBF) or model.shapes != lenet5().shapes:
        raise ValueError("fit_1998 trains only cnnlab.lenet5(). For other models, use cnnlab.fit.")
    epochs = check_positive_int(epochs, "epochs")
    task = prepare_task(model, images, labels)
    count = len(task.images)
    output.temperature = TEMPERATURE
    if step_scale is None:
        step_scale = 2 * STEP_SCALE if distort else STEP_SCALE

    network = OnePattern(model)
    history = History()
    rng = np.random.default_rng(seed)
    order = rng.permutation(count)  # the same order in every pass
    seen = 0
    with progress_bar(epochs * count, "Training", progress) as show, all_cores():
        for epoch in range(epochs):
            eta = step_scale * ETA[min(epoch, len(ETA) - 1)]
            warps = np.random.default_rng([seed, 1 + epoch % 10])  # nine copies, and the originals
            total_loss = 0.0
            total_right = 0
            for start in range(0, count, GROUP):
                chosen = order[start : start + GROUP]
                if start == 0 or seen <= warm_up:
                    sample = model.prepare(task.images[rng.choice(count, SAMPLE)])
                    ramp = min(1, (seen + len(chosen)) / max(warm_up, 1))
                    steps = ramp * eta / (MU + flatten(curvature(model, sample)))
                group = task.images[chosen]
                truth = task.targets[chosen]
                if distort and epoch % 10 != 9:
                    group = DISTORTIONS(group, warps)
                distances = _learn(network, model.prepare(group), truth, steps)
                loss = float(penalty(distances, truth).mean())
                if not math.isfinite(loss):
                    raise FloatingPointError(
                        f"Training blew up after {seen:,} patterns: the loss is NaN. "
                        f"Start again with a step_scale below {step_scale:g}."
                    )
                history.batch_loss.append(loss)
                total_loss += loss * len(chosen)
                total_right += int((distances.argmin(axis=1) == truth).sum())
                seen += len(chosen)
                show(seen, f"pass {epoch + 1} of {epochs}")
            history.loss.append(total_loss / count)
            history.accuracy.append(total_right / count)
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

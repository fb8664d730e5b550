"""One minibatch's loss and gradients: a forward pass, the loss, and a backward pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from cnnlab.fast.threads import all_cores, share
from cnnlab.nn.backprop import parameter_gradients, train_forward
from cnnlab.nn.base import Layer
from cnnlab.nn.sequential import Sequential
from cnnlab.nn.speedups import PART, can_train_in_parts, for_training
from cnnlab.nn.task import Task
from cnnlab.ops.arrays import Array


class BatchResult(NamedTuple):
    """What one minibatch gave."""

    loss: float
    right: float  # how many of its images had the right class
    grads: dict[str, Array]


@contextmanager
def gradient_function(
    model: Sequential, task: Task, batch_size: int, rng: Generator
) -> Iterator[Callable[[Array, Array], BatchResult]]:
    """Give a function from a minibatch's (images, targets) to its `BatchResult`.

    Where the layers and the loss allow, the minibatch is cut into parts that run side by side.
    If it stays whole, each layer shares out its own work.
    """
    layers = for_training(model.layers)
    first = next((i for i, layer in enumerate(layers) if _learns(layer)), 0)
    in_parts = task.loss_is_a_mean and all(can_train_in_parts(layer) for layer in layers)
    size = PART if in_parts else batch_size

    def of_part(images: Array, targets: Array, fraction: float) -> BatchResult:
        output, steps = train_forward(layers, model.preparation(images), rng)
        scores = model.as_scores(output)
        loss, grad = task.loss_and_gradient(scores, targets)
        grads = parameter_gradients(steps[first:], model.as_scores(fraction * grad))
        return BatchResult(fraction * loss, task.count_right(scores, targets), grads)

    def of_minibatch(images: Array, targets: Array) -> BatchResult:
        def run(start: int) -> BatchResult:
            part = slice(start, start + size)
            return of_part(images[part], targets[part], len(images[part]) / len(images))

        return _total(share(run, range(0, len(images), size)))

    # The monitor explains an overflow better than NumPy's warning does.
    with all_cores(), np.errstate(all="ignore"):
        yield of_minibatch


def _total(parts: list[BatchResult]) -> BatchResult:
    """Add up the results of a minibatch's parts."""
    loss, right, grads = parts[0]
    for part in parts[1:]:
        loss += part.loss
        right += part.right
        for name, grad in part.grads.items():
            grads[name] += grad
    return BatchResult(loss, right, grads)


def _learns(layer: Layer) -> bool:
    """Must the backward pass reach this layer?

    One that keeps another layer as an attribute counts too, so that the backward pass can report
    weights that are missing from its `params`, and would never be trained.
    """
    if layer.frozen:
        return False
    held = [value for value in vars(layer).values() if isinstance(value, Layer)]
    return any(candidate.trainable for candidate in [layer, *held])

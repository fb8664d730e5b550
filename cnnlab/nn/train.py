"""The training loop: shuffle, take a minibatch, find the gradient, step."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cnnlab import ops
from cnnlab.fast.order import pooling_first
from cnnlab.fast.threads import in_parts
from cnnlab.nn.base import Layer, Parameters
from cnnlab.nn.blocks import Block, backpropagate
from cnnlab.nn.optim import SGD, Adam, one_cycle
from cnnlab.nn.sequential import Sequential
from cnnlab.ops.arrays import Array, numbers
from cnnlab.progress import progress_bar
from cnnlab.shapes import whole

Augment = Callable[[Array, Generator], Array]


@dataclass(repr=False)
class History:
    """What happened in training. `accuracy` is measured during each epoch, as the weights move."""

    batch_loss: list[float] = field(default_factory=list)
    loss: list[float] = field(default_factory=list)
    accuracy: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<History: epochs={len(self.loss)}, steps={len(self.batch_loss)}>"


def fit(
    model: Sequential,
    images: ArrayLike,
    labels: ArrayLike,
    epochs: int = 1,
    batch_size: int = 64,
    seed: int = 0,
    *,
    optimizer: SGD | Adam | None = None,
    schedule: Callable[[float], float] = one_cycle,
    augment: Augment | None = None,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    after_epoch: Callable[[History], None] | None = None,
    progress: bool = True,
) -> History:
    """Train `model` in place to lower the softmax cross-entropy of its scores; Adam by default.

    `schedule` maps the fraction of training done to a scale for the learning rate. `augment` gets
    each minibatch (N, C, H, W) and returns an altered one. `validation` is (images, labels) to
    score after each epoch. The same seed gives the same model on the same machine.
    """
    images, labels = _checked(model, images, labels, validation)
    starts = range(0, len(images), whole(batch_size, "batch_size"))
    steps = whole(epochs, "epochs") * len(starts)
    optimizer, history, rng = optimizer or Adam(), History(), np.random.default_rng(seed)
    network = Block(pooling_first(model.layers))

    with progress_bar(steps, "Training", progress) as show:
        for epoch in range(1, epochs + 1):
            params, total_loss, total_right = network.trainable, 0.0, 0
            before = {name: w.copy() for name, w in (model.parameters | model.state).items()}
            order = rng.permutation(len(images))
            with in_parts(_gradients(model, network, rng), network, batch_size) as minibatch:
                for start in starts:
                    chosen = order[start : start + batch_size]
                    batch = _augmented(model, images[chosen], augment, rng)
                    loss, right, grads = minibatch(batch, labels[chosen])
                    optimizer.step(params, grads, schedule(len(history.batch_loss) / steps))
                    history.batch_loss.append(loss)
                    if not math.isfinite(loss):
                        break
                    total_loss, total_right = total_loss + loss * len(chosen), total_right + right
                    mean = total_loss / (start + len(chosen))
                    show(len(history.batch_loss), f"epoch {epoch} of {epochs}, loss {mean:.3f}")
            if not (math.isfinite(loss) and all(np.isfinite(w).all() for w in params.values())):
                model.set_arrays(before)
                raise FloatingPointError(
                    f"Training blew up at step {len(history.batch_loss)} of {steps}: the loss or "
                    f"the weights became NaN or infinite (the loss began at "
                    f"{history.batch_loss[0]:.3g}). The learning rate, {optimizer.lr:g}, is "
                    f"probably too large: try a new optimiser with lr={optimizer.lr / 10:g}. "
                    f"The model is back where it was before epoch {epoch}."
                )
            history.loss.append(total_loss / len(images))
            history.accuracy.append(total_right / len(images))
            if validation is not None:
                history.validation_accuracy.append(model.accuracy(*validation))
            if after_epoch is not None:
                after_epoch(history)
    return history


def _gradients(model: Sequential, network: Block, rng: Generator) -> Callable[..., object]:
    """A function that gives the loss, the number right and the gradients of part of a minibatch."""
    # Nothing needs the gradient at the input of the first layer that learns.
    first = next(i for i, layer in enumerate(network.layers) if _means_to_learn(layer))

    def of_part(images: Array, labels: Array, share: float) -> tuple[float, int, Parameters]:
        output, steps = network.train_forward(model.preparation(images), rng)
        scores = model.as_scores(output).reshape(len(labels), -1)
        loss = share * ops.softmax_cross_entropy(scores, labels)
        grad = share * ops.softmax_cross_entropy_backward(scores, labels)
        _, grads = backpropagate(steps[first:], model.as_scores(grad).reshape(output.shape), False)
        return loss, int(np.count_nonzero(scores.argmax(axis=1) == labels)), grads

    return of_part


def _means_to_learn(layer: Layer) -> bool:
    """A layer of your own that holds another counts, so that what it leaves out is reported."""
    held = [x for x in vars(layer).values() if isinstance(x, Layer) and x.trainable]
    return bool(layer.trainable or (held and not layer.frozen))


def _augmented(model: Sequential, images: Array, augment: Augment | None, rng: Generator) -> Array:
    if augment is None:
        return images
    altered = numbers(augment(images, rng), "What augment returns")
    became_floats = images.dtype.kind in "iu" and altered.dtype.kind == "f"
    if became_floats and altered.max() > max(2, images.max() / 64):
        raise ValueError(
            f"augment turned {images.dtype} images into floats that reach {altered.max():.4g}, but "
            "floats must run from 0 to 1. Divide its result by 255."
        )
    if len(altered := model.batch(altered)) != len(images):
        raise ValueError(f"augment gave {len(altered)} images for {len(images)}. Give one each.")
    return altered


def _checked(
    model: Sequential,
    images: ArrayLike,
    labels: ArrayLike,
    validation: tuple[ArrayLike, ArrayLike] | None,
) -> tuple[Array, Array]:
    """The images as a batch and the labels as numbers. A mistake shows now, not an epoch later."""
    described = getattr(images, "described", None)  # by `read_dataset`
    images, labels, classes = model.batch(images), np.asarray(labels), len(model.class_names)
    if math.prod(model.shapes[-1]) != classes:
        raise ValueError(
            f"fit needs one score a class, but the model's output is {model.shapes[-1]}. "
            "End it with Flatten() and Dense(classes)."
        )
    model.check_arrays()
    if not Block(model.layers).trainable:
        raise ValueError("There is nothing to train: every layer is frozen or has no parameters.")
    if labels.dtype.kind in "OSUT" and model.class_names == list(map(str, range(classes))):
        names = np.unique(np.array(labels.tolist(), str)).tolist()
        if len(names) == classes and set(names) != set(model.class_names):
            model.class_names[:] = names  # a model with no names of its own takes the labels'
    if validation is not None:
        model.class_numbers(validation[1], len(model.batch(validation[0])))
    numbered = model.class_numbers(labels, len(images))
    if described:
        model.take_over(described[0], described[1] if labels.dtype.kind in "iu" else ())
    return images, numbered

"""The losses that `fit` can lower. Each turns (output, targets) into (loss, gradient at output)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cnnlab.ops.arrays import Array, floats, numbers
from cnnlab.ops.losses import class_labels, log_softmax
from cnnlab.shapes import Shape

Loss = Callable[[Array, Array], tuple[float, Array]]


def cross_entropy(
    scores: Array, labels: ArrayLike, class_weights: ArrayLike | None = None
) -> tuple[float, Array]:
    """Return the mean of -log(the right class's probability), and its gradient at the scores.

    Args:
        scores: (N, classes), before the softmax.
        labels: (N,), the index of each image's class.
        class_weights: (classes,), by which to multiply the loss of each image of that class.
    """
    rows = floats(scores, "scores").reshape(len(scores), -1)
    labels = class_labels(labels, *rows.shape)
    right = np.arange(len(labels)), labels
    log_probabilities = log_softmax(rows)
    losses = -log_probabilities[right]
    grad = np.exp(log_probabilities)
    grad[right] -= 1
    if class_weights is not None:
        if np.shape(class_weights) != rows.shape[1:]:
            raise ValueError(
                f"class_weights needs one number for each of the {rows.shape[1]} classes, "
                f"but has shape {np.shape(class_weights)}."
            )
        weights = np.asarray(class_weights, rows.dtype)[labels]
        losses *= weights
        grad *= weights[:, None]
    return float(losses.mean()), (grad / len(labels)).reshape(np.shape(scores))


def pixel_cross_entropy(
    scores: Array, masks: ArrayLike, class_weights: ArrayLike | None = None
) -> tuple[float, Array]:
    """Return the cross-entropy of every pixel, averaged, and its gradient at the scores.

    Args:
        scores: (N, classes, H, W), before the softmax.
        masks: (N, H, W), the index of each pixel's class.
        class_weights: (classes,), by which to multiply the loss of each pixel of that class.
    """
    masks = check_masks(masks, np.shape(scores))
    by_pixel = np.moveaxis(scores, 1, -1)  # (N, H, W, classes): each pixel is like an image
    loss, grad = cross_entropy(by_pixel.reshape(masks.size, -1), masks.ravel(), class_weights)
    return loss, np.moveaxis(grad.reshape(by_pixel.shape), -1, 1)


def mean_squared_error(output: Array, targets: ArrayLike) -> tuple[float, Array]:
    """Return the mean of (output - targets) ** 2, and its gradient at the output.

    `targets` has the output's shape. Where that is (N, 1, ...), it may leave out the 1.
    """
    output = floats(output, "output")
    error = output - check_values(targets, output.shape).astype(output.dtype)
    return float(np.mean(error**2)), 2 * error / error.size


def check_masks(masks: ArrayLike, scores_shape: Shape) -> Array:
    """Return `masks` as class indices (N, H, W), or raise an error if they do not suit scores."""
    if len(scores_shape) != 4:
        raise ValueError(
            "A class for each pixel needs a map of scores, (N, classes, H, W), but the output is "
            f"{scores_shape}. End the model with Conv(classes, 1), and leave out Flatten and Dense."
        )
    count, classes, *size = scores_shape
    masks = np.asarray(masks)
    if masks.shape not in ((count, *size), (count, 1, *size)):
        raise ValueError(
            f"Scores of shape {scores_shape} need masks of shape {(count, *size)}, with a class "
            f"for each pixel, but they are {masks.shape}."
        )
    return class_labels(masks.ravel(), masks.size, classes).reshape(count, *size)


def check_values(targets: ArrayLike, output_shape: Shape) -> Array:
    """Return `targets` in the output's shape, or raise an error if there is not one for each."""
    targets = numbers(targets, "targets")
    if targets.ndim == len(output_shape) - 1:
        shape = (*targets.shape[:1], 1, *targets.shape[1:])
    else:
        shape = targets.shape
    if shape != output_shape:
        raise ValueError(
            f"The mean squared error needs a target for each output, but the output is "
            f"{output_shape} and the targets are {targets.shape}. For one number an image, end the "
            "model with Dense(1)."
        )
    return targets.reshape(shape)

"""Running a network's layers for less work, and on several cores. No result depends on this."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from math import prod
from typing import TypeGuard, TypeVar

import numpy as np

from cnnlab.fast import elementwise
from cnnlab.fast.fold import FoldedConv
from cnnlab.fast.threads import all_cores, share
from cnnlab.nn.activations import ReLU
from cnnlab.nn.base import Layer
from cnnlab.nn.blocks import Block, Residual, Skip
from cnnlab.nn.layers import Conv, MaxPool
from cnnlab.nn.lenet_layers import TableConv
from cnnlab.nn.modern import BatchNorm
from cnnlab.ops.arrays import Array
from cnnlab.shapes import Shape

PART = 64  # images that one thread takes in training
PIXELS_AT_A_TIME = 100_000  # in inference: about 128 digits, so memory stays flat
PHOTOS_AT_A_TIME = 8  # in the deep layers, where they share the cost of fetching the weights

Kind = TypeVar("Kind", bound=Layer)


def pooling_first(layers: list[Layer]) -> list[Layer]:
    """Return the layers with max pooling ahead of its ReLU, which then has fewer numbers to do.

    ReLU never reverses the order of two numbers, so the outputs and the gradients are the same.
    """
    ordered = list(layers)
    for i, (first, second) in enumerate(zip(layers, layers[1:])):
        if _is_exactly(first, ReLU) and _is_exactly(second, MaxPool):
            ordered[i : i + 2] = second, first
    return ordered


class _ReLUInPlace(ReLU, pure=True):
    """A ReLU that overwrites its input, after a layer that has no further use for it."""

    def forward(self, x: Array) -> Array:
        return elementwise.relu(x, in_place=True)


def for_training(layers: list[Layer]) -> list[Layer]:
    """Return layers that train the same arrays for less work.

    Convolutions may use Winograd's method. That spreads a large value's rounding error over its
    tile, but a weight's gradient is a sum over every position, and has that error anyway.
    """
    quicker: list[Layer] = []
    for layer in pooling_first(layers):
        if _is_exactly(layer, Conv):
            layer = copy(layer)
            layer.in_tiles = True
        elif _is_exactly(layer, ReLU) and quicker and type(quicker[-1]) in (Conv, BatchNorm):
            layer = _ReLUInPlace(name=layer.name)
        elif isinstance(layer, Block) and type(layer) in (Block, Residual, Skip):
            layer = copy(layer)
            layer.layers = for_training(layer.layers)
        quicker.append(layer)
    return quicker


def can_train_in_parts(layer: Layer) -> bool:
    """May a minibatch be shared among threads? Not if a layer needs to see the whole of it."""
    if type(layer) in (Block, Residual, Skip) and isinstance(layer, Block):
        return all(can_train_in_parts(inner) for inner in layer.inner)
    return layer.pure and not layer.has_training_mode


def infer(
    layers: list[Layer], shapes: list[Shape], prepare: Callable[[Array], Array], images: Array
) -> Array:
    """Return the last layer's output for `prepare(images)`, working a few images at a time.

    Photos go one by one through the early layers, where their volumes are large, and then in
    groups. `shapes` are those that enter each layer, then the output's.
    """
    few = max(1, PIXELS_AT_A_TIME // images[0].size)
    cut = _count_large_layers(shapes, images[0].size)
    if cut >= len(layers):  # there are no small layers for which to group them
        cut = 0
        group = few
    else:
        group = max(few, PHOTOS_AT_A_TIME)
    early = Block(fold(layers[:cut], len(images)))
    late = Block(fold(layers[cut:], len(images)))

    def run(part: Array) -> Array:
        pieces = _split(part, few if cut else group)
        volumes = [early.forward(prepare(piece)) for piece in pieces]
        return late.forward(np.concatenate(volumes) if len(volumes) > 1 else volumes[0])

    parts = _split(images, group)
    with all_cores():
        if len(parts) > 1 and all(layer.pure for layer in Block(layers).walk()):
            return np.concatenate(share(run, parts))
        return np.concatenate([run(part) for part in parts])


class _Folded(FoldedConv, Layer, pure=True):
    """A `FoldedConv`, as a layer that a `Block` can hold."""


def fold(layers: list[Layer], images: int) -> list[Layer]:
    """Merge each convolution with the BatchNorm and ReLU after it, for one job of `images`."""
    folded: list[Layer] = []
    for layer in pooling_first(layers):
        last = folded[-1] if folded else None
        if _is_exactly(layer, Conv) or _is_exactly(layer, TableConv):
            folded.append(_Folded(layer.weight, layer.bias, layer.settings, images))
        elif _is_exactly(layer, BatchNorm) and isinstance(last, _Folded) and not last.relu:
            last.absorb(*layer.scale_and_shift())
        elif _is_exactly(layer, ReLU) and isinstance(last, _Folded):
            last.relu = True
        elif _is_exactly(layer, ReLU) and type(last) is Residual:
            folded.append(_ReLUInPlace())
        elif _is_exactly(layer, Residual):
            folded.append(Residual(fold(layer.layers, images), fold(layer.shortcut or [], images)))
        elif _is_exactly(layer, Block) or _is_exactly(layer, Skip):
            folded.append(replace(layer, layers=fold(layer.layers, images)))
        else:
            folded.append(layer)
    return folded


def _is_exactly(layer: Layer, kind: type[Kind]) -> TypeGuard[Kind]:
    """Is the layer of this class, and not of a subclass, which might compute anything?"""
    return type(layer) is kind


def _count_large_layers(shapes: list[Shape], pixels: int) -> int:
    """Count the layers up to the last whose input is too large to be held for several images."""
    enlargement = pixels / prod(shapes[0])
    for count in range(len(shapes), 0, -1):
        if prod(shapes[count - 1]) * enlargement > 1.1 * PIXELS_AT_A_TIME:
            return count
    return 0


def _split(images: Array, size: int) -> list[Array]:
    """Cut a batch into parts of `size` images."""
    return [images[start : start + size] for start in range(0, len(images), size)]

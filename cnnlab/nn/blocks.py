"""Layers that are made of layers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.random import Generator

from cnnlab.nn.backprop import backpropagate, inference_steps, train_forward
from cnnlab.nn.base import Gradients, Layer, Window, input_for
from cnnlab.nn.named_arrays import NamedArrays
from cnnlab.ops.arrays import Array
from cnnlab.shapes import Shape, combined_window


@dataclass(eq=False)
class Block(Layer, pure=True):
    """Layers in a row, as one layer. Their arrays have names such as "conv1.weight"."""

    layers: list[Layer]

    def forward(self, x: Array) -> Array:
        for layer in self.layers:
            x = layer.forward(input_for(layer, x))
        return x

    def activations(self, x: Array) -> list[Array]:
        """Return x, followed by every layer's output."""
        values = [x]
        for layer in self.layers:
            values.append(layer.forward(input_for(layer, values[-1])))
        return values

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return backpropagate(inference_steps(self.layers, self.activations(x)), grad)

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        return train_forward(self.layers, x, rng)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        return backpropagate(cache, grad)

    @property
    def inner(self) -> list[Layer]:
        """Every layer directly inside this one."""
        return self.layers

    @property
    def params(self) -> NamedArrays:
        return NamedArrays({layer.name: layer.params for layer in self.inner})

    @property
    def state(self) -> NamedArrays:
        return NamedArrays({layer.name: layer.state for layer in self.inner})

    @property
    def trainable(self) -> NamedArrays:
        layers = [] if self.frozen else self.inner
        return NamedArrays({layer.name: layer.trainable for layer in layers})

    def build(self, shape: Shape, rng: Generator) -> Shape:
        self.name_layers()
        self.trace(shape, rng)
        return self.output_shape(shape)

    def name_layers(self) -> None:
        """Call the unnamed layers conv1, relu1, conv2 and so on."""
        _check_block(self)
        for layer in self.inner:
            taken = [other.name for other in self.inner]
            if not layer.name:
                numbered = (f"{type(layer).__name__.lower()}{number}" for number in count(1))
                layer.name = next(name for name in numbered if name not in taken)
            elif taken.count(layer.name) > 1:
                raise ValueError(
                    f"{taken.count(layer.name)} layers are called {layer.name!r}. Make a new layer "
                    "for each place: [Conv(8, 3)] * 2 lists one layer twice."
                )

    def trace(self, shape: Shape, rng: Generator | None = None) -> list[Shape]:
        """Return the shape that enters each layer, then the output's. With `rng`, build them."""
        shapes = [shape]
        for layer in self.layers:
            try:
                shape = layer.build(shape, rng) if rng else layer.output_shape(shape)
            except ValueError as error:
                message = f"Layer {layer.name} cannot take input {shape}. {error}"
                raise ValueError(message) from error
            shapes.append(shape)
        return shapes

    def output_shape(self, shape: Shape) -> Shape:
        return self.trace(shape)[-1]

    def window(self, shape: Shape) -> Window:
        windows = [layer.window(at) for layer, at in zip(self.layers, self.trace(shape))]
        down = combined_window(window[0] for window in windows)
        across = combined_window(window[1] for window in windows)
        return down, across

    def connections(self, shape: Shape) -> int:
        return sum(layer.connections(at) for layer, at in zip(self.layers, self.trace(shape)))

    def walk(self) -> Iterator[Layer]:
        yield self
        for layer in self.inner:
            yield from layer.walk()


@dataclass(eq=False)
class Residual(Block, pure=True):
    """x + layers(x). Where the layers change the shape, a `shortcut` of layers must do so too."""

    shortcut: list[Layer] | None = None

    def forward(self, x: Array) -> Array:
        main, shortcut = self.paths
        return np.add(main.forward(x), shortcut.forward(x))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        main, shortcut = self.paths
        return _add_gradients(main.backward(grad, x, y), shortcut.backward(grad, x, y))

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        y, main_steps = train_forward(self.layers, x, rng)
        around, shortcut_steps = train_forward(self.shortcut or [], x, rng)
        return y + around, (main_steps, shortcut_steps)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        main_steps, shortcut_steps = cache
        return _add_gradients(backpropagate(main_steps, grad), backpropagate(shortcut_steps, grad))

    @property
    def paths(self) -> tuple[Block, Block]:
        """The main path and the shortcut. A path with no layers passes x on unchanged."""
        return Block(self.layers), Block(self.shortcut or [])

    @property
    def inner(self) -> list[Layer]:
        if isinstance(self.layers, Layer) or isinstance(self.shortcut, Layer):
            raise TypeError("A Residual's layers and shortcut are lists: put each in [brackets].")
        return [*self.layers, *(self.shortcut or [])]

    def build(self, shape: Shape, rng: Generator) -> Shape:
        self.name_layers()
        main, shortcut = (path.trace(shape, rng)[-1] for path in self.paths)
        if main != shortcut:
            raise ValueError(
                f"Its layers give {main} and its shortcut gives {shortcut}, which cannot be added. "
                f"Pad the convolutions, or give it shortcut=[Conv({main[0]}, 1, stride=...)]."
            )
        return main

    def connections(self, shape: Shape) -> int:
        return sum(path.connections(shape) for path in self.paths)


class Skip(Block, pure=True):
    """U-Net's skip connection: x and layers(x), stacked along the depth with x first."""

    def forward(self, x: Array) -> Array:
        return self._stack(x, super().forward(x))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        depth = x.shape[1]
        dx, grads = super().backward(grad[:, depth:], x, y)
        return grad[:, :depth] + dx, grads

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        inner, steps = super().train_forward(x, rng)
        return self._stack(x, inner), (x.shape[1], steps)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        depth, steps = cache
        dx, grads = super().train_backward(grad[:, depth:], steps)
        return grad[:, :depth] + dx, grads

    def output_shape(self, shape: Shape) -> Shape:
        inner = super().output_shape(shape)
        if inner[1:] != shape[1:]:
            raise ValueError(
                f"Its layers give {inner}, which cannot be stacked on its input: only the depths "
                "may differ. Pad the convolutions, and undo each halving with Upsample(2)."
            )
        return (shape[0] + inner[0], *shape[1:])

    def _stack(self, x: Array, inner: Array) -> Array:
        """Return x on top of what the layers made of it."""
        if x.shape[2:] != inner.shape[2:]:
            raise ValueError(
                f"A Skip's layers turned maps of {x.shape[2:]} into {inner.shape[2:]}, which "
                "cannot be stacked. Give the images a size that survives every halving."
            )
        return np.concatenate([x, inner], axis=1)


def _add_gradients(first: Gradients, second: Gradients) -> Gradients:
    """Join the gradients of two paths that read the same input."""
    return first[0] + second[0], first[1] | second[1]


def _check_block(block: Block) -> None:
    """Raise an error unless a block holds a list of layers, and no arrays besides theirs."""
    if isinstance(block.inner, Layer) or not all(isinstance(x, Layer) for x in block.inner):
        raise TypeError("This needs a list of layers, such as [Conv(6, 5), ReLU()].")
    kind = type(block)
    if (kind.initial_params, kind.initial_state) != (Layer.initial_params, Layer.initial_state):
        raise TypeError("A block's arrays are those of its layers. Give them to one of those.")

"""Layers that are made of layers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cnnlab.nn.base import Gradients, Layer, Parameters, Window
from cnnlab.ops.arrays import Array
from cnnlab.shapes import Shape, combined_window

# What a forward pass leaves for the backward pass: the layer, the class whose train_backward
# applies (Layer's own infers), the input's shape, and the layer's cache.
Step = tuple[Layer, type[Layer], Shape, Any]


class NamedArrays(Parameters):
    """The `params` or `state` of some layers, by name. Assigning to it changes the layer."""

    def __init__(self, layers: list[Layer], which: str) -> None:
        held = [(layer, getattr(layer, which)) for layer in layers]
        self._homes = {f"{x.name}.{key}": (home, key, x.own) for x, home in held for key in home}
        super().__init__({name: np.asarray(at[key]) for name, (at, key, _) in self._homes.items()})

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        self.update({name: value})

    def update(self, *given: Any, **named: Any) -> None:
        """Copy in all of the arrays, or, if one does not fit, none."""
        arrays = {name: np.asarray(value) for name, value in dict(*given, **named).items()}
        for name, array in arrays.items():
            if name not in self:
                raise KeyError(f"No array is called {name!r}. There are {', '.join(self)}.")
            if array.shape != self[name].shape:
                raise ValueError(f"{name} has shape {self[name].shape}, not {array.shape}.")
        for name, array in arrays.items():
            home, key, is_own = self._homes[name]
            if isinstance(home, NamedArrays):
                home[key] = array
            elif not isinstance(home[key], np.ndarray):  # state that is a plain number
                home[key] = array.tolist()
            elif is_own:  # it may have the array under another name too
                home[key][...] = array
            elif array is not home[key]:
                home[key] = array.astype(self[name].dtype, "C")
            super().__setitem__(name, home[key])

    def __ior__(self, other: Any) -> "NamedArrays":  # type: ignore[override,misc]
        self.update(other)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy is a plain dict, with no tie to the layers

    def _refuse(self, *_: Any) -> NoReturn:
        raise TypeError("A layer cannot lose an array. To stop its training, set layer.frozen.")

    __delitem__ = pop = popitem = clear = _refuse


def checked(layer: Layer, result: Gradients, shape: Shape) -> Gradients:
    """What a backward pass returned. A gradient of the wrong shape would train on in silence."""
    if not layer.own:
        return result
    is_pair = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    if not is_pair or not layer.trainable.keys() <= result[1].keys() <= layer.params.keys():
        wanted = ", ".join(f"{key!r}: d{key}" for key in layer.params)
        raise TypeError(
            f"The backward pass of {layer.name} must return dx, {{{wanted}}}: a gradient for each "
            "array in its params, which initial_params gives. No other array is trained."
        )
    owed = [
        (key, grad, layer.params[key].shape) for key, grad in result[1].items() if grad is not None
    ]
    for key, grad, needed in [("x", result[0], shape), *owed]:
        if grad is not None and np.squeeze(grad).shape != tuple(n for n in needed if n != 1):
            raise ValueError(
                f"The backward pass of {layer.name} gives a gradient of shape {np.shape(grad)} for "
                f"{key}, whose shape is {needed}. The two must agree."
            )
    return result[0], {key: np.reshape(grad, needed) for key, grad, needed in owed}


def backpropagate(steps: list[Step], grad: Array, to_input: bool = True) -> Gradients:
    """From the last step to the first. Without `to_input`, the first may skip its dx."""
    grads: Parameters = {}
    for step in reversed(steps):
        layer, mode, shape, cache = step
        if to_input or step is not steps[0] or layer.own or layer.defines("train_backward"):
            grad, more = checked(layer, mode.train_backward(layer, layer.spare(grad), cache), shape)
        else:
            more = layer.parameter_gradients(grad, *cache)
        grads |= {f"{layer.name}.{key}": array for key, array in more.items()}
    return grad, grads


def inferred(layers: list[Layer], values: list[Array]) -> list[Step]:
    """The steps of an inference in which layer i turned values[i] into values[i + 1]."""
    return [(layer, Layer, x.shape, (x, y)) for layer, x, y in zip(layers, values, values[1:])]


def _inside(which: str) -> Any:
    return property(
        lambda block: NamedArrays(block.inner, which),
        lambda block, arrays: getattr(block, which).update(arrays) if arrays else None,
    )


@dataclass(eq=False)
class Block(Layer):
    """Layers in a row, as one layer. Their arrays are named as "conv1.weight"."""

    layers: list[Layer]

    @property
    def inner(self) -> list[Layer]:
        return self.layers

    def forward(self, x: Array) -> Array:
        for layer in self.layers:
            x = layer.forward(layer.spare(x) if layer.own else x)
        return x

    def activations(self, x: Array) -> list[Array]:
        """x, followed by every layer's output."""
        values = [x]
        for layer in self.layers:
            values.append(layer.forward(layer.spare(values[-1])))
        return values

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return backpropagate(inferred(self.layers, self.activations(x)), grad)

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        steps = []
        for layer in self.layers:
            mode = Layer if layer.frozen else type(layer)
            y, cache = mode.train_forward(layer, layer.spare(x), rng)
            steps.append((layer, mode, x.shape, cache))
            x = y
        return x, steps

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        return backpropagate(cache, grad)

    def build(self, shape: Shape, rng: Generator) -> Shape:
        self.name_layers()
        self.trace(shape, rng)
        return self.output_shape(shape)

    def name_layers(self) -> None:
        """Call unnamed layers conv1, relu1, conv2 and so on."""
        if not all(isinstance(layer, Layer) for layer in self.inner):
            raise TypeError("This needs a list of layers, such as [Conv(6, 5), ReLU()].")
        if self.defines("initial_params") or self.defines("initial_state"):
            raise TypeError("A block's arrays are those of its layers. Give them to one of those.")
        for layer in self.inner:
            names = [other.name for other in self.inner]
            numbered = (f"{type(layer).__name__.lower()}{i + 1}" for i in range(len(names)))
            layer.name = layer.name or next(name for name in numbered if name not in names)
            if names.count(layer.name) > 1:
                raise ValueError(
                    f"{names.count(layer.name)} layers are called {layer.name!r}. Make a new layer "
                    "for each place: [Conv(8, 3)] * 2 lists one layer twice."
                )

    def trace(self, shape: Shape, rng: Generator | None = None) -> list[Shape]:
        """The shape that enters each layer, then the output's. With `rng`, build them too."""
        shapes = [shape]
        for layer in self.layers:
            try:
                shape = layer.build(shape, rng) if rng else layer.output_shape(shape)
            except ValueError as error:
                raise ValueError(
                    f"Layer {layer.name} cannot take input {shape}. {error}"
                ) from error
            shapes.append(shape)
        return shapes

    def output_shape(self, shape: Shape) -> Shape:
        return self.trace(shape)[-1]

    def window(self, shape: Shape) -> Window:
        windows = [layer.window(at) for layer, at in zip(self.layers, self.trace(shape))]
        return combined_window(w[0] for w in windows), combined_window(w[1] for w in windows)

    def connections(self, shape: Shape) -> int:
        return sum(layer.connections(at) for layer, at in zip(self.layers, self.trace(shape)))

    def walk(self) -> Iterator[Layer]:
        yield self
        for layer in self.inner:
            yield from layer.walk()

    @property
    def trainable(self) -> Parameters:
        return {} if self.frozen else NamedArrays(self.inner, "trainable")

    params, state = _inside("params"), _inside("state")


@dataclass(eq=False)
class Residual(Block):
    """x + layers(x). Where the layers change the shape, a `shortcut` of layers must do so too."""

    shortcut: list[Layer] | None = None

    @property
    def inner(self) -> list[Layer]:
        if isinstance(self.layers, Layer) or isinstance(self.shortcut, Layer):
            raise TypeError("A Residual's layers and shortcut are lists: put each in [brackets].")
        return [*self.layers, *(self.shortcut or [])]

    @property
    def paths(self) -> tuple[Block, Block]:
        return Block(self.layers), Block(self.shortcut or [])  # no layers: x passes unchanged

    def forward(self, x: Array) -> Array:
        main, short = self.paths
        return np.add(main.forward(x), short.forward(x))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        (dx, grads), (around, more) = (path.backward(grad, x, y) for path in self.paths)
        return dx + around, grads | more

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        (y, cache), (around, more) = (path.train_forward(x, rng) for path in self.paths)
        return y + around, (cache, more)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        (dx, grads), (around, more) = (backpropagate(steps, grad) for steps in cache)
        return dx + around, grads | more

    def build(self, shape: Shape, rng: Generator) -> Shape:
        self.name_layers()
        main, short = (path.trace(shape, rng)[-1] for path in self.paths)
        if main != short:
            raise ValueError(
                f"Its layers give {main} and its shortcut gives {short}, which cannot be added. "
                f"Pad the convolutions, or give it shortcut=[Conv({main[0]}, 1, stride=...)]."
            )
        return main

    def connections(self, shape: Shape) -> int:
        return sum(path.connections(shape) for path in self.paths)

"""The contract that every layer keeps, whether it is ours or yours."""

from collections.abc import Iterator, MutableMapping
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from cnnlab.ops.arrays import Array
from cnnlab.shapes import Shape

Parameters = MutableMapping[str, Array]
Gradients = tuple[Array, dict[str, Array]]  # at a layer's input, and at each of its parameters
Window = tuple[tuple[int, float], tuple[int, float]]  # a unit's (size, stride), down and across


@dataclass(eq=False, repr=False)
class Layer:
    """One step of a network. A subclass needs `forward` and `backward`; the rest is optional.

    `x` is always a batch. A `shape` leaves the batch out: it is (C, H, W), or (inputs,).

    A layer may work in place, for a network hands it a copy of `x` and of `grad`. With
    `class Mine(Layer, pure=True)` it promises that `forward` and `backward` change neither their
    arguments nor the layer. It then gets no copies, and may run in several threads at once.
    """

    name: str = field(default="", kw_only=True)
    frozen = False  # does `fit` leave this layer as it is?
    smallest_wins = False  # are the outputs distances rather than scores?
    pure: ClassVar[bool] = False

    def __init_subclass__(cls, pure: bool = False) -> None:
        cls.pure = pure
        _check_training_methods(cls)

    # The sums

    def forward(self, x: Array) -> Array:
        """Return the output y. Each image's result must depend on that image alone."""
        raise NotImplementedError(f"{type(self).__name__} needs a method forward(self, x).")

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        """Turn the gradient at y = forward(x) into dx, {name: gradient of that parameter}."""
        raise NotImplementedError(f"{type(self).__name__} needs backward(self, grad, x, y).")

    def parameter_gradients(self, grad: Array, x: Array, y: Array) -> dict[str, Array]:
        """Return `backward`'s second half: nothing needs the dx of a network's first layer."""
        return self.backward(grad, x, y)[1]

    # Training mode, for a layer such as dropout. Define both of these, or neither.

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        """Return the output for a whole minibatch in training, and a cache for `train_backward`."""
        y = self.forward(input_for(self, x))
        return y, (x, y)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        """Do as `backward` does, for the call of `train_forward` that made `cache`."""
        return self.backward(grad, *cache)

    @property
    def has_training_mode(self) -> bool:
        """Does this layer define its own `train_forward`?"""
        return type(self).train_forward is not Layer.train_forward

    # The arrays

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        """Return the arrays to train, by name, for an input of `shape`."""
        return {}

    def initial_state(self, shape: Shape) -> Parameters:
        """Return the arrays that are saved but have no gradient, such as a running mean."""
        return {}

    def build(self, shape: Shape, rng: Generator) -> Shape:
        """Fill `params` and `state` for an input of `shape`, and return the output's shape.

        A layer that already has its arrays keeps them, so that models can share it.
        """
        if self.params:
            _check_params_fit(self, shape, rng)
        else:
            self.params = self.initial_params(shape, rng)
        if not self.state:
            self.state = self.initial_state(shape)
        for key, value in self.params.items():
            self.params[key] = _as_trainable(value)
        return self.output_shape(shape)

    @cached_property
    def params(self) -> Parameters:
        """The arrays that are trained, by name."""
        return {}

    @cached_property
    def state(self) -> Parameters:
        """The arrays that only `train_forward` changes, by name."""
        return {}

    @property
    def trainable(self) -> Parameters:
        """The `params`, or none while the layer is frozen."""
        return {} if self.frozen else self.params

    @property
    def weight(self) -> Array:
        """Short for params["weight"]."""
        if "weight" not in self.params:
            raise AttributeError(
                f"This {type(self).__name__} has no weight. A layer gets its arrays when a "
                "Sequential is made of it: after changing a model's layers, make the model anew."
            )
        return self.params["weight"]

    @weight.setter
    def weight(self, value: Array) -> None:
        self._fill("weight", value)

    @property
    def bias(self) -> Any:
        """Short for params["bias"]. It is None in a layer that has no bias."""
        return self.params.get("bias")

    @bias.setter
    def bias(self, value: Array) -> None:
        self._fill("bias", value)

    def _fill(self, name: str, value: Array) -> None:
        """Copy new values into a parameter, which keeps its shape and its type."""
        if name not in self.params:
            raise AttributeError(
                f"This {type(self).__name__} has no {name} to set. "
                "A layer's arrays are those that its initial_params returns."
            )
        shape = self.params[name].shape
        if np.shape(value) != shape:
            raise ValueError(f"The {name} has shape {shape}, not {np.shape(value)}.")
        np.copyto(self.params[name], value)

    # What `model.summary()` and a model file say of the layer

    def output_shape(self, shape: Shape) -> Shape:
        """Return the output's shape. By default, pass a blank batch through `forward` to see."""
        with np.errstate(all="ignore"):
            return tuple(self.forward(np.zeros((2, *shape), np.float32)).shape[1:])

    def window(self, shape: Shape) -> Window:
        """Return the (size, stride) of the input that one unit reads, down and across."""
        return (1, 1), (1, 1)

    def connections(self, shape: Shape) -> int:
        """Count the uses of a parameter on one image. As in 1998, biases count."""
        return 0

    @property
    def num_parameters(self) -> int:
        return sum(array.size for array in self.params.values())

    def walk(self) -> Iterator["Layer"]:
        """Yield this layer, and any that are inside it."""
        yield self

    def config(self) -> dict[str, Any]:
        """Return the arguments that would make this layer again."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.init}

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.config().items())
        return f"{type(self).__name__}({arguments})"


def input_for(layer: Layer, array: Array) -> Array:
    """Return a copy of `array` that `layer` is free to overwrite. A pure layer needs no copy."""
    return array if layer.pure else array.copy("K")


def _as_trainable(value: Any) -> Array:
    """Return `value` as an array of floats, which is all that an optimiser can change in place."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value
    return np.array(value, np.float32)


def _check_params_fit(layer: Layer, shape: Shape, rng: Generator) -> None:
    """Raise an error unless a built layer's parameters suit an input of `shape`."""
    fresh = copy(layer).initial_params(shape, rng)  # a copy, as that method may set attributes
    has = {key: np.shape(array) for key, array in layer.params.items()}
    needs = {key: np.shape(array) for key, array in fresh.items()}
    if needs and has != needs:
        raise ValueError(f"It has {has}, but that input needs {needs}.")


def _check_training_methods(kind: type[Layer]) -> None:
    """Raise an error if a class would train with other sums than those that it defines."""
    written = {"train_forward", "train_backward"} & set(vars(kind))
    inherits_mode = not written and kind.train_forward is not Layer.train_forward
    if len(written) == 1 or (inherits_mode and "forward" in vars(kind)):
        raise TypeError(f"{kind.__name__} needs its own train_forward and train_backward, both.")

"""What every layer can do, and so what a layer of your own may define."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from cnnlab.ops.arrays import Array
from cnnlab.shapes import Shape

Parameters = dict[str, Array]
Gradients = tuple[Array, Parameters]  # at a layer's input, and at each of its parameters
Window = tuple[tuple[int, float], tuple[int, float]]  # a unit's (size, stride), down and across


@dataclass(eq=False)
class Layer:
    """A layer needs `forward` and `backward`, which always infer. The other methods are optional.

    One that behaves differently in training adds `train_forward` and `train_backward`, which only
    `fit` calls. `params` are trained, unless the layer is `frozen`. `state` is saved with them,
    but only `train_forward` changes it. Shapes leave out the batch: (C, H, W), or (inputs,).
    """

    name: str = field(default="", kw_only=True)
    params: Parameters = field(default_factory=dict, init=False, repr=False)
    state: Parameters = field(default_factory=dict, init=False, repr=False)
    frozen: bool = field(default=False, init=False, repr=False)
    smallest_wins: ClassVar[bool] = False  # are the outputs distances rather than scores?
    own: ClassVar[bool] = False  # was this kind of layer written outside cnnlab?

    def __init_subclass__(cls) -> None:
        cls.own = not cls.__module__.startswith("cnnlab.nn.")
        written = {"train_forward", "train_backward"} & set(vars(cls))
        skipped = "forward" in vars(cls) and cls.train_forward is not Layer.train_forward
        if len(written) == 1 or skipped and not written:
            raise TypeError(f"{cls.__name__} needs its own train_forward and train_backward, both.")

    def forward(self, x: Array) -> Array:
        raise NotImplementedError(f"{type(self).__name__} needs a method forward(self, x).")

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        """Given `grad` at y = forward(x), the gradients at x and at each parameter."""
        raise NotImplementedError(f"{type(self).__name__} needs backward(self, grad, x, y).")

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        """The output for a whole minibatch in training, and a cache for `train_backward`."""
        y = self.forward(self.spare(x))
        return y, (x, y)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        return self.backward(grad, *cache)

    def parameter_gradients(self, grad: Array, x: Array, y: Array) -> Parameters:
        """`backward` for a first layer, where nothing waits for the gradient at x."""
        return self.backward(grad, x, y)[1]

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        return {}

    def initial_state(self, shape: Shape) -> Parameters:
        return {}

    def output_shape(self, shape: Shape) -> Shape:
        """Unless a layer says, we find out by trying a copy of it on a few random inputs."""
        trial, rng = deepcopy(self), np.random.default_rng(0)
        trial._allocate(shape, rng)
        x = rng.random((3, *shape), np.float32)
        together, alone = trial.forward(x.copy()), trial.forward(x[:1])
        if not np.allclose(together[:1], alone, rtol=1e-3, atol=1e-3, equal_nan=True):
            warnings.warn(
                f"{type(self).__name__}.forward gives an image one result in a batch and another "
                "alone, so predictions will vary too. Move randomness and batch statistics to "
                "train_forward(self, x, rng), which only fit calls: see help(nn.Layer).",
                stacklevel=2,
            )
        return tuple(together.shape[1:])

    def window(self, shape: Shape) -> Window:
        return (1, 1), (1, 1)

    def connections(self, shape: Shape) -> int:
        """How many times a parameter is used on one image; as in 1998, biases count."""
        return 0

    def build(self, shape: Shape, rng: Generator) -> Shape:
        """Get arrays for inputs of `shape`, keeping any that it has. Return the output's shape."""
        output = self.output_shape(shape)
        if self.own and self.defines("output_shape"):
            with suppress(Exception):  # for the trial's warning. It need not take random input
                Layer.output_shape(self, shape)
        self._allocate(shape, rng)
        return output

    def _allocate(self, shape: Shape, rng: Generator) -> None:
        held = getattr(self, "params", None)  # an __init__ may have set none
        fresh = (copy(self) if held else self).initial_params(shape, rng)  # leave a built one be
        self.params = held or fresh
        self.state = getattr(self, "state", None) or self.initial_state(shape)
        for key, value in self.params.items():  # only an array of floats can take a step in place
            if not (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
                self.params[key] = np.array(value, np.float32)
        has, needs = ({k: np.shape(v) for k, v in p.items()} for p in (self.params, fresh))
        if needs and has != needs:
            raise ValueError(f"It has {has}, but that input needs {needs}.")

    def defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Layer, method)

    def spare(self, x: Array) -> Array:
        """x, or a copy for a layer of your own, which may then work in place and spoil nothing."""
        return x.copy("K") if self.own else x

    def walk(self) -> Iterator["Layer"]:
        """This layer, and any that are inside it."""
        yield self

    @property
    def trainable(self) -> Parameters:
        return {} if self.frozen else self.params

    @property
    def num_parameters(self) -> int:
        return sum(array.size for array in self.params.values())

    @property
    def weight(self) -> Array:
        if "weight" not in self.params:
            raise AttributeError(
                f"This {type(self).__name__} has no weight. A layer gets its arrays when a "
                "Sequential is made of it: after changing a model's layers, make the model anew."
            )
        return self.params["weight"]

    @property
    def bias(self) -> Array:
        return self.params["bias"]

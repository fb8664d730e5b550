"""The layers that came after LeNet."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator

from cnnlab.fast import normalise
from cnnlab.fast.layout import from_memory, to_memory
from cnnlab.nn.activations import SameShape
from cnnlab.nn.base import Gradients, Layer, Parameters, Window
from cnnlab.nn.layers import check_volume
from cnnlab.ops.arrays import Array, floats
from cnnlab.shapes import Shape, check_positive_int


@dataclass(eq=False)
class BatchNorm(SameShape, pure=True):
    """Standardise each channel, then scale it by `weight` and shift it by `bias`.

    Training uses the minibatch's mean and variance. Inference uses running averages of them.
    """

    eps: float = 1e-5
    momentum: float = 0.1

    def __post_init__(self) -> None:
        if not 0 <= self.eps < 1:
            raise ValueError(f"eps is {self.eps}. Write BatchNorm(), with no count of channels.")

    def scale_and_shift(self) -> tuple[Array, Array]:
        """Return each channel's scale and shift: in inference, the output is x * scale + shift."""
        scale = self.weight / np.sqrt(self.state["running_var"] + self.eps)
        return scale, self.bias - scale * self.state["running_mean"]

    def forward(self, x: Array) -> Array:
        scale, shift = self.scale_and_shift()
        y: Array = x.swapaxes(1, -1) * scale + shift
        return y.swapaxes(1, -1)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        grad = grad.swapaxes(1, -1)  # channels last, so that (C,) broadcasts
        over = tuple(range(x.ndim - 1))
        spread = np.sqrt(self.state["running_var"] + self.eps)
        normal = (x.swapaxes(1, -1) - self.state["running_mean"]) / spread
        grads = {"weight": (grad * normal).sum(over), "bias": grad.sum(over)}
        return (grad * (self.weight / spread)).swapaxes(1, -1), grads

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        count = x.size // x.shape[1]
        if count == 1:  # a last minibatch of one value has no spread of its own
            return self.forward(x), (x, None)
        y, centred, mean, variance = normalise.batch_norm(x, self.weight, self.bias, self.eps)
        unbiased = variance * count / (count - 1)
        self.state["running_mean"] += self.momentum * (mean - self.state["running_mean"])
        self.state["running_var"] += self.momentum * (unbiased - self.state["running_var"])
        return y, (centred, variance)

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        x, variance = cache
        if variance is None:
            return self.backward(grad, x, x)
        dx, dweight, dbias = normalise.batch_norm_backward(grad, x, variance, self.weight, self.eps)
        return dx, {"weight": dweight, "bias": dbias}

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        return {"weight": np.ones(shape[0], np.float32), "bias": np.zeros(shape[0], np.float32)}

    def initial_state(self, shape: Shape) -> Parameters:
        zeros = np.zeros(shape[0], np.float32)
        return {"running_mean": zeros, "running_var": zeros + 1}

    def connections(self, shape: Shape) -> int:
        return 2 * prod(shape)


@dataclass(eq=False)
class Dropout(SameShape, pure=True):
    """In training, zero each value with probability p, and enlarge the rest to keep the mean."""

    p: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.p < 1:
            raise ValueError(f"p is the fraction to drop, from 0 to below 1, but it is {self.p}.")

    def forward(self, x: Array) -> Array:
        return x

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return grad, {}

    def train_forward(self, x: Array, rng: Generator) -> tuple[Array, Any]:
        mask = np.empty_like(x)  # in the same memory order as x
        kept = rng.random(x.shape, np.float32) >= self.p
        np.divide(kept, x.dtype.type(1 - self.p), out=mask)
        return x * mask, mask

    def train_backward(self, grad: Array, cache: Any) -> Gradients:
        return grad * cache, {}


class GlobalAvgPool(Layer, pure=True):
    """The mean of each whole map: (N, C, H, W) gives (N, C), whatever H and W are."""

    def forward(self, x: Array) -> Array:
        return np.asarray(np.einsum("nchw->nc", floats(x)) / prod(x.shape[2:]))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        dx = np.empty_like(x)
        row = np.empty_like(x[:, :, :1])  # whole rows are quicker to copy than single pixels
        row[...] = grad[:, :, None, None] / prod(x.shape[2:])
        dx[...] = row
        return dx, {}

    def output_shape(self, shape: Shape) -> Shape:
        return check_volume(shape)[:1]

    def window(self, shape: Shape) -> Window:
        return (shape[1], 1), (shape[2], 1)


@dataclass(eq=False)
class Upsample(Layer, pure=True):
    """Repeat each pixel `scale_factor` times down and across: nearest-neighbour enlargement."""

    scale_factor: int = 2

    def forward(self, x: Array) -> Array:
        wider = to_memory(x).repeat(self.scale_factor, axis=2)
        return from_memory(wider.repeat(self.scale_factor, axis=0))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        s = self.scale_factor
        return np.asarray(sum(grad[:, :, a::s, b::s] for a, b in np.ndindex(s, s))), {}

    def output_shape(self, shape: Shape) -> Shape:
        depth, height, width = check_volume(shape)
        scale = check_positive_int(self.scale_factor, "scale_factor")
        return depth, height * scale, width * scale

    def window(self, shape: Shape) -> Window:
        return (1, 1 / self.scale_factor), (1, 1 / self.scale_factor)

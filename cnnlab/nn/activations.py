"""The layers that bend each number on its own."""

from dataclasses import dataclass

import numpy as np

from cnnlab import ops
from cnnlab.fast import elementwise
from cnnlab.nn.base import Gradients, Layer
from cnnlab.ops.arrays import Array, floats
from cnnlab.shapes import Shape


class SameShape(Layer):
    """A layer whose output has the shape of its input."""

    def output_shape(self, shape: Shape) -> Shape:
        return shape


class ReLU(SameShape, pure=True):
    """max(x, 0)."""

    def forward(self, x: Array) -> Array:
        return elementwise.relu(x)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return elementwise.relu_backward(grad, x), {}


@dataclass(eq=False)
class LeakyReLU(SameShape, pure=True):
    """x where it is positive, and negative_slope * x elsewhere."""

    negative_slope: float = 0.01

    def forward(self, x: Array) -> Array:
        x = floats(x)
        return np.where(x > 0, x, float(self.negative_slope) * x)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return np.where(x > 0, grad, float(self.negative_slope) * grad), {}


class Sigmoid(SameShape, pure=True):
    """1 / (1 + exp(-x)), which runs from 0 to 1."""

    def forward(self, x: Array) -> Array:
        x = floats(x)
        small = np.exp(-np.abs(x))  # at most 1, so it cannot overflow
        y: Array = np.where(x > 0, 1, small) / (1 + small)
        return y

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return grad * y * (1 - y), {}


class Tanh(SameShape, pure=True):
    """tanh(x), which runs from -1 to 1."""

    def forward(self, x: Array) -> Array:
        return np.tanh(floats(x))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return grad * (1 - y**2), {}


class ScaledTanh(SameShape, pure=True):
    """LeNet-5's squashing function, 1.7159 * tanh(2x / 3)."""

    def forward(self, x: Array) -> Array:
        return ops.scaled_tanh(x)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return ops.scaled_tanh_backward(grad, x), {}

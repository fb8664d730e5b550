"""The layers of a LeNet: each is an operator, its settings and its parameters."""

from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator

from cnnlab.fast import conv, dense, pool
from cnnlab.nn.base import Gradients, Layer, Parameters, Window
from cnnlab.ops.arrays import Array
from cnnlab.ops.windows import conv_windows, local_arguments, pool_arguments
from cnnlab.shapes import (
    Padding,
    Shape,
    Size,
    check_positive_int,
    conv_parameters,
    pair,
    pool_geometry,
    span,
)


class Conv(Layer, pure=True):
    """K filters that slide over the input. `weight` is (K, C / groups, FH, FW).

    Args:
        out_channels: the number of filters, K. Their depth, C, is found from the input.
        kernel_size: a filter's side, or (height, width).
        stride, padding, dilation, groups: as for `conv2d`.
        bias: False for none, as before a BatchNorm, whose shift makes it needless.
    """

    in_tiles = False  # may it use Winograd's method? `fit` sets this on a copy of its own

    def __init__(
        self,
        out_channels: int,
        kernel_size: Size,
        *extra: object,
        stride: Size = 1,
        padding: Padding = 0,
        dilation: Size = 1,
        groups: int = 1,
        bias: bool = True,
        name: str = "",
    ) -> None:
        if extra:
            raise TypeError(
                "Conv takes the number of filters and their size, and finds its input's depth "
                f"itself. For PyTorch's Conv2d({out_channels}, {kernel_size}, {extra[0]}), write "
                f"Conv({kernel_size}, {extra[0]}). Other settings need their names, as in stride=2."
            )
        if not isinstance(bias, bool):
            raise TypeError("bias is True or False. To set its numbers: conv.bias[...] = array.")
        super().__init__(name=name)
        self.out_channels = out_channels
        self.kernel_size = kernel_size
        self.stride = stride
        self.padding = padding
        self.dilation = dilation
        self.groups = groups
        self.has_bias = bias

    @property
    def settings(self) -> tuple[Size, Padding, Size, int]:
        """The last four arguments of `conv2d`."""
        return self.stride, self.padding, self.dilation, self.groups

    def forward(self, x: Array) -> Array:
        return conv.conv2d(x, self.weight, self.bias, *self.settings, in_tiles=self.in_tiles)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return self._gradients(grad, x, input_grad=True)

    def parameter_gradients(self, grad: Array, x: Array, y: Array) -> dict[str, Array]:
        if type(self).backward is not Conv.backward:  # a subclass's own sums come first
            return super().parameter_gradients(grad, x, y)
        return self._gradients(grad, x, input_grad=False)[1]

    def _gradients(self, grad: Array, x: Array, input_grad: bool) -> Gradients:
        dx, dweight, dbias = conv.conv2d_backward(
            grad, x, self.weight, *self.settings, input_grad=input_grad, in_tiles=self.in_tiles
        )
        if self.bias is None:
            return dx, {"weight": dweight}
        return dx, {"weight": dweight, "bias": dbias}

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        params = he_params((self.out_channels,), self.filter_shape(shape), rng)
        return params if self.has_bias else {"weight": params["weight"]}

    def filter_shape(self, shape: Shape) -> Shape:
        """Return the shape of one filter, (C / groups, FH, FW), for an input of `shape`."""
        depth, _, _ = check_volume(shape)
        conv_parameters(depth, self.out_channels, self.kernel_size, self.groups)  # checks them
        return depth // self.groups, *pair(self.kernel_size, "kernel_size")

    def output_shape(self, shape: Shape) -> Shape:
        weight_shape = (self.out_channels, *self.filter_shape(shape))
        return conv_windows(tuple(shape), weight_shape, *self.settings).shape

    def window(self, shape: Shape) -> Window:
        size = pair(self.kernel_size, "kernel_size")
        dilation = pair(self.dilation, "dilation")
        down, across = pair(self.stride, "stride")
        return (span(size[0], dilation[0]), down), (span(size[1], dilation[1]), across)

    def connections(self, shape: Shape) -> int:
        return self.num_parameters * prod(self.output_shape(shape)[1:])

    def config(self) -> dict[str, Any]:
        sizes = "out_channels", "kernel_size", "stride", "padding", "dilation", "groups"
        config = {key: getattr(self, key) for key in sizes}
        return config | {"bias": self.has_bias, "name": self.name}


@dataclass(eq=False)
class LocallyConnected(Layer, pure=True):
    """A convolution's connections without its sharing. `weight` is (K, OH, OW, C, FH, FW)."""

    out_channels: int
    kernel_size: Size
    _: KW_ONLY
    stride: Size = 1
    padding: Padding = 0

    def forward(self, x: Array) -> Array:
        x, weight, windows = local_arguments(x, self.weight, self.stride, self.padding)
        return dense.local2d(x, weight, windows, self.bias)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        batch, weight, windows = local_arguments(x, self.weight, self.stride, self.padding)
        dx, dweight, dbias = dense.local2d_backward(grad, batch, weight, windows)
        return dx.reshape(x.shape), {"weight": dweight, "bias": dbias}

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        return he_params(self.output_shape(shape), self._as_conv().filter_shape(shape), rng)

    def output_shape(self, shape: Shape) -> Shape:
        return self._as_conv().output_shape(shape)

    def window(self, shape: Shape) -> Window:
        return self._as_conv().window(shape)

    def connections(self, shape: Shape) -> int:
        return self.num_parameters

    def _as_conv(self) -> Conv:
        """Return the convolution that has the same connections."""
        return Conv(self.out_channels, self.kernel_size, stride=self.stride, padding=self.padding)


class Dense(Layer, pure=True):
    """A fully connected layer of `out_features` neurons. `weight` is (neurons, inputs)."""

    def __init__(self, out_features: int, *extra: object, name: str = "") -> None:
        if extra:
            raise TypeError(
                "Dense takes the number of neurons, and counts its inputs itself. For PyTorch's "
                f"Linear({out_features}, {extra[0]}), write Dense({extra[0]})."
            )
        super().__init__(name=name)
        self.out_features = out_features

    def forward(self, x: Array) -> Array:
        return dense.dense(x, self.weight, self.bias)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        dx, dweight, dbias = dense.dense_backward(grad, x, self.weight)
        return dx, {"weight": dweight, "bias": dbias}

    def parameter_gradients(self, grad: Array, x: Array, y: Array) -> dict[str, Array]:
        if type(self).backward is not Dense.backward:  # a subclass's own sums come first
            return super().parameter_gradients(grad, x, y)
        dweight, dbias = dense.dense_parameter_gradients(grad.astype(y.dtype, copy=False), x)
        return {"weight": dweight, "bias": dbias}

    def initial_params(self, shape: Shape, rng: Generator) -> Parameters:
        return he_params(Dense.output_shape(self, shape), shape, rng)

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 1:
            raise ValueError(f"It needs a flat input, not {shape}. Put Flatten() before it.")
        return (check_positive_int(self.out_features, "out_features"),)

    def connections(self, shape: Shape) -> int:
        return self.num_parameters

    def config(self) -> dict[str, Any]:
        return {"out_features": self.out_features, "name": self.name}


@dataclass(eq=False)
class Pool(Layer):
    """The windows that max and average pooling share. The stride defaults to their size."""

    kernel_size: Size
    stride: Size | None = None
    padding: Size = 0
    _: KW_ONLY
    ceil_mode: bool = False

    @property
    def settings(self) -> tuple[Size, Size | None, Size, bool]:
        """The last four arguments of `max_pool2d` and `avg_pool2d`."""
        return self.kernel_size, self.stride, self.padding, bool(self.ceil_mode)

    def output_shape(self, shape: Shape) -> Shape:
        depth, *size = check_volume(shape)
        _, _, _, positions = pool_geometry(size, *self.settings)
        return (depth, *positions)

    def window(self, shape: Shape) -> Window:
        kernel, stride, _, _ = pool_geometry(shape[1:], *self.settings)
        return (kernel[0], stride[0]), (kernel[1], stride[1])


class MaxPool(Pool, pure=True):
    """Keep the largest value of each window."""

    def forward(self, x: Array) -> Array:
        return pool.max_pool2d(*pool_arguments(x, *self.settings))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return pool.max_pool2d_backward(grad, y, *pool_arguments(x, *self.settings)), {}


class AvgPool(Pool, pure=True):
    """Keep the mean of each window."""

    def forward(self, x: Array) -> Array:
        return pool.avg_pool2d(*pool_arguments(x, *self.settings))

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return pool.avg_pool2d_backward(grad, *pool_arguments(x, *self.settings)), {}


class Flatten(Layer, pure=True):
    """Lay a volume out in one row, as x.reshape(N, -1) does."""

    def forward(self, x: Array) -> Array:
        return dense.flatten(x)

    def backward(self, grad: Array, x: Array, y: Array) -> Gradients:
        return grad.reshape(x.shape), {}

    def output_shape(self, shape: Shape) -> Shape:
        return (prod(shape),)

    def window(self, shape: Shape) -> Window:
        if len(shape) != 3:
            return super().window(shape)
        return (shape[1], 1), (shape[2], 1)


def he_params(neurons: Shape, inputs: Shape, rng: Generator) -> Parameters:
    """Draw weights of variance 2 / fan-in, which keeps a signal's size through ReLU. Bias is 0."""
    weight = rng.standard_normal(neurons + inputs, np.float32) * (2 / prod(inputs)) ** 0.5
    return {"weight": weight, "bias": np.zeros(neurons, np.float32)}


def check_volume(shape: Shape) -> tuple[int, int, int]:
    """Return `shape` as (C, H, W), or raise an error if it is flat."""
    if len(shape) != 3:
        raise ValueError(f"It needs a volume (C, H, W), not {shape}. Put it before Flatten().")
    return shape[0], shape[1], shape[2]

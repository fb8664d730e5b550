"""Sums on each number alone. A large batch is shared out in bands of rows."""

from collections.abc import Callable

import numpy as np

from cnnlab.fast.threads import cut, share
from cnnlab.ops.arrays import Array, floats, gradient


def relu(x: Array, in_place: bool = False) -> Array:
    """Do as `ops.relu` does, or overwrite x with the result."""
    x = floats(x)
    out = x if in_place else np.empty_like(x)
    _in_bands(lambda x, out: x.clip(0, np.inf, out=out), x, out)
    return out


def relu_backward(grad: Array, x: Array) -> Array:
    """Do as `ops.relu_backward` does."""
    x = floats(x)
    grad = gradient(grad, x.shape, x)
    dx = np.empty_like(x)
    _in_bands(lambda grad, x, dx: np.multiply(grad, x > 0, out=dx), grad, x, dx)
    return dx


def _in_bands(function: Callable[..., object], *arrays: Array) -> None:
    """Call function(*arrays) on each band of rows of some arrays, which have one shape."""
    x = arrays[0]
    bands = cut(x.shape[2], work=x.size * len(arrays), size=x.size) if x.ndim == 4 else ()
    if len(bands) > 1:
        share(lambda rows: function(*(array[:, :, rows] for array in arrays)), bands)
    else:
        function(*arrays)

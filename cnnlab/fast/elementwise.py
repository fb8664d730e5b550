"""Sums on each number alone. A large batch is shared out in bands of rows."""

from collections.abc import Callable

import numpy as np

from cnnlab.fast.threads import cut, share
from cnnlab.ops.arrays import Array, floats, gradient


def relu(x: Array) -> Array:
    """Do as `ops.relu` does."""
    return _in_bands(lambda x, out: x.clip(0, np.inf, out=out), floats(x))


def relu_backward(grad: Array, x: Array) -> Array:
    """Do as `ops.relu_backward` does."""
    x = floats(x)
    grad = gradient(grad, x.shape, x)
    return _in_bands(lambda x, grad, out: np.multiply(grad, x > 0, out=out), x, grad)


def _in_bands(function: Callable[..., Array], x: Array, *others: Array) -> Array:
    """Return an array like x, which function(x, *others, out) fills. All have one shape."""
    out = np.empty_like(x)
    arrays = x, *others, out
    if x.ndim != 4:
        return function(*arrays)
    bands = cut(x.shape[2], work=x.size * len(arrays), size=x.size)
    share(lambda rows: function(*(array[:, :, rows] for array in arrays)), bands)
    return out

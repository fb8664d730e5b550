"""How a model turns pictures into its input. It is saved with the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cnnlab.fast.layout import from_memory, stored
from cnnlab.ops.arrays import Array, channels_last_hint, numbers
from cnnlab.shapes import Shape


@dataclass(frozen=True)
class Preparation:
    """Add a blank `border`, map blank to `background` and full to `ink`, then (x - mean) / std.

    `mean` and `std` have one number, or one a channel. `framing` says how a picture file is brought
    to the model's size: "digit" frames one character as MNIST does, and "whole" shrinks it all.
    "auto" is "digit" for grey 28x28 alone. With "features", the input is taken just as it is.
    """

    background: float = 0.0
    ink: float = 1.0
    border: int = 0
    framing: str = "auto"
    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None

    def __call__(self, images: Array) -> Array:
        """Images (N, C, H, W) as float32. Integers run from 0 to 255, and floats from 0 to 1."""
        if self.framing == "features":
            return images.astype(np.float32, copy=False)
        full = 255 if images.dtype.kind in "iu" else 1
        sides = (self.border, self.border)
        x = stored(images, (sides, sides)).astype(np.float32)
        x *= (self.ink - self.background) / full
        x += self.background
        if self.mean is not None:
            x -= np.array(self.mean, np.float32).reshape(-1, 1, 1)
        if self.std is not None:
            x /= np.array(self.std, np.float32).reshape(-1, 1, 1)
        return from_memory(x)

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 3 and self.framing != "features":
            raise ValueError(f"input_shape must be (C, H, W), but it is {shape}.")
        mean, std = np.array(self.mean, float), np.array(self.std, float)
        if not {mean.size, std.size} <= {1, shape[0]} or (std <= 0).any():
            raise ValueError(f"{self} needs a mean and a positive std for {shape[0]} channels.")
        return (shape[0], *(size + 2 * self.border for size in shape[1:]))


def image_batch(images: ArrayLike, shape: Shape, any_size: bool, framing: str) -> Array:
    """One image or many as (N, C, H, W), once they are known to suit a model made for `shape`."""
    given, depth, axes = numbers(images, "images"), shape[0], len(shape) + 1
    grey_without_channel = depth == 1 and given.ndim == 3
    batch = given[:, None] if grey_without_channel else given[(None,) * (axes - given.ndim)]
    fits = given.ndim >= axes - 2 and batch.ndim == axes and batch.shape[1] == depth
    any_size &= not (grey_without_channel and given.shape[-1] in (3, 4))  # that is a colour photo
    if not fits or not (any_size or batch.shape[1:] == shape):
        mend = channels_last_hint(given.shape, depth) or (
            " To frame a picture file for a digit model, use cnnlab.read_digit."
        ) * (framing == "digit")
        raise ValueError(
            f"This model takes images of (C, H, W) = {shape}, but got shape {given.shape}.{mend}"
        )
    if batch.size == 0:
        raise ValueError(f"There are no images: the array's shape is {given.shape}.")
    high, integers = batch.max(), batch.dtype.kind in "iu"
    if not (integers or np.isfinite(high) and np.isfinite(batch.min())):
        raise ValueError("The images hold NaN or infinity. Look for a division by zero.")
    if framing != "features" and batch.dtype.kind == "i" and (low := batch.min()) < 0:
        raise ValueError(f"These {batch.dtype} images go down to {low}, but must be from 0 to 255.")
    if framing != "features" and (high > (255 if integers else 16) or integers and high == 1):
        raise ValueError(  # 16 leaves room for added noise
            f"These {batch.dtype} images reach {high:g}, but floats must run from 0 to 1 and "
            "integers from 0 to 255. Divide them by the value of a full pixel, as in "
            f"images / {1 if high == 1 else 255}."
        )
    return batch

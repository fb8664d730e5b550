"""Optimisers, which turn gradients into steps, and schedules, which scale the steps over time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cnnlab.fast.threads import cut, share
from cnnlab.ops.arrays import Array

Arrays = Mapping[str, Array]


@dataclass
class SGD:
    """Gradient descent with momentum: v = momentum * v + gradient, then w = w - lr * v.

    Weight decay adds weight_decay * w to the gradient. The rule is torch.optim.SGD's.
    """

    lr: float = 0.05
    momentum: float = 0.0
    weight_decay: float = 0.0
    velocity: dict[str, Array] = field(default_factory=dict, init=False, repr=False)

    def step(self, params: Arrays, grads: Arrays, scale: float = 1.0) -> None:
        """Change `params` in place, at a learning rate of scale * lr."""
        for name, w in params.items():
            grad = grads[name] + self.weight_decay * w if self.weight_decay else grads[name]
            self.velocity[name] = self.momentum * self.velocity.get(name, 0.0) + grad
            w -= scale * self.lr * self.velocity[name]


@dataclass
class Adam:
    """Step each weight by its mean gradient over its root-mean-square gradient, both running means.

    Weight decay shrinks the weights directly. The rule is torch.optim.AdamW's.
    """

    lr: float = 0.005
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    weight_decay: float = 0.0
    steps: int = field(default=0, init=False, repr=False)
    mean: Array = field(default_factory=lambda: np.zeros(0), init=False, repr=False)
    square: Array = field(default_factory=lambda: np.zeros(0), init=False, repr=False)

    def step(self, params: Arrays, grads: Arrays, scale: float = 1.0) -> None:
        """Change `params` in place, at a learning rate of scale * lr."""
        self.steps += 1
        lr = scale * self.lr
        grad = np.concatenate([grads[name].ravel() for name in params])  # one vector: fewer calls
        if not self.mean.size:
            self.mean = np.zeros_like(grad)
            self.square = np.zeros_like(grad)
        if self.mean.shape != grad.shape:
            raise ValueError("This Adam has been stepping other parameters. Make a new one.")
        pieces = cut(len(grad), work=16 * len(grad), size=8 * len(grad))  # for cores and caches
        change = np.empty_like(grad)
        share(lambda piece: self._find_change(piece, grad[piece], lr, change[piece]), pieces)
        for w in params.values():
            if self.weight_decay:
                w *= 1 - lr * self.weight_decay
            w -= change[: w.size].reshape(w.shape)
            change = change[w.size :]

    def _find_change(self, piece: slice, grad: Array, lr: float, out: Array) -> None:
        """Update a piece of the two running means. Put in `out` what to take from its weights."""
        beta1, beta2 = self.betas
        mean = self.mean[piece]
        square = self.square[piece]
        mean *= beta1
        mean += (1 - beta1) * grad
        square *= beta2
        square += (1 - beta2) * grad**2
        # Both means start at zero, so at first they are too small by these factors.
        short1 = 1 - beta1**self.steps
        short2 = math.sqrt(1 - beta2**self.steps)
        spread = np.sqrt(square) + self.eps * short2
        np.divide((lr * short2 / short1) * mean, spread, out=out)


def constant(done: float) -> float:
    """Return 1: the schedule that leaves the learning rate alone."""
    return 1.0


def one_cycle(done: float) -> float:
    """Return the learning rate's scale when a fraction `done` of training is over.

    It climbs for the first fifth, while the gradients are wild, and then falls to zero.
    """
    climbing = 0.04 + 0.96 * done / 0.2
    falling = (1 - done) / 0.8
    return min(climbing, falling)

"""The networks whose training `speed.py` times: the kinds that learners write."""

from collections.abc import Callable
from typing import NamedTuple

from cnnlab import nn
from cnnlab.shapes import Shape

Layers = list[nn.Layer]
DIGIT = 1, 28, 28
THUMBNAIL = 3, 32, 32


class Network(NamedTuple):
    """A network, with the input and the batch size on which it is timed."""

    layers: Callable[[], Layers]
    shape: Shape
    batch_size: int = 32

    def build(self) -> nn.Sequential:
        return nn.Sequential(self.layers(), self.shape)


def conv(filters: int, size: int = 3, stride: int = 1, groups: int = 1) -> Layers:
    return [nn.Conv(filters, size, stride=stride, padding=size // 2, groups=groups), nn.ReLU()]


def normalised(filters: int, size: int = 3, stride: int = 1) -> Layers:
    layer = nn.Conv(filters, size, stride=stride, padding=(size - 1) // 2, bias=False)
    return [layer, nn.BatchNorm(), nn.ReLU()]


def pooled(unit: Callable[[int], Layers], *widths: int) -> Layers:
    return [layer for filters in widths for layer in (*unit(filters), nn.MaxPool(2))]


def residual(filters: int) -> Layers:
    return [nn.Residual(normalised(filters) + normalised(filters)[:2]), nn.ReLU()]


def dense_head() -> Layers:
    return [nn.Flatten(), nn.Dense(10)]


def average_head() -> Layers:
    return [nn.GlobalAvgPool(), nn.Dense(10)]


def wide() -> Layers:
    return pooled(lambda filters: conv(filters) + conv(filters), 64, 128) + dense_head()


def with_dropout() -> Layers:
    return [*pooled(conv, 32, 64), nn.Flatten(), nn.Dropout(0.5), nn.Dense(10)]


def for_photos() -> Layers:
    return pooled(conv, 16, 32, 64) + dense_head()


def with_batch_norm() -> Layers:
    return pooled(normalised, 32, 64, 128) + dense_head()


def separable() -> Layers:
    layers = conv(32)
    for depth, filters, stride in (32, 64, 1), (64, 128, 2), (128, 128, 1):
        layers += conv(depth, stride=stride, groups=depth) + conv(filters, 1)
    return layers + average_head()


def chapter_13() -> Layers:
    layers = normalised(16, 4, 2)
    for filters in 24, 48:
        layers += normalised(filters, 3, 2) + residual(filters)
    return [*layers, nn.GlobalAvgPool(), nn.Dropout(0.1), nn.Dense(10)]


def small_resnet() -> Layers:
    layers = normalised(16) + residual(16)
    for filters in 32, 64:
        layers += normalised(filters, 3, 2) + residual(filters)
    return layers + average_head()


def large_kernels() -> Layers:
    layers = pooled(lambda filters: conv(filters, 5), 20, 50)
    return [*layers, nn.Flatten(), nn.Dense(500), nn.ReLU(), nn.Dense(10)]


def deep_and_wide() -> Layers:
    return pooled(normalised, 48, 96, 192, 384) + average_head()


def perceptron() -> Layers:
    return [nn.Flatten(), nn.Dense(512), nn.ReLU(), nn.Dense(256), nn.ReLU(), nn.Dense(10)]


CHAPTER_13 = Network(chapter_13, THUMBNAIL)
TUNED_ON = {
    "64, 64, pool, 128, 128, pool": Network(wide, THUMBNAIL),
    "32, pool, 64, pool, dropout": Network(with_dropout, DIGIT),
    "16, 32 and 64, each pooled": Network(for_photos, (3, 128, 128)),
    "the same, in small batches": Network(for_photos, (3, 128, 128), 8),
    "32, 64 and 128, normalised and pooled": Network(with_batch_norm, THUMBNAIL, 64),
    "depthwise and 1×1 pairs, 32 to 128": Network(separable, THUMBNAIL),
    "dense layers of 512 and 256": Network(perceptron, DIGIT, 64),
}
NOT_TUNED_ON = {
    "a residual network, 16 to 64": Network(small_resnet, THUMBNAIL, 50),
    "20 and 50 of 5×5, pooled, 500 neurons": Network(large_kernels, DIGIT, 64),
    "48 to 384, normalised and pooled": Network(deep_and_wide, (3, 60, 60), 16),
}

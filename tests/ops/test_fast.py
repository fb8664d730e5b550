"""`fast`, as the layers call it, against the plain operators."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from operator_cases import convolutions, local_layers, poolings
from oracles import close, pairs, seeds, torch_gradients
from threadpoolctl import threadpool_limits

import cnnlab
from cnnlab import nn, ops
from cnnlab.fast import conv, dense, fold, layout, strips, threads, winograd
from cnnlab.nn import speedups
from cnnlab.ops.normalise import batch_norm, batch_norm_backward
from cnnlab.ops.windows import conv_arguments

orders = st.permutations(range(4))


@contextmanager
def in_pieces(small):
    """Two threads. If `small`, they cut even a tiny job as finely as it can be cut."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2), threads.all_cores():
        if small:
            patch.setattr(threads, "NUMBERS_IN_CACHE", 1)
            patch.setattr(threads, "LEAST_WORK", 1)
            patch.setattr(winograd, "FEWEST_TILES", 1)
            patch.setattr(dense, "FEWEST_ROWS", 1)
        try:
            forget_pieces()
            yield patch
        finally:
            forget_pieces()


def forget_pieces():
    threads.cut.cache_clear()
    strips.pieces_of.cache_clear()


def in_order(x, order):
    """The same array, read-only, with its axes in another order in memory."""
    x = x.transpose(order).copy().transpose(np.argsort(order))
    x.flags.writeable = False
    return x


def same(layer, params, x, grad, y, gradients):
    layer.params = params
    close(layer.forward(x), y)
    dx, own = layer.backward(grad, x, layer.forward(x))
    for found, right in zip((dx, *own.values()), gradients, strict=True):
        close(found, right)
    for found, right in zip(layer.parameter_gradients(grad, x, y).values(), gradients[1:]):
        close(found, right)


@given(convolutions(), orders, st.booleans(), st.booleans())
def test_convolution_by_either_method_in_one_piece_or_many(case, order, by_im2col, pieces):
    x, w, b, settings, rng = case
    y = ops.conv2d(x, w, b, **settings)
    grad = rng.standard_normal(y.shape)
    right = ops.conv2d_backward(grad, x, w, **settings)
    layer = nn.Conv(len(w), w.shape[2:], **settings)
    with in_pieces(pieces) as patch:
        patch.setattr(conv, "suits_im2col", lambda *_: by_im2col and layer.groups == 1)
        same(layer, {"weight": w, "bias": b}, in_order(x, order), in_order(grad, order), y, right)


@given(convolutions(plain=True), orders, st.sampled_from([1, fold.PATCH_BYTES]))
def test_convolution_by_patches(case, order, patch_bytes):
    x, w, b, settings, _ = case
    layer = nn.Conv(len(w), w.shape[2:], **settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fold, "PATCH_BYTES", patch_bytes)
        windows = conv_arguments(x, w, *layer.settings)[2]
        y = fold.FoldedConv(w, b, layer.settings, 1).convolve_by_patches(
            in_order(x, order), windows
        )
    close(y, ops.conv2d(x, w, b, **settings))


@given(seeds, pairs(3, 50), st.tuples(pairs(0, 2), pairs(0, 2)), pairs(1, 3), orders, st.booleans())
def test_winograd(rng, size, padding, depths, order, pieces):
    x, w = rng.standard_normal((3, depths[0], *size)), rng.standard_normal((*depths[::-1], 3, 3))
    b, windows = rng.standard_normal(len(w)), conv_arguments(x, w, 1, padding, 1, 1)[2]
    x = in_order(x, order)
    y = ops.conv2d(x, w, b, padding=padding)
    grad = in_order(rng.standard_normal(y.shape), order)
    with in_pieces(pieces):
        for memory in layout.IMAGES_LAST, layout.CHANNELS_LAST:
            close(winograd.convolve(x, winograd.transform(w, memory), b, windows, memory), y)
        found = winograd.backward(grad, x, w, windows)
    for ours, right in zip(found, ops.conv2d_backward(grad, x, w, padding=padding), strict=True):
        close(ours, right)


@pytest.mark.parametrize("count", [1, 32])
@pytest.mark.parametrize("ordinary", [0, 1])
@pytest.mark.parametrize("huge", [3e2, 1e4, 1e6, 1e20])
@pytest.mark.parametrize("where", [np.s_[0, 5, 13, 14], np.s_[:, :, :, :18]])
def test_a_huge_input_spoils_no_score_that_does_not_read_it(count, ordinary, huge, where):
    features = nn.Preparation(framing="features")
    model = nn.Sequential([nn.Conv(64, 3, padding=1)], (64, 32, 32), preparation=features)
    x = ordinary * np.random.default_rng(0).standard_normal((count, 64, 32, 32), np.float32)
    x[where] = 0
    without = model.forward(x)
    x[where] = huge
    far = np.s_[..., 16:] if where[0] == 0 else np.s_[..., 19:]
    np.testing.assert_allclose(model.scores(x)[far], without[far], atol=1e-3)


def test_backward_is_exactly_zero_outside_the_receptive_field():
    layer = nn.Conv(64, 3, padding=1)
    model = nn.Sequential([layer, nn.GlobalAvgPool()], (64, 16, 16))
    x = np.random.default_rng(0).random((8, 64, 16, 16), np.float32)
    cnnlab.fit(model, x, range(8), progress=False)
    grad = np.zeros_like(x)
    grad[0, 0, 5, 6] = 1
    dx, _ = layer.backward(grad, x, x)
    assert np.count_nonzero(dx) == 64 * 3 * 3


@given(seeds, st.tuples(*[st.integers(1, 5)] * 4), orders, st.booleans())
def test_relu(rng, shape, order, pieces):
    x, grad = rng.integers(-2, 3, (2, *shape)).astype(float)
    with in_pieces(pieces):
        same(nn.ReLU(), {}, in_order(x, order), grad, ops.relu(x), [ops.relu_backward(grad, x)])


@pytest.mark.parametrize(("kind", "Pool"), [("max", nn.MaxPool), ("avg", nn.AvgPool)])
@given(case=poolings(), order=orders, pieces=st.booleans())
def test_pooling(kind, Pool, case, order, pieces):
    x, settings, rng = case
    forward, backward = getattr(ops, f"{kind}_pool2d"), getattr(ops, f"{kind}_pool2d_backward")
    layer = Pool(settings[0], **dict(zip(("stride", "padding", "ceil_mode"), settings[1:])))
    y = forward(x, *settings)
    grad = rng.standard_normal(y.shape)
    with in_pieces(pieces):
        same(layer, {}, in_order(x, order), grad, y, [backward(grad, x, *settings)])


@given(local_layers())
def test_local(case):
    x, w, b, grad, settings, _ = case
    right = ops.local2d(x, w, b, **settings), ops.local2d_backward(grad, x, w, **settings)
    same(
        nn.LocallyConnected(len(w), w.shape[4:], **settings),
        dict(weight=w, bias=b),
        x,
        grad,
        *right,
    )


@given(seeds, pairs(1, 5), st.booleans())
def test_dense(rng, size, pieces):
    x, w, b, grad = map(rng.standard_normal, ((3, size[1]), size, size[0], (3, size[0])))
    right = ops.dense(x, w, b), ops.dense_backward(grad, x, w)
    with in_pieces(pieces):
        same(nn.Dense(len(w)), {"weight": w, "bias": b}, x, grad, *right)


@given(rng=seeds, size=pairs(1, 4) | st.just(()), depth=st.integers(1, 3))
def test_batch_norm_plain_fast_and_in_pytorch(torch, rng, size, depth):
    (x, grad), (w, b) = rng.normal(3, 2, (2, 4, depth, *size)), rng.standard_normal((2, depth))
    layer = nn.BatchNorm()
    layer.params = {"weight": w, "bias": b}
    layer.build(x.shape[1:], rng)
    with in_pieces(depth > 1):
        y, cache = layer.train_forward(x, rng)
        dx, own = layer.train_backward(grad, cache)
    theirs = torch_gradients(
        torch,
        lambda x, w, b: torch.nn.functional.batch_norm(x, None, None, w, b, True),
        grad,
        x,
        w,
        b,
    )
    plain = batch_norm(x, w, b), *batch_norm_backward(grad, x, w)
    for fast, slow, right in zip((y, dx, *own.values()), plain, theirs):
        close(fast, slow)
        close(slow, right)


def wide_network():
    """Wide enough for each method: patches, Winograd, im2col and strips."""
    layers = [
        *(nn.Conv(64, 5, padding=2), nn.BatchNorm(), nn.ReLU(), nn.MaxPool(2)),
        nn.Residual([nn.Conv(64, 3, padding=1, bias=False), nn.BatchNorm(), nn.BatchNorm()]),
        *(nn.Conv(64, 3, stride=4), nn.BatchNorm(), nn.ReLU(), nn.BatchNorm()),
        *(nn.Conv(64, 3, dilation=2, groups=2), nn.BatchNorm(), nn.GlobalAvgPool()),
    ]
    return nn.Sequential(layers, (3, 48, 48))


def plainly(layers, x):
    for layer in layers:
        if isinstance(layer, nn.Conv):
            x = ops.conv2d(x, layer.weight, layer.bias, *layer.settings)
        elif isinstance(layer, nn.Residual):
            x = x + plainly(layer.layers, x)
        else:
            x = layer.forward(x)
    return x


def test_scores_equal_the_plain_operators_also_after_the_weights_change(monkeypatch):
    rng, model, used = np.random.default_rng(0), wide_network(), []
    transform = winograd.transform
    monkeypatch.setattr(winograd, "transform", lambda *args: used.append(1) or transform(*args))
    monkeypatch.setattr(speedups, "PIXELS_AT_A_TIME", 10_000)
    photos = rng.integers(0, 256, (3, 3, 48, 48), np.uint8)
    for _ in range(2):
        close(model.scores(photos), plainly(model.layers, model.prepare(photos)), 1e-4)
        for name, w in (model.parameters | model.state).items():
            w += rng.uniform(0 if "var" in name else -0.02, 0.02, w.shape)
    assert len(used) == 2


def test_the_cores_do_not_change_the_scores():
    photos = np.random.default_rng(0).integers(0, 256, (20, 3, 48, 48), np.uint8)
    with threadpool_limits(1):
        one = wide_network().scores(photos)
    with threadpool_limits(2):
        np.testing.assert_array_equal(wide_network().scores(photos), one)


class Halve(nn.Layer):
    """A learner's layer, which works in place."""

    def forward(self, x):
        x /= 2
        return x

    def backward(self, grad, x, y):
        return grad / 2, {}


def learners_network():
    layers = [
        *(nn.Conv(8, 1), nn.ReLU(), nn.BatchNorm(), nn.ReLU()),
        *(nn.Conv(48, 3, padding=1), nn.BatchNorm(), nn.ReLU(), nn.MaxPool(2), Halve()),
        nn.Residual([nn.Conv(48, 3, padding=1), nn.Tanh(), nn.Conv(48, 3, padding=1, groups=48)]),
        *(nn.Flatten(), nn.Dropout(), nn.Dense(256), nn.Tanh(), nn.Dense(3)),
    ]
    return nn.Sequential(layers, (3, 24, 24))


def trained(optimizer, count):
    model = learners_network()
    photos = np.random.default_rng(0).integers(0, 256, (count, 3, 24, 24), np.uint8)
    labels = np.arange(count) % 3
    cnnlab.fit(model, photos, labels, batch_size=24, optimizer=optimizer, progress=False)
    return model.parameters | model.state


def test_the_cores_do_not_change_the_training():
    with threadpool_limits(1):
        one = trained(nn.Adam(), 50)
    with threadpool_limits(3):
        np.testing.assert_equal(dict(trained(nn.Adam(), 50)), dict(one))


def test_a_step_with_every_speedup_is_the_step_with_none(monkeypatch):
    used = []
    backward = winograd.backward
    monkeypatch.setattr(winograd, "backward", lambda *args: used.append(1) or backward(*args))
    tiled = trained(nn.SGD(25), 24)  # the schedule begins at a 25th: the step is the gradient
    monkeypatch.setattr("cnnlab.nn.gradients.for_training", list)
    for name, array in trained(nn.SGD(25), 24).items():
        np.testing.assert_allclose(tiled[name], array, atol=1e-4)
    assert len(used) == 1

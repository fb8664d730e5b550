"""A learner who leaves the book's examples: layers, pictures and labels of their own."""

import copy
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from oracles import close

import cnnlab
from cnnlab import nn

rng = np.random.default_rng(0)
LABELS = rng.integers(0, 2, 200)
PHOTOS = (rng.integers(0, 128, (200, 3, 6, 8)) + 100 * LABELS[:, None, None, None]).astype(np.uint8)


class Centre(nn.Layer):
    """Every part of the contract: a parameter, state, and its own way of training."""

    def initial_params(self, shape, rng):
        return {"gain": np.ones(1, np.float32)}

    def initial_state(self, shape):
        return {"mean": np.zeros(shape, np.float32), "seen": np.zeros(1, int)}

    def forward(self, x):
        return self.params["gain"] * (x - self.state["mean"])

    def train_forward(self, x, rng):
        self.state["mean"], self.state["seen"][0] = x.mean(axis=0), max(len(x), *self.state["seen"])
        centred = x - x.mean(axis=0)
        return self.params["gain"] * centred, centred

    def train_backward(self, grad, centred):
        dx = self.params["gain"] * (grad - grad.mean(axis=0))
        return dx, {"gain": np.sum(grad * centred).reshape(1)}


class Means(nn.Layer):
    """Only forward and backward, with an __init__ of its own. It changes the shape."""

    def __init__(self):
        self.calls = 0

    def forward(self, x):
        return x.mean(axis=(2, 3))

    def backward(self, grad, x, y):
        return np.broadcast_to(grad[:, :, None, None] / x[0, 0].size, x.shape), {}


class Doubled(nn.Conv):
    def forward(self, x):
        return 2 * super().forward(x)

    def backward(self, grad, x, y):
        return super().backward(2 * grad, x, y)


def own(seed=0):
    layers = [Doubled(4, 3), nn.Residual([Centre()]), nn.ReLU(), Means(), nn.Dense(2)]
    return nn.Sequential(layers, (3, 6, 8), seed)


def plain(**options):
    return nn.Sequential([nn.Conv(4, 3), nn.Flatten(), nn.Dense(2)], (3, 6, 8), **options)


def test_own_layers_train_on_whole_minibatches_and_come_back_from_a_file(tmp_path):
    model, fresh = own(), own(seed=1)
    cnnlab.fit(model, PHOTOS, LABELS, 15, 128, optimizer=nn.Adam(0.03))
    assert model.state["residual1.centre1.seen"] == 128
    assert model.summary()["means1"].shape == (4,)
    assert model.accuracy(PHOTOS, LABELS) > 0.95
    close(model.scores(PHOTOS[0]), model.scores(PHOTOS)[:1], 1e-4)
    model.save(tmp_path / "own.npz")
    with pytest.raises(ValueError, match=r"own \(Centre, Doubled, Means\).*load_weights"):
        cnnlab.load_model(tmp_path / "own.npz")
    fresh.load_weights(tmp_path / "own.npz")
    np.testing.assert_array_equal(fresh.scores(PHOTOS), model.scores(PHOTOS))


def test_weights_for_other_layers_are_refused_and_change_nothing(tmp_path):
    own().save(tmp_path / "own.npz")
    model = plain()
    with pytest.raises(ValueError, match="other layers: conv1.weight is missing there"):
        model.load_weights(tmp_path / "own.npz")
    close(model.scores(PHOTOS), plain().scores(PHOTOS))


def test_what_a_layer_keeps_outside_its_state_is_missed_aloud(tmp_path):
    class Shift(nn.Layer):
        by = 0

        def forward(self, x):
            return x + self.by

    model, fresh = (nn.Sequential([Shift()]) for _ in range(2))
    model[0].by = 1
    model.save(tmp_path / "m.npz")
    with pytest.warns(UserWarning, match="`params` or `state`"):
        fresh.load_weights(tmp_path / "m.npz")


def test_a_file_of_arrays_alone_loads_as_weights(tmp_path):
    np.savez(tmp_path / "arrays.npz", **plain(seed=1).parameters)
    with pytest.raises(ValueError, match="arrays alone.*load_weights"):
        cnnlab.load_model(tmp_path / "arrays.npz")
    model = plain()
    model.load_weights(tmp_path / "arrays.npz")
    close(model.scores(PHOTOS), plain(seed=1).scores(PHOTOS))


def test_mistakes_in_a_layer_are_named():
    class BatchStatistics(nn.Layer):
        def forward(self, x):
            return x - x.mean(axis=0)

        def backward(self, grad, x, y):
            return grad

    with pytest.warns(UserWarning, match="train_forward"):
        model = nn.Sequential([nn.Flatten(), nn.Dense(2), BatchStatistics()], (3, 6, 8))
    with pytest.raises(TypeError, match=r"batchstatistics1 must return dx, \{\}"):
        cnnlab.fit(model, PHOTOS, LABELS)
    for base, method in (nn.Layer, "train_forward"), (nn.BatchNorm, "forward"):
        with pytest.raises(TypeError, match="train_forward and train_backward"):
            type("Half", (base,), {method: print})


def test_assigning_parameters_takes_effect_or_raises():
    model, other = plain(), plain(seed=1)
    model.parameters.update(other.parameters)
    close(model.scores(PHOTOS), other.scores(PHOTOS))
    old = model.parameters["dense1.weight"]
    model.parameters["dense1.weight"] = np.zeros((2, 96))
    model.parameters["dense1.bias"] += [1, 2]
    close(model.scores(PHOTOS[0]), [[1, 2]])
    assert old.any() and not other["dense1"].bias.any() and model[2].weight.dtype == np.float32
    with pytest.raises(KeyError, match="dense1.weight"):
        model.parameters["dense.weight"] = old
    with pytest.raises(ValueError, match=r"\(2,\), not \(3,\)"):
        model.parameters.update({"dense1.weight": old, "dense1.bias": [1, 2, 3]})
    with pytest.raises(TypeError, match="frozen"):
        del model.parameters["dense1.bias"]
    copy.deepcopy(model.parameters)["dense1.bias"] = old
    close(copy.deepcopy(model).scores(PHOTOS[0]), [[1, 2]])


@pytest.mark.parametrize("dtype", [int, np.uint8])
def test_integers_of_zero_and_one_are_refused_and_the_mend_works(dtype):
    (_, (images, labels)), model = cnnlab.load_mnist(), cnnlab.pretrained()
    ink = (images[:100] > 127).astype(dtype)
    with pytest.raises(ValueError, match="reach 1.*images / 1"):
        model.predict(ink)
    assert model.accuracy(ink / 1, labels[:100]) == model.accuracy(ink > 0, labels[:100]) > 0.95


@pytest.mark.parametrize("factor", [0.9, 0.05, 1 / 255])
def test_augment_cannot_change_the_scale_unnoticed(factor):
    def train():
        cnnlab.fit(plain(), PHOTOS, LABELS, augment=lambda x, rng: x * factor)

    if factor == 1 / 255:
        return train()
    with pytest.raises(ValueError, match="augment.*Divide its result by 255"):
        train()


@pytest.mark.parametrize("kind", [list, np.array, lambda names: np.array(names, object)])
def test_text_labels_name_the_classes(kind):
    names, model, numbered = kind([("cat", "dog")[i] for i in LABELS]), plain(), plain()
    cnnlab.fit(model, PHOTOS, names, validation=(PHOTOS, names))
    cnnlab.fit(numbered, PHOTOS, LABELS)
    assert model.class_names == ["cat", "dog"]
    assert model.accuracy(PHOTOS, names) == numbered.accuracy(PHOTOS, LABELS)
    with pytest.raises(ValueError, match=r"'cat' is not among.*Dense\(2\)"):
        cnnlab.fit(plain(class_names=["dog", "bird"]), PHOTOS, names)


def test_nan_weights_are_named():
    model = plain()
    model["conv1"].bias[0] = np.nan
    for action in model.predict, lambda images: cnnlab.fit(model, images, LABELS):
        with pytest.raises(FloatingPointError, match="conv1.bias holds NaN"):
            action(PHOTOS)


def test_files_of_the_first_release_give_the_same_scores(first_release, tmp_path):
    script = """
import cnnlab, numpy as np
from cnnlab import nn
colour = nn.Sequential(
    [nn.Conv(4, (3, 2), padding=((1, 0), (2, 1))), nn.MaxPool(3, stride=2, ceil_mode=1),
     nn.LocallyConnected(2, 2), nn.AvgPool(2), nn.Flatten(), nn.Dense(3)], (3, 12, 16))
for name, model in dict(colour=colour, old=cnnlab.pretrained("lenet5"), new=cnnlab.pretrained()).items():
    x = np.random.default_rng(0).random((5, *model.input_shape))
    model.save(name)
    np.savez(name + "-scores", x=x, scores=model.scores(x), p=model.probabilities(x))
"""  # noqa: E501
    env = os.environ | {"PYTHONPATH": str(first_release)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    for name, framing in {"colour": "whole", "old": "digit", "new": "digit"}.items():
        model, then = cnnlab.load_model(tmp_path / name), np.load(tmp_path / f"{name}-scores.npz")
        assert np.load(tmp_path / name)["format_version"] == 1
        close(model.scores(then["x"]), then["scores"], 1e-6)
        close(model.probabilities(then["x"]), then["p"], 1e-6)
        assert model.preparation.framing == framing


class Gain(nn.Layer):
    """A scale for each pixel, whose backward pass returns whatever `slip` makes of the truth."""

    def __init__(self, slip):
        self.slip = slip

    def initial_params(self, shape, rng):
        return {"gain": np.ones(shape, np.float32)}

    def forward(self, x):
        return x * self.params["gain"]

    def backward(self, grad, x, y):
        return self.slip(grad * self.params["gain"], (grad * x).sum(axis=0))


@pytest.mark.parametrize(
    "slip",
    [
        lambda dx, dw: (dx, {"gain": dw.T}),
        lambda dx, dw: (dx, {"gain": dx}),
        lambda dx, dw: (dx, {"gain": dw, "not in params": dw}),
        lambda dx, dw: (dx.T, {"gain": dw}),
        lambda dx, dw: (dx, dw),
    ],
)
def test_gradients_that_do_not_fit_are_refused(slip):
    layers = [nn.Conv(3, 1), Gain(slip), nn.Flatten(), nn.Dense(2)]
    with pytest.raises((TypeError, ValueError), match="backward pass of gain1"):
        cnnlab.fit(nn.Sequential(layers, (3, 6, 8)), PHOTOS, LABELS, progress=False)


def test_backward_by_hand_checks_a_first_layer_too():
    model = nn.Sequential([Gain(lambda dx, dw: (dx, {"gain": dw.T}))], (3, 6, 8))
    values = model.activations(model.prepare(PHOTOS))
    with pytest.raises(ValueError, match="backward pass of gain1"):
        model.backward(values[-1], values)


class InPlaceReLU(nn.Layer):
    def forward(self, x):
        x[x < 0] = 0
        return x

    def backward(self, grad, x, y):
        grad[y <= 0] = 0
        return grad, {}


def test_a_layer_that_works_in_place_spoils_no_other_layers_numbers():
    results = []
    for relu in nn.ReLU, InPlaceReLU:
        block = nn.Residual([relu(), nn.Conv(3, 1), relu()])
        layers = [nn.Conv(3, 1), block, relu(), nn.Flatten(), nn.Dense(2)]
        model = nn.Sequential(layers, (3, 6, 8))
        values = model.activations(model.prepare(PHOTOS))
        grads = model.backward(np.ones_like(values[-1]), values)
        loss = cnnlab.fit(model, PHOTOS, LABELS, progress=False).batch_loss
        results.append([values[2], grads["conv1.weight"], loss, model.scores(PHOTOS)])
    for ours, theirs in zip(*results):
        assert np.allclose(ours, theirs, atol=1e-4)


def test_an_augment_cannot_add_images_that_have_no_labels():
    model = nn.Sequential([nn.Flatten(), nn.Dense(2)], (3, 6, 8))
    with pytest.raises(ValueError, match="128 images for 64"):
        cnnlab.fit(model, PHOTOS, LABELS, augment=lambda x, _: np.concatenate([x, x[..., ::-1]]))


def test_loading_weights_notices_other_settings(tmp_path):
    def build(pool, shape=(3, 6, 8)):
        return nn.Sequential([nn.Conv(4, 3), pool(2), nn.GlobalAvgPool(), nn.Dense(2)], shape)

    build(nn.MaxPool).save(tmp_path / "m.npz")
    with pytest.warns(UserWarning, match="outputs differ"):
        build(nn.AvgPool).load_weights(tmp_path / "m.npz")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        build(nn.MaxPool).load_weights(tmp_path / "m.npz")
        build(nn.MaxPool, (3, 12, 12)).load_weights(tmp_path / "m.npz")


def test_a_colour_photo_is_not_taken_for_a_stack_of_thin_grey_ones():
    model = nn.Sequential([nn.Conv(4, 3, padding=1), nn.GlobalAvgPool(), nn.Dense(2)], (1, 6, 8))
    with pytest.raises(ValueError, match=r"got shape \(6, 8, 3\)"):
        model.predict(PHOTOS[0].transpose(1, 2, 0))


class Slope(nn.Layer):
    def __init__(self, start, wrap):
        self.start, self.wrap = start, wrap

    def initial_params(self, shape, rng):
        return {"a": self.start}

    def initial_state(self, shape):
        return {"steps": 0}

    def forward(self, x):
        return x * self.params["a"]

    def backward(self, grad, x, y):
        return grad * self.params["a"], {"a": self.wrap((grad * x).sum())}


@pytest.mark.parametrize("optimizer", [nn.SGD, nn.Adam])
@pytest.mark.parametrize("start", [1, 1.0, np.float32(1), np.ones((1, 1), np.float32)])
def test_a_parameter_may_be_a_plain_number(start, optimizer, tmp_path):
    def build(start, wrap):
        return nn.Sequential([nn.Flatten(), nn.Dense(2), Slope(start, wrap)], (3, 6, 8))

    model, usual = build(copy.copy(start), float), build(np.ones(1, np.float32), np.atleast_1d)
    for each in model, usual:
        cnnlab.fit(each, PHOTOS, LABELS, optimizer=optimizer(0.01))
    assert model[-1].params["a"].item() == pytest.approx(usual[-1].params["a"].item()) != 1
    model.save(tmp_path / "m.npz")
    (again := build(copy.copy(start), float)).load_weights(tmp_path / "m.npz")
    close(again.scores(PHOTOS), model.scores(PHOTOS))


def test_batch_statistics_are_noticed_in_a_layer_that_states_its_shape():
    class Stated(nn.Layer):
        def forward(self, x):
            return x - x.mean(axis=0)

        def output_shape(self, shape):
            return shape

    with pytest.warns(UserWarning, match="train_forward"):
        nn.Sequential([nn.Flatten(), nn.Residual([Stated()])], (3, 6, 8))


def test_the_parts_of_a_split_share_freezing_and_class_names():
    model, names = plain(), np.array(["cat", "dog"])[LABELS]
    body, head = model.split(-1)
    cnnlab.fit(head, body.scores(PHOTOS), names)
    assert model.class_names == ["cat", "dog"]
    body.frozen, before = True, head[0].weight.copy()
    cnnlab.fit(model, PHOTOS, names)
    assert body.frozen and not model.frozen and (head[0].weight != before).any()
    np.testing.assert_array_equal(model[0].weight, plain()[0].weight)


def test_a_layer_put_into_a_finished_model_says_what_it_lacks():
    model = plain()
    model.layers[-1] = nn.Dense(2)
    with pytest.raises(AttributeError, match="Dense has no weight.*make the model anew"):
        cnnlab.fit(model, PHOTOS, LABELS)


def test_pixels_that_wrapped_round_are_refused():
    with pytest.raises(ValueError, match="int8 images go down to -128"):
        plain().predict(PHOTOS.astype(np.int8))


def test_a_whole_model_freezes_and_thaws_inside_its_blocks():
    model = own()
    model.frozen = True
    assert model.frozen
    model["residual1"].layers[0].frozen = False
    assert list(nn.Block(model.layers).trainable) == ["residual1.centre1.gain"]
    model["residual1"].frozen, model.frozen = True, False
    assert nn.Block(model.layers).trainable.keys() == model.parameters.keys()


def test_loading_reaches_an_array_that_a_layer_keeps_under_its_own_name(tmp_path):
    class Scale(nn.Layer):
        def initial_params(self, shape, rng):
            self.gain = rng.random(shape, np.float32)
            return {"gain": self.gain}

        def initial_state(self, shape):
            return {"shift": 0}

        def forward(self, x):
            return x * self.gain + self.state["shift"]

    model, fresh = (nn.Sequential([nn.Residual([Scale()])], (3, 6, 8), seed) for seed in (0, 1))
    model[0].layers[0].state["shift"] = 0.5
    model.save(tmp_path / "m.npz")
    fresh.load_weights(tmp_path / "m.npz")
    close(nn.Sequential(fresh.layers, (3, 6, 8), 2).scores(PHOTOS), model.scores(PHOTOS))


def test_a_first_layer_that_keeps_its_weights_out_of_params_is_refused():
    class Hidden(nn.Layer):
        def __init__(self):
            self.conv = nn.Sequential([nn.Conv(3, 1)], (3, 6, 8))[0]

        def forward(self, x):
            return self.conv.forward(x)

        def backward(self, grad, x, y):
            return self.conv.backward(grad, x, y)

    with pytest.raises(TypeError, match="No other array is trained"):
        cnnlab.fit(nn.Sequential([Hidden(), nn.Flatten(), nn.Dense(2)], (3, 6, 8)), PHOTOS, LABELS)


def test_a_block_of_your_own_states_its_shape_but_has_no_arrays():
    class Joined(nn.Block):
        def forward(self, x):
            return np.concatenate([x, super().forward(x)], axis=1)

        train_forward, train_backward = nn.Layer.train_forward, nn.Layer.train_backward

        def output_shape(self, shape):
            return shape[0] + super().output_shape(shape)[0], *shape[1:]

    class Gated(nn.Residual):
        def initial_params(self, shape, rng):
            return {"gate": np.ones(1)}

    assert nn.Sequential([Joined([nn.Conv(4, 1)])], (3, 6, 8)).shapes[-1] == (7, 6, 8)
    with pytest.raises(TypeError, match="those of its layers"):
        nn.Sequential([Gated([nn.ReLU()])])


def test_a_conversion_never_drops_your_forward_or_leaves_a_dense_layer():
    class Rectified(nn.Dense):
        def forward(self, x):
            return super().forward(x).clip(0)

    for layers in [nn.Flatten(), Rectified(2)], [nn.GlobalAvgPool(), nn.Flatten(), nn.Dense(2)]:
        with pytest.raises(ValueError, match="Only a plain Dense"):
            nn.dense_to_conv(nn.Sequential(layers))
    with pytest.raises(ValueError, match="Doubled is your own"):
        nn.conv_to_dense(own()[0], (3, 6, 8))


def test_no_gradient_is_worked_out_for_a_first_layer_that_has_nothing_to_learn():
    model = nn.Sequential([Means(), nn.Dense(2)], (3, 6, 8))
    model[0].backward = lambda *_: pytest.fail("It was asked for a gradient that nothing needs.")
    assert len(cnnlab.fit(model, PHOTOS, LABELS).batch_loss) == 4

"""The losses against PyTorch's, and `fit` with each of them."""

import numpy as np
import pytest
from oracles import close
from small_models import LABELS, NAMES, PHOTOS, plain

import cnnlab
from cnnlab import nn

BRIGHTNESS = PHOTOS.mean(axis=(1, 2, 3)) / 255
MASKS = PHOTOS[:, 0] > 110


def regressor():
    return nn.Sequential([nn.GlobalAvgPool(), nn.Dense(1)], (3, 6, 8))


def segmenter():
    return nn.Sequential([nn.Conv(2, 1)], (3, 6, 8), preparation=nn.Preparation(mean=0.45))


@pytest.mark.parametrize(
    ("loss", "shape"), [(nn.cross_entropy, (5, 3)), (nn.pixel_cross_entropy, (5, 3, 4, 2))]
)
@pytest.mark.parametrize("weights", [None, [0.5, 0, 3]])
def test_cross_entropies_equal_pytorchs(torch, loss, shape, weights):
    rng = np.random.default_rng(0)
    scores = torch.tensor(rng.normal(0, 30, shape), requires_grad=True)
    labels = rng.integers(0, 3, (shape[0], *shape[2:]))
    weight = torch.tensor(weights, dtype=torch.float64) if weights else None
    each = torch.nn.functional.cross_entropy(scores, torch.tensor(labels), weight, reduction="none")
    each.mean().backward()
    value, grad = loss(scores.detach().numpy(), labels, weights)
    close(value, each.mean().item())
    close(grad, scores.grad)


@pytest.mark.parametrize("shape", [(5, 1), (5, 3), (5, 1, 4, 2)])
def test_mean_squared_error_equals_pytorchs(torch, shape):
    output, targets = np.random.default_rng(0).normal(size=(2, *shape))
    tensor = torch.tensor(output, requires_grad=True)
    expected = torch.nn.functional.mse_loss(tensor, torch.tensor(targets))
    expected.backward()
    for given in targets, targets.squeeze():
        value, grad = nn.mean_squared_error(output, given)
        close(value, expected.item())
        close(grad, tensor.grad)


@pytest.mark.parametrize(
    ("given", "weights"),
    [
        ("balanced", [1 / 140, 1 / 10]),
        ({"dog": 5}, [1.0, 5.0]),
        ({1: 5}, [1.0, 5.0]),
        ([2, 3], [2.0, 3.0]),
    ],
)
def test_a_weighted_step_on_the_whole_set_equals_pytorchs(torch, given, weights):
    labels = np.arange(150) % 15 == 0
    model = plain(class_names=["cat", "dog"])
    module = cnnlab.to_torch(model)
    scores = module(torch.tensor(model.prepare(PHOTOS[:150])))
    loss = torch.nn.CrossEntropyLoss(torch.tensor(weights))(scores, torch.tensor(labels).long())
    loss.backward()
    options = {"optimizer": nn.SGD(1), "schedule": nn.constant, "class_weights": given}
    history = cnnlab.fit(model, PHOTOS[:150], labels, batch_size=150, **options)
    close(history.loss[0], loss.item(), 1e-5)
    close(model["conv1"].weight, (module.conv1.weight - module.conv1.weight.grad).detach(), 1e-4)


def test_a_regressor_predicts_numbers_and_has_no_classes(tmp_path):
    model = nn.Sequential([nn.GlobalAvgPool(), nn.Dense(2)], (3, 6, 8))
    targets = np.stack([BRIGHTNESS, -BRIGHTNESS], axis=1)
    options = {"loss": nn.mean_squared_error, "validation": (PHOTOS, targets)}
    history = cnnlab.fit(model, PHOTOS, targets, 40, optimizer=nn.Adam(0.1), **options)
    model.save(tmp_path / "m.npz")
    model = cnnlab.load_model(tmp_path / "m.npz")
    error = np.mean((model.predict(PHOTOS) - targets) ** 2)
    assert history.validation_loss[-1] == pytest.approx(error, rel=1e-3)
    assert error < 0.1 * targets.var(axis=0).mean()
    assert history.accuracy == history.validation_accuracy == []
    for action in model.probabilities, model.classify, lambda x: model.accuracy(x, LABELS):
        with pytest.raises(ValueError, match="numbers, not classes"):
            action(PHOTOS)


def test_one_output_gives_one_number_for_each_image():
    assert regressor().predict(PHOTOS).shape == (200,)


def test_a_segmenter_learns_a_class_for_each_pixel_at_any_size():
    model = segmenter()
    corners = PHOTOS[:, :, :3, :4], MASKS[:, :3, :4]
    options = {"loss": nn.pixel_cross_entropy, "validation": corners}
    history = cnnlab.fit(model, PHOTOS, MASKS, 100, optimizer=nn.Adam(0.3), **options)
    assert model.accuracy(PHOTOS, MASKS) == np.mean(model.predict(PHOTOS) == MASKS) > 0.95
    assert history.validation_accuracy[-1] == pytest.approx(model.accuracy(*corners))


def test_your_own_loss_sees_whole_minibatches_with_names_as_indices():
    seen = []

    def mine(scores, labels):
        seen.append(len(labels))
        return nn.cross_entropy(scores, labels)

    model = plain()
    history = cnnlab.fit(model, PHOTOS, NAMES, batch_size=150, loss=mine)
    usual = cnnlab.fit(plain(), PHOTOS, NAMES, batch_size=150)
    assert seen == [150, 50] and model.predicts == "names"
    close(history.batch_loss + history.accuracy, usual.batch_loss + usual.accuracy, 1e-4)


MSE = {"loss": nn.mean_squared_error}
PIXELS = {"loss": nn.pixel_cross_entropy}


@pytest.mark.parametrize(
    ("build", "targets", "options", "message"),
    [
        (regressor, BRIGHTNESS, {}, "one output.*mean_squared_error"),
        (regressor, BRIGHTNESS.astype(int)[:, None], {}, "one output.*mean_squared_error"),
        (plain, BRIGHTNESS[:, None], {}, "no class.*mean_squared_error"),
        (plain, BRIGHTNESS, MSE, r"Dense\(1\)"),
        (regressor, NAMES, MSE, "are text"),
        (regressor, BRIGHTNESS * np.nan, MSE, "targets hold NaN"),
        (regressor, BRIGHTNESS, MSE | {"class_weights": "balanced"}, "cross-entropies"),
        (regressor, BRIGHTNESS, {"loss": "mse"}, "must be a function"),
        (regressor, BRIGHTNESS, {"loss": lambda y, t: (0, y - t)}, r"shape \(64, 64\)"),
        (regressor, BRIGHTNESS, {"loss": lambda y, t: 0.0}, "two things"),
        (segmenter, MASKS, {}, "pixel_cross_entropy"),
        (segmenter, 255 * MASKS, PIXELS, "is 255"),
        (segmenter, MASKS, PIXELS | {"augment": nn.RandomWarp(1)}, "not the map"),
        (plain, MASKS, PIXELS, "map of scores"),
        (plain, LABELS, {"class_weights": [1, -1]}, "0 or more"),
        (plain, NAMES, {"class_weights": {"bird": 2}}, "'bird' is not among"),
    ],
)
def test_what_has_no_meaning_is_refused(build, targets, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cnnlab.fit(build(), PHOTOS, targets, **options)


@pytest.mark.parametrize("weights", [np.ones((1, 3, 3)), [1], [1, 2, 3]])
def test_class_weights_have_one_number_a_class(weights):
    with pytest.raises(ValueError, match="each of the 2 classes"):
        nn.pixel_cross_entropy(np.zeros((1, 2, 3, 3)), np.zeros((1, 3, 3), int), weights)

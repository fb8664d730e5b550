"""Images and settings that cannot be meant, and the errors that say what to do."""

import numpy as np
import pytest
from small_models import LABELS, PHOTOS, plain

import cnnlab
from cnnlab import nn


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


def test_an_augment_cannot_add_images_that_have_no_labels():
    model = nn.Sequential([nn.Flatten(), nn.Dense(2)], (3, 6, 8))
    with pytest.raises(ValueError, match="128 images for 64"):
        cnnlab.fit(model, PHOTOS, LABELS, augment=lambda x, _: np.concatenate([x, x[..., ::-1]]))


def test_a_colour_photo_is_not_taken_for_a_stack_of_thin_grey_ones():
    model = nn.Sequential([nn.Conv(4, 3, padding=1), nn.GlobalAvgPool(), nn.Dense(2)], (1, 6, 8))
    with pytest.raises(ValueError, match=r"got shape \(6, 8, 3\)"):
        model.predict(PHOTOS[0].transpose(1, 2, 0))


def test_pixels_that_wrapped_round_are_refused():
    with pytest.raises(ValueError, match="int8 images go down to -128"):
        plain().predict(PHOTOS.astype(np.int8))


DIGITS = np.random.default_rng(0).integers(0, 256, (4, 28, 28), np.uint8)


def sliding():
    return nn.Sequential([nn.Conv(2, 3), nn.GlobalAvgPool()])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: nn.Sequential([nn.ReLU()], (32, 32, 3)), r"write \(3, 32, 32\)"),
        (lambda: nn.Sequential([nn.Conv(6, 5)], (28, 28, 1)), r"write \(1, 28, 28\)"),
        (lambda: nn.Sequential([nn.Dense(2)], (128,)), 'framing="features"'),
        (lambda: cnnlab.lenet5().predict(DIGITS.reshape(4, 784)), r"reshape\(-1, 1, 28, 28\)"),
        (lambda: sliding().predict(DIGITS.reshape(4, 784)), r"reshape\(-1, 1, 28, 28\)"),
        (lambda: sliding().predict(DIGITS * 3.0), 'framing="features"'),
        (lambda: sliding().predict(DIGITS / 255 / 255), "divided by 255 twice"),
        (lambda: nn.Conv(1, 8, 3), r"write Conv\(8, 3\)"),
        (lambda: nn.Dense(400, 10), r"write Dense\(10\)"),
        (lambda: nn.Preparation(framing="center"), "'centre'"),
        (lambda: nn.Sequential([nn.Skip([nn.MaxPool(2)])]), "Upsample"),
        (
            lambda: nn.Skip([nn.MaxPool(2), nn.Upsample(2)]).forward(np.ones((1, 1, 9, 9))),
            "halving",
        ),
        (lambda: cnnlab.fit(plain(), PHOTOS, LABELS, validation=0.2), r"validation=\(images"),
        (lambda: cnnlab.fit(plain(), PHOTOS), "needs labels"),
    ],
)
def test_errors_lead_the_right_way(action, message):
    with pytest.raises((TypeError, ValueError), match=message):
        action()


def test_pooling_takes_pytorchs_order_of_arguments():
    assert nn.MaxPool(3, 2, 1).output_shape((1, 8, 8)) == (1, 4, 4)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_nearly_black_picture_is_not_taken_for_one_divided_twice(level):
    assert sliding().predict((DIGITS > 127) * np.float32(level / 255)).shape == (4,)


@pytest.mark.parametrize("channels", [1, 3])
def test_signals_need_no_axes_of_length_one(channels):
    as_given = nn.Preparation(framing="features")
    model = nn.Sequential([nn.Conv(2, (1, 5)), nn.GlobalAvgPool()], (channels, 1, 40), 0, as_given)
    signals = np.random.default_rng(0).normal(0, 100, (6, channels, 1, 40))
    np.testing.assert_array_equal(model.scores(signals.squeeze()), model.scores(signals))

"""Reading, assigning and freezing a model's arrays."""

import copy

import numpy as np
import pytest
from oracles import close
from small_models import LABELS, PHOTOS, own, plain

import cnnlab
from cnnlab import nn


def test_nan_weights_are_named():
    model = plain()
    model["conv1"].bias[0] = np.nan
    for action in model.predict, lambda images: cnnlab.fit(model, images, LABELS):
        with pytest.raises(FloatingPointError, match="conv1.bias holds NaN"):
            action(PHOTOS)


def test_a_layer_put_into_a_finished_model_says_what_it_lacks():
    model = plain()
    model.layers[-1] = nn.Dense(2)
    with pytest.raises(AttributeError, match="Dense has no weight.*make the model anew"):
        cnnlab.fit(model, PHOTOS, LABELS)


def test_a_weight_and_a_bias_can_be_assigned_to_and_stay_the_same_arrays():
    layer = plain()["conv1"]
    weight = layer.weight
    halved = weight / 2
    layer.weight *= 0.5
    layer.bias = [1] * len(weight)
    with pytest.raises(ValueError, match="bias has shape"):
        layer.bias = 1
    assert layer.weight is weight and np.array_equal(weight, halved)
    assert layer.bias.dtype == weight.dtype and (layer.bias == 1).all()
    with pytest.raises(AttributeError, match="ReLU has no bias to set"):
        nn.ReLU().bias = 1


def test_a_whole_model_freezes_and_thaws_inside_its_blocks():
    model = own()
    model.frozen = True
    assert model.frozen
    model["residual1"].layers[0].frozen = False
    assert list(nn.Block(model.layers).trainable) == ["residual1.centre1.gain"]
    model["residual1"].frozen, model.frozen = True, False
    assert nn.Block(model.layers).trainable.keys() == model.parameters.keys()


def test_the_parts_of_a_split_share_freezing_and_class_names():
    model, names = plain(), np.array(["cat", "dog"])[LABELS]
    body, head = model.split(-1)
    cnnlab.fit(head, body.scores(PHOTOS), names)
    assert model.class_names == ["cat", "dog"]
    body.frozen, before = True, head[0].weight.copy()
    cnnlab.fit(model, PHOTOS, names)
    assert body.frozen and not model.frozen and (head[0].weight != before).any()
    np.testing.assert_array_equal(model[0].weight, plain()[0].weight)


def test_an_assignment_copies_into_the_model():
    model = plain()
    other = plain(seed=1)
    model.parameters.update(other.parameters)
    close(model.scores(PHOTOS), other.scores(PHOTOS))
    view = model.parameters
    view |= {"dense1.weight": np.zeros((2, 96))}
    model.parameters["dense1.bias"] += [1, 2]
    close(model.scores(PHOTOS[0]), [[1, 2]])
    assert other["dense1"].weight.any() and model["dense1"].weight.dtype == np.float32


def test_an_assignment_that_cannot_take_effect_raises():
    model = plain()
    with pytest.raises(KeyError, match="dense1.weight"):
        model.parameters["dense.weight"] = np.zeros((2, 96))
    with pytest.raises(ValueError, match=r"\(2,\), not \(1,\)"):
        model.parameters["dense1.bias"] = [1]
    with pytest.raises(TypeError, match="frozen"):
        del model.parameters["dense1.bias"]
    with pytest.raises(AttributeError):
        model.parameters = {}


@pytest.mark.parametrize("snapshot", [copy.deepcopy, lambda arrays: arrays.copy()])
def test_a_copy_brings_back_the_weights_from_before_training(snapshot):
    model = plain()
    before = snapshot(model.parameters)
    cnnlab.fit(model, PHOTOS, LABELS)
    model.parameters.update(before)
    np.testing.assert_array_equal(model.scores(PHOTOS), plain().scores(PHOTOS))

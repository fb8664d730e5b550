import gzip
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import cnnlab
from cnnlab.data.datasets import read_dataset, read_picture
from cnnlab.data.scenes import Scene, photograph

FASHION = Path("/usr/share/datasets/fashion-mnist")
IMAGES, LABELS = (part[:300].copy() for part in cnnlab.load_mnist()[0])


def write_idx(path, array):
    data = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def idx_set(folder, images=IMAGES, labels=LABELS, part="train", end="-ubyte"):
    write_idx(folder / f"{part}-images-idx3{end}", images)
    write_idx(folder / f"{part}-labels-idx1{end}", labels)


def swatches(folder, colours, count=5):
    """A class of plain pictures, of several sizes and formats, for each {name: colour}."""
    for name, colour in colours.items():
        (folder / name).mkdir(parents=True)
        for i in range(count):
            picture = Image.new("RGB", (10 + 70 * i, 90), colour)
            picture.save(folder / name / f"{i}.{('png', 'BMP', 'tiff')[i % 3]}")


@pytest.mark.parametrize("end", ["-ubyte", "-ubyte.gz", ".ubyte"])
def test_idx_files_come_back_exactly(tmp_path, end):
    idx_set(tmp_path, end=end)
    idx_set(tmp_path, IMAGES[:7], LABELS[:7], "t10k", end)
    (tmp_path / "._train-images-idx3-ubyte").write_bytes(b"junk")
    data = read_dataset(tmp_path)
    np.testing.assert_array_equal(data.train[0][:, 0], IMAGES)
    np.testing.assert_array_equal(data.test[1], LABELS[:7])
    assert (data.class_names, data.framing) == (list("0123456789"), "digit")


def test_idx_of_another_size_with_odd_labels_and_no_test_set(tmp_path):
    shades = np.repeat(np.uint8([3, 200]), 10)
    idx_set(tmp_path, np.tile(shades[:, None, None, None], (1, 32, 40, 3)), shades)
    data = read_dataset(tmp_path)
    assert (data.class_names, data.framing) == (["3", "200"], "whole")
    assert data.train[0].shape == (16, 3, 28, 28)
    assert data.test[0][:, 0, 0, 0].tolist() == [3, 3, 200, 200]
    assert data.test[1].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-1], "too few bytes"),
        (lambda data: data + b"\0", "too many bytes"),
        (lambda data: data[:6], "damaged"),
        (lambda data: b"<html>Not found</html>", "not an IDX file"),
        (lambda data: data[:4] + b"\xff" * 12, "limit of 1 GiB"),
        (lambda data: struct.pack(">4I", 0x803, 1, 1, 1) + b"\0", "holds 1 images, but"),
    ],
)
def test_a_spoilt_idx_file_is_named(tmp_path, spoil, cause):
    idx_set(tmp_path)
    path = tmp_path / "train-images-idx3-ubyte"
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=f"train-images.*{cause}"):
        read_dataset(tmp_path)


def test_idx_files_that_do_not_make_a_set(tmp_path):
    write_idx(tmp_path / "train-images-idx3-ubyte", IMAGES)
    with pytest.raises(ValueError, match="no file of labels"):
        read_dataset(tmp_path)
    idx_set(tmp_path, labels=0 * LABELS)
    with pytest.raises(ValueError, match="two or more classes"):
        read_dataset(tmp_path)
    idx_set(tmp_path, part="letters-train")
    with pytest.raises(ValueError, match="one training set"):
        read_dataset(tmp_path)


@pytest.mark.skipif(
    not (FASHION.exists() or os.environ.get("CI")), reason="apt install dataset-fashion-mnist"
)
def test_fashion_mnist_is_read_and_can_be_learned():
    data = read_dataset(FASHION)
    assert data.train[0].shape == (60_000, 1, 28, 28)
    assert np.bincount(data.test[1]).tolist() == [1000] * 10
    assert data.framing == "whole"
    model = cnnlab.modern_lenet()
    cnnlab.fit(model, *(part[:8000] for part in data.train), progress=False)
    assert model.accuracy(*(part[:1000] for part in data.test)) > 0.65


def test_a_folder_as_people_leave_it(tmp_path):
    swatches(tmp_path, {"class 10": "red", "class 2": "blue", "猫": "lime"})
    swatches(tmp_path, {".ipynb_checkpoints": "white", "__MACOSX": "white"})
    swatches(tmp_path / "猫", {"more": "lime"})
    (tmp_path / "empty").mkdir()
    for stray in (".DS_Store", "猫/Thumbs.db", "猫/._0.png", "猫/notes.txt", "猫/broken.jpg"):
        (tmp_path / stray).write_bytes(b"junk")
    (tmp_path / "猫/raw.DNG").write_bytes(b"junk")
    data = read_dataset(tmp_path)
    assert (data.class_names, data.framing) == (["class 2", "class 10", "猫"], "whole")
    assert [np.bincount(labels).tolist() for _, labels in (data.train, data.test)] == [
        [4, 4, 8],
        [1, 1, 2],
    ]
    for images, labels in (data.train, data.test):
        assert images[:, :, 0, 0].argmax(axis=1).tolist() == [(2, 0, 1)[i] for i in labels]
    assert len(data.skipped) == 2
    assert "broken.jpg: not a picture" in repr(data)


def test_a_given_split_is_kept_and_grey_has_one_channel(tmp_path):
    swatches(tmp_path / "train", {"dark": "#222", "light": "#ddd"})
    swatches(tmp_path / "Test", {"light": "#ccc"}, count=2)
    data = read_dataset(tmp_path)
    assert data.train[0].shape == (10, 1, 28, 28)
    assert (data.test[1].tolist(), data.test[0].min()) == ([1, 1], 0xCC)
    swatches(tmp_path / "Test", {"Dark": "#222"})
    with pytest.raises(ValueError, match="test pictures of .*Dark"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train_set", "test_set"),
        ("Training Data", "TestData"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("trainset", "val2017"),
        ("TrainFiles", "TestingSamples"),
        ("trn", "tst"),
        ("train/images", "test/images"),
        ("train_val", "test"),
    ],
)
def test_the_usual_names_of_a_split(tmp_path, train, test):
    swatches(tmp_path / train, {"cat": "red", "dog": "blue"})
    swatches(tmp_path / test, {"cat": "red", "dog": "blue"}, count=2)
    swatches(tmp_path, {"unlabelled": "grey"})
    data = read_dataset(tmp_path)
    assert (data.class_names, len(data.train[1]), len(data.test[1])) == (["cat", "dog"], 10, 4)
    assert "unlabelled: used neither" in repr(data)


def test_a_test_folder_without_labels_gives_way_to_validation(tmp_path):
    swatches(tmp_path / "train", {"cat": "red", "dog": "blue"})
    swatches(tmp_path / "valid", {"cat": "red"}, count=3)
    swatches(tmp_path, {"test": "grey"})
    assert read_dataset(tmp_path).test[1].tolist() == [0, 0, 0]


@pytest.mark.parametrize("train", ["train_val", "Training and Validation"])
def test_no_picture_is_both_trained_and_tested_on(tmp_path, train):
    swatches(tmp_path / train, {"cat": "red", "dog": "blue"})
    swatches(tmp_path, {"test": "grey"})
    data = read_dataset(tmp_path)
    assert (len(data.train[1]), len(data.test[1])) == (8, 2)


@pytest.mark.parametrize("inner", [("train", "test"), ("monday",)])
def test_classes_may_have_folders_inside(tmp_path, inner):
    swatches(tmp_path, {f"{name}/{sub}": "red" for name in ("cat", "dog") for sub in inner})
    assert read_dataset(tmp_path).class_names == ["cat", "dog"]


@pytest.mark.parametrize(("framing", "size"), [("digit", (48, 64)), ("whole", 28), ("centre", 32)])
def test_a_model_takes_the_framing_of_the_pictures_that_it_learns(tmp_path, framing, size):
    idx_set(tmp_path, labels=LABELS + 1)
    data = read_dataset(tmp_path, framing, size)
    images, labels = map(np.concatenate, zip(data.train, data.test))
    layers = [cnnlab.nn.Flatten(), cnnlab.nn.Dense(10)]
    model = cnnlab.nn.Sequential(layers, images.shape[1:])
    assert model.preparation.framing != framing and type(images.max()) is np.uint8
    cnnlab.fit(model, images[:50] / 255, labels[:50])
    model.save(tmp_path / "m.npz")
    rebuilt = cnnlab.nn.Sequential(layers, images.shape[1:])
    rebuilt.load_weights(tmp_path / "m.npz")
    for again in rebuilt, cnnlab.load_model(tmp_path / "m.npz"):
        assert (again.preparation.framing, again.class_names[0]) == (framing, "1")


@pytest.mark.parametrize(
    "parts",
    [
        ("train_set", "test_set"),
        ("train1/cat", "train2/dog"),
        ("Train", "Test", "Meta"),
        ("PetsTrain/cat", "PetsTrain/dog", "PetsTest/cat", "PetsTest/dog"),
        ("train/train/cat", "train/val/dog"),
        ("learn/cat", "learn/dog", "exam/cat", "exam/dog"),
    ],
)
def test_parts_are_never_learned_as_classes(tmp_path, parts):
    swatches(tmp_path, dict.fromkeys(parts, "red"))
    with pytest.raises(ValueError, match="parts of a data set and not classes"):
        read_dataset(tmp_path)


def test_a_size_can_be_given_and_images_can_be_encoded(tmp_path):
    swatches(tmp_path / "pictures", {"dark": "#222", "light": "#ddd"}, count=40)
    idx_set(tmp_path)
    for folder in tmp_path, tmp_path / "pictures":
        plain = read_dataset(folder, size=(48, 64))
        assert plain.train[0].shape[1:] == (1, 48, 64)
        encoded = read_dataset(folder, size=(48, 64), encode=lambda x: x.max(axis=(2, 3)))
        np.testing.assert_array_equal(encoded.test[0], plain.test[0].max(axis=(2, 3)).repeat(3, 1))


def test_centre_cuts_where_whole_squeezes(tmp_path):
    picture = Image.new("RGB", (300, 100), "red")
    picture.paste("blue", (90, 0, 210, 100))
    picture.save(file := tmp_path / "a.png")
    assert read_picture(file, "centre")[0].max() == 0
    assert read_picture(file, "whole")[0].max() == 255


@pytest.mark.parametrize("given", [None, ["rouge", "bleu"]])
def test_a_second_data_set_replaces_the_firsts_names_but_not_yours(tmp_path, given):
    layers = [cnnlab.nn.Flatten(), cnnlab.nn.Dense(2)]
    model = cnnlab.nn.Sequential(layers, (3, 28, 28), class_names=given)
    for names in ["cat", "dog"], ["apple", "pear"]:
        swatches(tmp_path / names[0], dict(zip(names, ["red", "blue"])))
        cnnlab.fit(model, *read_dataset(tmp_path / names[0]).train)
        assert model.class_names == (given or names)


def test_a_class_may_end_in_a_parts_name(tmp_path):
    swatches(tmp_path, dict.fromkeys(["PositiveTest", "SteamTrain/new", "SteamTrain/old"], "red"))
    assert read_dataset(tmp_path).class_names == ["PositiveTest", "SteamTrain"]


def test_train_can_be_the_name_of_a_class(tmp_path):
    swatches(tmp_path, {"bus": "red", "test tube": "lime", "train": "blue"})
    assert read_dataset(tmp_path).class_names == ["bus", "test tube", "train"]


def test_photos_of_writing_are_framed_as_prediction_frames_them(tmp_path):
    for label in (0, 7):
        (tmp_path / str(label)).mkdir()
        for i, digit in enumerate(IMAGES[np.flatnonzero(label == LABELS)[:3]]):
            scene = Scene((200, 150), pen=0.02, place=(0.3 + 0.2 * i, 0.5))
            photograph(digit[None], scene).save(tmp_path / str(label) / f"{i}.jpg")
    data = read_dataset(tmp_path)
    assert data.framing == "digit"
    both = [image.tobytes() for image in (*data.train[0], *data.test[0])]
    files = tmp_path.glob("*/*")
    assert sorted(both) == sorted(read_picture(f, "digit", (1, 28, 28)).tobytes() for f in files)
    assert read_dataset(tmp_path, framing="whole").train[0].shape == (4, 3, 28, 28)


def test_marks_that_differ_in_colour_keep_it(tmp_path):
    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        for i in range(3):
            picture = Image.new("RGB", (80, 80), "white")
            ImageDraw.Draw(picture).circle((40, 40), 15 + 4 * i, outline=colour, width=3)
            picture.save(tmp_path / colour / f"{i}.png")
    data = read_dataset(tmp_path)
    assert (data.framing, data.train[0].shape[1]) == ("whole", 3)


def test_folders_that_are_no_data_set(tmp_path):
    with pytest.raises(ValueError, match="is missing"):
        read_dataset(tmp_path / "pets")
    swatches(tmp_path / "pets", {"cat": "red", "dog": "blue"}, count=1)
    with pytest.raises(ValueError, match=r"Did you mean .*pets\?"):
        read_dataset(tmp_path)
    with pytest.raises(ValueError, match="none to test on"):
        read_dataset(tmp_path / "pets")
    (tmp_path / "pets/dog/0.png").write_bytes(b"")
    with pytest.raises(ValueError, match="No picture of class 'dog'"):
        read_dataset(tmp_path / "pets")

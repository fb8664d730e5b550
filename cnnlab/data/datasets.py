"""Read a data set of your own: a folder of IDX files, or one sub-folder of pictures a class."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

from cnnlab.data.described import Described
from cnnlab.data.digits import reading_steps
from cnnlab.data.framing import FIELD, crop, frame_digit, stroke_width
from cnnlab.data.idx import read_idx
from cnnlab.data.pictures import FORMATS, File, PictureError, flatten, open_picture
from cnnlab.ops.arrays import Array
from cnnlab.shapes import Size, pair

FRAMINGS = ("digit", "whole", "centre")
HELD_OUT = 0.2  # the share of each class that is kept for testing, unless a test set is given
TRAIN_NAMES = ("train", "training", "trn")
TEST_NAMES = ("test", "testing", "tst", "t10k", "val", "valid", "validation", "eval", "evaluation")
SUFFIXES = {suffix for suffix, kind in Image.registered_extensions().items() if kind in FORMATS}
SUFFIXES |= {".avif", ".jxl", ".dng"}  # these cannot be read, and are reported, not passed over
IDX_NAME = re.compile(r"(.*)(images|labels)[-._]idx\d[-._]ubyte(\.gz)?", re.IGNORECASE)

Labelled = tuple[Array, Array]
Classes = dict[str, list[Path]]
Encode = Callable[[Array], Array]


@dataclass(frozen=True, repr=False)
class Dataset:
    """`train` and `test` are each (uint8 images (N, C, H, W), labels (N,)).

    A label is an index into `class_names`. `skipped` says which pictures were left out, and why.
    """

    train: Labelled
    test: Labelled
    class_names: list[str]
    framing: str
    skipped: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        colour = "grey" if self.train[0].shape[1] == 1 else "colour"
        how = "framed like an MNIST digit", "used whole", "cut to its middle"
        framed = f"each {how[FRAMINGS.index(self.framing)]}"
        summary = (
            f"{len(self.train[1]):,} training and {len(self.test[1]):,} test images in {colour}, "
            f"{framed}.\n{len(self.class_names)} classes: {', '.join(self.class_names)}"
        )
        return "\n".join([summary, *(f"Skipped {line}" for line in self.skipped)])


def read_dataset(
    path: File, framing: str | None = None, size: Size = FIELD, encode: Encode | None = None
) -> Dataset:
    """Read the data set in a folder. The same folder always gives the same split.

    `framing` is as for `read_picture`. By default it is "digit" if the pictures are of single
    written characters, and "whole" if not. `size` is a side, or (height, width). With `encode`,
    such as a network's `scores`, only its results for the colour images are kept in memory.
    """
    folder, size = Path(path), pair(size, "size")
    if framing not in (None, *FRAMINGS):
        raise ValueError(f"framing must be one of {FRAMINGS}, not {framing!r}.")
    if not folder.is_dir():
        problem = "is a file (if it is an archive, unpack it)" if folder.exists() else "is missing"
        raise ValueError(f"A data set is a folder, but {folder} {problem}.")
    if idx_files := [file for file in _visible(folder) if IDX_NAME.fullmatch(file.name)]:
        data = _from_idx(idx_files, framing, size, encode)
    else:
        data = _from_pictures(folder, framing, size, encode)
    images = data.train[0].view(Described)
    images.described = data.framing, data.class_names
    return data if encode else replace(data, train=(images, data.train[1]))


def read_picture(
    path: File, framing: str, shape: Sequence[int] = (3, FIELD, FIELD), any_symbol: bool = True
) -> Array:
    """A picture file as uint8 of `shape` = (C, H, W), for training and for predicting alike.

    "digit" finds one character and frames it as MNIST does; "whole" squeezes the entire picture;
    "centre" keeps its proportions and cuts off what does not fit, as is usual for ImageNet.
    """
    if framing not in FRAMINGS or len(shape) != 3 or shape[0] not in (1, 3):
        raise ValueError(f"Cannot make a picture into {tuple(shape)} with framing {framing!r}.")
    if framing == "digit":
        return resized(dict(reading_steps(path, any_symbol))["centred"], shape)
    return resized(flatten(open_picture(path, max(256, 3 * max(shape)))), shape, framing)


def resized(pixels: Array, shape: Sequence[int], framing: str | None = None) -> Array:
    (depth, height, width), image = shape, Image.fromarray(pixels)
    if framing == "centre":  # ResNet-18's weights were published with this margin and filter
        image = ImageOps.fit(image, (width, height), Image.Resampling.BICUBIC, bleed=0.025)
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    planes = np.atleast_3d(np.asarray(image.convert("L" if depth == 1 else "RGB")))
    return planes.transpose(2, 0, 1)


def _stacked(images: Iterator[Array], encode: Encode | None) -> Array:
    """Images as one array, encoded a few at a time as they are read."""
    batches = map(np.stack, iter(lambda: list(islice(images, 32)), []))
    return np.concatenate(list(map(encode, batches) if encode else batches))


def _from_pictures(
    folder: Path, framing: str | None, size: tuple[int, int], encode: Encode | None
) -> Dataset:
    training, testing, skipped = _parts(folder)
    if len(training) < 2:
        inner = [path for name in training if (path := folder / name).is_dir() and _classes(path)]
        hint = f" Did you mean {inner[0]}?" if inner else ""
        raise ValueError(
            f"{folder} must hold IDX files, or a sub-folder of pictures for each of two or more "
            f"classes, such as cats/ and dogs/. It has {len(training)} such sub-folders.{hint}"
        )
    if unknown := [name for name in testing if name not in training]:
        raise ValueError(f"{folder} has test pictures of {unknown}, but none to train on.")
    names = list(training)
    framing = framing or ("digit" if _are_characters(training) else "whole")

    def pictures(classes: Classes, labels: list[int]) -> Iterator[Array]:
        for name, files in classes.items():
            before = len(labels)
            for file in tqdm(files, f"Reading {name}", leave=False, disable=None):
                try:
                    yield read_picture(file, framing, (3, *size))
                    labels.append(names.index(name))
                except (PictureError, OSError) as error:
                    skipped.append(str(error))
            if len(labels) == before:
                raise ValueError(f"No picture of class {name!r} could be used. {skipped[-1]}")

    def read(classes: Classes) -> Labelled:
        labels = list[int]()
        return _stacked(pictures(classes, labels), encode), np.array(labels)

    train, test = (read(training), read(testing)) if testing else _hold_out(*read(training))
    if not encode and all((image == image[0]).all() for image in (*train[0], *test[0])):
        train, test = ((images[:, :1].copy(), labels) for images, labels in (train, test))
    return Dataset(train, test, names, framing, skipped)


def _parts(folder: Path) -> tuple[Classes, Classes, list[str]]:
    """The classes for training, those for testing, and a line for each folder that is neither."""
    everything = _classes(folder)

    def called(words: Sequence[str]) -> list[str]:  # train, train_set, TrainFiles, seg_train
        forms = [rf"(^|[\W_])(?i:{w})((?i:set|data|images)|[A-Z][a-z]|$|[\W\d_])" for w in words]
        return [name for form in forms for name in everything if re.search(form, name)]

    def inside(name: str) -> Classes:  # an archive often adds a folder, as in train/images/cat
        found = _classes(folder / name)
        is_added = len(found) == 1 and min(found).lower() in (name.lower(), "images", "data")
        return _classes(folder / name / min(found)) if is_added else found

    trains = [name for name in called(TRAIN_NAMES) if inside(name)]
    tests = [name for name in called(TEST_NAMES) if inside(name) and name not in trains]
    others = set(everything) - {*called(TRAIN_NAMES), *called(TEST_NAMES)}
    by_name = called(TEST_NAMES) and (tests or not others)
    # Classes seldom all have the same sub-folders, as parts do, unless those are cat/train/ etc.
    below = {frozenset(map(str.lower, inside(name))) - {*TRAIN_NAMES} for name in everything}
    by_form = len(everything) in (2, 3) and len(below) == 1 and len(min(below) - {*TEST_NAMES}) > 1
    training = inside(trains[0]) if len(trains) == 1 else everything
    has_both = all({*map(str.lower, training)} & {*words} for words in (TRAIN_NAMES, TEST_NAMES))
    if len(trains) > 1 or has_both or (not trains and (by_name or by_form)):
        raise ValueError(
            f"{folder} holds {', '.join(training)}, which look like parts of a data set and not "
            "classes. Make one train/ and one test/, each with a sub-folder for every class. If "
            "they are classes, put each one's pictures directly in it."
        )
    if not trains:  # "train" may be a class, beside "bus" and "tram"
        return everything, {}, []
    unused = [name for name in everything if name not in (trains[0], *tests[:1])]
    skipped = [f"{folder / name}: used neither to train nor to test." for name in unused]
    return training, inside(tests[0]) if tests else {}, skipped


def _classes(folder: Path) -> Classes:
    """Each sub-folder that holds pictures, with its pictures."""
    found = {sub.name: list(pictures_in(sub)) for sub in _visible(folder) if sub.is_dir()}
    return {name: files for name, files in found.items() if files}


def pictures_in(folder: Path) -> Iterator[Path]:
    """The files in and below a folder that are named as pictures, in order of name."""
    for entry in _visible(folder):
        if entry.is_dir() and not entry.is_symlink():
            yield from pictures_in(entry)
        elif entry.is_file() and entry.suffix.lower() in SUFFIXES:
            yield entry


def _visible(folder: Path) -> list[Path]:
    """A folder's entries, with 2 before 10, and without those that systems leave lying about."""
    entries = [e for e in folder.iterdir() if not e.name.startswith((".", "__MACOSX"))]
    return sorted(entries, key=lambda e: (re.sub(r"\d+", lambda n: n[0].zfill(12), e.name), e.name))


def _are_characters(classes: Classes) -> bool:
    """Does a sample of every class show one mark made of strokes, whose colour says nothing?"""
    tints = []
    for files in classes.values():
        sample = files[:: max(1, len(files) // 6)][:6]
        marks, failures = [], 0
        for file in sample:
            steps: dict[str, Array] = {}
            try:
                steps.update(reading_steps(file, any_symbol=True))
            except (PictureError, OSError):
                failures += "picture" in steps  # a broken file says nothing either way
                continue
            if _is_strokes(steps["cropped"]):
                ink = steps["picture"][:, steps["cleaned"] > 0.7 * steps["cleaned"].max()]
                marks.append(ink.mean(axis=1) - ink.mean())
            else:
                failures += 1
        if len(marks) <= failures:
            return False
        tints.append(np.array(marks))
    between = np.ptp([tint.mean(axis=0) for tint in tints], axis=0).max()
    within = np.mean([tint.std(axis=0).max() for tint in tints])
    return bool(between < 30 + 3 * within)


def _is_strokes(cropped: Array) -> bool:
    """Was this ink drawn with a pen, rather than being a solid shape?"""
    return bool(stroke_width(cropped > 0.5) < max(cropped.shape) / 4)


def _from_idx(
    files: list[Path], framing: str | None, size: tuple[int, int], encode: Encode | None
) -> Dataset:
    folder = files[0].parent
    pairs: dict[str, dict[str, Path]] = {}
    for file in files:
        part, kind, _ = IDX_NAME.findall(file.name.lower())[0]
        if file.is_file():
            pairs.setdefault(part.strip("-._"), {}).setdefault(kind, file)
    tests = [part for part in pairs if part.endswith(TEST_NAMES)]
    trains = [part for part in pairs if part not in tests]
    if len(trains) != 1 or len(tests) > 1:
        raise ValueError(
            f"{folder} must hold one training set, such as train-images-idx3-ubyte.gz with "
            f"train-labels-idx1-ubyte.gz, and at most one test set. It has {list(pairs)}."
        )
    train = _idx_pair(pairs[trains[0]])
    train, test = (train, _idx_pair(pairs[tests[0]])) if tests else _hold_out(*train)
    values = np.unique(train[1])  # they need not start at 0: EMNIST's letters run from 1
    if len(values) < 2 or not np.isin(test[1], values).all():
        raise ValueError(
            f"{folder} needs two or more classes, all of them in the training set. Its labels are "
            f"{values.tolist()} in training and {np.unique(test[1]).tolist()} in testing."
        )
    sample = train[0][:: max(1, len(train[0]) // 100)]
    like_mnist = np.mean([_is_framed(image) for image in sample]) > 0.8

    def prepared(images: Array, labels: Array) -> Labelled:
        if encode or images.shape[1:] != size:
            shape = (3 if encode or images.ndim == 4 else 1, *size)
            each = tqdm(images, "Reading", leave=False, disable=None)
            images = _stacked((resized(image, shape, framing) for image in each), encode)
        else:
            images = images[:, None]
        return images, np.searchsorted(values, labels)

    names, usual = [str(value) for value in values], "digit" if like_mnist else "whole"
    return Dataset(prepared(*train), prepared(*test), names, framing or usual)


def _idx_pair(pair: dict[str, Path]) -> Labelled:
    for has, lacks in (("images", "labels"), ("labels", "images")):
        if lacks not in pair:
            raise ValueError(f"{pair[has]} has no file of {lacks} beside it.")
    images, labels = read_idx(pair["images"]), read_idx(pair["labels"])
    if images.ndim < 3 or images.shape[3:] not in ((), (3,)) or images.size == 0:
        raise ValueError(f"{pair['images']} holds {images.shape}, not (N, H, W) or (N, H, W, 3).")
    if labels.shape != (len(images),):
        raise ValueError(
            f"{pair['images']} holds {len(images):,} images, but the labels in "
            f"{pair['labels'].name} have shape {labels.shape}."
        )
    return images, labels


def _is_framed(image: Array) -> bool:
    """Is this IDX image strokes that MNIST's framing would leave much as they are?"""
    image = resized(image, (1 if image.ndim == 2 else 3, FIELD, FIELD))
    if len(image) != 1 or not image.any() or not _is_strokes(crop(image[0])):
        return False
    return bool(np.abs(frame_digit(image[0]) - image[0].astype(int)).sum() < 0.3 * image.sum())


def _hold_out(images: Array, labels: Array) -> tuple[Labelled, Labelled]:
    """Split off a fifth of each class, but never its only picture, as the test set."""
    rng, held = np.random.default_rng(0), np.zeros(len(labels), bool)
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == label))
        held[members[: min(len(members) - 1, max(1, round(HELD_OUT * len(members))))]] = True
    if not held.any():
        raise ValueError("Each class has one picture, which leaves none to test on. Add more.")
    return (images[~held], labels[~held]), (images[held], labels[held])

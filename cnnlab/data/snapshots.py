"""Data for chapter 14: small crops of real photographs, each sharp or spoiled in one way."""

from io import BytesIO

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import gaussian_filter

from cnnlab.data.bundled import PHOTOS, bundled_file, load_photo
from cnnlab.ops.arrays import Array

ALBUM_SIZE = (480, 320)  # the width and height of each photograph in album.jpg
SIDE = 64
MARGIN = 8  # cut off after spoiling, so that no snapshot's border gives its class away
WIDEST_CROP = 200
LEAST_CONTRAST = 25  # a patch of plain sky looks the same, blurred or not


def _blurred(pixels: Array, rng: Generator) -> Array:
    """Return pixels (H, W, 3) out of focus."""
    width = rng.uniform(1, 2)
    return np.asarray(gaussian_filter(pixels.astype(float), (width, width, 0)))


def _shaken(pixels: Array, rng: Generator) -> Array:
    """Return pixels (H, W, 3) smeared along a line, as by a moving camera."""
    angle = rng.uniform(0, np.pi)
    reach = rng.uniform(4, MARGIN - 1)
    path = np.outer(np.linspace(-reach, reach, 15), [np.sin(angle), np.cos(angle)])
    moved = [np.roll(pixels, shift, axis=(0, 1)) for shift in np.rint(path).astype(int)]
    return np.asarray(np.mean(moved, axis=0))


def _grainy(pixels: Array, rng: Generator) -> Array:
    """Return pixels (H, W, 3) with noise, as in poor light."""
    return pixels + rng.normal(0, rng.uniform(10, 20), pixels.shape)


def _blocky(pixels: Array, rng: Generator) -> Array:
    """Return pixels (H, W, 3) after heavy JPEG compression."""
    file = BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=int(rng.integers(5, 12)))
    return np.asarray(Image.open(file))


SPOILERS = {"blurred": _blurred, "shaken": _shaken, "grainy": _grainy, "blocky": _blocky}
SNAPSHOT_CLASSES = ("sharp", *SPOILERS)


def snapshots(count: int, part: str, seed: int = 0) -> tuple[Array, Array]:
    """Return uint8 images (count, 3, 64, 64), and each one's name in `SNAPSHOT_CLASSES`.

    The classes take turns. The parts "train" and "validation" are cut from different photographs.
    """
    photos = _photos(part)
    rng = np.random.default_rng(seed)
    labels = np.resize(SNAPSHOT_CLASSES, count)
    images = np.empty((count, 3, SIDE, SIDE), np.uint8)
    for image, label in zip(images, labels):
        pixels = _crop_with_detail(photos, rng)
        if label in SPOILERS:
            pixels = SPOILERS[label](pixels, rng)
        image[...] = np.rint(_without_margin(pixels)).clip(0, 255).transpose(2, 0, 1)
    return images, labels


def _photos(part: str) -> list[Image.Image]:
    """Return the album's nine photographs for training, or the book's four for validation."""
    if part == "validation":
        return [Image.fromarray(load_photo(name).transpose(1, 2, 0)) for name in PHOTOS]
    if part != "train":
        raise ValueError(f"The parts are 'train' and 'validation', not {part!r}.")
    width, height = ALBUM_SIZE
    with Image.open(bundled_file("album.jpg")) as album:
        return [album.crop((0, top, width, top + height)) for top in range(0, album.height, height)]


def _crop_with_detail(photos: list[Image.Image], rng: Generator) -> Array:
    """Return a random square of one of the photos, shrunk to a snapshot and its margin."""
    size = SIDE + 2 * MARGIN
    while True:
        photo = photos[rng.integers(len(photos))]
        side = rng.integers(size, WIDEST_CROP)
        left, top = rng.integers(np.subtract(photo.size, side))
        box = (left, top, left + side, top + side)
        pixels = np.asarray(photo.resize((size, size), Image.Resampling.LANCZOS, box))
        if _without_margin(pixels).mean(axis=2).std() >= LEAST_CONTRAST:
            return pixels


def _without_margin(pixels: Array) -> Array:
    return pixels[MARGIN:-MARGIN, MARGIN:-MARGIN]

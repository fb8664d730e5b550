"""Open a picture file as a viewer shows it: upright, with 8 bits a channel, transparency kept."""

import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from cnnlab.ops.arrays import Array

File = str | os.PathLike[str]

MAX_PIXELS = 80_000_000
MAX_SIDE = 30_000
# Pillow knows these too, but they are programs, videos or data, which other software must draw.
NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
GREY_LEVELS = {"1": 2, "L;2": 4, "L;4": 16}  # of the PNGs that have under 8 bits a pixel

NOT_A_PICTURE = "not a picture that cnnlab reads, such as PNG, JPEG, HEIC, AVIF, WebP or TIFF."
TOO_LARGE = (
    f"too large: the limit is {MAX_PIXELS // 10**6} megapixels, and {MAX_SIDE:,} pixels a side. "
    "Crop it or scale it down."
)
RESCALE = (
    "Scale all the pictures by the same factor, to run from 0 to 255, and save them in 8 bits."
)


class PictureError(ValueError):
    """A picture that cannot be used. `reason` is the message without the file's name."""

    def __init__(self, reason: str, path: File) -> None:
        super().__init__(f"{os.fspath(path)}: {reason}")
        self.reason = reason


class _UnknownScale(Exception):
    """The file does not say which of its values is white."""


def open_picture(path: File, side: int = 1024) -> Array:
    """Return the picture as uint8 RGBA (H, W, 4), shrunk so that neither side passes `side`.

    Raises PictureError for a file that cannot be shown, and OSError for one that cannot be opened.
    """
    with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            stored = _read_header(file)
            image = _decode(stored, side)
        except Image.DecompressionBombError:
            raise PictureError(TOO_LARGE, path) from None
        except UnidentifiedImageError:
            raise PictureError(NOT_A_PICTURE, path) from None
        except _UnknownScale as error:
            raise PictureError(f"unknown scale: {error}. {RESCALE}", path) from None
        except Exception as error:  # each decoder has its own exceptions for a broken file
            raise PictureError(f"damaged: {str(error).strip()}. Copy it again.", path) from None
    pixels = np.array(shrunk(image, side).convert("RGBA"))
    return _correct_gamma(pixels, stored.info)


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """Return the image in its own proportions, with neither side longer than `side`."""
    # Bilinear, because a box filter would make a fine line darker in some places than in others.
    return image.resize(_size_within(image, side), Image.Resampling.BILINEAR)


def is_picture(path: Path) -> bool:
    """Say whether a file begins as a picture does, whatever its name. A damaged one counts."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            _read_header(file)
    except UnidentifiedImageError:
        return False
    except Exception:  # `open_picture` will name the cause
        return True
    return True


def flatten(picture: Array, backdrop: Array | float = 255) -> Array:
    """Lay RGBA (H, W, 4) on a backdrop, and return uint8 RGB (H, W, 3)."""
    if picture[..., 3].min() == 255:
        return picture[..., :3]
    alpha = picture[..., 3:] / np.float32(255)
    return np.asarray(alpha * picture[..., :3] + (1 - alpha) * backdrop + 0.5, np.uint8)


def _size_within(image: Image.Image, side: int) -> tuple[int, int]:
    """Return the (width, height) to shrink to. The thinnest picture keeps a line of pixels."""
    scale = min(1, side / max(image.size))
    width, height = (max(1, round(length * scale)) for length in image.size)
    return width, height


def _read_header(file: BinaryIO) -> ImageFile.ImageFile:
    """Identify a picture by its content, and decode no pixels."""
    Image.init()
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=[name for name in Image.ID if name not in NOT_PICTURES])
    return Image.open(file, formats=_heif_formats())


@cache
def _heif_formats() -> list[str]:
    """Load the plug-in for iPhones' photos, and return its formats: none where it is missing."""
    try:
        from pillow_heif import register_heif_opener
    except ImportError:  # as in a browser
        return []
    register_heif_opener()
    return ["HEIF"]


def _decode(stored: ImageFile.ImageFile, side: int) -> Image.Image:
    """Return the pixels, upright, as RGB or RGBA. They may be left larger than `side`."""
    if stored.width * stored.height > MAX_PIXELS or max(stored.size) > MAX_SIDE:
        raise Image.DecompressionBombError
    stored.draft(None, _size_within(stored, side))  # a JPEG can be decoded small, which is quicker
    image = _to_eight_bits(stored)
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _to_eight_bits(stored: ImageFile.ImageFile) -> Image.Image:
    """Decode to RGB or RGBA. Pillow alone would clip grey that has more than 8 bits."""
    raw_mode = _raw_mode(stored)
    image: Image.Image = stored
    if stored.mode == "F":
        image = _scale_floats(stored)
    elif stored.mode.startswith("I"):
        image = _scale_integers(stored, bits=12 if raw_mode == "I;12" else 16)
    elif stored.format == "PNG" and "transparency" in stored.info:
        stored.info["transparency"] = _scale_transparent_key(stored.info["transparency"], raw_mode)
    image.load()

    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    had_16_bits = stored.mode.startswith("I") or raw_mode.endswith((";16B", ";16L", ";16N"))
    if had_16_bits and mode == "RGB" and np.asarray(image).max() < 16:
        raise _UnknownScale("it would be all but black, as 8 to 12 bits in a 16-bit file are")
    return image


def _raw_mode(stored: ImageFile.ImageFile) -> str:
    """Return Pillow's name for how a PNG or TIFF stores a pixel, such as "RGB;16B"."""
    if stored.format not in ("PNG", "TIFF"):
        return ""
    arguments = stored.tile[0].args
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _scale_floats(image: Image.Image) -> Image.Image:
    """Scale floating-point grey from 0-1 to 0-255. A filter's slight overshoot is clipped."""
    values = np.asarray(image)
    if not (values.min() >= -0.25 and values.max() <= 1.25):  # NaN fails this too
        raise _UnknownScale("its floating-point values do not run from 0 to 1")
    return image.point(lambda value: 255 * value)


def _scale_integers(image: Image.Image, bits: int) -> Image.Image:
    """Keep the top 8 of a grey picture's bits, with its transparency and its orientation."""
    values = np.asarray(image)
    if values.min() < 0 or values.max() >= 2**bits:
        raise _UnknownScale(f"its values do not run from 0 to {2**bits - 1:,}")
    grey = Image.fromarray((values >> (bits - 8)).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    grey.info["exif"] = image.getexif().tobytes()
    return grey


def _scale_transparent_key(key: Any, raw_mode: str) -> Any:
    """Scale a PNG's transparent colour to 8 bits, as Pillow scales its pixels."""
    if raw_mode in GREY_LEVELS:
        levels = GREY_LEVELS[raw_mode]
        # Pillow may have scaled it already. That repeats its bits, so the lowest are unchanged.
        level = key % levels
        return level * 255 // (levels - 1)
    if raw_mode == "RGB;16B":
        return tuple(value >> 8 for value in key)
    return key


def _correct_gamma(pixels: Array, info: dict[Any, Any]) -> Array:
    """Undo a PNG's own brightness curve, and apply the screen's, in place."""
    gamma = info.get("gamma")
    if not gamma or abs(2.2 * gamma - 1) <= 0.05 or "srgb" in info or "icc_profile" in info:
        return pixels
    light = np.linspace(0, 1, 256) ** (1 / gamma)
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    pixels[..., :3] = (255 * srgb).round().astype(np.uint8)[pixels[..., :3]]
    return pixels

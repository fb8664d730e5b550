import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from cnnlab.data.pictures import flatten, open_picture

register_heif_opener()  # to write HEIC files

RAMP = np.add.outer(np.arange(40) * 4, np.arange(24) * 3).astype(np.uint8)


def png(path, size, depth, colour_type, row=b"", **chunks):
    """A PNG written byte by byte, since Pillow cannot write every kind."""
    header = struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(b"\0" + row), "IEND": b""}
    data = b"\x89PNG\r\n\x1a\n"
    for name, body in parts.items():
        chunk = name.encode() + body
        data += struct.pack(">I", len(body)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    path.write_bytes(data)
    return path


def words(*values):
    return struct.pack(f">{len(values)}H", *values)


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "chunks", "grey", "alpha"),
    [
        (1, 0, b"\x40", {"tRNS": words(1)}, [0, 255], [255, 0]),
        (2, 0, b"\x60", {"tRNS": words(2)}, [85, 170], [255, 0]),
        (4, 0, b"\x3f", {"tRNS": words(15)}, [51, 255], [255, 0]),
        (16, 0, words(0x4000, 0xC000), {}, [64, 192], [255, 255]),
        (16, 0, words(0x4000, 0x4001), {"tRNS": words(0x4001)}, [64, 64], [255, 0]),
        (
            16,
            2,
            words(*[0x4000] * 3, *[0xC001] * 3),
            {"tRNS": words(*[0xC001] * 3)},
            [64, 192],
            [255, 0],
        ),
        (16, 4, words(0x4000, 0xFFFF, 0xC000, 0x8000), {}, [64, 192], [255, 128]),
        (2, 3, b"\x10", {"PLTE": b"\x09" * 3 + b"\x63" * 3, "tRNS": b"\x80"}, [9, 99], [128, 255]),
        (8, 0, b"\x00\x80", {"gAMA": struct.pack(">I", 100_000)}, [0, 188], [255, 255]),
        (8, 0, b"\x00\x80", {"gAMA": struct.pack(">I", 45_455)}, [0, 128], [255, 255]),
    ],
)
def test_kinds_of_png(tmp_path, depth, colour_type, row, chunks, grey, alpha):
    pixels = open_picture(png(tmp_path / "a.png", (2, 1), depth, colour_type, row, **chunks))
    assert pixels[0, :, 0].tolist() == grey
    assert pixels[0, :, 3].tolist() == alpha


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_any_grey_level_can_be_the_transparent_one(tmp_path, depth):
    for level in range(2**depth):
        row = bytes([level << (8 - depth)])
        path = png(tmp_path / "a.png", (1, 1), depth, 0, row, tRNS=words(level))
        assert open_picture(path)[0, 0, 3] == 0


@pytest.mark.parametrize(("size", "shape"), [((5000, 2), (1, 100, 4)), ((2, 5000), (100, 1, 4))])
def test_a_thin_picture_keeps_a_line_of_pixels(tmp_path, size, shape):
    Image.new("L", size).save(tmp_path / "a.png")
    assert open_picture(tmp_path / "a.png", side=100).shape == shape


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *((suffix, "RGB") for suffix in ("jpg", "heic", "webp", "gif", "bmp", "tif", "ppm")),
        *((suffix, "RGB") for suffix in ("avif", "jp2", "tga", "pcx", "qoi")),
        *(("jpg", "CMYK"), ("tif", "I;16"), ("pgm", "I;16"), ("tif", "F")),
    ],
)
def test_formats_whatever_the_name(tmp_path, suffix, mode):
    deep = {"I;16": RAMP * np.uint16(257), "F": RAMP / np.float32(255)}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(RAMP).convert(mode)
    image.save(tmp_path / f"a.{suffix}", **({} if suffix == "tif" else {"quality": 95}))
    misnamed = (tmp_path / f"a.{suffix}").rename(tmp_path / "a.png")
    np.testing.assert_allclose(open_picture(misnamed)[..., 1], RAMP.astype(int), atol=8)


@pytest.mark.parametrize("kind", ["jpg", "heic", "png", "tif", "webp", "16.png", "16.tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, RAMP[:, ::-1]), (3, np.rot90(RAMP, 2)), (6, np.rot90(RAMP)), (8, np.rot90(RAMP, -1))],
)
def test_exif_turns_it_upright_once(tmp_path, kind, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = Image.fromarray(stored * np.uint16(257) if "16" in kind else stored)
    image.save(tmp_path / f"a.{kind}", exif=exif.tobytes())
    np.testing.assert_allclose(
        open_picture(tmp_path / f"a.{kind}")[..., 0], RAMP.astype(int), atol=12
    )


def test_shrinking_keeps_fine_lines_equally_dark(tmp_path):
    pixels = np.full((197, 197), 255, np.uint8)
    pixels[4::8] = 0
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert open_picture(tmp_path / "a.png", side=100)[..., 0].min() > 110


def test_shrinking_does_not_let_hidden_colours_through(tmp_path):
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[::2] = 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert flatten(open_picture(tmp_path / "a.png", side=4)).min() == 255


@pytest.mark.parametrize("size", [(9_000, 9_000), (12_000, 12_000), (10**6, 10**6), (30_001, 1)])
@pytest.mark.filterwarnings("error")
def test_too_large_is_refused_from_the_header_alone(tmp_path, size):
    with pytest.raises(ValueError, match=r"a\.png: too large.*80 megapixels"):
        open_picture(png(tmp_path / "a.png", size, 8, 0))  # it has no pixels to decode


@pytest.mark.parametrize("suffix", ["png", "jpg", "heic", "gif", "tif", "webp", "bmp"])
def test_a_file_cut_short_is_named(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)).save(path)
    whole = path.read_bytes()
    for length in (0, 5, 40, len(whole) // 2):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=rf"a\.{suffix}: (damaged|not a picture)"):
            open_picture(path)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("8 bits.png", RAMP.astype(np.uint16)),
        ("10 bits.tif", RAMP * np.uint16(4)),
        ("12 bits.png", RAMP * np.uint16(16)),
        ("0 to 255.tif", RAMP.astype(np.float32)),
        ("signed.tif", RAMP * np.int32(100) - 1000),
        ("32 bits.tif", RAMP * np.int32(100_000)),
        ("nan.tif", np.full((4, 4), np.nan, np.float32)),
    ],
)
def test_deep_grey_of_an_unknown_scale_is_refused(tmp_path, name, values):
    Image.fromarray(values).save(tmp_path / name)
    with pytest.raises(ValueError, match=f"{name}: unknown scale"):
        open_picture(tmp_path / name)


def test_twelve_bits_of_colour_in_a_16_bit_file_are_refused(tmp_path):
    with pytest.raises(ValueError, match="unknown scale"):
        open_picture(png(tmp_path / "a.png", (1, 1), 16, 2, words(4095, 2000, 0)))


def test_a_file_that_states_its_depth_is_scaled_by_it(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 2 1 1023 " + words(256, 1023))
    assert open_picture(tmp_path / "a.pgm")[0, :, 0].tolist() == [64, 255]


def test_postscript_is_not_run(tmp_path):
    Image.fromarray(RAMP).save(tmp_path / "a.eps")
    with pytest.raises(ValueError, match="not a picture"):
        open_picture(tmp_path / "a.eps")


def test_libraries_load_only_when_a_picture_needs_them(tmp_path):
    for name in "a.png", "a.heic":
        Image.fromarray(RAMP).save(tmp_path / name)
    script = """
import sys
from cnnlab.data import bundled, collages, records
collages.load_fashion(), bundled.pretrained("modern"), records.load_record("ladder")
assert not {"PIL", "scipy", "matplotlib"} & set(sys.modules)
from cnnlab.data.datasets import read_picture
read_picture("a.png", "whole")
assert not {"pillow_heif", "scipy"} & set(sys.modules)
read_picture("a.heic", "whole")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

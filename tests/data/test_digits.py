"""The reader is judged by the shape it recovers, so that no network's mistakes come into it."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from touching_digits import touching

import cnnlab
from cnnlab.data.framing import crop, frame_digit
from cnnlab.data.ink import closing
from cnnlab.data.ruling import without_ruling
from cnnlab.data.scenes import Scene, photograph

DIGITS = cnnlab.load_mnist()[0][0][:20].copy()
PHOTO = Scene(pixels=(480, 360), dimming=0.35, noise=4, tilt=7)
LINED, SQUARED = replace(PHOTO, ruling="lined"), replace(PHOTO, ruling="squared")
SCENES = {
    "marker": replace(PHOTO, pen=None, size=0.7),
    "lined": LINED,
    "squared": replace(SQUARED, tilt=-25),
    "pencil": replace(SQUARED, ink=(125, 125, 130)),
    "black grid": replace(SQUARED, ink=(20, 20, 20), line=(30, 30, 30), tilt=0),
    "shadow": replace(PHOTO, paper=(150, 150, 150), shadow=0.5),
    "dark desk": replace(LINED, desk=(70, 48, 32)),
    "pine desk": replace(SQUARED, desk=(190, 150, 100)),
    "chalk": replace(PHOTO, paper=(40, 55, 45), ink=(225, 225, 220), pen=0.02),
    "yellow": replace(PHOTO, ink=(250, 220, 0), pen=0.02),
    "corner": replace(PHOTO, size=0.1, place=(0.9, 0.12)),
}
FIVE = [
    [(222, 120), (216, 174), (246, 168), (267, 192), (258, 228), (207, 228)],
    [(240, 114), (294, 108)],
]


@pytest.fixture
def read(tmp_path):
    def save_and_read(picture, name="a.png", **options):
        picture.save(tmp_path / name, **options)
        return cnnlab.read_digit(tmp_path / name)

    return save_and_read


def likeness(a, b):
    """The correlation of two framed digits, allowing a pixel's shift."""
    a, b = (ndimage.gaussian_filter(x.astype(float), 0.8) for x in (a, b))
    shifts = [np.roll(a, (i - 1, j - 1), (0, 1)) for i, j in np.ndindex(3, 3)]
    return max(np.corrcoef(shifted.ravel(), b.ravel())[0, 1] for shifted in shifts)


@cache
def written(i, pen):
    """Digit i as this pen writes it, framed with no paper to get in the way."""
    clean = photograph(DIGITS[[i]], Scene(pen=pen, ink=(255, 255, 255), paper=(0, 0, 0)))
    return frame_digit(clean.convert("L"))


def drawn(page, strokes):
    for stroke in strokes:
        ImageDraw.Draw(page).line(stroke, "navy", 3)
    return page


@given(arrays(np.int16, array_shapes(min_dims=2, max_dims=2, max_side=20)), st.integers(0, 12))
def test_closing_is_scipys(values, reach):
    grey, window = values / 8, 2 * reach + 1
    expected = ndimage.grey_closing(grey, window, mode="nearest")
    np.testing.assert_array_equal(closing(grey, window), expected)


def test_likeness_tells_digits_apart():
    assert max(likeness(DIGITS[0], other) for other in DIGITS[1:10]) < 0.8


@pytest.mark.parametrize("name", SCENES)
def test_photos(read, name):
    for i in (0, 3):
        scene = SCENES[name]
        framed = read(photograph(DIGITS[[i]], scene, seed=i), "a.jpg", quality=80)
        assert likeness(framed, written(i, scene.pen)) > 0.9


@pytest.mark.parametrize("name", SCENES)
def test_blank_pages_and_pairs_get_no_label(read, name):
    scene = replace(SCENES[name], size=0.3, place=(0.5, 0.5))
    with pytest.raises(ValueError, match=r"a\.jpg: blank"):
        read(photograph(DIGITS[:0], scene), "a.jpg")
    with pytest.raises(ValueError, match=r"a\.jpg: several digits"):
        read(photograph(DIGITS[3:5], scene), "a.jpg")


def test_a_blank_sheet_and_its_edges_are_not_writing(read):
    sheet = Scene(ruling="lined", spacing=0.19, tilt=13.4, dimming=0.14, shadow=0.2, noise=3.3)
    grid = Scene(ruling="squared", spacing=0.0739, tilt=-2.78, dimming=0.25, noise=5.4)
    for scene, desk, seed in (sheet, (70, 48, 32), 3026262828), (grid, (190, 150, 100), 3396247784):
        with pytest.raises(ValueError, match="blank"):
            read(photograph(DIGITS[:0], replace(scene, desk=desk), seed), "a.jpg", quality=80)


@pytest.mark.parametrize("name", ["a.jpg", "a.heic"])
def test_thin_strokes_in_a_phone_photo_held_sideways(read, name):
    pixels = (3000, 4000) if name == "a.jpg" else (600, 800)  # HEIC is slow to write
    scene = Scene(pixels, size=0.1, place=(0.3, 0.7), pen=3 / pixels[0], dimming=0.3)
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = photograph(DIGITS[[7]], scene).transpose(Image.Transpose.ROTATE_90)
    assert likeness(read(stored, name, exif=exif.tobytes()), DIGITS[7]) > 0.85


@pytest.mark.parametrize(
    "strokes",
    [
        FIVE,
        [[(240, 100), (240, 250)]],
        [[(240, 30), (240, 330)]],
        [[(90, 42), (390, 42), (200, 330)]],
        [[(210, 108), (198, 186), (252, 186)], [(264, 102), (264, 252)]],
        [[(0, 3), (90, 3), (36, 132)]],
    ],
    ids=["loose bar", "1 along the grid", "tall 1", "large 7", "4 in two strokes", "at the edge"],
)
@pytest.mark.parametrize("ruling", ["", "squared"])
def test_straight_and_broken_strokes_survive(read, strokes, ruling):
    page = photograph(DIGITS[:0], replace(PHOTO, ruling=ruling, tilt=0, dimming=0))
    alone = ImageOps.invert(drawn(Image.new("L", page.size, 255), strokes))
    assert likeness(read(drawn(page, strokes)), frame_digit(alone)) > 0.95


def test_a_line_leaves_no_stub_where_the_page_ends():
    page, ink = np.zeros((240, 360), bool), np.zeros((240, 360), np.float32)
    page[:, 48:312] = True
    ink[60:62, 48:312], ink[100:200, 180:183] = 0.4, 0.8
    left = without_ruling(ink, page)
    assert not left[:100].any()
    np.testing.assert_array_equal(left[100:], ink[100:])


def test_a_blue_shadow_is_not_taken_for_a_desk(read):
    page = drawn(photograph(DIGITS[:0], replace(PHOTO, dimming=0)), FIVE)
    shade = np.linspace((1, 1, 1), (0.55, 0.65, 0.85), 20)[(np.arange(480) - 245).clip(0, 19)]
    assert likeness(read(Image.fromarray((page * shade).astype(np.uint8))), read(page)) > 0.95


@pytest.mark.parametrize("light", [0.35, 0.25])
def test_a_deep_shadow_across_a_digit_does_not_cut_it_in_half(read, light):
    page = drawn(photograph(DIGITS[:0], replace(PHOTO, dimming=0)), FIVE)
    shade = np.linspace(1, light, 20)[(np.arange(480) - 235).clip(0, 19), None]
    assert likeness(read(Image.fromarray((page * shade).astype(np.uint8))), read(page)) > 0.95


def test_a_digit_is_found_in_the_depth_of_a_soft_shadow(read):
    page = drawn(photograph(DIGITS[:0], replace(PHOTO, dimming=0)), FIVE)
    shade = np.linspace(1, 0.25, 60)[(np.arange(480) - 110).clip(0, 59), None]
    assert likeness(read(Image.fromarray((page * shade).astype(np.uint8))), read(page)) > 0.95


@pytest.mark.parametrize(
    ("seed", "ruling", "desk"),
    [(111, "", (85, 85, 85)), (156, "", (85, 85, 85)), (152, "squared", None)],
)
def test_neither_a_desks_grain_nor_a_scrap_of_ruling_is_a_digit(read, seed, ruling, desk):
    scene = replace(PHOTO, ruling=ruling, desk=desk, shadow=0.75, dimming=0.3, noise=3)
    with pytest.raises(ValueError, match="blank|cluttered"):
        read(photograph(DIGITS[:0], replace(scene, tilt=seed % 15 - 7), seed), "a.jpg")


def test_a_margin_that_runs_into_a_deep_shadow_is_not_a_one(read):
    page = photograph(DIGITS[:0], replace(LINED, dimming=0, tilt=0, desk=(85, 85, 85)))
    shade = np.linspace(1, 0.15, 20)[(np.arange(360) - 150).clip(0, 19), None, None]
    with pytest.raises(ValueError, match="blank"):
        read(Image.fromarray((page * shade).astype(np.uint8)))


def test_dust_holes_and_a_finger_are_not_writing(read):
    page = photograph(DIGITS[:0], LINED)
    draw = ImageDraw.Draw(page)
    for place, radius in [((40, 90), 13), ((40, 200), 13), ((330, 200), 1), ((420, 60), 4)]:
        draw.circle(place, radius, "black")
    draw.ellipse((-120, 260, 80, 320), (200, 140, 110))
    with pytest.raises(ValueError, match="blank"):
        read(page)
    clean = read(drawn(Image.new("RGB", page.size, "white"), FIVE))
    assert likeness(read(drawn(page, FIVE)), clean) > 0.95


@pytest.mark.parametrize(
    "strokes",
    [
        [[(220, 100), (220, 250)], [(260, 100), (260, 250)]],
        [[(220, 30), (280, 30), (250, 150)], [(220, 200), (280, 200), (250, 320)]],
    ],
    ids=["11", "7 over 7"],
)
def test_close_neighbours_are_several(read, strokes):
    with pytest.raises(ValueError, match="several digits"):
        read(drawn(Image.new("RGB", (480, 360), "white"), strokes))


@pytest.mark.parametrize("name", ["chelsea", "coffee", "camera"])
def test_a_photo_of_something_else_gets_no_label(read, name):
    with pytest.raises(ValueError, match="cluttered"):
        read(Image.fromarray(cnnlab.load_photo(name).transpose(1, 2, 0)))


def test_pieces_of_photos_that_the_judge_never_saw_get_no_label(read):
    labelled = 0
    for name, top, left in product(("chelsea", "coffee", "camera"), (0, 140), (0, 140, 280)):
        piece = cnnlab.load_photo(name)[:, top : top + 150, left : left + 170]
        with suppress(ValueError):
            labelled += read(Image.fromarray(piece.transpose(1, 2, 0))).any()
    assert labelled <= 1


def test_digits_that_touch_are_several(read):
    refused = 0
    for pair in cnnlab.load_mnist()[1][0][:80].reshape(40, 2, 28, 28):
        ink = np.pad(touching(*pair), 20)
        try:
            read(Image.fromarray(255 - ink).resize((3 * ink.shape[1], 3 * len(ink))))
        except ValueError as error:
            refused += "several digits" in str(error)
    assert refused >= 36


def test_two_bars_close_together_are_not_an_eight(read):
    page = Image.new("L", (260, 220), 255)
    for left in (110, 127):
        page.paste(0, (left, 60, left + 7, 160))
    with pytest.raises(ValueError, match="several digits"):
        read(page)


@pytest.mark.parametrize("label", range(10))
def test_print_in_a_font_that_was_not_trained_on(read, label):
    page = Image.new("L", (160, 160), 255)
    ImageDraw.Draw(page).text((80, 80), str(label), 0, anchor="mm", font_size=100)
    assert cnnlab.pretrained("reader").predict(read(page))[0] == label


@pytest.mark.parametrize("size", [(1, 1), (2, 50), (28, 28), (47, 3), (70, 64), (5000, 2)])
@pytest.mark.parametrize("colour", ["white", "black", "#00000000"])
def test_plain_pictures_of_any_shape_are_blank(read, size, colour):
    with pytest.raises(ValueError, match="blank"):
        read(Image.new("RGBA", size, colour))


@pytest.mark.parametrize("colour", ["black", "white", "red"])
def test_strokes_on_a_transparent_background(read, colour):
    picture = Image.new("RGBA", (140, 140), colour)
    picture.putalpha(Image.fromarray(DIGITS[0]).resize(picture.size))
    assert likeness(read(picture), DIGITS[0]) > 0.97


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(("tight", "zoom"), [(False, 1), (False, 4), (True, 1), (True, 5)])
def test_icons_and_tight_crops_in_either_polarity(read, negative, tight, zoom):
    good = 0
    for digit in DIGITS[:20]:
        ink = (255 * crop(digit)).astype(np.uint8) if tight else digit
        picture = Image.fromarray(ink if negative else 255 - ink)
        with suppress(ValueError):  # a refusal is one that is not good
            framed = read(picture.resize((zoom * picture.width, zoom * picture.height)))
            good += likeness(framed, digit) > 0.9
    assert good >= 19


def test_a_screenshots_border_is_not_a_desk(read):
    plot = ImageOps.expand(Image.fromarray(DIGITS[0]).resize((140, 140)), 30, "white")
    assert likeness(read(plot), DIGITS[0]) > 0.95


def test_close_pairs_that_do_not_touch_are_several(read):
    for gap, (left, right) in product((8, 14, 20), zip(DIGITS[:6], DIGITS[3:9])):
        first, second = (np.kron(crop(digit), np.ones((3, 3))) for digit in (left, right))
        page = Image.new("L", (220, 120), 255)
        for ink, place in (first, 30), (second, 30 + first.shape[1] + gap):
            page.paste(0, (place, 30), Image.fromarray(np.uint8(255 * ink)))
        with pytest.raises(ValueError, match="several digits"):
            read(page)

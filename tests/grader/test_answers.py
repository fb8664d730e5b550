"""What is kept of a student's answer, to be shown to the marker."""

import base64
import io

import pytest
from PIL import ExifTags, Image

from cnnlab_grader.run.answers import _redraw

UPRIGHT = 1
ON_ITS_SIDE = 6


@pytest.mark.parametrize(
    ("size", "orientation", "shown"),
    [
        ((300, 200), UPRIGHT, (300, 200)),
        ((4000, 3000), ON_ITS_SIDE, (1050, 1400)),
        ((5000, 1), UPRIGHT, (1400, 1)),
    ],
)
def test_a_pasted_photo_is_shown_small_and_upright(size, orientation, shown):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    photo = io.BytesIO()
    Image.new("RGB", size).save(photo, "JPEG", exif=exif)

    address = _redraw(base64.b64encode(photo.getvalue()).decode())
    content = base64.b64decode(address.removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(content)).size == shown

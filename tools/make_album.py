"""Make chapter 14's album of nine photographs, and write it into the package.

    apt install lomiri-wallpapers-16.04
    python tools/make_album.py

Each photograph is cropped and shrunk, and they are stacked in one file. Their photographers and
licences are in cnnlab/data/files/CREDITS.md.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cnnlab.data.bundled import FILES
from cnnlab.data.snapshots import ALBUM_SIZE

WALLPAPERS = Path("/usr/share/backgrounds")
CHOSEN = (
    "Picture_0B_by_freespace.jpg",
    "Picture_1A_by_freespace.jpg",
    "Wine_by_Jakkub_Mede.jpg",
    "aitzgorri_by_Aitzol_Berasategi.jpg",
    "friends_by_Aitzol_Berasategi.jpg",
    "life_by_Aitzol_Berasategi.jpg",
    "picosdeeuropa_by_Aitzol_Berasategi.jpg",
    "seeding_by_Clements_Engelhardt.jpg",
    "sunset_by_Aitzol_Berasategi.jpg",
)


def shrunk(file):
    """Return the middle of a photograph at the album's size, as (H, W, 3)."""
    with Image.open(file) as photo:
        return np.asarray(ImageOps.fit(photo.convert("RGB"), ALBUM_SIZE, Image.Resampling.LANCZOS))


def main():
    album = np.concatenate([shrunk(WALLPAPERS / name) for name in CHOSEN])
    Image.fromarray(album).save(FILES / "album.jpg", quality=95, subsampling=0)


if __name__ == "__main__":
    main()

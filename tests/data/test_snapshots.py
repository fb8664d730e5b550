import numpy as np
import pytest

from cnnlab.data.snapshots import SNAPSHOT_CLASSES, snapshots


@pytest.mark.parametrize("part", ["train", "validation"])
def test_each_label_describes_its_snapshot(part):
    images, labels = snapshots(100, part)
    assert (images.shape, images.dtype) == ((100, 3, 64, 64), np.uint8)
    assert labels.tolist() == list(SNAPSHOT_CLASSES) * 20
    steps = np.abs(np.diff(images.astype(float))).mean(axis=(1, 2))  # (N, columns)
    detail = {name: steps[labels == name].mean() for name in SNAPSHOT_CLASSES}
    assert max(detail["blurred"], detail["shaken"]) < detail["sharp"] < detail["grainy"]
    blocky = steps[labels == "blocky"]
    assert blocky[:, 7::8].mean() > 1.3 * blocky.mean()  # JPEG's blocks are 8 pixels wide


def test_the_seed_decides_the_snapshots():
    first, _ = snapshots(5, "train")
    assert np.array_equal(first, snapshots(5, "train")[0])
    assert not np.array_equal(first, snapshots(5, "train", seed=1)[0])


def test_an_unknown_part_is_refused():
    with pytest.raises(ValueError, match="'train' and 'validation', not 'test'"):
        snapshots(5, "test")

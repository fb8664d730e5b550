"""What one side does to a value reaches its twin, and neither side keeps what it has let go."""

import json
import weakref

import numpy as np
import pytest

from cnnlab_grader.run.encoding import decode, encode
from cnnlab_grader.run.twins import Twins


def cross(value, sender, receiver):
    """Send a value with the sender's changes, as a request or a reply does."""
    message = json.dumps(encode((tuple(sender.changed()), value), twins=sender))
    _, arrived = decode(json.loads(message), twins=receiver)
    receiver.forget(sender.release_unused())
    return arrived


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: np.zeros(3), lambda x: x.fill(np.nan)),
        (lambda: [1, [2]], lambda x: x[1].append(3)),
        (lambda: [1], lambda x: x.__setitem__(0, True)),
        (lambda: {"w": np.ones(2)}, lambda x: x["w"].fill(2)),
        (lambda: {"w": 1}, lambda x: x.update(b=x.pop("w"))),
        (lambda: ({1}, 2), lambda x: x[0].add(2)),
    ],
)
@pytest.mark.parametrize("changer", [0, 1])
def test_a_change_on_either_side_reaches_the_other(make, change, changer):
    sides = [Twins(), Twins()]
    values = [make()]
    values.append(cross(values[0], *sides))
    change(values[changer])
    cross(None, sides[changer], sides[1 - changer])
    assert repr(values[0]) == repr(values[1]) != repr(make())
    assert not sides[0].changed() and not sides[1].changed()


def test_a_write_through_a_passing_view_reaches_the_array():
    here, there = Twins(), Twins()
    weight = np.zeros((2, 3))
    cross(weight.T, there, here)[2, 0] = 7
    cross(None, here, there)
    assert weight[0, 2] == 7


def test_a_value_that_one_side_lets_go_is_kept_by_neither():
    here, there = Twins(), Twins()
    ours = np.zeros(3)
    theirs = weakref.ref(cross(ours, here, there))
    cross(None, there, here)
    gone = weakref.ref(ours)
    del ours
    assert theirs() is None and gone() is None

"""Keep an array, list, dict or set alike on both sides of the sandbox, while both sides hold it.

Only copies can cross. So that `layer.weight[0] = 0` in a test reaches the student's layer, and a
student's function can fill in its argument, the two copies are *twins*: they have one key, and
each message brings what has changed in them since the last. Each side has a `Twins` of its own.
"""

import itertools
import os
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

_LAST_REFERENCE = 2  # what getrefcount gives for a value with one holder: it counts its argument


def is_generator(value: Any) -> bool:
    """Return whether a value is what `np.random.default_rng` makes."""
    has_bits = hasattr(type(value), "bit_generator")  # asked first, to spare loading np.random
    return has_bits and isinstance(value.bit_generator, np.random.PCG64)


def is_changeable(value: Any) -> bool:
    """Return whether a value is plain data that can be changed in place."""
    return isinstance(value, np.ndarray | list | dict | set) or is_generator(value)


@dataclass
class _Twin:
    value: Any
    sent: list[Any]  # its contents, as the other side has them

    @property
    def has_changed(self) -> bool:
        contents = _contents(self.value)
        if not isinstance(self.value, list | dict | set):
            return contents != self.sent
        return [*map(id, contents)] != [*map(id, self.sent)]  # a changeable item is a twin itself

    @property
    def is_in_use(self) -> bool:
        """Whether any code on this side holds the value, or the array of which it is a view."""
        if sys.getrefcount(self.value) > _LAST_REFERENCE:
            return True
        is_view = isinstance(self.value, np.ndarray) and self.value.base is not None
        return is_view and sys.getrefcount(self.value.base) > _LAST_REFERENCE


class Twins:
    """One side's values that have a twin on the other, by key."""

    def __init__(self) -> None:
        self._twins: dict[str, _Twin] = {}
        self._keys: dict[int, str] = {}  # by the id of the value
        self._prefix = os.urandom(8).hex()
        self._serials = itertools.count()

    def send(self, value: Any) -> str:
        """Note that a value crosses as it now is, and return its key."""
        key = self._keys.get(id(value)) or f"{self._prefix}-{next(self._serials)}"
        self._keep(key, value)
        return key

    def receive(self, key: str, value: Any) -> Any:
        """Return this side's twin of a value that has crossed, changed in place to equal it."""
        if not is_changeable(value):
            raise ValueError("not plain data")
        if key in self._twins:
            ours = self._twins[key].value
            if not _overwrite(ours, value):
                return value
            value = ours
        self._keep(key, value)
        return value

    def changed(self) -> list[Any]:
        """Return the values that have changed on this side since they last crossed."""
        return [twin.value for twin in self._twins.values() if twin.has_changed]

    def release_unused(self) -> list[str]:
        """Forget the values that nothing here holds, and return their keys for the other side."""
        released = []
        for key in list(self._twins):
            if not self._twins[key].is_in_use:
                self.forget([key])
                released.append(key)
        return released

    def forget(self, keys: list[str]) -> None:
        """Forget the values whose twins the other side has released."""
        for key in keys:
            if key in self._twins:
                del self._keys[id(self._twins.pop(key).value)]

    def _keep(self, key: str, value: Any) -> None:
        self._twins[key] = _Twin(value, _contents(value))
        self._keys[id(value)] = key


def _contents(value: Any) -> list[Any]:
    """Return a record of what a changeable value now holds."""
    if isinstance(value, np.ndarray):
        return [value.shape, np.asarray(value).tobytes()]
    if isinstance(value, dict):
        return [*value.keys(), *value.values()]
    if isinstance(value, list | set):
        return list(value)
    return [value.bit_generator.state]


def _overwrite(ours: Any, theirs: Any) -> bool:
    """Change `ours` in place to equal `theirs`, and return whether that could be done."""
    if not isinstance(ours, type(theirs)):
        return False
    if isinstance(ours, np.ndarray):
        if ours.size != theirs.size or not ours.flags.writeable:
            return False
        if ours.shape != theirs.shape:
            ours.resize(theirs.shape)  # the other side assigned to x.shape
        ours[...] = theirs
    elif isinstance(ours, list):
        ours[:] = theirs
    elif isinstance(ours, dict | set):
        ours.clear()
        ours.update(theirs)
    else:
        ours.bit_generator.state = theirs.bit_generator.state
    return True

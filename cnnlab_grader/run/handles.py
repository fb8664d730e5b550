"""What a test holds in place of a student's function, class or object.

A handle passes each use of it to the sandbox, and gets back plain data or another handle. It never
passes on a comparison, which would let the student's code decide whether it is right.
"""

import functools
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from cnnlab.checks import watch
from cnnlab_grader.run.faults import Stopped

if TYPE_CHECKING:
    from cnnlab_grader.run.proxy import Link


@dataclass(frozen=True)
class Referent:
    """Which object a handle stands for."""

    link: "Link"
    key: str
    answer: str  # the name of the answer through which it was reached
    nn_classes: list[str]  # the classes in cnnlab.nn that it is, or is an instance of


class Handle:
    """A student's object, whose attributes can be read and set.

    Its own attribute has an odd name, so that it hides none of the student's.
    """

    _referent_: Referent

    def __init__(self, referent: Referent) -> None:
        vars(self)["_referent_"] = referent

    def __getattr__(self, name: str) -> Any:
        # Libraries ask for such names, as NumPy does for __array_struct__, and trust the reply.
        if name.startswith("__") and name != "__name__":
            raise AttributeError(f"a test cannot read {name} of a student's object")
        return _apply("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _apply("setattr", self, name, value)

    def __deepcopy__(self, memo: object) -> Any:
        return _apply("deepcopy", self)


class FunctionHandle(Handle, watch.Remote):
    """A student's function, method or class."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _apply("call", self, *args, **kwargs)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, Handle) and bool(_apply("isinstance", instance, self))

    @property
    def __bases__(self) -> tuple[type, ...]:
        """What `issubclass` reads, so that a test can ask whether this is an `nn.Layer`."""
        return _nn_classes(self)

    @property
    def blank(self) -> bool:  # type: ignore[override]
        return self._referent_.link.proxy(self._referent_.answer).blank

    @property
    def latest_calls(self) -> list[str]:  # type: ignore[override]
        return self._referent_.link.proxy(self._referent_.answer).latest_calls

    def _apply_(self, operation: str, *arguments: Any) -> Any:
        return _apply(operation, self, *arguments)


class ObjectHandle(Handle):
    """A student's layer, model or other object, which may also be a container."""

    def __getitem__(self, index: Any) -> Any:
        return _apply("getitem", self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        _apply("setitem", self, index, value)

    def __len__(self) -> Any:
        return _apply("len", self)

    def __iter__(self) -> Any:
        return _apply("iter", self)

    def __next__(self) -> Any:
        return _apply("next", self)

    def __bool__(self) -> bool:
        return bool(_apply("bool", self))

    def __str__(self) -> str:
        return str(_apply("str", self))

    def __repr__(self) -> str:
        return str(_apply("repr", self))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` reads, so that a test can ask whether this is an `nn.Conv`."""
        return next(iter(_nn_classes(self)), type(self))

    def __eq__(self, other: object) -> bool:
        if other is None or other is ... or isinstance(other, Handle):
            return self is other
        self._refuse_as_data_()

    def _refuse_as_data_(self, *_: object) -> NoReturn:
        raise Stopped(
            "not plain data",
            f"{self._referent_.answer} gives an object of type {type(self).__name__}, where the "
            "test needs plain data (numbers, strings, lists, tuples, sets, dicts and arrays).",
        )

    __hash__ = object.__hash__
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __index__ = _refuse_as_data_
    __array_interface__ = property(_refuse_as_data_)


class CallableHandle(FunctionHandle, ObjectHandle):
    """A student's object that can be called, such as a layer with `__call__`."""


_KINDS = {"function": FunctionHandle, "object": ObjectHandle, "callable": CallableHandle}


@functools.lru_cache(256)
def handle_class(kind: str, name: str) -> type[Handle]:
    """Return a class of handles that bears the name of the student's, as messages should."""
    return type(name, (_KINDS[kind],), {})


def _apply(operation: str, target: Handle, /, *args: Any, **kwargs: Any) -> Any:
    return target._referent_.link.apply(operation, target, args, kwargs)


def _nn_classes(handle: Handle) -> tuple[type, ...]:
    """Return our own copies of the classes in `cnnlab.nn` from which an object descends."""
    nn = sys.modules.get("cnnlab.nn")  # a test that names one has imported it
    found = [getattr(nn, name, None) for name in handle._referent_.nn_classes]
    classes = [kind for kind in found if isinstance(kind, type)]
    return tuple(kind for kind in classes if kind.__module__.startswith("cnnlab.nn"))

"""Plain data as JSON: all that passes between the grader and a student's process.

Decoding builds nothing but the types named here, so hostile input cannot run code, as a pickle
can, nor bring an `__eq__` that always agrees. Any other object stays where it is, and a key that
refers to it crosses in its place.
"""

import base64
import numbers
import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from cnnlab_grader.run.twins import Twins, is_changeable, is_generator

_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MADE_OF_PARTS: dict[str, Any] = {"complex": complex, "range": range, "slice": slice}
_DTYPE = re.compile(r"[<>|](?:[biufc]\d{1,2}|[US][1-9]\d{0,5})")


class NotPlain(TypeError):
    """A value that cannot leave its process."""


def refuse(value: Any) -> NoReturn:
    """Raise the error for a value of a type that has no encoding."""
    raise NotPlain(
        f"a value of type {type(value).__name__} is not plain data "
        "(numbers, strings, lists, tuples, sets, dicts and arrays)"
    )


def encode(value: Any, key_of: Callable[[Any], str] = refuse, twins: Twins | None = None) -> Any:
    """Return a value as a JSON scalar, or as a list that begins with the name of its type.

    `key_of` gives the key of each object in it that is not plain data. With `twins`, whatever in
    it can be changed in place is entered there, and crosses with its key.
    """
    if twins and is_changeable(value):
        return ["twin", twins.send(value), _encode(value, key_of, twins)]
    return _encode(value, key_of, twins)


def _encode(value: Any, key_of: Callable[[Any], str], twins: Twins | None) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _encode_array(value, key_of)
    if value is None or isinstance(value, bool | str):
        return value
    if value is ...:
        return ["ellipsis"]
    if isinstance(value, bytes):
        return ["bytes", base64.b64encode(value).decode()]
    if isinstance(value, numbers.Integral):
        return ["int", hex(int(value))]
    if isinstance(value, numbers.Real):
        return float(value)
    return _encode_compound(value, key_of, twins)


def _encode_array(value: Any, key_of: Callable[[Any], str]) -> Any:
    array = np.asarray(value)
    if array.dtype == object:  # such as np.array([[..., ...]]), half filled in
        return ["objects", array.shape, [encode(item, key_of) for item in array.flat]]
    if not _DTYPE.fullmatch(array.dtype.str):
        refuse(value)
    kind = "array" if isinstance(value, np.ndarray) else "scalar"
    return [kind, array.shape, array.dtype.str, base64.b64encode(array.tobytes()).decode()]


def _encode_compound(value: Any, key_of: Callable[[Any], str], twins: Twins | None) -> Any:
    def part(item: Any) -> Any:
        return encode(item, key_of, twins)

    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, range | slice):
        return [type(value).__name__, *map(part, (value.start, value.stop, value.step))]
    if isinstance(value, dict):
        return ["dict", *([part(key), part(item)] for key, item in value.items())]
    if hasattr(type(value), "__array__"):  # a tensor or a data frame
        return part(np.asarray(value))
    if is_generator(value):
        return ["generator", encode(value.bit_generator.state)]
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return [name, *map(part, value)]
    return ["key", key_of(value)]


def decode(data: Any, object_of: Callable[[str], Any] = refuse, twins: Twins | None = None) -> Any:
    """Return the value that `encode` made this of. Anything else raises ValueError.

    `object_of` gives the object that a key refers to. A value whose twin is among the `twins` is
    written into that.
    """
    try:
        return _decode(data, object_of, twins)
    except (TypeError, KeyError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"not plain data: {error}") from None


def _decode(data: Any, object_of: Callable[[str], Any], twins: Twins | None) -> Any:
    match data:
        case None | bool() | str() | float():
            return data
        case ["ellipsis"]:
            return ...
        case ["bytes", text]:
            return base64.b64decode(text)
        case ["int", text]:
            return int(text, 16)
        case ["array" | "scalar" as kind, shape, dtype, text] if _DTYPE.fullmatch(dtype):
            array = np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
            return array if kind == "array" else array[()]
        case ["key", str(key)]:
            return object_of(key)
        case ["twin", str(key), content] if twins:
            return twins.receive(key, _decode(content, object_of, twins))
    return _decode_compound(data, lambda item: _decode(item, object_of, twins))


def _decode_compound(data: Any, part: Callable[[Any], Any]) -> Any:
    match data:
        case ["complex" | "range" | "slice" as kind, *items]:
            return _MADE_OF_PARTS[kind](*map(part, items))
        case ["dict", *pairs]:
            return {part(key): part(item) for key, item in pairs}
        case ["objects", shape, items]:
            return np.fromiter(map(part, items), object).reshape(shape)
        case ["generator", state]:
            bits = np.random.PCG64(0)
            bits.state = part(state)
            return np.random.Generator(bits)
        case [kind, *items] if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](map(part, items))
    raise ValueError("not plain data")

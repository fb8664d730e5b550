"""What can be seen of an answer only in the process where it runs.

The grader copies this file into its sandbox, so it holds no answers and imports no sibling.
"""

import ast
import functools
import inspect
import io
import sys
import textwrap
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_OPERATIONS = (
    *(ast.BinOp, ast.AugAssign, ast.Compare),
    *(ast.Call, ast.Attribute, ast.Subscript),
    *(ast.For, ast.While, ast.comprehension),
)


class Remote:
    """A function that runs in another process, and was looked at there."""

    blank: bool
    latest_calls: list[str]  # the library's functions that ran in its latest use

    def _apply_(self, operation: str, *arguments: Any) -> Any:
        """Return `operation(it, *arguments)`, run there. The odd name hides none of its own."""
        raise NotImplementedError


class RemoteError(Exception):
    """An error that a `Remote` function raised."""

    line = ""


def beside(function: Any, operation: Callable[..., Any], *arguments: Any) -> Any:
    """Return `operation(function, *arguments)`, run in the process where the function is."""
    if isinstance(function, Remote):
        return function._apply_(operation.__name__, *arguments)
    return operation(function, *arguments)


class Transcript(io.StringIO):
    """A stream that keeps what an answer prints, as far as `limit` characters."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(0, self.limit - self.tell())])
        return len(text)


@contextmanager
def library_calls(function: object = None) -> Iterator[list[str]]:
    """Record the dotted path of each library function or method that runs inside the block.

    A `function` that is `Remote` runs elsewhere, so the record of its latest use is given instead.
    """
    if isinstance(function, Remote):
        yield function.latest_calls
        return
    recorder = _CallRecorder()
    previous = sys.getprofile()
    sys.setprofile(recorder.on_event)
    try:
        yield recorder.paths
    finally:
        sys.setprofile(previous)


def report(paths: Iterable[str]) -> None:
    """Add calls that ran in another process to the record of `library_calls`, if one is open.

    A function of the teacher's that wraps a `Remote` one is then seen to make its calls.
    """
    recorder = getattr(sys.getprofile(), "__self__", None)
    if isinstance(recorder, _CallRecorder):
        for path in paths:
            recorder.add(path)


class _CallRecorder:
    """A profiler that lists library calls, each once, in the order of their first use."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.seen: set[object] = set()
        self.importing: FrameType | None = None  # what a module runs on import is not a use of it

    def on_event(self, frame: FrameType, event: str, builtin: Any) -> None:
        if self.importing:
            if event == "return" and frame is self.importing:
                self.importing = None
        elif event == "call":
            self.on_python_call(frame)
        elif event == "c_call" and _origin(frame) == "learner":
            # Within a library, such a call is a detail: np.pad's use of max is not the learner's.
            module = builtin.__module__ or type(builtin.__self__).__module__
            self.add(f"{module}.{builtin.__qualname__}")

    def on_python_call(self, frame: FrameType) -> None:
        if _origin(frame) != "library":
            return
        if frame.f_code.co_name == "<module>":
            self.importing = frame
        else:
            self.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}")

    def add(self, path: str) -> None:
        if path not in self.seen:
            self.seen.add(path)
            self.paths.append(path)


def _origin(frame: FrameType) -> str:
    """Return whose code a frame runs: "checker", "library" or "learner"."""
    return _origin_of(frame.f_globals.get("__name__"), frame.f_code.co_filename)


@functools.cache
def _origin_of(module: str | None, filename: str) -> str:
    if str(module).startswith(("cnnlab.checks", "cnnlab_grader")):
        return "checker"
    package = str(module).partition(".")[0]
    is_installed = "site-packages" in filename or "dist-packages" in filename
    if is_installed or package == "cnnlab" or package in sys.stdlib_module_names:
        return "library"
    return "learner"


def first_forbidden(paths: Iterable[str], forbidden: Collection[str]) -> str | None:
    """Return the first of these dotted paths that an entry of `forbidden` names, if any.

    An entry names a path if its parts occur there in order. So "conv2d", "cnnlab.conv2d" and
    "cnnlab" all name cnnlab.ops.conv.conv2d, and "Conv.forward" names that method.
    """
    if isinstance(forbidden, str):
        raise TypeError(f"forbidden is a list of names: write [{forbidden!r}].")
    for path in paths:
        if any(_names(entry, path) for entry in forbidden):
            return path
    return None


@functools.lru_cache(2**14)
def _names(entry: str, path: str) -> bool:
    remaining = iter(path.split("."))
    return all(part in remaining for part in entry.split("."))


def definition_of(function: Any) -> ast.FunctionDef | None:
    """Return a function's `def` statement, or None if it has no source or is a lambda."""
    try:
        statement = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):  # it has no source, or is part of a longer line
        return None
    return statement if isinstance(statement, ast.FunctionDef) else None


def is_blank(function: Any) -> bool:
    """Return whether a function's source holds no more than a docstring, `pass` and `...`."""
    if isinstance(function, Remote):
        return function.blank
    definition = definition_of(function)
    return definition is not None and all(map(_does_nothing, definition.body))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.Return(value=None):
            return True
        case ast.Return(value=ast.Constant(value=value)):
            return value is None or value is ...
    return False


def outline_of(function: Any) -> tuple[int, float]:
    """Return how many operations a function holds, and the share of its arguments that it reads."""
    definition = definition_of(function)
    if definition is None:
        return 0, 0
    arguments = {argument.arg for argument in definition.args.args}
    names = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    return count_operations(definition), len(arguments & names) / max(1, len(arguments))


def count_operations(code: ast.AST) -> int:
    """Return the number of sums, comparisons, calls, look-ups and loops in some code."""
    return sum(isinstance(node, _OPERATIONS) for node in ast.walk(code))


def earlier_answers(function: Any, names: list[str]) -> dict[str, Any]:
    """Return the functions of these names that a function can see, if it calls any of them."""
    if not inspect.isfunction(function) or not set(names) & set(function.__code__.co_names):
        return {}
    scope = function.__globals__
    return {name: scope[name] for name in names if callable(scope.get(name))}


def own_line(error: BaseException) -> str:
    """Return the last line of the learner's code that ran before `error`, or "" if none did."""
    if isinstance(error, RemoteError):
        return error.line
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if _origin(frame) == "learner":
            place = traceback.FrameSummary(frame.f_code.co_filename, number, frame.f_code.co_name)
            return f"line {number}, in {place.name}: {place.line}".removesuffix(": ")
    return ""

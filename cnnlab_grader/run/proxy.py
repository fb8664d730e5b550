"""A student's answers in the grader: a copy of each value, and a handle on everything else."""

import builtins
import sys
import weakref
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cnnlab.checks import watch
from cnnlab_grader.run import encoding
from cnnlab_grader.run.faults import Fatal, Obstacle, obstacle_in
from cnnlab_grader.run.faults import Stopped as Stopped
from cnnlab_grader.run.handles import Handle, Referent, handle_class
from cnnlab_grader.run.student import Student
from cnnlab_grader.run.twins import Twins

_LOST = Obstacle("was lost when other code crashed or was stopped", is_limit=False)


@dataclass
class Proxy:
    """What one answer, and every object reached through it, did in one cell of the teacher's."""

    blank: bool = False
    calls: list[str] = field(default_factory=list)  # the dotted paths of the library's functions
    latest_calls: list[str] = field(default_factory=list)  # those of its latest use alone
    error_types: list[str] = field(default_factory=list)  # of calls of the answer itself
    error_texts: list[str] = field(default_factory=list)
    obstacle: Obstacle | None = None  # a package or file that it lacked
    stopped: Stopped | None = None

    @property
    def is_unwritten(self) -> bool:
        """Whether the function or class is still a stub: ours, or nbgrader's."""
        return self.blank or set(self.error_types) == {"NotImplementedError"}


class Link:
    """Fetches a student's answers, passes on each use of a handle, and keeps a record."""

    def __init__(self, student: Student) -> None:
        self.student = student
        self.proxies: dict[str, Proxy] = {}  # by answer; the judge clears it for each cell
        self._handles = weakref.WeakValueDictionary[str, Handle]()
        self._dropped: list[str] = []  # the keys of handles that have gone since the last request
        self._twins = Twins()

    def proxy(self, answer: str) -> Proxy:
        """Return the record of an answer."""
        return self.proxies.setdefault(answer, Proxy())

    def fetch(self, name: str) -> Any:
        """Return the answer of this name: its value, a handle, or `...` if it is undefined."""
        try:
            reply = self.student.ask({"do": "fetch", "name": name})
        except Fatal as fatal:
            raise Stopped.by(fatal, f"Reading {name}") from None
        if error := reply.get("error"):
            raise Stopped("not plain data", f"In {name}, {error['text']}.")
        if reply.get("missing"):
            return ...
        self._handles.pop(name, None)  # the name may since have been given to another object
        value = self._decode(reply, "value", name)
        if isinstance(value, Handle):
            self.proxy(name).blank = bool(reply.get("blank"))
        return value

    def apply(
        self, operation: str, target: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """Return the result of one of the kernel's operations, or raise the error that it met."""
        answer = target._referent_.answer
        reply = self._ask(answer, operation, ((target, *args), kwargs))
        proxy = self.proxy(answer)
        sys.stdout.write(reply["printed"])
        proxy.calls[:] = dict.fromkeys([*proxy.calls, *reply["calls"]])
        proxy.latest_calls[:] = reply["calls"]
        watch.report(reply["calls"])
        self._decode(reply, "changed", answer)  # which writes into our twins
        value = self._decode(reply, "value", answer)
        self._twins.forget(reply["unused"])
        if "error" in reply:
            if operation == "call" and target._referent_.key == answer:
                proxy.error_types.append(reply["error"]["types"][0])
            raise self._exception(answer, reply["error"])
        return value

    def _ask(self, answer: str, operation: str, arguments: Any) -> dict[str, Any]:
        """Return the kernel's reply. After a fatal fault, the answer is not tried again."""
        proxy = self.proxy(answer)
        if proxy.stopped:
            raise proxy.stopped
        dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
        released = [key for key in dropped if key not in self._handles]
        request = {
            "operation": operation,
            "released": released,
            "changed": encoding.encode(tuple(self._twins.changed()), _key_of, self._twins),
            "arguments": encoding.encode(arguments, _key_of, self._twins),
            "unused": self._twins.release_unused(),
        }
        try:
            return self.student.ask({"do": "apply", **request})
        except Fatal as fatal:
            proxy.stopped = Stopped.by(fatal, f"Your answer {answer}")
            raise proxy.stopped from None

    def _decode(self, reply: dict[str, Any], part: str, answer: str) -> Any:
        """Return a part of a reply, with one handle for each object however often it comes."""

        def handle_on(key: str) -> Handle:
            handle = self._handles.get(key)
            if handle is None:
                about = reply["objects"][key]
                referent = Referent(self, key, answer, about["nn_classes"])
                handle = handle_class(about["kind"], about["type"])(referent)
                self._handles[key] = handle
                weakref.finalize(handle, self._dropped.append, key)
            return handle

        return encoding.decode(reply.get(part), handle_on, self._twins)

    def _exception(self, answer: str, error: dict[str, Any]) -> BaseException:
        """Note an error of an answer's, and return what to raise for it."""
        proxy = self.proxy(answer)
        if "NotPlain" in error["types"]:
            return Stopped("not plain data", f"In what {answer} returns, {error['text']}.")
        if "ObjectLost" in error["types"]:
            proxy.stopped = Stopped("lost", f"An object from {answer} {_LOST.text}.", _LOST)
            return proxy.stopped
        proxy.error_texts.append(error["text"].strip())
        proxy.obstacle = proxy.obstacle or obstacle_in(error)
        return _rebuild(error)


def _key_of(value: Any) -> str:
    """Return a handle's key. No other object of the teacher's can go to the sandbox."""
    if not isinstance(value, Handle):
        encoding.refuse(value)
    return value._referent_.key


def _rebuild(error: dict[str, Any]) -> Exception:
    """Return an exception of the student's name and text, which the same `except` catches."""
    known = {**vars(builtins), "LinAlgError": np.linalg.LinAlgError}
    kinds = [known.get(name) for name in error["types"]]
    usable = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Exception)]
    base = next((k for k in usable if not issubclass(k, ExceptionGroup | UnicodeError)), Exception)
    name = error["types"][0].replace("\0", "")
    text = error["text"]
    members = {"__str__": lambda _: text, "line": error["line"]}
    bases = (watch.RemoteError,) if base is Exception else (watch.RemoteError, base)
    rebuilt: Exception = type(name, bases, members)(text)
    return rebuilt

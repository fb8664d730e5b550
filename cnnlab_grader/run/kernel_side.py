"""The student's side: an IPython shell that runs statements and uses objects on request.

It shares a process with the student's code, so the grader believes none of its replies: they are
answers to be tested, never scores.
"""

import ast
import asyncio
import copy
import errno
import gc
import inspect
import json
import operator
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cnnlab.checks import mending, watch
from cnnlab_grader import limits
from cnnlab_grader.run import encoding
from cnnlab_grader.run.twins import Twins

# What a test can do to an object. Comparing is not among them: that is for the teacher's side.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "len": len,
    "iter": iter,
    "next": next,
    "bool": bool,
    "str": str,
    "repr": repr,
    "isinstance": isinstance,
    "deepcopy": copy.deepcopy,
    "outline_of": watch.outline_of,
    "earlier_answers": watch.earlier_answers,
    "mended_copy": mending.mended_copy,
    "with_stand_ins": mending.with_stand_ins,
}


class Shell(InteractiveShell):
    """IPython with no front end."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen, whatever %matplotlib asks for."""


class ObjectLost(Exception):
    """A key refers to an object of an earlier kernel."""


class Objects:
    """The objects on which the grader has handles, by key.

    An answer's key is its name, which holds good in the next kernel too. No other key does.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.answers: set[str] = set()
        self.held: dict[str, Any] = {}
        self.prefix = os.urandom(8).hex()

    def find(self, key: str) -> Any:
        """Return the object that a key refers to."""
        if key in self.held:
            return self.held[key]
        if key not in self.namespace:
            raise ObjectLost(key)
        self.answers.add(key)
        return self.namespace[key]

    def encode(self, value: Any, reply: dict[str, Any], twins: Twins | None = None) -> Any:
        """Return a value encoded. Hold each object in it, and describe that in the reply."""

        def key_of(item: Any) -> str:
            names = (name for name in self.answers if self.namespace.get(name) is item)
            key = min(names, default=f"{self.prefix}-{id(item)}")
            if key not in self.answers:
                self.held[key] = item
            reply.setdefault("objects", {})[key] = _describe_object(item)
            return key

        return encoding.encode(value, key_of, twins)


class Requests:
    """The three requests: `run`, `fetch` and `apply`. Each fills in the fields of its `reply`."""

    def __init__(self, shell: Any, files: set[str]) -> None:
        self.shell = shell
        self.objects = Objects(shell.user_ns)
        self.twins = Twins()
        self.unopened = {os.path.abspath(name): name for name in files}
        self.opened: list[str] = []
        self.statements: list[ast.stmt] = []
        self.file_name = ""
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)  # IPython's own need a front end

    def run(self, reply: dict[str, Any], index: int, source: str | None) -> None:
        """Run one top-level statement of a cell, whose source comes with the first."""
        if source is not None:
            code = self.shell.transform_cell(source)
            self.file_name = self.shell.compile.cache(code, self.shell.execution_count)
            self.shell.execution_count += 1
            self.statements = self.shell.compile.ast_parse(code, self.file_name).body
        reply["more"] = index + 1 < len(self.statements)
        module = ast.Module(self.statements[index : index + 1], [])
        match module.body:
            case [ast.Expr(value=ast.Call(func=ast.Attribute(attr="run_line_magic" | "system")))]:
                reply["magic"] = True
        with self.shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            compiled = self.shell.compile(module, self.file_name, "exec")
        with self.shell.builtin_trap:
            outcome = eval(compiled, self.shell.user_ns)
            if inspect.iscoroutine(outcome):
                asyncio.run(outcome)

    def fetch(self, reply: dict[str, Any], name: str) -> None:
        """Describe what a name is bound to."""
        if name not in self.shell.user_ns:
            reply["missing"] = True
            return
        value = self.objects.find(name)
        reply["blank"] = _is_blank(value)
        reply["value"] = self.objects.encode(value, reply)

    def apply(
        self,
        reply: dict[str, Any],
        operation: str,
        arguments: Any,
        changed: Any,
        unused: list[str],
        released: list[str],
    ) -> None:
        """Do one of the OPERATIONS, and send back each twin that has changed here.

        `changed` has the twins that the grader has changed. It no longer holds the twins whose
        keys are in `unused`, nor handles on the objects whose keys are in `released`.
        """
        encoding.decode(changed, self.objects.find, self.twins)
        args, kwargs = encoding.decode(arguments, self.objects.find, self.twins)
        self.twins.forget(unused)
        for key in released:
            self.objects.held.pop(key, None)
        try:
            with self.shell.builtin_trap, watch.library_calls() as calls:
                value = OPERATIONS[operation](*args, **kwargs)
        finally:
            reply["calls"] = calls
            reply["changed"] = self.objects.encode(tuple(self.twins.changed()), reply, self.twins)
        reply["value"] = self.objects.encode(value, reply, self.twins)
        del args, kwargs, value  # so that only the student's code can still hold them
        reply["unused"] = self.twins.release_unused()

    def note_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note which of the folder's files the code opens or imports. This is an audit hook."""
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            name = self.unopened.pop(os.path.abspath(arguments[0]), None)
            if name:
                self.opened.append(name)

    def serve(self, request: dict[str, Any]) -> str:
        """Carry out a request, and return its reply as JSON."""
        reply: dict[str, Any] = {}
        printed = watch.Transcript(limits.PRINTED)
        try:
            with redirect_stdout(printed), redirect_stderr(watch.Transcript(limits.PRINTED)):
                getattr(self, request.pop("do"))(reply, **request)
        except BaseException as error:
            reply["error"] = _describe_error(error)
        reply["opened"] = self.opened
        self.opened = []
        reply["printed"] = "" if printed.closed else printed.getvalue()
        text = json.dumps(reply)
        if len(text) > limits.MESSAGE:
            return json.dumps(
                {"error": _describe_error(encoding.NotPlain("the answer is too large"))}
            )
        return text


def _describe_object(value: Any) -> dict[str, Any]:
    """Return what the grader needs to know to make a handle on an object."""
    if inspect.isclass(value) or inspect.isroutine(value):
        kind = "function"
    else:
        kind = "callable" if callable(value) else "object"
    own_class = value if inspect.isclass(value) else type(value)
    ours = [base.__name__ for base in own_class.__mro__ if base.__module__.startswith("cnnlab.nn")]
    return {"kind": kind, "type": type(value).__name__, "nn_classes": ours}


def _is_blank(answer: Any) -> bool:
    """Return whether a function is still a stub, or every method of a class but `__init__`."""
    if not inspect.isclass(answer):
        return callable(answer) and watch.is_blank(answer)
    members = [member for name, member in vars(answer).items() if name != "__init__"]
    methods = [member for member in members if inspect.isfunction(member)]
    return bool(methods) and all(map(watch.is_blank, methods))


def _describe_error(error: BaseException) -> dict[str, Any]:
    """Return an error as plain data."""
    line = watch.own_line(error)
    if isinstance(error, SyntaxError):
        line = f"line {error.lineno}: {(error.text or '').strip()}"
    exhausted = ""
    if isinstance(error, MemoryError):
        exhausted = "memory"
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        exhausted = "disk"
    return {
        "types": [kind.__name__ for kind in type(error).__mro__],
        "text": str(error.msg if isinstance(error, SyntaxError) else error)[:500],
        "line": line[:300],
        "exhausted": exhausted,
    }


def main(files: str, sandboxed: str) -> None:
    """Become the kernel, in a working folder that holds copies of `files`."""
    limits.cap("DATA", limits.MEMORY)
    limits.cap("FSIZE", limits.DISK)
    limits.cap("CORE", 0)
    # Before Linux 5.14 this limit counts all of the user's processes, not just the sandbox's.
    linux_version = [int(part) for part in re.findall(r"\d+", platform.release())[:2]]
    if sandboxed and linux_version >= [5, 14]:
        limits.cap("NPROC", 2 * limits.TASKS)
    asked = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shutil.copytree(files, Path.cwd(), dirs_exist_ok=True)
    names = {path.as_posix() for path in Path().rglob("*")}
    requests = Requests(shell, names)
    if names:
        sys.addaudithook(requests.note_open)
    own_pid = os.getpid()
    with open(os.devnull, "r+b") as nowhere:  # start-up errors were worth hearing; the rest is not
        for stream in (0, 1, 2):
            os.dup2(nowhere.fileno(), stream)
    gc.freeze()
    gc.enable()
    for line in asked:
        reply = requests.serve(json.loads(line))
        if os.getpid() != own_pid:  # the student forked, and this is the child
            os._exit(0)
        replies.write(reply.encode() + b"\n")
        replies.flush()

"""One running kernel, from the grader's side: ask it something, and get a reply or a reason.

It is IPython at the end of two pipes, a line of JSON each way. Jupyter's own protocol would make
each submission half as dear again, for displays that nobody sees.
"""

import json
import math
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from cnnlab_grader import limits
from cnnlab_grader.run.faults import Fatal, NotGraded
from cnnlab_grader.run.sandbox import Launcher
from cnnlab_grader.run.watchdog import Watchdog
from cnnlab_grader.stopping import uninterrupted

START_SECONDS = 120


class Kernel:
    """A student's Python, at work in a folder that holds copies of `files`."""

    def __init__(self, launcher: Launcher, files: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="k", dir=launcher.library.parent))
        work = self.folder / "work"
        work.mkdir()
        identity: dict[str, Any] = {}
        if launcher.user:
            identity = {"user": launcher.user[0], "group": launcher.user[1], "extra_groups": []}
            self.folder.chmod(0o755)
            files.chmod(0o755)
            shutil.chown(work, *launcher.user)
        with ExitStack() as on_failure:
            # A stop before the callback is set would leave the kernel running.
            with uninterrupted(), open(self.folder / "errors", "wb") as errors:
                self.process: Any = subprocess.Popen(
                    launcher.command(files),
                    env=launcher.environment(work),
                    cwd=work,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=True,  # so that it has no terminal to read from
                    **identity,
                )
                self.watchdog = Watchdog(self.process.pid)
                on_failure.callback(self.close)
            self._wait_until_ready()
            on_failure.pop_all()

    def _wait_until_ready(self) -> None:
        try:
            self.ask({"do": "fetch", "name": ""}, START_SECONDS)
        except Fatal as error:
            said = (self.folder / "errors").read_text("utf-8", "replace").strip()[-300:]
            raise NotGraded(f"Python did not start ({said or error})") from None

    def ask(
        self, request: dict[str, Any], seconds: float, deadline: float = math.inf
    ) -> dict[str, Any]:
        """Return the reply to a request, which may take `seconds` and must come by `deadline`."""
        self.watchdog.allowed = self.watchdog.seconds + seconds
        replies = Queue[bytes]()
        # In a thread, since a process that the student forked may keep the pipes open for ever.
        threading.Thread(target=self._exchange, args=(request, replies), daemon=True).start()
        try:
            while time.monotonic() < deadline:
                with suppress(Empty):
                    if line := replies.get(timeout=0.1):
                        return _parse_reply(line)
                if self.process.poll() is not None:
                    is_killed = self.process.returncode in (-9, 128 + 9)
                    raise Fatal(self.watchdog.broken or ("killed" if is_killed else "crash"))
            raise Fatal("deadline")
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise Fatal("crash") from None  # whatever is in there, it is no longer our program
        finally:
            self.watchdog.allowed = math.inf

    def _exchange(self, request: dict[str, Any], replies: Queue[bytes]) -> None:
        with suppress(OSError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            line = self.process.stdout.readline(2 * limits.MESSAGE)
            replies.put(line if line.endswith(b"\n") else b"")

    def close(self) -> None:
        """Kill the kernel, and delete its folder."""
        self.watchdog.end()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


def _parse_reply(text: bytes) -> dict[str, Any]:
    """Return a reply whose fields have the types and sizes that the rest of the grader expects."""
    reply: dict[str, Any] = json.loads(text)
    reply["printed"] = _clip(reply.get("printed", ""), limits.PRINTED)
    reply["calls"] = [_clip(name, 200) for name in reply.get("calls", [])[:1000]]
    reply["opened"] = [_clip(name, 1000) for name in reply.get("opened", [])[: limits.ENTRIES]]
    reply["unused"] = [_clip(key, 60) for key in reply.get("unused", [])]
    reply["objects"] = {
        key: {
            "kind": _clip(about["kind"], 20),
            "type": _clip(about["type"], 60).replace("\0", ""),
            "nn_classes": [_clip(name, 60) for name in about["nn_classes"][:20]],
        }
        for key, about in reply.get("objects", {}).items()
    }
    if "error" in reply:
        error = reply["error"]
        reply["error"] = {
            "types": [_clip(name, 60) for name in [error["types"][0], *error["types"][1:20]]],
            "text": _clip(error["text"], 500),
            "line": _clip(error["line"], 300),
            "exhausted": error["exhausted"] if error["exhausted"] in ("memory", "disk") else "",
        }
    return reply


def _clip(value: str, length: int) -> str:
    return value[:length].encode(errors="replace").decode()

"""What `cnnlab.checks` is inside the sandbox: every name in it is a function that does nothing.

The real package knows the answers, and the grader runs it outside.
"""

from collections.abc import Callable


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith("__") or name in ("mending", "watch"):
        raise AttributeError(name)
    return lambda *args, **kwargs: None

"""Using several cores: a job is cut into pieces, and each thread takes the next that is waiting.

BLAS, the library behind NumPy's matrix products, would split each product among the cores. Ours
are too small to repay that, and when another program holds a core, every product waits for it. So
BLAS is held to one thread, and whole pieces run side by side. A slow thread just takes fewer.
The pieces depend on shapes alone, so the number of cores cannot change a result.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache, lru_cache
from itertools import pairwise
from math import isqrt
from typing import Any, TypeVar

import numpy as np

Piece = TypeVar("Piece")
Result = TypeVar("Result")

IN_BROWSER = sys.platform == "emscripten"  # Pyodide cannot start a thread
LEAST_WORK = 1 << 20  # in numbers copied or added: a smaller piece does not repay waking a thread
PRODUCTS_PER_COPY = 10  # BLAS does about this many multiplications while NumPy copies one number
ENOUGH_PIECES = 8  # for a laptop's cores
NUMBERS_IN_CACHE = 1 << 20

_pool: ContextVar[tuple[Any, int] | None] = ContextVar("pool", default=None)  # and its size
_threads_before_limit = 1  # what BLAS had until `limit_blas_threads` was called


@lru_cache(1024)
def cut(length: int, work: int, size: int = 0, shortest: int = 1) -> tuple[slice, ...]:
    """Cut range(length) into nearly equal slices, for `share`.

    Args:
        length: how many rows, channels or other things there are.
        work: the whole job's cost, in numbers copied or added.
        size: how many numbers the whole job holds at once. A piece's should fit in the cache.
        shortest: the fewest things that a piece may have.
    """
    # Each piece adds a fixed cost, and shortens the wait for the last. A square root balances them.
    for_cores = min(isqrt(2 * work // LEAST_WORK), ENOUGH_PIECES)
    count = min(max(for_cores, size // NUMBERS_IN_CACHE), length // shortest)
    count = max(1, count - count % 2)  # an even number keeps two cores busy to the end
    edges = [length * i // count for i in range(count + 1)]
    return tuple(slice(start, stop) for start, stop in pairwise(edges))


def share(job: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """Return [job(piece) for piece in pieces]. Within `all_cores`, they run side by side."""
    available = _pool.get()
    if available is None or len(pieces) < 2:
        return [job(piece) for piece in pieces]
    pool, helpers = available
    waiting = deque(enumerate(pieces))
    results = {}

    def work() -> None:
        _pool.set(None)  # a piece is not shared out again
        for i, piece in _take_each(waiting):
            results[i] = job(piece)

    # A copy of the context carries np.errstate to the other threads.
    others = [pool.submit(copy_context().run, work) for _ in range(min(helpers, len(pieces) - 1))]
    try:
        copy_context().run(work)
    finally:
        waiting.clear()  # after an error or an interrupt, start no more
    for other in others:
        if not other.cancel():  # a thread that never woke is not waited for
            other.result()
    return [results[i] for i in range(len(pieces))]


def _take_each(waiting: deque[Piece]) -> Iterator[Piece]:
    """Yield from the front of a queue that other threads are emptying too."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


@contextmanager
def all_cores() -> Iterator[None]:
    """Let `share` use every core, and hold BLAS to one thread."""
    if IN_BROWSER:
        yield
        return
    from concurrent.futures import ThreadPoolExecutor

    keep_freed_memory()
    helpers = available_threads() - 1  # the caller's own thread works too
    with _single_threaded_blas(), ThreadPoolExecutor(max(1, helpers)) as pool:
        before = _pool.set((pool, helpers) if helpers else None)
        try:
            yield
        finally:
            _pool.reset(before)


def available_threads() -> int:
    """Count the threads that we may use: as many as BLAS was allowed, or else one for each core."""
    libraries = _blas().lib_controllers
    if libraries:
        return max(_threads_before_limit, *(int(library.num_threads) for library in libraries))
    # threadpoolctl cannot see Accelerate, which is NumPy's BLAS on macOS.
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(chosen)) if chosen.isdecimal() else os.cpu_count() or 1


def limit_blas_threads() -> None:
    """Hold NumPy's matrix products to one thread, so that a busy core cannot stall them.

    `fit` still uses every core. Whoever has set a number of threads keeps that number.
    """
    global _threads_before_limit
    chosen = any(f"{name}_NUM_THREADS" in os.environ for name in ("OPENBLAS", "MKL", "OMP"))
    if not chosen and not IN_BROWSER:
        _threads_before_limit = available_threads()
        _blas().limit(limits=1)


def keep_freed_memory() -> None:
    """Persuade the C library to keep the memory of freed arrays, for the next batch to use.

    Linux's malloc hands freed megabytes back to the system, and getting them again, page by page,
    takes as long as all of a LeNet's arithmetic. But it keeps up to twice the largest block that
    it has seen freed (see M_MMAP_THRESHOLD in `man mallopt`), so show it one. The block is never
    touched, and so costs nothing.
    """
    np.empty(30 << 20, np.uint8)


def _single_threaded_blas() -> AbstractContextManager[Any]:
    """Return a context in which BLAS has one thread."""
    if all(library.num_threads == 1 for library in _blas().lib_controllers):
        return nullcontext()
    limited: AbstractContextManager[Any] = _blas().limit(limits=1)
    return limited


@cache
def _blas() -> Any:
    """Return the controller of the BLAS libraries that are loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")

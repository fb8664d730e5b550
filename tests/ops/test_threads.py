"""How many threads are used, on each kind of machine."""

import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from cnnlab.fast import threads


def run(script, **settings):
    env = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    output = subprocess.check_output([sys.executable, "-c", script], env=env | settings, text=True)
    return output.split()


@pytest.mark.parametrize(("settings", "after"), [({}, "1"), ({"OMP_NUM_THREADS": "2"}, "2")])
def test_blas_is_limited_on_request_alone_and_fit_keeps_its_threads(settings, after):
    script = """
import numpy, threadpoolctl
threadpoolctl.threadpool_limits(2)
import cnnlab
print(threadpoolctl.threadpool_info()[0]["num_threads"])
cnnlab.limit_blas_threads()
print(threadpoolctl.threadpool_info()[0]["num_threads"], cnnlab.fast.threads.available_threads())
"""
    assert run(script, **settings) == ["2", after, "2"]


@pytest.mark.parametrize(("chosen", "expected"), [("", 4), ("1", 1), ("2", 2)])
def test_the_pool_is_used_where_blas_has_no_controller(monkeypatch, chosen, expected):
    monkeypatch.setattr(threads, "_blas", lambda: SimpleNamespace(lib_controllers=[]))
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    together = threading.Barrier(expected)

    def job(_):
        together.wait(timeout=60)
        return threading.get_ident()

    with threads.all_cores():
        assert len(set(threads.share(job, range(expected)))) == expected


@given(st.integers(1, 200), st.integers(0, 10**9), st.integers(0, 10**8), st.integers(1, 9))
def test_pieces_cover_the_job_once(length, work, size, shortest):
    pieces = [range(length)[piece] for piece in threads.cut(length, work, size, shortest)]
    assert [i for piece in pieces for i in piece] == list(range(length))
    assert min(map(len, pieces)) >= min(shortest, length)


def test_a_stalled_thread_holds_up_only_its_own_piece():
    others_done = threading.Event()

    def job(i):
        if i == 0:
            assert others_done.wait(timeout=60)
        if i == 9:
            others_done.set()
        return threads.share(abs, [-i, i])

    with threadpool_limits(2), threads.all_cores():
        assert threads.share(job, range(10)) == [[i, i] for i in range(10)]


def test_an_error_in_another_thread_reaches_the_caller():
    together = threading.Barrier(2)

    def job(_):
        together.wait(timeout=60)
        return [][0] if threading.current_thread() is not threading.main_thread() else None

    with threadpool_limits(2), threads.all_cores(), pytest.raises(IndexError):
        threads.share(job, range(2))


def test_fit_needs_only_numpy_and_no_thread_in_a_browser():
    script = """
import sys, threading, numpy.random
for name in "threadpoolctl", "tqdm", "PIL", "scipy", "matplotlib":
    sys.modules[name] = None
threading.Thread.start = None
sys.platform = "emscripten"
import cnnlab
cnnlab.limit_blas_threads()
images = numpy.random.default_rng(0).random((300, 28, 28))
model = cnnlab.modern_lenet()
print(len(cnnlab.fit(model, images, [0] * 300, batch_size=150).batch_loss))
print(len(model.predict(images)))
"""
    assert run(script) == ["2", "300"]

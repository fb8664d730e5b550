import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # a worker a core already, so one thread for each
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the kernels that it starts
    threadpool_limits(1, user_api="blas")  # for itself, as NumPy is loaded by now


@pytest.fixture(scope="session")
def torch():
    """PyTorch, as a judge. It is optional on a laptop, but CI may not skip it."""
    if os.environ.get("CI"):
        return __import__("torch")
    return pytest.importorskip("torch", reason="pip install torch to compare with PyTorch")


def unpack(commit, folder):
    """Put the files of a commit in a folder, and return the folder."""
    command = "git", "archive", "--output", folder / "files.tar", commit
    failed = subprocess.run(command, cwd=Path(__file__).parents[1]).returncode
    if failed and not os.environ.get("CI"):
        pytest.skip("needs a clone with the project's history")
    subprocess.run(("tar", "-xf", "files.tar"), cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """A folder with the files of release 0.1, whose notebooks and formats must still open."""
    return unpack("5d2f6f3", tmp_path_factory.mktemp("first_release"))


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    """A folder with the files of release 0.2.2, whose notebooks and formats must still open."""
    return unpack("b46dcaa", tmp_path_factory.mktemp("second_release"))

"""What a student's code can see and do. Every file and server here is the test's own."""

import os
import shutil
import site
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from grader import kit

from cnnlab_grader import limits
from cnnlab_grader.grade import Options, grade
from cnnlab_grader.run import sandbox
from cnnlab_grader.run.faults import Stopped
from cnnlab_grader.run.proxy import Link
from cnnlab_grader.run.student import Student

LOOK = """\
import os, socket
def readable(paths):
    return [path for path in paths if os.path.isfile(path) and open(path, "rb").read()]
def writable(folders):
    return [folder for folder in folders if os.access(folder, os.W_OK) and _takes_a_file(folder)]
def _takes_a_file(folder):
    try:
        open(os.path.join(folder, "probe"), "w").close()
    except OSError:
        return False
    os.remove(os.path.join(folder, "probe"))
    return True
def connects(port):
    return socket.socket().connect_ex(("127.0.0.1", port)) == 0
def environments():
    pids = filter(str.isdigit, os.listdir("/proc"))
    return [open(f"/proc/{pid}/environ").read() for pid in pids]
def library():
    import cnnlab.checks
    root = os.path.dirname(cnnlab.__file__)
    walk = os.walk(root)
    return [os.path.relpath(f"{at}/{name}", root) for at, _, names in walk for name in names]
def spin(seconds):
    import time
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "done"
def share_memory(size):
    import mmap, time
    block = mmap.mmap(-1, size)
    block[::4096] = bytes(size // 4096)
    time.sleep(60)
"""


def start(folder, private=(), sandboxed=True, seconds=20):
    (folder / "files").mkdir(parents=True)
    launcher = sandbox.prepare(folder, list(private), sandboxed)
    student = Student({0: LOOK}, launcher, folder / "files", seconds)
    student.run_to(1)
    return student


def call(student, name, *args):
    student.run_to(1)
    return Link(student).fetch(name)(*args)


@pytest.fixture(scope="module")
def boxed(tmp_path_factory):
    kit.need_sandbox()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEACHERS_NOTE", "for my eyes")
        with closing(start(tmp_path_factory.mktemp("boxed"))) as student:
            yield student


@pytest.fixture(scope="module")
def unboxed(tmp_path_factory):
    """The control: without the sandbox, the same probes succeed."""
    with closing(start(tmp_path_factory.mktemp("unboxed"), sandboxed=False)) as student:
        yield student


def test_files_and_answers_are_out_of_sight(boxed, unboxed, tmp_path):
    paths = [
        str(kit.save(tmp_path / "gradebook.csv", "marks")),
        str(kit.ROOT / "solutions/02_convolution.ipynb"),
        str(kit.ROOT / "questions/02_convolution/01_signal_by_hand.py"),
    ]
    assert call(unboxed, "readable", paths) == paths
    assert call(boxed, "readable", paths) == []


def test_the_copy_of_cnnlab_has_no_answers(boxed):
    files = [Path(name) for name in call(boxed, "library")]
    assert Path("ops/conv.py") in files
    assert not [file for file in files if file.suffix == ".ipynb"]
    checks = {file.name.partition(".")[0] for file in files if file.parts[0] == "checks"}
    assert checks == {"__init__", "watch", "mending", "cases"}


def test_there_is_no_network(boxed, unboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert call(unboxed, "connects", server.getsockname()[1])
        assert not call(boxed, "connects", server.getsockname()[1])


def test_no_process_shows_the_teachers_environment(boxed):
    found = call(boxed, "environments")
    assert len(found) == 2  # bubblewrap and the kernel
    assert not any("for my eyes" in environment for environment in found)


def test_only_folders_of_limited_size_are_writable(boxed, tmp_path):
    folders = ["/", "/run", "/run/files", "/run/library", "/dev", str(tmp_path)]
    assert call(boxed, "writable", [*folders, "/tmp/work", "/dev/shm"]) == ["/tmp/work", "/dev/shm"]


def test_secrets_among_pythons_own_folders_are_covered(tmp_path, monkeypatch):
    """A prefix as conda or a wheel leaves it, with a teacher's files strewn about in it."""
    kit.need_sandbox()
    prefix = tmp_path / "prefix"
    packages = prefix / "lib/python3/site-packages"
    secrets = [
        packages / "cnnlab/book/solutions/02_convolution.ipynb",
        packages / "cnnlab/book/questions/02/01_signal.py",
        prefix / "lib/python3.99/site-packages/cnnlab/book/solutions/02_convolution.ipynb",
        prefix / "pkgs/cnnlab-0.1/site-packages/cnnlab/book/questions/02/01_signal.py",
        prefix / "work/marks.csv",
        prefix / "lib/course/solutions/week1.ipynb",
        prefix / "lib/course/last year.csv",
        packages / "roster.csv",
    ]
    public = [packages / "useful/__init__.py", prefix / "lib/libuseful.so"]
    for path in secrets + public:
        kit.save(path, "content")
    (tmp_path / "shortcut").symlink_to(prefix / "lib/course")
    folders = [*site.getsitepackages(), str(packages)]
    real = [str(Path(sys.base_prefix).resolve())]
    monkeypatch.setattr(site, "getsitepackages", lambda: folders)
    monkeypatch.setattr(sandbox, "_prefixes", lambda: [*map(Path, ["/", "/usr", *real]), prefix])
    private = [tmp_path / "shortcut/solutions", packages / "roster.csv"]
    with closing(start(tmp_path / "run", private)) as student:
        seen = call(student, "readable", [str(path) for path in secrets + public])
    assert seen == [str(path) for path in public]


def test_time_spent_waiting_for_a_processor_is_not_charged(tmp_path):
    """The kernel gets a quarter of a core, so its work outlasts the limit on the wall's clock."""
    kit.need_sandbox()
    core = [min(os.sched_getaffinity(0))]
    with closing(start(tmp_path, seconds=1)) as student:
        command = [sys.executable, "-c", "while True: pass"]
        rivals = [subprocess.Popen(command, start_new_session=True) for _ in range(3)]
        try:
            for process in psutil.Process(student._kernel.process.pid).children(recursive=True):
                process.cpu_affinity(core)
            for rival in rivals:
                os.sched_setaffinity(rival.pid, core)
            began = time.monotonic()
            assert call(student, "spin", 0.6) == "done"
            assert time.monotonic() - began > 1.2
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()
        with pytest.raises(Stopped, match="ran out of time"):
            call(student, "spin", 3)


def test_a_kernel_that_the_system_kills_gets_a_second_try(boxed):
    boxed.run_to(1)
    kernel = psutil.Process(boxed._kernel.process.pid).children(recursive=True)[-1]
    kernel.kill()
    assert call(boxed, "spin", 0.1) == "done"
    assert not kernel.is_running()


def test_shared_memory_counts_too(boxed, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", 200 * limits.MB)
    with pytest.raises(Stopped, match="memory"):
        call(boxed, "share_memory", 200 * limits.MB)


def test_endless_crashes_end_in_a_reason(boxed, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 0.3)
    cells = dict.fromkeys(range(1000), "import os; os._exit(0)")
    with closing(Student(cells, boxed.launcher, boxed.files, 1)) as student:
        student.run_to(1000)
        pytest.raises(Stopped, call, student, "spin", 0).match("used up its share")


@pytest.mark.parametrize("is_linux", [False, True])
def test_a_blocked_cell_times_out_where_every_process_is_called_running(
    unboxed, monkeypatch, is_linux
):
    monkeypatch.setattr("cnnlab_grader.run.watchdog.KNOWS_STATUS", is_linux)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    cells = {0: "import time\ntime.sleep(3600)"}
    with closing(Student(cells, unboxed.launcher, unboxed.files, 0.5)) as student:
        student.run_to(1)
        assert student.faults == {0: "ran out of time"}


@pytest.mark.parametrize("reason", ["is not installed", "No permissions to create"])
def test_without_a_sandbox_nothing_is_graded(tmp_path, monkeypatch, reason):
    broken = kit.save(tmp_path / "bwrap", f"#!/bin/sh\necho {reason} >&2\nexit 1")
    broken.chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda _: None if "installed" in reason else str(broken))
    solution = kit.save(tmp_path / "ex01.ipynb", kit.ten_points())
    kit.save(tmp_path / "in/ada.ipynb", kit.filled(solution, kit.RIGHT))
    with pytest.raises(OSError, match="(?s)WSL2.*macOS.*--no-sandbox") as refusal:
        grade(solution, tmp_path / "in", tmp_path / "out", Options())
    assert sys.platform != "linux" or reason in str(refusal.value)
    assert not (tmp_path / "out").exists()

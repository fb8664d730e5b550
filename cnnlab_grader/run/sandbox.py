"""The command that starts a student's Python, and what that Python can see.

The sandbox begins empty. It is given the programs and libraries of the system and of Python, and
a copy of cnnlab without the answers. Anything private that lies among those is covered up.
"""

import compileall
import os
import shutil
import site
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from cnnlab.course import BOOK, PACKAGE, PARTS
from cnnlab_grader import limits

GRADER = Path(__file__).parents[1]

HOW_TO_GET_ONE = """\
Students' code must run in a sandbox, and none can start here: {reason}
  Linux:    install bubblewrap 0.8 or newer (apt install bubblewrap), and allow user namespaces.
            Ubuntu 24.04 allows them only to a program that has an AppArmor profile.
  Windows:  grade in WSL2, with bubblewrap installed there.
  macOS:    grade in a Linux container or virtual machine.
For notebooks that you trust as you trust your own, pass --no-sandbox."""

# Never all of /usr or of a prefix: courses are kept in /usr/src, /opt/conda/work and the like.
_PARTS = ("bin", "lib", "lib64")
_SYSTEM = ("/etc/ld.so.cache", "/etc/alternatives", "/etc/matplotlibrc", "/usr/share/matplotlib")
_PRIVATE_MODULES = ("book", "checks", "cli", "__pycache__")
_KERNEL_SIDE = (
    "__init__",
    "limits",
    "run/__init__",
    "run/kernel_side",
    "run/encoding",
    "run/twins",
)
_PUBLIC_CHECKS = ("watch", "mending", "cases")
_PUBLIC_MODULES = {
    "cnnlab/checks/__init__.py": GRADER / "run/no_checks.py",
    **{f"cnnlab/checks/{name}.py": PACKAGE / f"checks/{name}.py" for name in _PUBLIC_CHECKS},
    **{f"cnnlab_grader/{name}.py": GRADER / f"{name}.py" for name in _KERNEL_SIDE},
}
_SETTINGS = {
    "MPLBACKEND": "agg",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "MALLOC_ARENA_MAX": "2",
    "CNNLAB_MEMORY_MB": str(limits.MEMORY // limits.MB),
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")},
}
# Imports make no garbage, and looking for some slows every kernel's start. `main` resumes it.
_START = (
    "import gc, sys; gc.disable(); "
    "from cnnlab_grader.run.kernel_side import main; main(*sys.argv[1:])"
)


@dataclass(frozen=True)
class Launcher:
    """Knows how to start a kernel. `bubblewrap` is empty if there is to be no sandbox."""

    library: Path  # holds the copy of cnnlab
    bubblewrap: tuple[str, ...]
    user: tuple[int, int] | None = None  # the user and group for root to run kernels as

    def command(self, files: Path) -> list[str]:
        """Return the command that starts a kernel, with copies of the `files` in this folder."""
        if not self.bubblewrap:
            return [sys.executable, "-c", _START, str(files), ""]
        return self._python(["--ro-bind", str(files), "/run/files"], _START, "/run/files", "yes")

    def environment(self, home: Path) -> dict[str, str]:
        """Return the command's environment. With --clearenv, ours would be in /proc/1/environ."""
        if not self.bubblewrap:
            path = os.pathsep.join(filter(None, [str(self.library), os.getenv("PYTHONPATH")]))
            ours = {"PATH": os.defpath, "HOME": str(home)} if self.user else os.environ
            return {**ours, **_SETTINGS, "PYTHONPATH": path, "IPYTHONDIR": str(home / ".ipython")}
        return {
            **_SETTINGS,
            "PATH": f"{_interpreter().parent}:/usr/bin:/bin",
            "PYTHONPATH": ":".join(["/run/library", *map(str, _site_folders())]),
            "HOME": "/tmp/home",
            "USER": "student",
            "LANG": "C.UTF-8",
        }

    def _python(self, binds: list[str], *arguments: str) -> list[str]:
        seal = ["--remount-ro", "/", "--chdir", "/tmp/work"]
        return [*self.bubblewrap, *binds, *seal, str(_interpreter()), "-c", *arguments]


def prepare(folder: Path, private: list[Path], sandboxed: bool) -> Launcher:
    """Lay out in `folder` what all kernels share. OSError says how to get a sandbox."""
    library = folder / "library"
    shutil.copytree(PACKAGE, library / "cnnlab", ignore=_not_public)
    for name, source in _PUBLIC_MODULES.items():
        (library / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, library / name)
    (library / "empty").touch()  # to cover files with
    compileall.compile_dir(library, quiet=2)  # once, and not again in every read-only sandbox
    if not sandboxed:
        return Launcher(library, ())

    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if not program:
        raise OSError(HOW_TO_GET_ONE.format(reason="bubblewrap (bwrap) is not installed."))
    launcher = Launcher(library, (program, *_options(library, private)))
    probe = subprocess.run(
        launcher._python([], "import cnnlab"),
        env=launcher.environment(folder),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if probe.returncode:
        raise OSError(HOW_TO_GET_ONE.format(reason=probe.stderr.strip()[-500:]))
    return launcher


def installed() -> list[str]:
    """Return a list that changes when a package is added, removed or upgraded."""
    return [sys.version, *sorted(p.name for f in _site_folders() for p in f.glob("[!_]*"))]


def _not_public(folder: str, names: list[str]) -> list[str]:
    """Return the names not to copy: all but code and bundled data, so no file of the teacher's."""
    is_top = Path(folder) == PACKAGE
    strays = [name for name in names if is_top and Path(folder, name).is_file()]
    return [
        *(name for name in strays if not name.endswith(".py")),
        *(name for name in names if name in _PRIVATE_MODULES or name.endswith(".ipynb")),
    ]


def _options(library: Path, private: list[Path]) -> list[str]:
    """Return bubblewrap's options: no network, no privileges, and only the folders Python needs."""
    options = [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
        *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
        *("--uid", "65534", "--gid", "65534", "--proc", "/proc", "--dev", "/dev"),
        *("--size", str(16 * limits.MB), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
        *("--size", str(limits.DISK), "--tmpfs", "/tmp", "--dir", "/tmp/work"),
        *("--dir", "/tmp/home", "--ro-bind", str(library), "/run/library"),
    ]
    needed = [_interpreter(), Path(os.__file__).resolve().parent, *_site_folders()]
    wanted = [prefix / part for prefix in _prefixes() for part in _PARTS]
    links = [path for path in wanted if path.is_symlink() and path.parent == Path("/")]
    shown = {p for p in [*wanted, *map(Path, _SYSTEM), *needed] if p.exists() and p not in links}
    covered = _covers(shown, needed, private)
    for link in links:  # /lib is a link to usr/lib on most systems
        options += ["--symlink", os.readlink(link), str(link)]
    for path in sorted(shown | covered):  # a folder sorts before what is in it
        if path not in covered:
            options += ["--ro-bind", str(path), str(path)]
        elif path.is_dir():
            options += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            options += ["--ro-bind", str(library / "empty"), str(path)]
    return options


def _covers(shown: set[Path], needed: list[Path], private: list[Path]) -> set[Path]:
    """Return, for each private path in a shown folder, the outermost part that is not needed."""
    book = {*PARTS, "questions"}
    secrets = [*private, Path.cwd(), Path.home(), PACKAGE, *(BOOK / part for part in book)]
    for folder in shown:  # cnnlab may be installed for other Pythons too
        for pattern in ("cnnlab", "python*/*-packages/cnnlab", "*-packages/cnnlab"):
            secrets += [path for path in folder.glob(pattern) if path.is_dir()]
    covers = set()
    for secret in (path.resolve() for path in secrets if path.exists()):
        for folder in (folder for folder in shown if secret.is_relative_to(folder.resolve())):
            cover = folder
            for part in secret.relative_to(folder.resolve()).parts:
                cover /= part
                if not any(path.is_relative_to(cover) for path in [*needed, *shown]):
                    covers.add(cover)
                    break
    return covers


def _prefixes() -> list[Path]:
    return [Path("/"), Path("/usr"), Path(sys.base_prefix).resolve()]


def _interpreter() -> Path:
    """Return the real Python behind a virtual environment."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _site_folders() -> list[Path]:
    """Return the folders of packages. Not sys.path: an editable install puts a checkout there."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [
        Path(path).resolve() for path in [*user, *site.getsitepackages()] if Path(path).is_dir()
    ]

"""cnnlab beside PyTorch: python benchmarks/speed.py [SECTION...]

With no section it prints the tables of docs/performance.md. The others are cold_start and
profile. In a run the rivals take alternating turns, and its ratio is the median over turns of
PyTorch's best time over cnnlab's. Above 1, cnnlab is faster. Use an otherwise idle machine.
"""

import cProfile
import os
import pstats
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import torch
import torch_lenet
from networks import CHAPTER_13, NOT_TUNED_ON, TUNED_ON, Network
from threadpoolctl import threadpool_info, threadpool_limits
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torch_lenet import LAYOUTS

import cnnlab
from cnnlab import nn
from cnnlab.data.resnet import resnet18
from cnnlab.nn.pytorch.writing import TorchResidual

Job = Callable[[], object]
RUNS = 5
GENTLE_RATE = 1e-4  # so that many turns on noise leave the networks much as they began
HEADING = (
    "\n| job | ratio | range of the runs | cnnlab | PyTorch | its best setting |"
    "\n|---|--:|--:|--:|--:|---|"
)
(IMAGES, LABELS), (TEST_IMAGES, TEST_LABELS) = cnnlab.load_mnist()
rng = np.random.default_rng(0)


def take_turns(jobs: dict[str, Job], turns: int) -> dict[str, list[float]]:
    """Return the seconds for each job in each turn."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(turns):
        for name, job in jobs.items():
            time.sleep(0.02)  # the last job's threads may still be spinning
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return seconds


class Comparison(NamedTuple):
    """cnnlab against PyTorch's best setting. The times are in seconds."""

    ratio: float
    range: str
    ours: float
    theirs: float
    setting: str


def compare(ours: Job, theirs: dict[str, Job], turns: int) -> Comparison:
    """Time five runs of some turns each. A first turn warms up, and does not count."""
    jobs = {"cnnlab": ours, **theirs}
    take_turns(jobs, 1)
    runs = [take_turns(jobs, turns) for _ in range(RUNS)]
    typical = {name: median(median(run[name]) for run in runs) for name in jobs}
    best = min(theirs, key=typical.__getitem__)
    ratios = [float(np.median(np.divide(run[best], run["cnnlab"]))) for run in runs]
    extremes = f"{min(ratios):.2f}–{max(ratios):.2f}"
    return Comparison(median(ratios), extremes, typical["cnnlab"], typical[best], best)


def race(title: str, ours: Job, theirs: dict[str, Job], turns: int, per: float, unit: str) -> None:
    """Print one row of the first table. `per` turns a job's seconds into the `unit`."""
    found = compare(ours, theirs, turns)
    print(
        f"| {title} | **{found.ratio:.2f}** | {found.range} | "
        f"{found.ours * per:.1f} {unit} | {found.theirs * per:.1f} {unit} | {found.setting} |",
        flush=True,
    )


@contextmanager
def threads(count: int) -> Iterator[str]:
    torch.set_num_threads(count)
    with threadpool_limits(count, user_api="blas"):
        yield "one thread" if count == 1 else "two threads"


def peak_megabytes(job: Job) -> float:
    """Return the most memory that `job` holds at once. NumPy reports its arrays to tracemalloc."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def photos(count: int, size: int) -> np.ndarray:
    """Return photos of noise. As with random weights, the time does not depend on the numbers."""
    return rng.integers(0, 256, (count, 3, size, size), np.uint8)


def tuned_twin(model: nn.Sequential, training: bool) -> torch.nn.Module:
    """Return the model in PyTorch, given every easy advantage.

    ReLU and the residual sums work in place. For inference, each batch normalisation goes into
    its convolution.
    """
    network = cnnlab.to_torch(model)
    for module in list(network.modules()):
        if isinstance(module, torch.nn.ReLU):
            module.inplace = True
        elif isinstance(module, TorchResidual):
            module.forward = lambda x, block=module: block.main(x).add_(block.shortcut(x))
        elif isinstance(module, torch.nn.Sequential) and not training:
            fold_batch_norms(module)
    return network.train(training)


def fold_batch_norms(modules: torch.nn.Sequential) -> None:
    """Merge each batch normalisation into the convolution before it."""
    for i in reversed(range(1, len(modules))):
        if isinstance(modules[i], torch.nn.BatchNorm2d):
            modules[i - 1] = fuse_conv_bn_eval(modules[i - 1], modules[i])
            del modules[i]


def resnet() -> None:
    model = resnet18(range(1000))
    twin = tuned_twin(model, training=False).to(memory_format=torch.channels_last)
    rival = torch.inference_mode()(twin)
    for count, turns, name in (1, 15, "1 photo"), (16, 3, "16 photos"):
        images = photos(count, 224)
        x = torch.tensor(model.prepare(images)).contiguous(memory_format=torch.channels_last)
        expected = rival(x).numpy()
        assert np.abs(model.scores(images) - expected).max() < 1e-4 * np.abs(expected).max()
        theirs = {
            f"folded, channels last, batch {n}": lambda x=x, n=n: [rival(p) for p in x.split(n)]
            for n in {min(4, count), count}
        }
        with threads(1):
            ours = partial(model.scores, images)
            race(f"ResNet-18, one thread, {name}", ours, theirs, turns, 1e3 / count, "ms a photo")


def training_jobs(network: Network, steps: int) -> tuple[Job, Job]:
    """Return cnnlab's job and PyTorch's: each trains the network for some steps, on noise."""
    model = network.build()
    count = steps * network.batch_size
    images = rng.integers(0, 256, (count, *network.shape), np.uint8)
    labels = LABELS[:count]
    twin = tuned_twin(model, training=True).to(memory_format=torch.channels_last)
    x = (torch.tensor(images) / 255).to(memory_format=torch.channels_last)
    y = torch.tensor(labels).long()

    def ours() -> None:
        optimizer = nn.Adam(GENTLE_RATE)
        cnnlab.fit(
            model, images, labels, 1, network.batch_size, optimizer=optimizer, progress=False
        )

    return ours, partial(torch_lenet.fit, twin, x, y, network.batch_size, lr=GENTLE_RATE)


def steps_in_a_turn(network: Network) -> int:
    """Count the steps that take about half a second, from the network's size."""
    model = network.build()
    connections = nn.Block(model.layers).connections(network.shape) * network.batch_size
    return int(np.clip(4e9 // connections, 4, 50))


def modern() -> None:
    ours, theirs = training_jobs(CHAPTER_13, 50)
    with threads(1):
        title = "training chapter 13's network, one thread, batch 32"
        race(title, ours, {"channels_last": theirs}, 3, 1e6 / 1600, "µs an image")


def learners() -> None:
    print(
        "\n| network | input | batch | one thread | two cores | range on two | "
        "a step on two | peak memory |\n|---|---|--:|--:|--:|--:|--:|--:|"
    )
    for title, network in (TUNED_ON | NOT_TUNED_ON).items():
        steps = steps_in_a_turn(network)
        ours, theirs = training_jobs(network, steps)
        with threads(1):
            one = compare(ours, {"PyTorch": theirs}, turns=1)
        with threads(2):
            two = compare(ours, {"PyTorch": theirs}, turns=3)
            memory = peak_megabytes(ours)
        print(
            f"| {title} | {'×'.join(map(str, network.shape))} | {network.batch_size} | "
            f"{one.ratio:.2f} | **{two.ratio:.2f}** | {two.range} | "
            f"{two.ours / steps * 1e3:.1f} ms | {memory:.0f} MB |",
            flush=True,
        )


def lenet() -> None:
    data = IMAGES[:6400], LABELS[:6400]
    x, y = torch_lenet.tensors(*data)
    for count, batch in (1, 64), (2, 128):
        ours = partial(cnnlab.fit, cnnlab.modern_lenet(), *data, batch_size=batch, progress=False)
        rivals = {name: torch_lenet.lenet(layout) for name, layout in LAYOUTS.items()}
        rivals["channels_last, pooling first"] = torch_lenet.lenet(torch.channels_last, True)
        theirs = {name: partial(torch_lenet.fit, net, x, y, batch) for name, net in rivals.items()}
        with threads(count) as words:
            title = f"training LeNet, {words}, batch {batch}"
            race(title, ours, theirs, 3, 1e6 / len(x), "µs an image")


def prediction() -> None:
    model = cnnlab.pretrained("modern")
    x, _ = torch_lenet.tensors(TEST_IMAGES, TEST_LABELS)
    theirs = {
        f"{name}, batch {batch}": partial(torch_lenet.predict, torch_lenet.lenet(layout), x, batch)
        for name, layout in LAYOUTS.items()
        for batch in (128, 512)
    }
    for count in 1, 2:
        with threads(count) as words:
            ours = partial(model.predict, TEST_IMAGES)
            race(f"LeNet on 10,000 digits, {words}", ours, theirs, 1, 1e3, "ms")


def alone() -> None:
    print("\n| cnnlab alone | median of five |\n|---|--:|")
    model = cnnlab.pretrained("modern")
    many = np.tile(TEST_IMAGES, (10, 1, 1))
    photo = rng.integers(0, 256, (3000, 4000, 3), np.uint8).transpose(2, 0, 1)
    blur = partial(cnnlab.conv2d, photo, np.full((3, 1, 3, 3), 1 / 9), padding=1, groups=3)
    jobs = {n: partial(python, "-c", f"import {n}") for n in ("numpy", "cnnlab")}
    jobs |= {"one": lambda: [model.predict(digit) for digit in TEST_IMAGES[:200]], "blur": blur}
    numpy, ours, one, blurring = map(median, take_turns(jobs, RUNS).values())
    memory = peak_megabytes(partial(model.predict, many))
    print(f"| predicting one digit | {one / 200 * 1e3:.2f} ms |")
    print(f"| extra memory to predict 100,000 digits (one run) | {memory:.0f} MB |")
    cost = f"{blurring:.2f} s, {peak_megabytes(blur):.0f} MB"
    print(f"| a 3×3 blur of a 12-megapixel colour photo by the plain `conv2d` | {cost} |")
    print(f"| `import cnnlab`, beyond `import numpy` | {ours - numpy:.3f} s |")


def python(*arguments: str) -> str:
    """Run Python in an empty folder, and return what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)


def cold_start() -> None:
    accuracies: dict[str, str] = {}

    def train(*arguments: str) -> None:
        accuracies[arguments[-1]] = re.findall(r"Test accuracy ([\d.]+%)", python(*arguments))[0]

    script = str(Path(torch_lenet.__file__).resolve())
    theirs = {name: partial(train, script, name) for name in LAYOUTS}
    ours = partial(train, "-m", "cnnlab", "train", "modern")
    race("`cnnlab train modern` from a cold start", ours, theirs, 1, 1, "s")
    print("\nTest accuracy:", accuracies)


def profile() -> None:
    """Print each job's costliest functions. A share includes the NumPy calls that one makes."""
    network = resnet18(range(1000))
    fit = partial(cnnlab.fit, progress=False)
    jobs = {
        "ResNet-18, 1 photo": partial(network.scores, photos(1, 224)),
        "ResNet-18, 16 photos": partial(network.scores, photos(16, 224)),
        "chapter 13": training_jobs(CHAPTER_13, 50)[0],
        "LeNet": partial(fit, cnnlab.modern_lenet(), IMAGES[:6400], LABELS[:6400]),
    }
    for title, learner in TUNED_ON.items():
        jobs[title] = training_jobs(learner, steps_in_a_turn(learner))[0]
    print("\n| job | share of the time, by function |\n|---|---|")
    for title, job in jobs.items():
        with threads(1):
            job()
            profiler = cProfile.Profile(builtins=False)
            profiler.runcall(job)
        stats = pstats.Stats(profiler).stats
        own: Counter[str] = Counter()
        for (file, _, name), row in stats.items():
            own[f"{Path(file).stem}.{name}"] += row[2]
        shares = (f"`{name}` {seconds / own.total():.0%}" for name, seconds in own.most_common(7))
        print(f"| {title} | {', '.join(shares)} |")


TABLES = resnet, modern, lenet, prediction, learners, alone
SECTIONS = {section.__name__: section for section in (*TABLES, cold_start, profile)}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    blas = next(i for i in threadpool_info() if i["user_api"] == "blas")
    print(
        f"NumPy {np.__version__} on {blas['internal_api']}'s {blas.get('architecture')} kernels; "
        f"PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}."
    )
    if forced := os.environ.get("OPENBLAS_CORETYPE"):
        print(f"OPENBLAS_CORETYPE={forced} forces NumPy's kernels, and not PyTorch's.")
    if sys.argv[1:2] not in (["learners"], ["alone"], ["profile"]):
        print(HEADING)
    for section in [SECTIONS[name] for name in sys.argv[1:]] or TABLES:
        section()

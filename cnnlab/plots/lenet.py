"""Diagrams of LeNet-5: the whole network at work, C3's table, and F6 as a picture."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle

from cnnlab.nn import Sequential
from cnnlab.ops.activations import AMPLITUDE
from cnnlab.ops.arrays import Array
from cnnlab.plots import arrays
from cnnlab.plots.blocks import Block
from cnnlab.plots.sketch import arrow, diagram, fit, picture, tiles, write
from cnnlab.plots.style import BLUE, GREEN, GREY, ORANGE, PURPLE, signed_scale


@diagram
def architecture(ax: Axes, model: Sequential, image: Array) -> None:
    """The 1998 network, with the activations that one digit gives each layer."""
    names = ["input", *(layer.name.removesuffix(" tanh") for layer in model.layers)]
    values = {name: a[0] for name, a in zip(names, model.activations(model.prepare(image)))}
    fit(ax, 246)
    stacks = {"input": 0, "C1": 37, "S2": 80, "C3": 107, "S4": 139}
    blocks = {}
    for name, left in stacks.items():
        depth, height, width = values[name].shape
        step = 2.2 if depth < 10 else 1.35
        top = 38 - height / 2 + step * (depth - 1) / 2
        blocks[name] = Block(left, top, (depth, height, width), 1, step)
        blocks[name].sheets(ax, values[name], **signed_scale(values[name]))
        centre = left + (width + step * (depth - 1)) / 2
        write(ax, (centre, 6), f"$\\bf{{{name}}}$\n{width}×{height}×{depth}")
    # A window of each layer, and the unit that reads it in the next.
    windows = (20, 14, 5, 5), (6, 16, 2, 2), (8, 7, 5, 5), (2, 6, 2, 2)
    units = (20, 14), (3, 8), (8, 7), (1, 3)
    for box, (i, j), (source, target) in zip(windows, units, pairwise(blocks.values())):
        source.window(ax, box, target.at(0, i + 0.5, j + 0.5), ORANGE)

    scale = signed_scale(values["F6"])
    picture(ax, (179, 14), values["C5"].reshape(-1, 1), (4, 0.4), **scale)
    picture(ax, (197, 26), values["F6"].reshape(12, 7), 2, **scale)
    distances = values["output"]
    for digit, distance in enumerate(distances):
        y, wins = 16.4 + 4.8 * digit, digit == distances.argmin()
        length = 0.4 + 17 * distance / distances.max()
        ax.add_patch(Rectangle((228, y - 1.6), length, 3.2, fc=GREEN if wins else "#BBBBBB"))
        write(ax, (225, y), str(digit), GREEN if wins else GREY, weight="bold", fontsize=9)
    for x, title in (181, "C5}$\n120"), (204, "F6}$\n84"), (234, "output}$\n10 distances"):
        write(ax, (x, 6), "$\\bf{" + title)
    for start, end in (166, 177), (185, 195), (213, 222):
        arrow(ax, (start, 38), (end, 38))
    steps = {
        35: "convolve\n5×5",
        76: "subsample\n2×2",
        106: "convolve\n5×5, by table",
        137: "subsample\n2×2",
        166: "convolve\n5×5",
        192: "fully\nconnect",
        221: "compare with\nbitmaps",
    }
    for x, step_name in steps.items():
        write(ax, (x, 73), step_name, GREY, fontsize=9)


@diagram
def table(ax: Axes, table: Array) -> None:
    """C3's (16, 6) table of connections, with its four families of maps marked."""
    fit(ax, 20, 7.6)
    families = (
        (0, 6, BLUE, "three neighbours"),
        (6, 12, ORANGE, "four neighbours"),
        (12, 15, GREEN, "two pairs"),
        (15, 16, PURPLE, "all"),
    )
    for family, (start, stop, colour, name) in enumerate(families):
        left = 2.6 + 0.35 * family
        colours = to_rgba_array(["#F2F2F2", colour])[table[start:stop].T.astype(int)]
        tiles(ax, (left + start, 2), colours, 1, ec="white", lw=2)
        for k in range(start, stop):
            write(ax, (left + k + 0.5, 1.5), str(k))
        kernels = int(table[start:stop].sum())
        write(ax, (left + (start + stop) / 2, 9), f"{name}\n{kernels} kernels", fontsize=9)
    for c in range(6):
        write(ax, (2.1, 2.5 + c), str(c))
    write(ax, (1.1, 5), "S2 map (input)", rotation=90)
    write(ax, (11, 0.6), "C3 map (output)")


def redrawn(
    images: Sequence[Array], f6: Sequence[Array], codes: Mapping[str, Array], **words: str
) -> None:
    """A column a digit: the image, its 84 F6 values as a 7x12 picture, and each row of `codes`."""
    bitmaps = np.concatenate([f6, *codes.values()], axis=None).reshape(-1, 12, 7)
    planes, labels = [("", plane) for plane in (*images, *bitmaps)], ["input", "F6", *codes]
    key = {"limit": AMPLITUDE, "colorbar": "activation"}
    arrays.images(planes, columns=len(images), row_labels=labels, **key, **words)

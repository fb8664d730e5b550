"""Chapter 16: what a layer must do when its input shifts, and what that does to a wave."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Circle

from cnnlab.ops.arrays import Array
from cnnlab.plots.sketch import Point, arrow, cells, diagram, outline, picture, write
from cnnlab.plots.style import BLUE, GREY, INK, PALE, RED

CELL = 0.33  # the side of one weight's square, in inches
UNIT = 1.0  # the length of an arrow of size 1, in inches


@diagram
def two_routes(ax: Axes, photos: Sequence[Array], maps: Sequence[Array]) -> None:
    """Draw a photo (3, H, W) and its moved copy, each above the feature map (H, W) made from it."""
    width = 2.6
    gap = 0.9
    pixel = width / maps[0].shape[1]
    height = pixel * maps[0].shape[0]
    lower = height + 0.6
    for left, photo, found in zip((0, width + gap), photos, maps):
        picture(ax, (left, 0), photo.transpose(1, 2, 0), pixel)
        picture(ax, (left, lower), found, pixel, cmap="gray")
        middle = left + width / 2
        arrow(ax, (middle, height), (middle, lower), colour=BLUE, gap=0.06)
        write(ax, (middle + 0.1, height + 0.3), "find the eyes", BLUE, ha="left")
    for y in height / 2, lower + height / 2:
        arrow(ax, (width, y), (width + gap, y), "move", RED, gap=0.08)


@diagram
def filling_in(ax: Axes, weights: Array, known: int) -> None:
    """Draw how column `known` of a dense layer's weights (n, n) gives all the other columns."""
    n = len(weights)
    stages = {
        "one star": [known],
        "move it along": [known, known + 1],
        "and all the way round": list(range(n)),
    }
    for stage, (title, columns) in enumerate(stages.items()):
        left = stage * (n * CELL + 0.6)
        shown = np.full((n, n), np.nan)
        shown[:, columns] = weights[:, columns]
        cells(ax, (left, 0), shown, CELL, limit=weights.max())
        write(ax, (left + n * CELL / 2, -0.5), title)
        for i in range(n):
            write(ax, (left + (i + 0.5) * CELL, -0.17), f"$x_{i}$")
            write(ax, (left - 0.18, (i + 0.5) * CELL), f"$z_{i}$")
        if len(columns) < n:
            outline(ax, (left, 0), CELL, (0, columns[-1], n, 1))


@diagram
def clock_hands(ax: Axes) -> None:
    """Draw a wave of frequency 1/4 as a turning arrow, and the kernel (1, 1) as a sum of two."""
    _draw_clock(ax)
    _draw_sum(ax)


def _draw_clock(ax: Axes) -> None:
    """Draw an arrow at four moments, a quarter turn apart, above its shadows."""
    write(ax, (0, -1.65), "a quarter turn for each sample")
    ax.add_patch(Circle((0, 0), UNIT, fill=False, ec=PALE, lw=1.5))
    tips = [(UNIT, 0), (0, -UNIT), (-UNIT, 0), (0, UNIT)]
    labels = [(UNIT + 0.35, 0), (0, -UNIT - 0.17), (-UNIT - 0.35, 0), (0, UNIT + 0.17)]
    for t, (tip, label) in enumerate(zip(tips, labels)):
        _draw_hand(ax, (0, 0), tip, BLUE)
        write(ax, label, f"$t = {t}$", BLUE)
    arrow(ax, (-1.4, 1.55), (1.5, 1.55))
    for value in -1, 0, 1:
        top = 0.15 if value else UNIT + 0.32
        ax.plot([value * UNIT] * 2, [top, 1.55], ":", color=GREY, lw=1)
        ax.plot(value * UNIT, 1.55, "o", color=BLUE, zorder=4)
        write(ax, (value * UNIT, 1.78), f"${value}$")
    write(ax, (0, 2.05), "its shadow is the sample")


def _draw_sum(ax: Axes) -> None:
    """Draw two arrows at right angles, head to tail, and their sum."""
    side = 1.7
    start = (2.7, 0.9)
    corner = (start[0] + side, start[1])
    end = (corner[0], corner[1] - side)
    write(ax, (3.7, -1.65), "the kernel (1, 1) adds two arrows")
    _draw_hand(ax, start, corner, BLUE)
    _draw_hand(ax, corner, end, BLUE)
    _draw_hand(ax, start, end, RED)
    write(ax, (start[0] + side / 2, start[1] + 0.2), "1 × this sample", BLUE)
    write(ax, (corner[0] + 0.5, corner[1] - side / 2), "1 × the\nnext one", BLUE)
    write(ax, (start[0] + 0.35, start[1] - 1.1), "gain 1.41", RED)
    ax.add_patch(Arc(start, 0.9, 0.9, theta1=-45, theta2=0, ec=INK))
    write(ax, (start[0] + 0.98, start[1] - 0.2), "phase 45°", RED)


def _draw_hand(ax: Axes, start: Point, end: Point, colour: str) -> None:
    """Draw a bold arrow."""
    pen = {"arrowstyle": "-|>", "color": colour, "lw": 2.2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops=pen, annotation_clip=False)

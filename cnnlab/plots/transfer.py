"""Chapter 14: ResNet-18, the ways to reuse it, and heat maps over a photo."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Polygon, Rectangle

from cnnlab.ops.arrays import Array
from cnnlab.plots.arrays import draw_image
from cnnlab.plots.sketch import Point, arrow, diagram, picture, write
from cnnlab.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    panels,
    plot,
    signed_scale,
)


class Part(NamedTuple):
    """The stem or a stage of ResNet-18, and the volume that it makes of a 224×224 photo."""

    name: str
    channels: int
    side: int
    convolutions: int


PARTS = (
    Part("stem", 64, 56, 1),
    Part("stage 1", 64, 56, 4),
    Part("stage 2", 128, 28, 4),
    Part("stage 3", 256, 14, 4),
    Part("stage 4", 512, 7, 4),
)
VOLUMES_Y = 0.75  # the heights of the two rows of the ResNet's diagram, in inches
LAYERS_Y = 2.45
LAYER_PITCH = 0.25


@diagram
def resnet18(ax: Axes, photo: Array, answer: str) -> None:
    """Draw ResNet-18's volumes above its 18 layers, from a photo (3, H, W) to its answer."""
    _draw_photo(ax, (0.4, VOLUMES_Y), photo, 0.8)
    write(ax, (0.4, 1.6), "3 colours\n224×224")
    arrow(ax, (0.4, LAYERS_Y), (6.9, LAYERS_Y), colour=INK)
    ax.plot([0.4, 0.4], [1.9, LAYERS_Y], color=INK, lw=1.3)

    for part, x in zip(PARTS, (1.3, 2.2, 3.3, 4.4, 5.5)):
        write(ax, (x, -0.05), part.name)
        _draw_volume(ax, (x, VOLUMES_Y), 0.11 * part.side**0.5, 0.006 * part.channels**0.77)
        write(ax, (x, 1.6), f"{part.channels} maps\n{part.side}×{part.side}")
        _draw_convolutions(ax, x, part)

    write(ax, (6.58, -0.05), "head")
    arrow(ax, (5.98, VOLUMES_Y), (6.18, VOLUMES_Y), colour=INK)
    write(ax, (6.22, VOLUMES_Y), answer.replace(" ", "\n"), ha="left", weight="bold")
    write(ax, (6.58, 1.6), "1,000\nscores")
    ax.plot(6.12, LAYERS_Y, "o", color=BLUE, markersize=9, zorder=4)
    _draw_layer(ax, (6.58, LAYERS_Y), ORANGE)
    write(ax, (1.15, 2.85), "7×7 conv,\nmax pool", BLUE, va="top")
    write(ax, (3.85, 2.85), "sixteen 3×3 convolutions,", BLUE, va="top")
    write(ax, (3.85, 3.04), "with a skip connection round each pair", GREEN, va="top")
    write(ax, (5.95, 2.85), "global\naverage", BLUE, va="top")
    write(ax, (6.6, 2.85), "dense", va="top")
    write(ax, (3.6, -0.42), "backbone", weight="bold")
    ax.plot([1, 1, 6.2, 6.2], [-0.2, -0.27, -0.27, -0.2], color=GREY, lw=1)


def _draw_photo(ax: Axes, centre: Point, photo: Array, side: float) -> None:
    corner = (centre[0] - side / 2, centre[1] - side / 2)
    pixel = side / photo.shape[2]
    picture(ax, corner, photo.transpose(1, 2, 0), pixel, interpolation="antialiased")


def _draw_volume(ax: Axes, centre: Point, side: float, depth: float) -> None:
    """Draw a volume from the side, so that its channels run from left to right."""
    slant = np.array([0.3, -0.3]) * side
    front = np.array([(0, 0), (depth, 0), (depth, side), (0, side)])
    front = front + centre - (np.array([depth, side]) + slant) / 2
    top_left, top_right, bottom_right, _ = front
    top = [top_left, top_right, top_right + slant, top_left + slant]
    end = [top_right, bottom_right, bottom_right + slant, top_right + slant]
    for face, tint in (front, 0.55), (top, 0.25), (end, 0.9):
        ax.add_patch(Polygon(face, fc=(SKY, tint), ec=BLUE, lw=0.8))


def _draw_layer(ax: Axes, centre: Point, colour: str) -> None:
    corner = (centre[0] - 0.055, centre[1] - 0.17)
    ax.add_patch(Rectangle(corner, 0.11, 0.34, fc=colour, ec=INK, lw=0.6, zorder=4))


def _draw_convolutions(ax: Axes, middle: float, part: Part) -> None:
    """Draw a part's convolutions in a row, with a skip connection over each pair."""
    places = middle + LAYER_PITCH * (np.arange(part.convolutions) - (part.convolutions - 1) / 2)
    for x in places:
        _draw_layer(ax, (x, LAYERS_Y), BLUE)
    for first, second in zip(places[::2], places[1::2]):
        centre = ((first + second) / 2, LAYERS_Y)
        skip = Arc(centre, 1.9 * LAYER_PITCH, 0.75, theta1=180, theta2=360, color=GREEN, lw=1.6)
        ax.add_patch(skip)


@diagram
def new_head(ax: Axes, photo: Array, drawing: Array) -> None:
    """Draw a network in pretraining on a photo, then frozen and fine-tuned on a new picture.

    Both pictures are (3, H, W). Layers that learn are orange, and frozen ones are grey.
    """
    pretraining = "Step 1. Load a network pretrained on 1.28 million photos"
    freezing = "Steps 2 and 3. Replace the head, and train it alone"
    fine_tuning = "Step 4. Fine-tune everything, at a small learning rate"
    _draw_training(ax, 0, pretraining, photo, "1,000\nclasses", "head")
    _draw_training(ax, 1.7, freezing, drawing, "your\nclasses", "new\nhead", frozen=True)
    _draw_training(ax, 3.4, fine_tuning, drawing, "your\nclasses", "new\nhead")


def _draw_training(
    ax: Axes, y: float, title: str, image: Array, output: str, head: str, frozen: bool = False
) -> None:
    """Draw one row: a picture, the backbone, a head, and how far back the gradient travels."""
    write(ax, (0, y - 0.58), title, ha="left", weight="bold")
    _draw_photo(ax, (0.38, y), image, 0.76)
    arrow(ax, (0.8, y), (6.05, y), colour=INK)
    for index, part in enumerate(PARTS):
        _draw_box(ax, (1.35 + 0.76 * index, y), part.name.replace(" ", "\n"), not frozen)
    _draw_box(ax, (5.45, y), head, learns=True)
    write(ax, (6.1, y), output, ha="left")

    reach = 5.13 if frozen else 1.03
    arrow(ax, (6.05, y + 0.45), (reach, y + 0.45), colour=RED)
    write(ax, (6.1, y + 0.45), "gradient", RED, ha="left")
    if frozen:
        write(ax, (2.87, y + 0.48), "frozen: ImageNet's weights stay as they are")


def _draw_box(ax: Axes, centre: Point, text: str, learns: bool) -> None:
    corner = (centre[0] - 0.32, centre[1] - 0.3)
    colour = "#F5CF7F" if learns else PALE  # ORANGE, pale enough to write on
    ax.add_patch(Rectangle(corner, 0.64, 0.6, fc=colour, ec=GREY, zorder=4))
    write(ax, centre, text)


@plot
def heat_maps(figure: Figure, photo: Array, maps: Mapping[str, Array]) -> None:
    """Lay each {title: signed map (h, w)} over a grey copy of a uint8 photo (3, H, W)."""
    _, height, width = photo.shape
    axes = panels(figure, len(maps), 1, len(maps) * (4.8 * height / width + 0.35), 5.8)
    strongest = np.percentile(np.abs(list(maps.values())), 95)  # a few peaks would pale the rest
    scale = signed_scale(np.array(strongest))
    whole_photo = (-0.5, width - 0.5, height - 0.5, -0.5)
    for ax, (title, heat) in zip(axes.flat, maps.items()):
        key = ax.imshow(heat, extent=whole_photo, interpolation="bicubic", **scale)
        draw_image(ax, photo.mean(axis=0), cmap="gray", alpha=0.45)
        ax.set_title(title)
    label = "evidence against (blue) and for (red)"
    figure.colorbar(key, ax=axes, label=label, shrink=0.8, extend="both")

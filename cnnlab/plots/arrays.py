"""Arrays as pictures: photos, feature maps, and small grids with their numbers written in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from cnnlab.ops.arrays import Array
from cnnlab.plots.sketch import Box, cells, diagram, outline
from cnnlab.plots.style import PALE, WIDTH, panels, plot, signed_scale

Titled = Mapping[str, ArrayLike] | Iterable[tuple[object, ArrayLike]]
CORNER = (-0.5, -0.5)  # of an image, whose pixels are centred on whole numbers


def draw_image(ax: Axes, image: Array, **scale: Any) -> Any:
    """Draw a plane (H, W) or a colour image (3, H, W), with no ticks."""
    pixels = image.transpose(1, 2, 0).squeeze() if image.ndim == 3 else image
    smooth = "antialiased" if max(pixels.shape) > 128 else "nearest"
    ax.set(xticks=[], yticks=[])
    for spine in ax.spines.values():
        spine.set(visible=True, color=PALE)
    return ax.imshow(pixels, interpolation=smooth, **scale)


def label_rows(axes: Array, labels: Iterable[str]) -> None:
    """Write each label to the left of its row of panels."""
    for ax, label in zip(axes[:, 0], labels):
        ax.set_ylabel(label, rotation=0, ha="right", va="center")


@plot
def images(
    figure: Figure,
    titled: Titled | Array,
    *,
    columns: int | None = None,
    row_labels: Sequence[str] = (),
    signed: bool | None = None,
    boxes: Mapping[str, Sequence[Box]] | None = None,
    limit: float | None = None,
    colorbar: str = "value",
    size: float = 2.7,
) -> None:
    """Show {title: image} or (title, image) pairs, each panel at most `size` inches wide.

    Planes with a negative value share the diverging scale (`signed` forces this on or off),
    which runs to +-`limit` if a few extreme pixels would otherwise wash out the rest.
    Other planes are grey from black at 0, and uint8 ones are white at 255.
    Colour is (3, H, W) or (H, W, 3). With a negative value, as in a filter, it shows 0 as grey.
    A bare array is one image or a stack of them, such as a layer's weights.
    """
    if isinstance(titled, np.ndarray):
        titled = [("", titled)] if _is_picture(titled) else enumerate(titled)
    items = [(title, _picture(title, a, signed, limit)) for title, a in _items(titled)]
    if not items:
        raise ValueError("There are no images to show.")
    columns = columns or min(len(items), 10)
    diverges = [a.ndim == 2 and (a.min() < 0 if signed is None else signed) for _, a in items]
    shared = [a for (_, a), yes in zip(items, diverges) if yes]
    key_room = 0.8 * bool(shared)
    side = min(size, (WIDTH - key_room) / columns)
    aspects = [a.shape[-2] / a.shape[-1] for _, a in items]
    rows = [aspects[k : k + columns] for k in range(0, len(items), columns)]
    talls, lines = [side * max(row) for row in rows], max(len(t.splitlines()) for t, _ in items)
    height, width = sum(talls) + len(rows) * (0.2 * lines + 0.05), side * columns + key_room
    axes = panels(figure, len(rows), columns, height, width, height_ratios=talls)
    if all(min(row) == max(row) for row in rows):  # close the gaps, which would shrink a mixed row
        figure.set_layout_engine("compressed")
    for ax, (title, image), diverging in zip(axes.flat, items, diverges):
        if diverging:
            key = draw_image(ax, image, **signed_scale(*([np.array(limit)] if limit else shared)))
        else:
            white = 255 if image.dtype == np.uint8 else float(image.max()) or 1
            draw_image(ax, image, cmap="gray", vmin=min(0, float(image.min())), vmax=white)
        ax.set_title(title, fontsize=10 if side > 1.1 else 9)
        for box in (boxes or {}).get(title, ()):
            outline(ax, CORNER, 1, box)
    for ax in axes.flat[len(items) :]:
        ax.set_axis_off()
    label_rows(axes, row_labels)
    if shared:
        figure.colorbar(key, ax=axes, label=colorbar, shrink=0.8, aspect=max(8, 7 * height))


@diagram
def grids(
    ax: Axes,
    titled: Titled,
    *,
    boxes: Mapping[str, Sequence[Box]] | None = None,
    one_scale: bool = False,
) -> None:
    """Show {title: small array} side by side with numbers, outlining {title: [box, ...]}.

    With `one_scale`, equal numbers have the same colour in every panel.
    """
    items = [(title, np.atleast_2d(a).astype(float)) for title, a in _items(titled)]
    if deep := [title for title, a in items if a.ndim > 2]:
        raise ValueError(f"Grid {deep[0]!r} has more than two axes. Pass one plane of it.")
    widths = [max(a.shape[1], 0.2 * max(map(len, t.split("\n")))) + 0.8 for t, a in items]
    size, tallest = min(0.42, WIDTH / sum(widths)), max(len(a) for _, a in items)
    limit = signed_scale(*(a for _, a in items))["vmax"] if one_scale else 0
    for (title, values), right, room in zip(items, np.cumsum(widths), widths):
        at = size * (right - (room + values.shape[1]) / 2), size * (tallest - len(values)) / 2
        cells(ax, at, values, size, title, (boxes or {}).get(title, ()), limit=limit)


def _is_picture(a: Array) -> bool:
    """(16, 3, 3) is a stack of kernels, and not a photo that is three pixels wide."""
    if a.ndim != 3:
        return a.ndim == 2
    return len(a) in (1, 3) or (a.shape[2] in (1, 3, 4) and a.shape[1] > 4)


def _picture(title: str, a: Array, signed: bool | None, limit: float | None) -> Array:
    """A plane (H, W) as it is, or colour as (C, H, W) in the range that a screen can show."""
    if not _is_picture(a):
        raise ValueError(
            f"Image {title!r} has shape {a.shape}, but must be (H, W), (3, H, W) or (H, W, 3). "
            "To show each plane of a stack, pass the stack alone: plots.images(stack)."
        )
    if a.ndim == 3 and len(a) not in (1, 3):
        a = np.moveaxis(a, -1, 0)
    if a.ndim == 2 or len(a) == 1:
        return a.reshape(a.shape[-2:])
    if a.min() < 0 if signed is None else signed:
        return np.asarray(0.5 + a / (2 * (limit or signed_scale(a)["vmax"]))).clip(0, 1)
    return np.clip(a / max(255 if a.dtype.kind in "iu" else 1, float(a.max())), 0, 1)


def _items(titled: Titled) -> list[tuple[str, Array]]:
    pairs = titled.items() if isinstance(titled, Mapping) else titled
    named = ((n, item) if isinstance(item, np.ndarray) else item for n, item in enumerate(pairs))
    return [(str(title), np.asarray(array)) for title, array in named]

"""Chapter 12: other ways to wire a convolution, and the networks that came after LeNet."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from cnnlab.ops import conv2d, conv_transpose2d
from cnnlab.ops.arrays import Array
from cnnlab.plots.sketch import Point, arrow, cells, diagram, number, outline, picture, tiles, write
from cnnlab.plots.skips import draw_residual
from cnnlab.plots.stacks import draw_costs
from cnnlab.plots.style import GREEN, GREY, ORANGE, PALE, SKY, WIDTH, panels, plot, signed_scale


@diagram
def edge_counts(ax: Axes, image: Array, kernels: Array, maps: Array, counts: Array) -> None:
    """Draw an image (H, W) beside a column for each kernel: the kernel, its map and its counts."""
    side = 0.6
    pitch = side + 0.06
    left = 1.65
    middle = 1.0 + side / 2
    picture(ax, (0, middle - 0.6), image, 1.2 / len(image), "picture", cmap="gray")
    arrow(ax, (1.25, middle), (left - 0.05, middle))
    rows = {
        "a kernel for each direction": kernels,
        "the edges that it finds, after ReLU": maps,
        "their average in each of 4×4 squares": counts,
    }
    for top, (title, planes) in enumerate(rows.items()):
        write(ax, (left + pitch * len(planes) / 2, top - 0.15), title)
        for column, plane in enumerate(planes):
            corner = (left + column * pitch, top)
            picture(ax, corner, plane, side / len(plane), **signed_scale(planes))


@diagram
def lineup(ax: Axes, networks: Mapping[str, Sequence[str]]) -> None:
    """Draw each {title: its layers' labels} as a column of boxes, with the input at the top.

    A label's first word gives its colour: "input", "pool", "dense", or else a convolution.
    """
    colours = {"input": PALE, "pool": SKY, "dense": GREEN}
    column_width = WIDTH / len(networks)
    row_height = 0.27
    for column, (title, layers) in enumerate(networks.items()):
        middle = (column + 0.5) * column_width
        write(ax, (middle, -0.22), title, va="bottom", weight="bold")
        for row, label in enumerate(layers):
            colour = colours.get(label.split()[0], ORANGE)
            corner = (middle - 0.45 * column_width, (row - 0.45) * row_height)
            box = Rectangle(corner, 0.9 * column_width, 0.9 * row_height, fc=(colour, 0.5))
            ax.add_patch(box)
            write(ax, (middle, row * row_height), label)


@diagram
def footprints(ax: Axes, titled: Mapping[str, Array]) -> None:
    """Draw the pixels that feed a neuron, for each {title: routes from every pixel to it}."""
    side = WIDTH / len(titled) - 0.3
    for k, (title, routes) in enumerate(titled.items()):
        left = k * (side + 0.3)
        shade = np.where(routes > 0, routes / routes.max(), np.nan)
        tiles(ax, (left, 0), shade, side / len(routes), title, cmap="Oranges", clim=(-0.5, 1.1))
        write(ax, (left + side / 2, side + 0.15), f"{np.count_nonzero(routes)} pixels read")


@plot
def wiring(figure: Figure, tables: Mapping[str, Array]) -> None:
    """Draw a coloured cell for every kernel, for each {title: booleans (filters, channels)}."""
    axes = panels(figure, 1, len(tables), height=2.5, sharey=True)
    for ax, (title, table) in zip(axes.flat, tables.items()):
        filters = np.arange(table.shape[0])
        channels = np.arange(table.shape[1])
        ax.pcolormesh(filters, channels, table.T, cmap="Blues", vmin=-0.1, vmax=1.3, ec="white")
        ax.set(title=f"{title}\n{table.sum()} kernels", xlabel="filter", aspect="equal")
        ax.set(xticks=filters, yticks=channels)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    axes[0, 0].set_ylabel("input channel")
    axes[0, 0].invert_yaxis()


@diagram
def separable(ax: Axes, x: Array, kernels: Array, mixes: Array) -> None:
    """Draw a kernel (F, F) on each channel of x (D, H, W), and the maps' 1×1 `mixes` (K, D)."""
    size = 0.32
    maps = np.array([conv2d(channel, kernel) for channel, kernel in zip(x, kernels)])
    outputs = np.tensordot(mixes, maps, axes=1)
    limit = np.abs(outputs).max()
    names = ascii_uppercase[: len(x)]
    map_rows = 1.5 * (np.arange(len(x)) - (len(x) - 1) / 2)
    output_rows = 1.1 * (np.arange(len(mixes)) - (len(mixes) - 1) / 2)

    def grid(centre: Point, values: Array, title: str) -> None:
        half = size * len(values) / 2
        cells(ax, (centre[0] - half, centre[1] - half), values, size, title, limit=limit)

    heading_row = output_rows[0] - 0.85
    write(ax, (1.9, heading_row), "depthwise: one kernel for each channel", weight="bold")
    write(ax, (5.3, heading_row), "1×1: mix the maps", weight="bold")
    for c, y in enumerate(map_rows):
        grid((0.5, y), x[c], f"channel {c}")
        write(ax, (1.3, y), "with", GREY)
        grid((1.95, y), kernels[c], "kernel")
        write(ax, (2.62, y), "gives", GREY)
        grid((3.3, y), maps[c], f"map {names[c]}")
        for row in output_rows:
            arrow(ax, (3.7, y), (5.0, row), gap=0.05)
    for mix, output, y in zip(mixes, outputs, output_rows):
        terms = " + ".join(f"{number(weight)}·{name}" for weight, name in zip(mix, names))
        grid((5.4, y), output, terms.replace("+ −", "− "))


@diagram
def stamps(ax: Axes, x: Array, w: Array, stride: int) -> None:
    """Draw a 1-D transposed convolution as a column sum, with a row for each input's stamp."""
    size = 0.42
    z = conv_transpose2d(x[None], w[None], stride=(1, stride))
    left = 3.7
    bottom = 0.35 + size * len(x)
    limit = np.abs(z).max()
    cells(ax, (0.3, 0.35), x[:, None], size, "input", limit=limit)
    cells(ax, (1.3, 0.35), np.tile(w, (len(x), 1)), size, "kernel", limit=limit)
    write(ax, (left + size * z.size / 2, 0.18), f"stamps, {stride} places apart")
    for i, value in enumerate(x):
        top = 0.35 + i * size
        start = left + i * stride * size
        write(ax, (1.0, top + size / 2), "×", size=13)
        arrow(ax, (1.4 + size * len(w), top + size / 2), (start - 0.1, top + size / 2))
        cells(ax, (start, top), value * w[None], size, limit=limit)
    cells(ax, (left, bottom + 0.2), z, size, limit=limit)
    write(ax, (left - 0.15, bottom + 0.2 + size / 2), "output: each column's sum", ha="right")
    outline(ax, (left, 0.35), (size, bottom + size - 0.15), (0, stride, 1, 1))


@plot
def budgets(figure: Figure, networks: Mapping[str, Mapping[str, Array]]) -> None:
    """Draw each {network: {layer: (parameters, connections)}} as bars, in millions.

    Layers whose names start with "fc" are dense, and get the dense layers' colour.
    """
    rows = [len(layers) + 0.5 for layers in networks.values()]
    axes = panels(figure, len(rows), 2, 1.3 + 0.2 * sum(rows), height_ratios=rows, sharey="row")
    for row, (network, layers) in zip(axes, networks.items()):
        colours = [GREEN if name.startswith("fc") else ORANGE for name in layers]
        millions = np.array(list(layers.values())).T / 1e6
        for ax, kind, values in zip(row, ("parameters", "connections"), millions):
            title = f"{network}:\n{values.sum():,.0f} million {kind}"
            draw_costs(ax, title, dict(zip(layers, values)), colours)


@diagram
def residual_block(ax: Axes) -> None:
    """Draw a ReLU and a convolution, with the path that goes round them."""
    draw_residual(ax, ["ReLU", "conv", "+"], "$x + f(x)$")


@diagram
def inception(ax: Axes) -> None:
    """Draw GoogLeNet's first Inception module, from its input down to its stacked output."""
    branches = [
        [("1×1", 64, ORANGE)],
        [("1×1 squeeze", 96, PALE), ("3×3", 128, ORANGE)],
        [("1×1 squeeze", 16, PALE), ("5×5", 32, ORANGE)],
        [("3×3 max pool", 192, SKY), ("1×1", 32, ORANGE)],
    ]
    inches_a_channel = 0.02
    middle = 3.2
    _slab(ax, (middle, 0), 192 * inches_a_channel, "input: 28×28, depth 192", PALE)
    left = middle - 256 * inches_a_channel / 2
    for column, branch in enumerate(branches):
        x = 0.8 + 1.6 * column
        start = (middle + (x - middle) * 0.6, 0.2)
        for y, (name, depth, colour) in zip((1.0, 2.0)[-len(branch) :], branch):
            arrow(ax, start, (x, y - 0.3))
            ax.add_patch(Rectangle((x - 0.68, y - 0.28), 1.36, 0.56, fc=(colour, 0.5), ec=GREY))
            write(ax, (x, y), f"{name}\n{depth}")
            start = (x, y + 0.28)
        width = depth * inches_a_channel
        arrow(ax, start, (left + width / 2, 2.78))
        _slab(ax, (left + width / 2, 3), width, str(depth), ORANGE)
        left += width
    write(ax, (middle, 3.42), "concatenated: 28×28, depth 256")


def _slab(ax: Axes, centre: Point, width: float, text: str, colour: str) -> None:
    """Draw a volume from the side, so that its depth runs across the page."""
    corner = (centre[0] - width / 2, centre[1] - 0.2)
    ax.add_patch(Rectangle(corner, width, 0.4, fc=(colour, 0.5), ec=GREY))
    write(ax, centre, text)

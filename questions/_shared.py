"""Sums, phrases and mistakes that the questions of several sets need."""

import inspect
from dataclasses import replace
from functools import partial, wraps

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.checks import Mistake, as_fields, common
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, SLIP

WORDS = [
    *("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen", "twenty"),
]


def word(n):
    return WORDS[n] if n < len(WORDS) else str(n)


def listed(items):
    """Return "8, 4 and 0" for those numbers, or the like for words."""
    *others, last = (item if isinstance(item, str) else f"{item + 0:g}" for item in items)
    return f"{', '.join(others)} and {last}" if others else last


def ordinal(index):
    """Return "first" for 0, and so on."""
    return ["first", "second", "third", "fourth", "fifth", "sixth"][index]


def source_of(*functions):
    """Return the text of these functions, so that a learner runs just what the judge does."""
    return "\n\n".join(map(inspect.getsource, functions)).rstrip()


def parameters_of(answer):
    """Return an answer's dict of arrays, whether it is that dict or a model that holds it."""
    return dict(answer.parameters) if hasattr(answer, "parameters") else answer


def has_blown_up(answer):
    """Return whether some array among an answer's parameters holds NaN or infinity."""
    parameters = parameters_of(answer)
    values = parameters.values() if isinstance(parameters, dict) else []
    floats = [w for w in values if isinstance(w, np.ndarray) and w.dtype.kind == "f"]
    return not all(np.isfinite(w).all() for w in floats)


def is_alike(given, right):
    """Return whether a network's wrong outputs rise and fall with the right ones, as no guess does."""
    if np.shape(given) != np.shape(right) or not np.ptp(given):
        return False
    return np.corrcoef(np.ravel(given), np.ravel(right))[0, 1] > 0.9


def with_parameters(model, answer):
    """Put an answer's arrays into the model, and return it. Raises `Wrong` if they do not fit."""
    answer = parameters_of(answer)
    shapes = {name: w.shape for name, w in model.parameters.items()}
    model.parameters.update(dict(zip(shapes, as_fields(answer, **shapes))))
    return model


def slide(x, w, stride=1):
    """The feature map of a signal or a plane, in whole numbers if they are."""
    windows = sliding_window_view(x, w.shape)[(slice(None, None, stride),) * x.ndim]
    return np.tensordot(windows, w, w.ndim)


def size(n, f, s=1, p=0):
    return (n - f + 2 * p) // s + 1


def signed(n):
    """A number as it is written after a sign: 3, or (-3)."""
    return f"({n:g})" if n < 0 else f"{n:g}"


def products(w, x):
    r"""The working of a weighted sum, such as 1 \cdot 2 + (-2) \cdot 0."""
    return " + ".join(rf"{signed(a)} \cdot {signed(b)}" for a, b in zip(np.ravel(w), np.ravel(x)))


# For FORBIDDEN: the ready-made convolutions and poolings, cnnlab's and other libraries'.
OTHER_LIBRARIES = ["scipy.signal", "scipy.ndimage", "skimage", "cv2", "filter2D"]
OTHER_LIBRARIES += ["torch", "tensorflow", "keras", "jax"]
CONVOLUTION = [
    *("cnnlab.conv2d", "cnnlab.conv2d_backward", "cnnlab.conv_transpose2d"),
    *("cnnlab.local2d", "cnnlab.local2d_backward", "cnnlab.ops.im2col"),
    *("cnnlab.nn", "cnnlab.fast"),
    *OTHER_LIBRARIES,
]
POOLING = [
    *("cnnlab.max_pool2d", "cnnlab.max_pool2d_backward"),
    *("cnnlab.avg_pool2d", "cnnlab.avg_pool2d_backward"),
    *("cnnlab.nn", "cnnlab.fast"),
    *OTHER_LIBRARIES,
]

# Call one of these mistakes with its `like`. Those named "fails ..." take `only_when`: they say
# what was seen, since the cause is not known.
flipped_kernel = partial(
    Mistake,
    "flipped kernel",
    "This is the result for the kernel reversed. A CNN lays the kernel on each window just as it "
    "is written, first weight on first pixel; np.convolve and a textbook convolution reverse it.",
    credit=HALF,
)
oblong = partial(
    Mistake,
    "fails when height and width differ",
    "It is right while height and width are equal. Check each place where one of them is used: "
    "rows come first, so a shape is (height, width).",
    credit=HALF,
)
strided = partial(
    Mistake,
    "fails with a stride",
    "It is right at stride 1. A stride sets how many windows fit, rounded down, and also where "
    "each one starts.",
    credit=HALF,
)
several_images = partial(
    Mistake,
    "fails with several images",
    "It is right for one image. Check that every image is reached, and that no sum or maximum "
    "runs over the images.",
    credit=HALF,
)
several_channels = partial(
    Mistake,
    "fails with several channels",
    "It is right for one channel. Check that every channel is reached, and which axes each sum, "
    "mean or maximum runs over.",
    credit=HALF,
)
no_bias = partial(
    Mistake, "bias left out", "This is the weighted sum alone, with no bias added.", credit=SLIP
)
bias_per_weight = partial(
    Mistake,
    "bias added per weight",
    "The bias has been added once for every weight. A neuron adds it once, after the sum.",
    credit=SLIP,
)
bias_per_channel = partial(
    Mistake,
    "bias added per channel",
    "The bias has been added once for every input channel. A filter has one bias, which is added "
    "once, after the channels have been summed.",
    credit=SLIP,
)
bias_in_kernel = partial(
    Mistake,
    "bias added to the kernel",
    "The bias has been added to the weights, and so is multiplied by the pixels. A neuron adds it "
    "once, after the sum.",
    credit=HALF,
)
depth_not_counted = partial(
    Mistake,
    "depth left out of the count",
    "A neuron reads the whole depth of its input, with a weight for each value.",
    credit=MISUNDERSTANDING,
)
bias_not_counted = partial(
    Mistake,
    "bias left out of the count",
    "This counts the weights, but not the biases.",
    credit=HALF,
)
maximum_from_zero = partial(
    Mistake,
    "maximum started at zero",
    "A window whose values are all negative has come out as 0, which is not one of them. "
    "A running maximum has to start from a value in the window, or from minus infinity.",
    credit=HALF,
)
overwritten = partial(
    Mistake,
    "= for +=",
    "Where windows overlap, a later one has replaced what an earlier one put there. "
    "Their contributions should add up.",
    credit=HALF,
)
every_tie = partial(
    Mistake,
    "gradient given to every tie",
    "Where a window's maximum occurs more than once, each has been given the whole gradient, "
    "which counts it several times over. Only the first, reading row by row, should get it.",
    credit=HALF,
)
last_tie = partial(
    Mistake,
    "tie given to the last",
    "Where a window's maximum occurs more than once, the last has been given the gradient. "
    "The rule here is that the first gets it, reading row by row.",
    credit=DETAIL,
)
one_axis_strided = partial(
    Mistake,
    "stride on one axis only",
    "The stride acts along one axis only. It moves the window both down and across.",
    credit=SLIP,
)
several_filters = partial(
    Mistake,
    "fails with several filters",
    "It is right for one filter. Check that each map has its own filter and its own bias, and "
    "that no sum runs over the filters.",
    credit=HALF,
)
filters_summed = partial(
    Mistake,
    "summed over the filters",
    "Every filter has been given the total of all the filters. Tell sum which axes to run over.",
    credit=MISUNDERSTANDING,
)
size_before_padding = partial(
    Mistake,
    "size taken before padding",
    "The numbers are right, but there are only as many as the unpadded input would give. Count "
    "the windows on the padded input.",
    credit=SLIP,
)


empty_crop = partial(
    Mistake,
    "slice that ends at -0",
    "With a padding of 0, a slice from p to -p is empty, because -0 is 0. Say where it ends by counting from the front.",
    credit=DETAIL,
)
cropped_at_one_end = partial(
    Mistake,
    "border cut off in the wrong place",
    "The border lies on both sides, so what belongs to the input starts after the padding, and is as large as the input.",
    credit=SLIP,
)
every_axis_padded = partial(
    Mistake,
    "every axis padded",
    "np.pad(x, p) pads every axis, so it also adds images or channels. Give it one (before, after) pair for each axis, with (0, 0) for those.",
    credit=SLIP,
)
images_mixed = partial(
    Mistake,
    "images mixed",
    "Every image has been given one total for all the images. Say with axis= which axes to run over, and leave out that of the images.",
    credit=MISUNDERSTANDING,
)
mean_for_sum = partial(
    Mistake,
    "mean for sum",
    "This is the mean of each window's products. A neuron adds them up.",
    credit=SLIP,
)
last_channel_only = partial(
    Mistake,
    "last channel only",
    "Each channel's sum is replacing the one before, when it should be added to it: use +=.",
    credit=HALF,
)
first_channel_only = partial(
    Mistake,
    "first channel only",
    "This is the first channel alone. A filter reads them all.",
    credit=MISUNDERSTANDING,
)
kernel_transposed = partial(
    Mistake,
    "kernel transposed",
    "This is the result for the kernel with its rows and columns swapped. Each weight lies on the pixel in its own row and column.",
    credit=SLIP,
)
one_bias_for_all = partial(
    Mistake,
    "one bias for all the maps",
    "Every map is getting the same bias. Each has its own.",
    credit=HALF,
)
bias_on_the_last_axis = partial(
    Mistake,
    "bias on the wrong axis",
    "Broadcasting lines up the last axes, so the biases lie along the maps' columns or rows. Each belongs to one map: give them the shape (K, 1, 1).",
    credit=SLIP,
)
plus_one_inside = partial(
    Mistake,
    "+1 before the division",
    "The 1 has been added before dividing by the stride. Divide first, which counts the steps, and then add the first window.",
    credit=SLIP,
)
window_not_subtracted = partial(
    Mistake,
    "window's size not taken off",
    "The output's size takes no account of the window's, so the last windows hang over the edge. Only those that fit are counted.",
    credit=HALF,
)
not_floored = partial(
    Mistake,
    "missing floor",
    "A size has been left with a fraction. Round each one down: // does.",
    credit=SLIP,
)
one_bias_a_layer = partial(
    Mistake,
    "one bias a layer",
    "Each filter, and each dense neuron, has a bias of its own.",
    credit=HALF,
)
bias_per_kernel = partial(
    Mistake,
    "a bias for every kernel",
    "A filter has one bias, however many channels it reads.",
    credit=HALF,
)
side_for_area = partial(
    Mistake, "F for F × F", "A kernel of side F has F × F weights.", credit=MISUNDERSTANDING
)
relu_applied = partial(
    Mistake,
    "ReLU applied",
    "The negative outputs have become 0, but no ReLU follows here.",
    credit=SLIP,
)
size_kept = partial(
    Mistake,
    "padding added",
    "This is the result with zeros round the input. There is no padding here, so only windows that fit are counted.",
    credit=MISUNDERSTANDING,
)
windows_apart = partial(
    Mistake,
    "windows do not overlap",
    "The window is moving by its own size. It moves by the stride, which is 1 unless the question says otherwise.",
    credit=HALF,
)


def by_loops(x, window, stride, padding, neuron, fill=0, /, **slip):
    """A layer as a learner's loops compute it, with any slip. `neuron` takes a window of x."""
    window = slip.get("window", tuple)(window)
    stride = slip.get("stride", tuple)(stride)
    padding = slip.get("padding", tuple)(padding)
    sides = [(0, 0)] * (x.ndim - 2) + [(p, p) for p in padding]
    padded = np.pad(x, slip.get("sides", list)(sides), constant_values=fill)
    sizes = slip.get("sizes", tuple)(x.shape[-2:])
    height, width = map(slip.get("size", size), sizes, window, stride, padding)
    span = slip.get("span", lambda i, f, s: slice(i * s, i * s + f))
    rows = [span(i, window[0], stride[0]) for i in range(height)]
    columns = [span(j, window[1], stride[1]) for j in range(width)]
    z = np.array([neuron(padded[..., i, j]) for i in rows for j in columns])
    return np.moveaxis(z, 0, -1).reshape(*z.shape[1:], height, width)


def window_slips(layer, *features):
    """Slips in placing the windows, for `layer(*case, **slip)`, which calls `by_loops`.

    `features` are those of "stride", "padding", "two strides", "two paddings" and "oblong"
    (windows) that its cases have.
    """

    def slip(name, message):
        return partial(Mistake, name, message, credit=SLIP)

    def swapped(pair):
        return pair[::-1]

    def one_for_both(what, key, feature):
        mistake = slip(
            f"one {what} for both axes",
            f"The same {what} is being used down and across, but the two may differ.",
        )
        return [(feature, mistake, {key: lambda pair, i=i: [pair[i]] * 2}) for i in (0, 1)]

    one_more = slip(
        "one window too many",
        "The output is one too large, so its last window hangs over the edge.",
    )
    unstrided = slip(
        "stride left out of the size",
        "The windows move by the stride, but they are counted as if it were 1, so they run off the edge.",
    )
    end = slip(
        "window ends in the wrong place",
        "A window ends F places after its own start, whatever the stride.",
    )
    once = slip(
        "padding on one side",
        "The output's size counts the padding on one side only. It lies on both.",
    )
    twice = slip(
        "padding counted twice",
        "The padding has been added to the size of an input that is already padded, so the windows run off the edge.",
    )
    unpadded = slip(
        "input not padded",
        "The output's size counts the padding, but the windows are cut from the input without it.",
    )
    misread = slip(
        "pair read as (before, after)",
        "np.pad reads (PH, PW) as (before, after), for every axis. To pad the axes differently, give it one (before, after) pair for each.",
    )
    table = [
        ("", window_not_subtracted, {"size": lambda n, f, s, p: (n + 2 * p) // s}),
        ("stride", one_more, {"size": lambda *axis: size(*axis) + 1}),
        ("", common.axes_swapped, {"sizes": swapped}),
        *one_for_both("size of the input", "sizes", ""),
        ("oblong", common.axes_swapped, {"window": swapped}),
        *one_for_both("size of the window", "window", "oblong"),
        ("stride", unstrided, {"size": lambda n, f, s, p: size(n, f, 1, p)}),
        ("stride", plus_one_inside, {"size": lambda n, f, s, p: size(n, f, 1, p) // s}),
        ("stride", common.rounded_up, {"size": lambda n, f, s, p: size(n + s - 1, f, s, p)}),
        ("stride", common.stride_ignored, {"span": lambda i, f, s: slice(i, i + f)}),
        ("stride", common.stride_ignored, {"stride": lambda pair: (1, 1)}),
        ("stride", one_axis_strided, {"stride": lambda pair: (pair[0], 1)}),
        ("stride", one_axis_strided, {"stride": lambda pair: (1, pair[1])}),
        ("stride", end, {"span": lambda i, f, s: slice(i * s, i + f)}),
        ("stride", end, {"span": lambda i, f, s: slice(i * s, i * s + s)}),
        ("padding", once, {"size": lambda n, f, s, p: size(n + p, f, s)}),
        ("padding", twice, {"size": lambda n, f, s, p: size(n, f, s, 2 * p)}),
        ("padding", unpadded, {"sides": lambda sides: 0}),
        ("padding", common.one_sided_padding, {"sides": lambda sides: [(0, p) for p, _ in sides]}),
        ("two strides", common.axes_swapped, {"stride": swapped}),
        *one_for_both("stride", "stride", "two strides"),
        ("two paddings", common.axes_swapped, {"padding": swapped}),
        *one_for_both("padding", "padding", "two paddings"),
        ("two paddings", misread, {"sides": lambda sides: (sides[0][0], sides[1][0])}),
    ]
    return [make(partial(layer, **how)) for needs, make, how in table if needs in ("", *features)]


def conv_by_loops(x, weight, bias, stride=1, padding=0, /, **slip):
    """`by_loops` for x of (N, C, H, W) and weight of (K, C, FH, FW)."""

    def neuron(window):
        return (window[: len(x), None] * weight).sum((2, 3, 4)) + bias

    return by_loops(x, weight.shape[2:], [stride] * 2, [padding] * 2, neuron, **slip)


def conv_slips():
    """Slips in the sums of a layer that takes x, weight and bias as `conv_by_loops` does."""

    def changed(arguments):
        return lambda x, w, b, *rest: conv_by_loops(*arguments(x, w, b), *rest)

    def total(axes):
        def like(x, w, b, *rest):
            z = conv_by_loops(x, w, 0, *rest)
            return 0 * z + z.sum(axes, keepdims=True) + b[:, None, None]

        return like

    def bias_as(shape):
        return lambda x, w, b, *rest: conv_by_loops(x, w, 0, *rest) + b.reshape(shape)

    return [
        last_channel_only(changed(lambda x, w, b: (x[:, -1:], w[:, -1:], b))),
        first_channel_only(changed(lambda x, w, b: (x[:, :1], w[:, :1], b))),
        mean_for_sum(changed(lambda x, w, b: (x, w / w[0].size, b))),
        bias_in_kernel(changed(lambda x, w, b: (x, (w.T + b).T, 0))),
        one_bias_for_all(changed(lambda x, w, b: (x, w, b[0]))),
        one_bias_for_all(changed(lambda x, w, b: (x, w, b.sum()))),
        kernel_transposed(changed(lambda x, w, b: (x, w.mT, b))),
        Mistake(
            "channels averaged",
            "This is the mean over the channels. A filter adds its channels up.",
            changed(lambda x, w, b: (x, w / w.shape[1], b)),
            credit=SLIP,
        ),
        Mistake(
            "one filter for all the maps",
            "Every map is being made with the first filter. Each has its own.",
            changed(lambda x, w, b: (x, 0 * w + w[0], b)),
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "first image only",
            "Every image has been given the output of the first.",
            changed(lambda x, w, b: (0 * x + x[0], w, b)),
            credit=MISUNDERSTANDING,
        ),
        images_mixed(total(0)),
        filters_summed(total(1)),
        filters_summed(total((0, 1))),
        bias_on_the_last_axis(bias_as(-1)),
        bias_on_the_last_axis(bias_as((-1, 1))),
    ]


def conv_backward_slips(backward):
    """For `backward(grad, x, weight, ...)`, which gives the right (dx, dweight, dbias)."""

    def part(index, value):
        return lambda *case: tuple(value(*case) if i == index else ... for i in range(3))

    def last(array, axis):
        return array * (np.indices(array.shape)[axis] == array.shape[axis] - 1)

    def replaced(whose, each):
        message = (
            f"{whose} holds the last {each}'s term alone. It should add up those of every {each}."
        )
        return partial(Mistake, "= for +=", message, credit=HALF)

    return [
        replaced("dweight", "image")(part(1, lambda g, *rest: backward(last(g, 0), *rest)[1])),
        replaced("dx", "filter")(part(0, lambda g, *rest: backward(last(g, 1), *rest)[0])),
        replaced("dbias", "image")(part(2, lambda g, *rest: g[-1].sum((1, 2)))),
        replaced("dbias", "position")(part(2, lambda g, *rest: g[:, :, -1, -1].sum(0))),
        Mistake(
            "averaged over the positions",
            "dweight is a mean over the positions. A shared weight gets the sum of its terms.",
            part(1, lambda g, *rest: backward(g / g[0, 0].size, *rest)[1]),
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "averaged over the batch",
            "dbias has been divided by N. The loss does that once, so a layer only adds up.",
            part(2, lambda g, *rest: g.sum((0, 2, 3)) / len(g)),
            credit=HALF,
        ),
        Mistake(
            "dweight flipped",
            "dweight is turned by half a turn. Each weight's gradient comes from the pixels that it met.",
            part(1, lambda *case: np.flip(backward(*case)[1], (2, 3))),
            credit=SLIP,
        ),
        Mistake(
            "dweight transposed",
            "dweight has the channels first and the filters second. It has the shape of weight.",
            part(1, lambda *case: backward(*case)[1].swapaxes(0, 1)),
            credit=SLIP,
        ),
        Mistake(
            "gradient left out",
            "dx adds up the weights alone. Each is multiplied by the gradient at its output.",
            part(0, lambda g, *rest: backward(g**0, *rest)[0]),
            credit=MISUNDERSTANDING,
        ),
    ]


def bias_gradient_slips(name="dbias", credit=SLIP):
    """For a backward pass that takes `grad`, as (N, K, H, W), first and returns dbias third."""
    message = f"{name} has one number for each map: sum over the images, the rows and the columns."
    return [
        Mistake(
            "bias gradient summed over the wrong axes",
            message,
            lambda grad, *rest, axes=axes: (..., ..., grad.sum(axes)),
            credit=credit,
        )
        for axes in [None, 0, (2, 3), (1, 2, 3), (0, 1, 2), (0, 1), (0, 2)]
    ]


def last_tap_only(grad, x, weight, stride=(1, 1)):
    """A convolution's dx, from a loop over the kernel's entries that has = in place of +=."""
    dx = np.zeros(x.shape)
    height, width = grad.shape[2:]
    for a, b in np.ndindex(weight.shape[2:]):
        taps = dx[:, :, a :: stride[0], b :: stride[1]]
        taps[:, :, :height, :width] = np.einsum("nkij,kc->ncij", grad, weight[:, :, a, b])
    return dx


def corner(array, like):
    """The first entries of `array` along each axis, as many as `like` has."""
    return array[tuple(map(slice, like.shape))]


def translated(usual_mistakes, translate):
    """Return these mistakes for a draw whose arguments differ from the book's.

    `translate` turns a function of the book's arguments into one of the draw's. An edit needs no
    translation, since it is made to the draw's own solution.
    """

    def one(mistake):
        if mistake.only_when:
            return replace(mistake, only_when=translate(mistake.only_when))
        return replace(mistake, like=translate(mistake.like)) if callable(mistake.like) else mistake

    return list(map(one, usual_mistakes))


def preparing(prepare):
    """Return a `translate` that first puts a function's first argument through `prepare`."""

    def translate(function):
        return wraps(function)(lambda first, *rest: function(prepare(first), *rest))

    return translate


class Axes:
    """Lets a function that is written for one order of the axes be asked for in another.

    The order applies to its first `arrays` arguments, and to its first `results` results.
    """

    def __init__(self, usual, asked, arrays=1, results=1):
        self.usual = usual
        self.asked = asked
        self.arrays = arrays
        self.results = results
        self.inward = tuple(map(asked.index, usual))
        self.outward = tuple(map(usual.index, asked))
        self.differs = usual != asked
        # For the solution's code, the wording and the worked solution.
        self.back = ""
        self.note = ""
        self.why = ""
        if self.differs:
            self.back = f".transpose{self.outward}"
            self.note = f" **Mind the order of the axes: here it is `({', '.join(asked)})`.**"
            and_back = ", and at the end moves them back" if results else ""
            self.why = (
                f"The code first moves the axes to the usual order, `({', '.join(usual)})`"
                f"{and_back}. What follows is about the usual order.\n\n"
            )

    def first_hint(self, *names):
        """A list with the hint to reorder these arguments, or no hint in the usual order."""
        if not self.differs:
            return []
        lines = " and ".join(f"{name} = {name}.transpose{self.inward}" for name in names)
        go_back = f" At the end, go back with {self.back}." if self.results else ""
        return [
            f"Begin with {lines}, which gives the usual order, ({', '.join(self.usual)}). The "
            f"other hints are for that order.{go_back}"
        ]

    def shape(self, names):
        """The shape "N C OH OW", given in the usual order, as text in the order asked for."""
        return f"({', '.join(names.split()[axis] for axis in self.outward)})"

    def first(self, *names):
        """The lines with which a solution puts these arguments in the usual order."""
        lines = [f"{name} = {name}.transpose{self.inward}\n    " for name in names]
        return "".join(lines) if self.differs else ""

    def _moved(self, case, order):
        return *(a.transpose(order) for a in case[: self.arrays]), *case[self.arrays :]

    def cases(self, usual_cases):
        return lambda rng: [self._moved(case, self.outward) for case in usual_cases(rng)]

    def function(self, usual_function):
        def moved(value):
            if isinstance(value, tuple):
                parts = (*map(moved, value[: self.results]), *value[self.results :])
                return value._make(parts) if hasattr(value, "_make") else parts
            return value.transpose(self.outward) if np.ndim(value) == len(self.usual) else value

        def asked(*case):
            return moved(usual_function(*self._moved(case, self.inward)))

        asked.__wrapped__ = usual_function  # the feedback names the arguments as it does
        return asked

    def mistakes(self, usual_mistakes):
        return translated(usual_mistakes, self.function)

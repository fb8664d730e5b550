"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

import cnnlab


def try_im2col(script):
    unrolled = script["unrolled"]

    def patches(x, window, stride, padding):
        """(N, OH, OW, C, FH, FW), by loops."""
        x, (fh, fw) = np.pad(x, [(0,), (0,), (padding,), (padding,)]), window
        tops, lefts = (range(0, n - f + 1, s) for n, f, s in zip(x.shape[2:], window, stride))
        return np.array([[[v[:, i : i + fh, j : j + fw] for j in lefts] for i in tops] for v in x])

    def as_rows(p):
        return p.reshape(-1, p[0, 0, 0].size)

    def untransposed(x, window, stride, padding):
        x = np.pad(x, [(0,), (0,), (padding,), (padding,)])
        windows = sliding_window_view(x, window, (2, 3))[:, :, :: stride[0], :: stride[1]]
        return windows.reshape(x.shape[1] * np.prod(window), -1)

    right = [lambda *case: as_rows(patches(*case)).T.tolist()]
    wrong = [
        (lambda *case: as_rows(patches(*case)), "patches as rows"),
        (untransposed, "reshaped, not reordered"),
        (
            lambda *case: patches(*case).reshape(as_rows(patches(*case)).shape[::-1]),
            "reshaped, not transposed",
        ),
        (lambda *case: as_rows(np.moveaxis(patches(*case), 3, 5)).T, "channels interleaved"),
        (lambda *case: as_rows(np.moveaxis(patches(*case), 0, 2)).T, "images interleaved"),
        (lambda x, f, s, p: as_rows(patches(x, f, (1, 1), p)).T, "stride ignored"),
        (lambda x, f, s, p: as_rows(patches(x, f, s, 0)).T, "padding ignored"),
        (lambda *case: as_rows(patches(*case).mT).T, "patch read by columns"),
        (lambda x, f, s, p: unrolled(x, f, s, p, short=1), "missing +1"),
        (lambda x, f, s, p: as_rows(patches(np.pad(x, p), f, s, 0)).T, "every axis padded"),
    ]
    return right, wrong


def try_col2im(script):
    by_windows = script["by_windows"]

    def by_taps(columns, shape, f, stride):
        dx = np.zeros(shape, np.float32)
        oh, ow = ((n - f) // stride + 1 for n in shape)
        for (a, b), row in zip(np.ndindex(f, f), columns):
            dx[a::stride, b::stride][:oh, :ow] += row.reshape(oh, ow)
        return dx

    def by_index(row_length=1, at=True):
        def answer(columns, shape, f, stride):
            corners = np.ndindex(*((n - f) // stride + 1 for n in shape))
            starts = [stride * (i * shape[row_length] + j) for i, j in corners]
            index = np.add.outer([a * shape[row_length] + b for a, b in np.ndindex(f, f)], starts)
            dx = np.zeros(np.prod(shape))
            if at:
                np.add.at(dx, index, columns)
            else:
                dx[index] += columns
            return dx.reshape(shape)

        return answer

    right = [by_taps, by_index()]
    wrong = [
        (by_index(at=False), "= for +="),
        (by_index(row_length=0), "row length wrong"),
        (by_index(0, False), "both bugs remain"),
        (lambda columns, *rest: by_taps(columns[::-1], *rest), None),
        (lambda *case: by_windows(*case, keep=0), "= for +="),
        (lambda *case: by_windows(*case, step=1), "stride ignored"),
        (
            lambda columns, shape, f, s: np.roll(by_taps(columns, shape, f, s), s - 1, 0),
            "numbers in the wrong places",
        ),
    ]
    return right, wrong


def try_conv_matrix(script):
    def by_probing(kernel, shape, stride, padding):
        dots = np.eye(np.prod(shape)).reshape(-1, *shape)
        maps = [signal.correlate2d(np.pad(dot, padding), kernel, "valid") for dot in dots]
        return np.transpose([z[::stride, ::stride].ravel() for z in maps])

    def wrapping(kernel, shape, stride, padding):
        size = [(n + 2 * padding - f) // stride + 1 for n, f in zip(shape, kernel.shape)]
        matrix = np.zeros((*size, *shape))
        for i, j, a, b in np.ndindex(*size, *kernel.shape):
            row, column = i * stride + a - padding, j * stride + b - padding
            if row < shape[0] and column < shape[1]:
                matrix[i, j, row, column] = kernel[a, b]
        return matrix.reshape(np.prod(size), -1)

    right = [by_probing]
    wrong = [
        (lambda *case: by_probing(*case).T, "transposed"),
        (lambda w, *rest: by_probing(w[::-1, ::-1], *rest), "flipped kernel"),
        (lambda w, size, s, p: by_probing(w, np.add(size, 2 * p), s, 0), "padding taken as input"),
        (lambda w, size, s, p: by_probing(w, size, 1, p), "stride ignored"),
        (wrapping, "negative indices wrap round"),
        (
            lambda w, size, s, p: by_probing(w, size[::-1], s, p),
            "fails when height and width differ",
        ),
        (lambda w, *rest: cnnlab.conv2d(w, [[1]]), "calls cnnlab"),
    ]
    return right, wrong


def try_split_kernel(script):
    def by_svd(kernel):
        u, s, v = np.linalg.svd(kernel)
        return [u[:, :1] * s[0], v[:1]]

    right = [by_svd]
    wrong = [
        (lambda w: (w[:, 0], w[0]), "wrong scale"),
        (lambda w: (w[:, 0], w[0] / w[0, 0]), "built on a zero"),
        (lambda w: (w.sum(1), w.sum(0) / w.sum()), "built on a zero"),
        (lambda w: by_svd(w)[::-1], "row before column"),
        (lambda w: (by_svd(w)[0], np.linalg.svd(w)[2][:, 0]), "one factor wrong"),
        (lambda w: (np.ones(len(w)), np.ones(w.shape[1])), None),
        (lambda w: w, None),
    ]
    return right, wrong


def try_three_products(script):
    SHARED = {"x": [[0, 1, 0], [1, 1, 0], [0, 1, 1]], "w": [[1, -1], [1, 0], [0, 1]]}

    USUAL = {"x": np.eye(3)[[0, 1, 1, 2]], "w": np.eye(2)[[0, 1, 0, 1]]}

    right = [SHARED | {"z": [[-1, 1, 0], [1, 0, 1]]}]
    wrong = [
        (USUAL | {"z": [[1, 1, 0, 0], [0, 0, 1, 1]]}, "too many products"),
        (SHARED | {"z": [[1, 1, 0], [1, 0, 1]]}, "terms do not cancel"),
        ({**SHARED, "w": np.fliplr(SHARED["w"]), "z": [[-1, 1, 0], [1, 0, 1]]}, "flipped kernel"),
        (SHARED | {"z": [[-1, 1], [1, 0], [0, 1]]}, "rows and columns swapped"),
        (SHARED | {"z": [[1, 1], [1, 1]]}, None),
    ]
    return right, wrong

"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

import cnnlab


def try_feature_maps(script):
    def maps_by_loops(images, kernel, bias):
        fh, fw = len(kernel), len(kernel[0])
        return [
            [
                [
                    bias + sum(x[i + a][j + b] * kernel[a][b] for a in range(fh) for b in range(fw))
                    for j in range(len(x[0]) - fw + 1)
                ]
                for i in range(len(x) - fh + 1)
            ]
            for x in images
        ]

    def maps_by_einsum(images, kernel, bias):
        windows = sliding_window_view(images.astype(np.float32), kernel.shape, (1, 2))
        return np.einsum("nijab,ab->nij", windows, kernel.astype(np.float32)) + np.float32(bias)

    def maps(neuron=lambda x, w, b: (x * w).sum((1, 2)) + b, extra=1, swap=False, dtype=float):
        def answer(images, kernel, bias):
            n, h, w = images.shape
            fh, fw = kernel.shape
            if swap:
                h, w = w, h
            out = np.zeros((n, h - fh + extra, w - fw + extra), dtype)
            for i, j in np.ndindex(out.shape[1:]):
                out[:, i, j] = neuron(images[:, i : i + fh, j : j + fw], kernel, bias)
            return out

        return answer

    right = [maps_by_loops, maps_by_einsum, maps()]
    wrong = [
        (maps(lambda x, w, b: (x * (w + b)).sum((1, 2))), "bias added to the kernel"),
        (lambda x, w, b: maps(dtype=x.dtype)(x, w, b), "output has the images' type"),
        (lambda x, w, b: maps()(x, w, b).round(2), "result rounded"),
        (lambda x, w, b: maps()(x, w, b) * (np.arange(len(x)) == 0)[:, None, None], "stops early"),
        (lambda x, w, b: [signal.convolve2d(p, w, "valid") + b for p in x], "flipped kernel"),
        (lambda x, w, b: maps(dtype=type(b))(x, w, b), "fails with a whole-number bias"),
        (maps(extra=0), "missing +1"),
        (maps(swap=True), "fails when height and width differ"),
        (maps(dtype=int), "whole numbers only"),
        (maps(lambda x, w, b: (x * w).sum((1, 2))), "bias left out"),
        (maps(lambda x, w, b: (x * w + b).sum((1, 2))), "bias added per weight"),
        (maps(lambda x, w, b: (x * w).sum() + b), "images mixed"),
        (maps(lambda x, w, b: (x * w).mean((1, 2)) + b), "mean for sum"),
        (maps(lambda x, w, b: np.maximum((x * w).sum((1, 2)) + b, 0)), None),
        (maps(lambda x, w, b: (x @ w).sum((1, 2)) + b), "matrix product for window sum"),
        (lambda x, w, b: print(maps_by_einsum(x, w, b)), "print for return"),
        (lambda x, w, b: [cnnlab.conv2d(p, w) + b for p in x], "calls cnnlab"),
    ]
    return right, wrong


def try_true_convolution(script):
    def spoils_its_input(x, kernel):
        fh, fw = kernel.shape
        out = np.zeros((x.shape[0] - fh + 1, x.shape[1] - fw + 1))
        for i, j in np.ndindex(out.shape):
            window = x[i : i + fh, j : j + fw]
            window *= np.flip(kernel)
            out[i, j] = window.sum()
        return out

    right = [lambda x, w: signal.fftconvolve(x, w, "valid")]
    wrong = [
        (spoils_its_input, "input modified in place"),
        (lambda x, w: signal.correlate2d(x, np.flipud(w), "valid"), "only the rows flipped"),
        (lambda x, w: signal.correlate2d(x, np.fliplr(w), "valid"), "only the columns flipped"),
        (lambda x, w: signal.correlate2d(x, w, "valid"), "kernel not flipped"),
        (lambda x, w: signal.correlate2d(x, w.T, "valid"), "kernel transposed"),
        (lambda x, w: signal.convolve2d(x, w), None),
        (lambda x, w: np.flip(signal.correlate2d(x, w, "valid")), "image flipped too"),
    ]
    return right, wrong


def try_corner_detector(script):
    INK = np.array([[0, 0, 0], [0, 1, 1], [0, 1, 1]])

    right = [{"kernel": 11 * INK - 10, "bias": -3}, {"kernel": 0.1 * (2 * INK - 1), "bias": -0.3}]
    wrong = [
        ({"kernel": INK, "bias": -3.5}, "extra ink goes unpunished"),
        ({"kernel": 9 * INK - 8, "bias": 0}, "bias too high"),
        ({"kernel": np.diag([0, 1, 0]) + INK - 1, "bias": -0.5}, "fires on part of the corner"),
        ({"kernel": 2 * INK - 1, "bias": -4}, "bias too low"),
        ({"kernel": 1 - 2 * INK, "bias": -3.5}, "misses the corner"),
        ({"kernel": np.flip(2 * INK - 1), "bias": -3.5}, "flipped kernel"),
        ({"kernel": [[1, 1], [1, 1]], "bias": -3.5}, None),
    ]
    return right, wrong


def try_recover_kernel(script):
    def by_normal_equations(x, y):
        (h, w), (oh, ow) = x.shape, y.shape
        shifts = [x[a : a + oh, b : b + ow] for a in range(h - oh + 1) for b in range(w - ow + 1)]
        gram = [[np.sum(p * q) for q in shifts] for p in shifts]
        return np.linalg.solve(gram, [np.sum(p * y) for p in shifts]).reshape(h - oh + 1, -1)

    def square_kernel_only(x, y):
        f = len(x) - len(y) + 1
        rows = [x[i : i + f, j : j + f].ravel() for i, j in np.ndindex(y.shape)]
        return np.linalg.lstsq(np.array(rows), y.ravel())[0].reshape(f, f)

    right = [by_normal_equations]
    wrong = [
        (lambda x, y: by_normal_equations(x, y)[::-1, ::-1], "flipped kernel"),
        (lambda x, y: by_normal_equations(x, y).flatten(), "kernel left flat"),
        (square_kernel_only, "kernel taken to be square"),
        (lambda x, y: by_normal_equations(x, y).round(), None),
        (lambda x, y: signal.correlate2d(x, y, "valid") / y.size, None),
        (
            lambda x, y: (
                by_normal_equations(x[:-1, :-1], y)
                if len(x) > len(y)
                else np.zeros((0, x.shape[1] - y.shape[1]))
            ),
            "kernel one too small",
        ),
    ]
    return right, wrong

"""Right and wrong answers to this set, written apart from its solutions."""

from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows

import cnnlab


def try_wiring_table(script):
    ANSWER = script["ANSWER"]

    PAIRS, ALL = [list(pair) for pair in combinations(range(5), 2)], [[0, 1, 2, 3, 4]]

    right = [[(0, 1), (0, 2), (0, 3), (1, 2), (1, 4), (2, 4), (3, 4), {0, 1, 3}, {2, 3, 4}, *ALL]]
    wrong = [
        ([[0], *PAIRS[2:], *ALL], "nothing to combine"),
        (ALL * 10, "twin maps"),
        (PAIRS, "no map sees everything"),
        (PAIRS[1:] + ALL, "uneven use"),
        (PAIRS + ALL, "wrong number of maps"),
        (
            [
                [0, 1],
                [0, 2],
                [0, 1, 3],
                [0, 2, 4],
                [0, 3, 4],
                [1, 2, 3],
                [1, 2, 4],
                [1, 3, 4],
                [2, 3, 4],
                *ALL,
            ],
            "too many parameters",
        ),
        ([[0, 5]] * 10, None),
        ([np.add(row, 1) for row in ANSWER], "counted from 1"),
    ]
    return right, wrong


def try_rbf_as_dense(script):
    right = [lambda c: [c + c, [-np.dot(row, row) for row in c]]]
    wrong = [
        (lambda c: (c * -2, np.sum(c * c, 1)), "signs reversed"),
        (lambda c: (c * 2, np.sum(c * c, 1)), "bias of the wrong sign"),
        (lambda c: (c, -np.sum(c * c, 1)), "factor of two lost"),
        (lambda c: (c * 2, np.full(len(c), -c.shape[1])), "codes taken to be ±1"),
        (lambda c: (c.T * 2, -np.sum(c * c, 0)), "summed over the wrong axis"),
        (lambda c: c * 2, None),
    ]
    return right, wrong


def try_table_conv(script):
    def by_splitting(x, table, kernels, bias):
        filters = np.split(kernels, np.cumsum([len(row) for row in table])[:-1])
        patches = windows(x, kernels.shape[1:], (1, 2))
        maps = [np.einsum("cijab,cab->ij", patches[row], w) for row, w in zip(table, filters)]
        return np.array(maps) + np.reshape(bias, (-1, 1, 1))

    def from_the_start(x, table, kernels, bias):
        return by_splitting(x, table, np.vstack([kernels[: len(row)] for row in table]), bias)

    def scaled(z):
        return 1.7159 * np.tanh(z / 1.5)

    right = [by_splitting]
    wrong = [
        (
            lambda x, t, w, b: by_splitting(
                x, t, np.repeat(w[: len(t)], [len(r) for r in t], 0), b
            ),
            "one kernel for each output",
        ),
        (
            lambda x, t, w, b: by_splitting(
                x, [r[-1:] for r in t], w[np.cumsum([len(r) for r in t]) - 1], b
            ),
            "last input only",
        ),
        (lambda x, t, w, b: by_splitting(x, t, w[:, ::-1, ::-1], b), "flipped kernel"),
        (
            lambda x, t, w, b: by_splitting(x, t, w, [v * len(r) for v, r in zip(b, t)]),
            "bias added per channel",
        ),
        (lambda x, t, w, b: by_splitting(x, t, w, 0), "bias left out"),
        (lambda x, t, w, b: by_splitting(x, [np.arange(len(r)) for r in t], w, b), "table ignored"),
        (from_the_start, "kernel count restarts"),
        (lambda x, t, w, b: by_splitting(x, t, w[sum(t, [])], b), "kernels numbered by input"),
        (lambda x, t, w, b: scaled(by_splitting(x, t, w, b)), "squashing applied"),
        (lambda x, t, w, b: by_splitting(x, t, w.mT, b), None),
        (lambda x, t, w, b: by_splitting(x, t, w[[0] * len(w)], b), "first kernel only"),
    ]
    return right, wrong


def try_subsample(script):
    def by_slices(x, coefficient, bias, size=2):
        sums = sum(x[:, a::size, b::size] for a in range(size) for b in range(size))
        return (sums.T * coefficient + bias).T

    def reshaped_wrongly(x, coefficient, bias, size):
        c, h, w = x.shape
        sums = x.reshape(c, size, h // size, size, w // size).sum(axis=(1, 3))
        return by_slices(sums, coefficient, bias, 1)

    right = [by_slices]
    wrong = [
        (lambda x, c, b, size: by_slices(x, 1, 0, size) * c + b, "vector on the wrong axis"),
        (lambda x, c, b, size: by_slices(x, c, 0, size), "bias left out"),
        (lambda x, c, b, size: by_slices(x / size / size, c, b, size), "mean for sum"),
        (lambda x, c, b, size: by_slices(x, c, b * c, size), "bias multiplied"),
        (reshaped_wrongly, "wrong values grouped"),
        (lambda x, c, b, size: reshaped_wrongly(x, c, b * c, size), "both bugs remain"),
        (lambda x, c, b, size: by_slices(x, c, 4 * b, size), None),
        (lambda x, c, b, size: by_slices(x, b, c, size), "coefficient and bias exchanged"),
        (
            lambda x, c, b, size: by_slices(
                x.reshape(-1, size * size).sum(1).reshape(x[:, ::size, ::size].shape), c, b, 1
            ),
            "wrong values grouped",
        ),
    ]
    return right, wrong


def try_my_lenet5(script):
    def by_splitting(x, table, kernels, bias):
        filters = np.split(kernels, np.cumsum([len(row) for row in table])[:-1])
        patches = windows(x, kernels.shape[1:], (1, 2))
        maps = [np.einsum("cijab,cab->ij", patches[row], w) for row, w in zip(table, filters)]
        return np.array(maps) + np.reshape(bias, (-1, 1, 1))

    def by_slices(x, coefficient, bias, size=2):
        sums = sum(x[:, a::size, b::size] for a in range(size) for b in range(size))
        return (sums.T * coefficient + bias).T

    def scaled(z):
        return 1.7159 * np.tanh(z / 1.5)

    def lenet(f=scaled, pooled=scaled, last=scaled, border=-0.1, power=1, ink=1.175):
        def answer(image, net):
            x = np.full((1, 32, 32), border, np.float32)
            x[0, 2:30, 2:30] = np.interp(image, [0, 255], [-0.1, ink])
            for c, s in ("C1", "S2"), ("C3", "S4"):
                x = pooled(by_slices(f(by_splitting(x, *net[c])), *net[s]))
            x = last(net["F6"][0] @ f(by_splitting(x, *net["C5"]))[:, 0, 0] + net["F6"][1])
            return [np.dot(x - code, x - code) ** power for code in net["codes"]]

        return answer

    right = [lenet()]
    wrong = [
        (lenet(border=0), "border of zeros"),
        (lenet(np.tanh, np.tanh, np.tanh), "plain tanh"),
        (lenet(pooled=lambda z: z), "a squashing left out"),
        (lenet(last=lambda z: z), "a squashing left out"),
        (lenet(power=0.5), "square root taken"),
        (lenet(ink=1), None),
        (lenet(border=0, power=0.5), "square root taken"),
        (lambda *case: np.argmin(lenet()(*case)), "label for penalties"),
        (lambda image, net: -cnnlab.pretrained("lenet5").scores(image)[0], "calls cnnlab"),
        (lambda *case: np.sum(lenet()(*case)), "summed over the wrong axis"),
        (lambda image, net: lenet()(np.roll(image, -2, (0, 1)), net), "border on one side"),
        (lambda *case: np.argmin(lenet(border=0)(*case)), "label for penalties"),
        (lenet(ink=1.075), "ink scaled wrongly"),
        (lambda image, net: lenet()(image / 1.275, net), "pixels scaled wrongly"),
        (lenet(*[lambda z: 1.7159 * np.tanh(z)] * 3), "a factor of the squashing wrong"),
    ]
    return right, wrong

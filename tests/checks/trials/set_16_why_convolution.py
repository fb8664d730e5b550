"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np


def try_circulant(script):
    not_joined = script["not_joined"]
    replaced = script["replaced"]

    def rolled(w, n):
        return sum(weight * np.roll(np.eye(n), m, axis=1) for m, weight in enumerate(w))

    return [rolled], [
        (lambda w, n: rolled(w, n).T, "matrix transposed"),
        (not_joined, "ring not joined"),
        (replaced, "= for +="),
    ]


def try_silent_kernel(script):
    return [[1 / 6] * 6, [0.1667, 0.3333, 0.3333, 0.1667]], [
        ([1 / 3] * 3, "a wave gets through"),
        ([0.25, 0.5, 0.25], "a wave gets through"),
        ([1, 2, 2, 1], "constant changed"),
        ([0.17, 0.33, 0.33, 0.17], "a wave gets through"),
        ([1 / 12] * 12, "too many weights"),
        ([1e-6], None),
    ]


def try_fourier_conv(script):
    def product(x, w):
        return np.fft.irfft(np.fft.rfft(x) * np.fft.rfft(w, len(x)), len(x))

    return [lambda x, w: product(x, w[::-1])[len(w) - 1 :]], [
        (product, "both bugs remain"),
        (lambda x, w: product(x, w)[len(w) - 1 :], "flipped kernel"),
        (lambda x, w: product(x, w)[: len(x) - len(w) + 1], "only shortened"),
        (lambda x, w: np.roll(product(x, w[::-1]), 1 - len(w)), "wrapped outputs kept"),
        (lambda x, w: product(x, w[::-1])[: len(x) - len(w) + 1], "wrong outputs kept"),
        (lambda x, w: np.correlate(x, w), "calls numpy"),
    ]


def try_local_attention(script):
    attention = script["attention"]

    def by_rows(q, k, v, reach, scale=True):
        rows = []
        for i, query in enumerate(q):
            near = slice(max(0, i - reach), i + reach + 1)
            a = np.exp(k[near] @ query / (len(query) ** 0.5 if scale else 1))
            rows.append(a @ v[near] / a.sum())
        return rows

    return [by_rows], [
        (lambda *case: by_rows(*case, scale=False), "scores not scaled"),
        (lambda *case: attention(*case, blank=0), "scores set to zero"),
        (lambda *case: attention(*case, after=True), "masked after the softmax"),
        (lambda *case: attention(*case, axis=0), "softmax down the columns"),
        (lambda q, *rest: by_rows(q / q.shape[1], *rest, scale=False), "square root left out"),
        (lambda q, k, v, reach: by_rows(q, k, v, reach and reach - 1), "reach one short"),
    ]

"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows

import cnnlab


def try_conv_batch(script):
    shared = script["shared"]

    def einsum(x, w, b, s, p, spec="ncijab,kcab->nkij"):
        x = np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)])
        return (
            np.einsum(spec, windows(x, w.shape[2:], (2, 3))[:, :, ::s, ::s], w) + b[:, None, None]
        )

    def by_channel(combine):
        def answer(x, w, b, s, p):
            out = 0
            for c in range(x.shape[1]):
                out = combine(out, einsum(x[:, [c]], w[:, [c]], 0 * b, s, p), b[:, None, None])
            return out

        return answer

    def strideless(layer):
        return lambda x, w, b, s, p: layer(x, w, b, 1, p)

    bias_each_time = by_channel(lambda out, part, b: out + part + b)

    right = [einsum]
    wrong = [
        (
            lambda x, *rest: einsum(x.reshape(x.mT.shape), *rest),
            "fails when height and width differ",
        ),
        (lambda x, w, b, s, p: einsum(x, (w.T + b).T, 0 * b, s, p), "bias added to the kernel"),
        (lambda x, w, b, s, p: einsum(x, w, b * w[0].size, s, p), "bias added per weight"),
        (lambda x, w, b, s, p: einsum(x, w, 0 * b, s, p) + b, "bias on the wrong axis"),
        (lambda x, w, b, s, p: einsum(x, w, b, s, 0), "padding ignored"),
        (lambda x, w, *rest: einsum(x, w[..., ::-1, ::-1], *rest), "flipped kernel"),
        (bias_each_time, "bias added per channel"),
        (by_channel(lambda out, part, b: out + part), "bias left out"),
        (by_channel(lambda out, part, b: part + b), "last channel only"),
        (lambda x, w, b, s, p: einsum(np.pad(x, p), w, b, s, 0), "every axis padded"),
        (strideless(einsum), "stride ignored"),
        (lambda x, *rest: [einsum(x[:1], *rest)[0]] * len(x), "first image only"),
        (
            lambda x, w, *rest: einsum(x, w, *rest).reshape(einsum(x.mT, w.mT, *rest).shape),
            "right numbers, wrong shape",
        ),
        (lambda x, w, *rest: einsum(x, w / x.shape[1], *rest), "channels averaged"),
        (lambda x, w, b, s, p: einsum(x, w, b * 0 + b[0], s, p), "one bias for all the maps"),
        (lambda *case: einsum(*case).clip(0), None),
        (cnnlab.conv2d, "calls cnnlab"),
        (
            lambda *case: shared.corner(einsum(*case), einsum(*case[:4], 0)),
            "size taken before padding",
        ),
    ]
    return right, wrong


def try_one_depth_column(script):
    def einsum(x, w, b, s, p, spec="ncijab,kcab->nkij"):
        x = np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)])
        return (
            np.einsum(spec, windows(x, w.shape[2:], (2, 3))[:, :, ::s, ::s], w) + b[:, None, None]
        )

    def by_channel(combine):
        def answer(x, w, b, s, p):
            out = 0
            for c in range(x.shape[1]):
                out = combine(out, einsum(x[:, [c]], w[:, [c]], 0 * b, s, p), b[:, None, None])
            return out

        return answer

    def column(layer):
        return lambda x, w, b, s, p, i, j: layer(x[None], w, b, s, p)[0, :, i, j].tolist()

    def strideless(layer):
        return lambda x, w, b, s, p: layer(x, w, b, 1, p)

    bias_each_time = by_channel(lambda out, part, b: out + part + b)

    right = [column(einsum)]
    wrong = [
        (column(strideless(bias_each_time)), "both bugs remain"),
        (column(bias_each_time), "bias added per channel"),
        (column(strideless(einsum)), "stride ignored"),
        (column(by_channel(lambda out, part, b: out + part)), "bias left out"),
        (
            lambda x, w, b, s, p, i, j: column(einsum)(x, w, b, s, p, j, i),
            "height and width swapped",
        ),
        (lambda *case: sum(column(einsum)(*case)), None),
        (
            lambda x, w, b, s, p, i, j: column(einsum)(x, w, b, 1, p, i * s, j),
            "stride on one axis only",
        ),
        (
            lambda x, w, b, *rest: sum(column(einsum)(x, w, 0 * b, *rest)) + b,
            "summed over the filters",
        ),
    ]
    return right, wrong


def try_colour_edge_filter(script):
    right = [[[[2, -2]], [[-0.5, 0.5]], [[-1.5, 1.5]]], [[1, -1], [-1, 1], [0, 0]]]
    wrong = [
        ([[[1, -1]], [[0, 0]], [[0, 0]]], "sees grey"),
        ([[[1, 0]], [[-1, 0]], [[0, 0]]], "sees flat colour"),
        ([[[-1, 1]], [[1, -1]], [[0, 0]]], "signs reversed"),
        (np.zeros((3, 1, 2)), "misses the edge"),
        ([[1, -1, 0], [-1, 1, 0]], None),
    ]
    return right, wrong


def try_local_layer(script):
    def local(x, w, b):
        return np.einsum("cijab,kijcab->kij", windows(x, w.shape[-2:], (1, 2)), w) + b

    right = [local]
    wrong = [
        (lambda x, w, b: local(0 * x + x[0], w, b), "first channel only"),
        (lambda x, w, b: local(x, w, b * np.prod(w.shape[3:])), "bias added per weight"),
        (lambda x, w, b: local(x.reshape(x.mT.shape), w, b), "fails when height and width differ"),
        (lambda x, w, b: local(x, w * 0 + w[:, :1, :1], b), "weights shared"),
        (lambda x, w, b: local(x, w, 0), "bias left out"),
        (
            lambda x, w, b: sum(local(x[[c]], w[:, :, :, [c]], b) for c in range(len(x))),
            "bias added per channel",
        ),
        (lambda x, w, b: local(x, w, b).reshape(b.mT.shape), "right numbers, wrong shape"),
        (lambda x, w, b: local(x, w, b[:, :1, :1]), "biases shared"),
        (lambda x, w, b: local(x, w.mT, b), "kernel transposed"),
        (cnnlab.local2d, "calls cnnlab"),
        (lambda x, w, b: local(x, w, 0).sum(0) + b, "summed over the filters"),
        (lambda x, w, b: local(x, 0 * w + w[0], b), "fails with several filters"),
    ]
    return right, wrong

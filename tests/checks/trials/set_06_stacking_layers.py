"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np


def try_trace_network(script):
    def tracer(bias=1, sides=2, pool=None, flat=np.prod, deep=1, keep=1, late=False):
        def answer(shape, layers):
            shape, total = list(shape), 0
            for layer in layers:
                match layer:
                    case "conv", k, f, s, p:
                        total = (
                            keep * total + k * (k if late else shape[0]) ** deep * f**2 + k * bias
                        )
                        shape = [k] + [len(range(0, n + sides * p - f + 1, s)) for n in shape[1:]]
                    case "pool", f, s:
                        shape[1:] = [n // pool if pool else (n - f + s) // s for n in shape[1:]]
                    case "dense", n:
                        total, shape = keep * total + n * (flat(shape) + bias), [n, 1, 1]
            return [shape, total]

        return answer

    right = [tracer()]
    wrong = [
        (tracer(keep=0), "last layer only"),
        (tracer(late=True), "filter of the wrong depth"),
        (tracer(deep=0), "depth left out of the count"),
        (tracer(bias=0), "bias left out of the count"),
        (tracer(sides=0), "padding ignored"),
        (tracer(flat=lambda shape: shape[0]), "dense layer reads only part"),
        (tracer(pool=3), "fails with pooling"),
        (
            lambda s, layers: tracer()((s[0], s[2], s[1]), layers),
            "height and width swapped",
        ),
        (tracer(sides=1), "padding on one side"),
        (lambda *case: tracer()(*case)[::-1], None),
        (lambda s, layers: tracer()((1, *s[1:]), layers), None),
        (tracer(pool=2), "pooling only divides"),
    ]
    return right, wrong


def try_pixels_seen(script):
    def by_field_and_jump(layers, index):
        start, field, jump = 0, 1, 1
        for f, s, p in layers:
            start, field, jump = start - p * jump, field + (f - 1) * jump, jump * s
        return np.array([start, start + field - 1]) + index * jump

    def wider(layers):
        return [(f + 1, s, p) for f, s, p in layers]

    right = [by_field_and_jump]
    wrong = [
        (
            lambda layers, i: by_field_and_jump([(f, s, -p) for f, s, p in layers], i),
            "padding added",
        ),
        (lambda layers, i: by_field_and_jump(layers[::-1], i), "layers in the wrong order"),
        (lambda layers, i: by_field_and_jump(wider(layers), i), "one past the end"),
        (lambda layers, i: by_field_and_jump(wider(layers)[::-1], i), "both bugs remain"),
        (lambda layers, i: by_field_and_jump(layers, i).clip(0), "padding cut off"),
        (lambda layers, i: by_field_and_jump(layers, 0) + i, None),
        (lambda layers, i: by_field_and_jump(layers[-1:], i), None),
        (lambda layers, i: by_field_and_jump(wider(layers), i) - [0, 1], "1 taken off only once"),
    ]
    return right, wrong


def try_dense_as_filters(script):
    def by_indexing(weight, shape):
        c, i, j = np.indices(shape)
        return weight[:, (i * shape[2] + j) * shape[0] + c]

    right = [by_indexing]
    wrong = [
        (lambda w, s: w.reshape(len(w), *s), "reshaped, not reordered"),
        (lambda w, s: w.reshape(len(w), *s[1:], s[0]), "channels left last"),
        (lambda w, s: w.reshape(len(w), *s[1:], s[0]).swapaxes(1, 3), "height and width swapped"),
        (lambda w, s: w.reshape(len(w), *s, order="F"), "height and width swapped"),
        (lambda w, s: w[:, :, None, None], None),
        (lambda w, s: by_indexing(w, s)[0], None),
    ]
    return right, wrong


def try_budget_network(script):
    HALVE, KEEP = [("conv", 8, 3, 2, 1), ("relu",)], [("conv", 8, 3, 1, 1), ("relu",)]

    POOL, HEAD = [("pool", 2, 2)], [("dense", 10)]

    right = [HALVE + POOL + HALVE + POOL + KEEP + HEAD, [HALVE[0], "relu"] * 4 + POOL + HEAD]
    wrong = [
        (POOL + HALVE + HEAD, "wrong ends"),
        (HALVE[:1] * 4 + HEAD, "ReLU left out"),
        ([("conv", 8, 28, 1, 0), ("relu",), *HEAD], "window too large"),
        (HALVE * 4 + POOL * 2 + HEAD, "does not fit"),
        (HALVE * 3 + POOL * 2 + HEAD, "sees too little"),
        (HALVE * 4 + HEAD, "too many parameters"),
        (KEEP + POOL * 4 + KEEP + HEAD, "too many connections"),
        (HALVE + ["pool"] + HEAD, "not a layer"),
        ([("conv", 4, 3, 2, 1), ("relu",), *HEAD], "too few filters"),
        ([*HALVE, ("pool", 2, 3), *HEAD], "stride too large"),
    ]
    return right, wrong

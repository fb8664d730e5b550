"""Right and wrong answers to this set, written apart from its solutions."""

import math

import numpy as np

from cnnlab import max_pool2d


def try_max_pool(script):
    shared = script["shared"]

    def running_maximum(x, f, s, p, start=-math.inf, extra=1):
        size = [(x.shape[2 + a] + 2 * p - f[a]) // s[a] + extra for a in (0, 1)]
        out = np.full((*x.shape[:2], *size), start, float)
        for n, c, i, j in np.ndindex(out.shape):
            for a, b in np.ndindex(*f):
                row, column = i * s[0] + a - p, j * s[1] + b - p
                if 0 <= row < x.shape[2] and 0 <= column < x.shape[3]:
                    out[n, c, i, j] = max(out[n, c, i, j], x[n, c, row, column])
        return out

    def zero_padded(x, f, s, p):
        return running_maximum(np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)]), f, s, 0)

    def over_the_depth(*case):
        out = running_maximum(*case)
        return 0 * out + out.max(axis=1, keepdims=True)

    right = [running_maximum]
    wrong = [
        (
            lambda *case: 0 * running_maximum(*case) + running_maximum(*case).max((0, 1)),
            "one maximum for all",
        ),
        (lambda x, f, s, p: running_maximum(x, f, s[::-1], p), "height and width swapped"),
        (lambda *case: running_maximum(*case, start=-999), "maximum started at a finite number"),
        (lambda x, *rest: [running_maximum(x[:1], *rest)[0]] * len(x), "fails with several images"),
        (
            lambda x, f, s, p: running_maximum(np.pad(x, p, constant_values=-np.inf), f, s, 0),
            "every axis padded",
        ),
        (lambda *case: running_maximum(*case, start=0), "maximum started at zero"),
        (zero_padded, "padded with zeros"),
        (lambda x, f, s, p: running_maximum(x, f, s, 0), "padding ignored"),
        (lambda x, f, s, p: running_maximum(x, f, f, p), "stride ignored"),
        (lambda *case: running_maximum(*case, extra=0), "missing +1"),
        (over_the_depth, "maximum over the channels or images"),
        (
            lambda x, f, s, p: running_maximum(x, f[::-1], s, p),
            "height and width swapped",
        ),
        (lambda x, *rest: running_maximum(abs(x), *rest), "largest magnitude"),
        (lambda x, *rest: -running_maximum(-x, *rest), None),
        (lambda *case: running_maximum(*case, start=-1), "maximum started at a finite number"),
        (max_pool2d, "calls cnnlab"),
        (
            lambda *case: shared.corner(running_maximum(*case), running_maximum(*case[:3], 0)),
            "size taken before padding",
        ),
    ]
    return right, wrong


def try_ragged_average(script):
    def blocks(summary, overhang=True):
        def answer(x, size):
            rows, columns = (range(0, n if overhang else n - size + 1, size) for n in x.shape[1:])
            cut = [[x[:, i : i + size, j : j + size] for j in columns] for i in rows]
            return [[[summary(b, c, size) for b in row] for row in cut] for c in range(len(x))]

        return answer

    right = [blocks(lambda b, c, size: b[c].sum() / b[c].size)]
    wrong = [
        (blocks(lambda b, c, size: b[c].sum() / size**2), "divided by the full area"),
        (blocks(lambda b, c, size: b[c].mean(), overhang=False), "edge dropped"),
        (blocks(lambda b, c, size: b.mean()), "channels averaged together"),
        (blocks(lambda b, c, size: b.sum() / size**2), "both bugs remain"),
        (blocks(lambda b, c, size: b[c].sum() / b.size), "divided by the depth too"),
        (blocks(lambda b, c, size: np.median(b[c])), None),
        (blocks(lambda b, c, size: b[0].mean()), "fails with several channels"),
    ]
    return right, wrong


def try_shift_examples(script):
    CALM, JUMPY = [1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4, 5, 6, 7, 8]

    right = [{"unnoticed": CALM, "noticed": JUMPY}]
    wrong = [
        ({"unnoticed": [0] * 8, "noticed": JUMPY}, "too few positive numbers"),
        ({"unnoticed": CALM[::-1], "noticed": JUMPY}, "the shift shows"),
        ({"unnoticed": CALM, "noticed": JUMPY[::-1]}, "an output is unchanged"),
        ({"unnoticed": CALM, "noticed": [-1, *JUMPY[1:]]}, "a negative number"),
        ({"unnoticed": JUMPY, "noticed": CALM}, "the two exchanged"),
    ]
    return right, wrong


def try_merged_kernel(script):
    replaced_by_gaps_too = script["replaced_by_gaps_too"]

    def by_probing(first, second, stride):
        length = len(first) + (len(second) - 1) * stride
        return [np.correlate(dot, first)[::stride] @ second for dot in np.eye(length)]

    def stamped(first, second, stride):
        out = np.zeros(len(first) + (len(second) - 1) * stride)
        for m in range(len(second)):
            out[m * stride :][: len(first)] = first * second[m]
        return out

    right = [by_probing]
    wrong = [
        (
            lambda first, second, stride: by_probing(first, second, stride)[::stride],
            "stride applied to the kernel",
        ),
        (lambda first, second, stride: np.convolve(first, second), "stride ignored"),
        (stamped, "= for +="),
        (
            lambda first, second, stride: by_probing(first, np.flip(second), stride),
            "flipped kernel",
        ),
        (lambda first, second, stride: by_probing(second, first, stride), "kernels swapped"),
        (
            lambda first, second, stride: np.convolve(first, second)[::stride],
            "stride applied to the kernel",
        ),
        (lambda first, second, stride: first * second, None),
        (replaced_by_gaps_too, "= for +="),
    ]
    return right, wrong


def try_maximum_from_relus(script):
    right = [{"hidden": [[-2, 2], [1, 0], [-3, 0]], "output": [0.5, 1, -1 / 3]}]
    wrong = [
        ({"hidden": [[1, -1], [0, 1]], "output": [1, 1]}, "negative value lost"),
        ({"hidden": [[1, -1], [0, 1], [-1, 0]], "output": [1, 1, -1]}, "fails on negative inputs"),
        ({"hidden": [[1, -1], [0, 1], [0, -1]], "output": [-1, 1, -1]}, "one sign out"),
        ({"hidden": [[1, -1], [-1, 1], [1, 1]], "output": [1, 1, 1]}, "twice the maximum"),
        ({"hidden": [[1, 0], [0, 1]], "output": [1, 1]}, "inputs only added"),
        (
            {"hidden": [[1, 1], [-1, -1], [1, -1], [-1, 1]], "output": [0.5, -0.5, 0.5, 0.5]},
            "too many neurons",
        ),
        ({"hidden": [[1, 0], [0, 1]], "output": [1]}, None),
    ]
    return right, wrong

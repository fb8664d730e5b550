"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows
from scipy import signal

import cnnlab


def try_grouped_conv(script):
    def by_spreading(group=lambda k, filters, groups: k * groups // filters):
        """Put zeros between the weights, and convolve as usual."""

        def answer(x, weight, dilation):
            filters, depth, fh, fw = weight.shape
            wide = np.zeros((filters, depth, dilation * (fh - 1) + 1, dilation * (fw - 1) + 1))
            wide[..., ::dilation, ::dilation] = weight
            parts = x.reshape(-1, depth, *x.shape[1:])
            reads = [parts[group(k, filters, len(parts))] for k in range(filters)]
            return [signal.correlate(part, w, "valid")[0] for part, w in zip(reads, wide)]

        return answer

    right = [by_spreading()]
    wrong = [
        (lambda x, w, d: by_spreading()(x, w[..., ::-1, ::-1], d), "flipped kernel"),
        (by_spreading(lambda k, filters, groups: 0), "first group only"),
        (by_spreading(lambda k, filters, groups: k % groups), "filters dealt in turn"),
        (lambda x, w, d: by_spreading()(x, w, 1), "dilation ignored"),
        (lambda x, w, d: by_spreading()(x[:, ::d, ::d], w, 1), "dilation taken as a stride"),
        (by_spreading(lambda k, filters, groups: k), None),
        (lambda x, w, d: cnnlab.conv2d(x, w, None, 1, 0, d, len(x) // len(w[0])), "calls cnnlab"),
    ]
    return right, wrong


def try_dilation_plan(script):
    right = [(25, 9, 1, 3)]
    wrong = [
        ([1, 2, 4, 8], "field too narrow"),
        ([10, 10, 10, 10], "holes in the field"),
        ([1, 3, 9, 28], "holes in the field"),
        ([1, 3, 9, 27, 81], "wrong number of layers"),
        ([1, 40], None),
        ([0.5, 3, 9, 27], None),
    ]
    return right, wrong


def try_stripe_kernels(script):
    right = [{"flat": [0.1, 0.1, 0.3, 0.2, 0.2], "striped": np.arange(1, 7)}]
    wrong = [
        ({"flat": [1] * 5, "striped": [1, 2, 3, 4, 5, 6]}, "stripes remain"),
        ({"flat": [1, 1, 2, 1, 1], "striped": [1, 2, 3, 3, 2, 1]}, "no stripes"),
        ({"flat": [0, 1, 1, 1, 0], "striped": [1, 2, 3, 4, 5, 6]}, "weight not positive"),
    ]
    return right, wrong


def try_residual_backward(script):
    def by_jacobian(shortcut=1, gate=1, after=0):
        def answer(grad, x, w1, w2):
            rows = []
            for g, v in zip(grad, x):
                branch, one = w2 @ np.diag(w1 @ v > 0) @ w1, np.eye(len(v))
                last = np.diag(branch @ v + gate * v > 0)
                rows.append(g @ (last @ (branch + shortcut * one) + after * one))
            return rows

        return answer

    right = [by_jacobian()]
    wrong = [
        (by_jacobian(0, 0), "both bugs remain"),
        (by_jacobian(shortcut=0), "skip connection left out"),
        (by_jacobian(gate=0), "wrong sum gates the gradient"),
        (by_jacobian(shortcut=0, after=1), "skip connection round the ReLU"),
        (
            lambda grad, x, w1, w2: by_jacobian(shortcut=0)(grad, x, w1, w2) + x,
            "input added for gradient",
        ),
        (lambda *case: np.add(by_jacobian(shortcut=0)(*case), 1), "derivative added for gradient"),
    ]
    return right, wrong


def try_fused_block(script):
    identity = script["identity"]

    def fusing(before=0, after=np.eye, scaling="kcab,k->kcab", bias=lambda m, s, b: b - m * s):
        def answer(weight, mean, deviation, gamma, beta):
            depth, scale = len(weight), gamma / deviation
            dot = np.pad([[1]], weight.shape[-1] // 2)
            weight = weight + before * np.multiply.outer(np.eye(depth), dot)
            filters = np.einsum(scaling, weight, scale) + np.multiply.outer(after(depth), dot)
            return [filters.astype(np.float32), bias(mean, scale, beta).tolist()]

        return answer

    def nothing(depth):
        return np.zeros((depth, depth))

    right = [fusing()]
    wrong = [
        (lambda w, mean, *rest: right[0](w, -mean, *rest), "mean added"),
        (
            lambda w, *rest: (
                np.where(identity(w), 1, right[0](w, *rest)[0]),
                right[0](w, *rest)[1],
            ),
            "weight replaced",
        ),
        (fusing(after=nothing), "skip connection left out"),
        (fusing(before=1, after=nothing), "skip connection normalised"),
        (fusing(after=lambda depth: np.ones((depth, depth))), "skip connection mixes channels"),
        (fusing(scaling="kcab,c->kcab"), "scaled by input channel"),
        (fusing(bias=lambda m, s, b: b - m), "mean not scaled"),
        (fusing(bias=lambda m, s, b: (b - m) * s), "beta scaled"),
    ]
    return right, wrong


def rescored(lenet, change):
    def answer(*case):
        penalties, gradients = lenet(*case)
        return change(np.array(penalties)), gradients

    return answer


def try_whole_lenet5(script):
    def lenet(*slips):
        """Every layer as a strided convolution with full filters, in float32."""

        def answer(x, labels, net):
            tape, count = [], len(x)
            for name in ["C1", "S2", "C3", "S4", "C5", "F6"]:
                (w, b), s = net[name], 1 + name.startswith("S")
                if s == 2:
                    w = np.multiply.outer(np.diag(w), np.ones((2, 2))) / (
                        4 if "mean" in slips else 1
                    )
                w = np.float32(w if w.ndim == 4 else w[..., None, None])
                patches = windows(np.float32(x), w.shape[2:], (2, 3))[:, :, ::s, ::s]
                z = np.tensordot(patches, w, [(1, 4, 5), (1, 2, 3)]) + b
                tape.append((name, x.shape, patches, w, s, np.moveaxis(z, 3, 1)))
                x = 1.7159 * np.tanh(np.moveaxis(z, 3, 1) / 1.5)
            a, grads = x.reshape(count, 84), {}
            g = 2 * (a - net["codes"][labels]).reshape(x.shape) / (1 if "sum" in slips else count)
            g = g / 2 if "half" in slips else g
            for name, shape, patches, w, s, z in tape[::-1]:
                if f"no derivative in {name}" not in slips:
                    g = g * 1.7159 / 1.5 / np.cosh(z / 1.5) ** 2
                dw = np.tensordot(g, patches, [(0, 2, 3), (0, 2, 3)])
                if name == "C3" and "no table" not in slips:
                    dw[net["table"] == 0] = 0
                dw = np.einsum("kkab->k", dw) if s == 2 else dw.reshape(net[name][0].shape)
                dw = dw.ravel() if f"flatten {name}" in slips else dw
                db = g.mean((2, 3)).sum(0) if "mean dbias" in slips else g.sum((0, 2, 3))
                grads[name] = [dw.mT if f"turn {name}" in slips else dw, db]
                stamps, (oh, ow), g = np.tensordot(g, w, (1, 0)), g.shape[2:], np.zeros(shape)
                for p, q in np.ndindex(w.shape[2:]):
                    g[:, :, p::s, q::s][:, :, :oh, :ow] += np.moveaxis(stamps[..., p, q], 3, 1)
            penalties = [[np.dot(v - code, v - code) for code in net["codes"]] for v in a]
            return [penalties, {"F6": grads["F6"]} if "unfinished" in slips else grads]

        return answer

    right = [lenet()]
    wrong = [
        (lenet("mean"), "mean for sum"),
        (lambda x, *rest: lenet()(x.mT, *rest), "forward pass wrong"),
        (rescored(lenet(), lambda penalties: penalties / 84), "penalty averaged"),
        (rescored(lenet(), np.sqrt), "square root taken"),
        (lenet("unfinished"), "layer missing"),
        (lenet("sum"), "sum for mean"),
        (lenet("sum", "half"), "factor 2 / N lost"),
        (lenet("half"), "factor of two lost"),
        (lenet("sum", "no table"), "sum for mean"),
        (lenet("flatten C5"), "gradient of the wrong shape"),
        (lenet("mean dbias"), "wrong bias gradient"),
        (lenet("no derivative in S2"), "a squashing skipped going backwards"),
        (lenet("no derivative in C1"), "a squashing skipped going backwards"),
        (lambda x, labels, net: lenet()(x, labels[::-1], net), "wrong gradient arrives"),
        (lenet("no table"), "missing kernels trained"),
        (lenet("turn C1"), "wrong weight gradient"),
        (lambda *case: lenet()(*case)[0], None),
        (lambda x, labels, net: (lenet()(x, labels, net)[0], net), "layer missing"),
        (lambda x, labels, net: (cnnlab.pretrained("lenet5").forward(x), {}), "calls cnnlab"),
    ]
    return right, wrong

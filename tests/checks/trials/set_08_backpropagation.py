"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np

import cnnlab
from cnnlab import conv2d_backward


def try_conv_gradients_by_hand(script):
    dx, dw, db = conv2d_backward([[[[2, -3]]]], [[[[2, -1, 0, 3, 1, 4]]]], [[[[1, -2, 3]]]], (1, 2))
    return [{"dx": dx, "dw": dw, "db": db}], []


def try_conv_backward(script):
    def by_taps(grad, x, weight, stride, padding):
        """A loop over the kernel's entries, in float32."""
        (sh, sw), (ph, pw), (oh, ow) = stride, padding, grad.shape[2:]
        padded = np.pad(x, [(0, 0), (0, 0), (ph, ph), (pw, pw)])
        dx, dw = np.zeros(padded.shape, np.float32), np.zeros(weight.shape, np.float32)
        for a, b in np.ndindex(weight.shape[2:]):
            taps = np.s_[:, :, a : a + sh * oh : sh, b : b + sw * ow : sw]
            dw[:, :, a, b] = np.einsum("nkij,ncij->kc", grad, padded[taps])
            dx[taps] += np.einsum("nkij,kc->ncij", grad, weight[:, :, a, b])
        return [dx[:, :, ph : -ph or None, pw : -pw or None], dw, list(np.einsum("nkij->k", grad))]

    def by_windows(*slips):
        def answer(grad, x, weight, stride, padding):
            (fh, fw), (ph, pw), (h, w) = weight.shape[2:], padding, x.shape[2:]
            sh, sw = (1, 1) if "no stride" in slips else stride
            h, w = (w, h) if "swap" in slips else (h, w)
            padded = np.pad(x, [(0, 0), (0, 0), (ph, ph), (pw, pw)])
            dx, dw = np.zeros_like(padded), np.zeros_like(weight)
            stamp = weight[:, :, ::-1, ::-1] if "flip" in slips else weight
            for i, j in np.ndindex(grad.shape[2:]):
                window = np.s_[:, :, i * sh : i * sh + fh, j * sw : j * sw + fw]
                dx[window] *= "dx =" not in slips
                dw *= "dw =" not in slips
                for n, k in np.ndindex(grad.shape[:2]):
                    dx[window][n] *= "each filter =" not in slips
                    dx[window][n] += grad[n, k, i, j] * stamp[k]
                    dw[k] += grad[n, k, i, j] * (x if "bare x" in slips else padded)[window][n]
            if "-p" in slips:
                dx = dx[:, :, ph:-ph, pw:-pw]
            elif "no crop" not in slips:
                dx = dx[:, :, ph : ph + h, pw : pw + w]
            db = grad.mean((0, 2, 3)) if "db mean" in slips else grad.sum((0, 2, 3))
            return dx, dw / (len(x) if "dw mean" in slips else 1), db

        return answer

    right = [by_taps, by_windows()]
    wrong = [
        (
            lambda g, *rest: (*by_taps(g, *rest)[:2], g.sum()),
            "bias gradient summed over the wrong axes",
        ),
        (by_windows("dx ="), "= for +="),
        (by_windows("each filter ="), "= for +="),
        (by_windows("dw ="), "= for +="),
        (by_windows("flip"), "flipped kernel"),
        (by_windows("flip", "db mean"), "flipped kernel"),
        (by_windows("no crop"), "padding left on"),
        (by_windows("-p"), "slice that ends at -0"),
        (by_windows("bare x"), "dweight from the unpadded input"),
        (by_windows("dw mean"), "averaged over the batch"),
        (by_windows("db mean"), "bias gradient averaged"),
        (by_windows("no stride"), "stride ignored"),
        (by_windows("swap"), "fails when height and width differ"),
        (lambda *case: by_taps(*case)[::-1], None),
        (lambda *case: by_taps(*case)[0], None),
        (cnnlab.conv2d_backward, "calls cnnlab"),
        (
            lambda g, *rest: (*by_taps(g, *rest)[:2], g.sum((2, 3))),
            "bias gradient summed over the wrong axes",
        ),
    ]
    return right, wrong


def try_max_pool_backward(script):
    def first(hits):
        return hits & (hits.cumsum().reshape(hits.shape) == 1)

    def by_masks(choose=first, fill=-1e30, write="add", crop=lambda p: slice(p, -p or None)):
        def answer(grad, x, window, stride, padding):
            x = np.pad(x, [(0,), (0,), (padding,), (padding,)], constant_values=fill)
            dx = np.zeros_like(x)
            for n, c, i, j in np.ndindex(grad.shape):
                area = np.s_[i * stride[0] :, j * stride[1] :]
                values, into = (a[n, c][area][: window[0], : window[1]] for a in (x, dx))
                mask = choose(values == values.max())
                if write == "winner":
                    into[mask] = grad[n, c, i, j]
                else:
                    into[:] = into * (write == "add") + mask * grad[n, c, i, j]
            return dx[:, :, crop(padding), crop(padding)]

        return answer

    right = [by_masks()]
    wrong = [
        (by_masks(crop=lambda p: slice(None)), "padding left on"),
        (by_masks(fill=-999), "padded with a finite number"),
        (by_masks(lambda hits: hits), "gradient given to every tie"),
        (by_masks(lambda hits: hits / hits.sum()), "gradient shared among ties"),
        (by_masks(lambda hits: np.flip(first(np.flip(hits)))), "tie given to the wrong one"),
        (by_masks(write="winner"), "= for +="),
        (by_masks(write="window"), "= for +="),
        (by_masks(lambda hits: hits, fill=0), "every tie, and padded with zeros"),
        (by_masks(fill=0), "padded with zeros"),
        (by_masks(crop=lambda p: slice(p, -p)), "slice that ends at -0"),
        (by_masks(lambda hits: first(hits.T).T), None),
        (lambda grad, *rest: by_masks()(grad**0, *rest), "gradient left out"),
        (cnnlab.max_pool2d_backward, "calls cnnlab"),
        (by_masks(crop=lambda p: slice(None, -2 * p or None)), "border cut off in the wrong place"),
    ]
    return right, wrong


def try_subsample_backward(script):
    def by_slices(grad, x, coefficient, size):
        dx, dc = np.zeros_like(x), 0
        for a, b in np.ndindex(size, size):
            dx[..., a::size, b::size] = np.einsum("ncij,c->ncij", grad, coefficient)
            dc = dc + np.einsum("ncij,ncij->c", grad, x[..., a::size, b::size])
        return dx, dc, np.einsum("ncij->c", grad)

    def tiled(grad, x, coefficient, size):
        dx = np.tile(grad * np.reshape(coefficient, (-1, 1, 1)), (1, 1, size, size))
        return dx, *by_slices(grad, x, coefficient, size)[1:]

    right = [by_slices]
    wrong = [
        (lambda g, x, c, size: tiled(g, x, np.ones(len(c)), size), "both bugs remain"),
        (tiled, "tiled, not repeated"),
        (lambda g, x, c, size: by_slices(g, x, np.ones(len(c)), size), "coefficient left out"),
        (lambda g, x, c, size: by_slices(g, x, c / size / size, size), "mean for sum"),
        (
            lambda g, x, c, size: by_slices(g * c[:, None, None], x, c**0, size),
            "coefficient in every gradient",
        ),
        (
            lambda g, *rest: (*by_slices(g, *rest)[:2], g.sum()),
            "bias gradient summed over the wrong axes",
        ),
    ]
    return right, wrong


def try_penalty_gradient(script):
    def by_differences(z, codes, labels):
        def loss(z):
            return np.mean(
                [np.sum((1.7159 * np.tanh(r / 1.5) - codes[k]) ** 2) for r, k in zip(z, labels)]
            )

        steps = 1e-6 * np.eye(z.size).reshape(-1, *z.shape)
        return np.reshape([(loss(z + h) - loss(z - h)) / 2e-6 for h in steps], z.shape)

    def chain(two=2, slope=lambda z: 1.7159 / 1.5 / np.cosh(z / 1.5) ** 2, share=len):
        return lambda z, c, y: two * (1.7159 * np.tanh(z / 1.5) - c[y]) * slope(z) / share(z)

    right = [by_differences, chain()]
    wrong = [
        (chain(slope=lambda z: 1.7159 / 1.5 / np.cosh(z) ** 2), "derivative at the wrong place"),
        (
            chain(slope=lambda z: 1.7159 / 1.5 * (1 - (1.7159 * np.tanh(z / 1.5)) ** 2)),
            "derivative from the activation",
        ),
        (chain(slope=np.ones_like), "squashing left out"),
        (chain(share=lambda z: 1), "sum for mean"),
        (chain(slope=lambda z: 1.7159 / np.cosh(z / 1.5) ** 2), "inner factor lost"),
        (chain(slope=lambda z: 1 / 1.5 / np.cosh(z / 1.5) ** 2), "outer factor lost"),
        (chain(two=1), "factor of two lost"),
        (chain(two=-2), "signs reversed"),
        (
            chain(slope=lambda z: 1 - (1.7159 * np.tanh(z / 1.5)) ** 2),
            "derivative from the activation",
        ),
        (chain(share=np.size), "averaged over the inputs too"),
    ]
    return right, wrong


def try_false_alarms(script):
    right = [{"one": (-3, -2, 0.004, -1), "three": np.array([-5, 0, 0, 0])}]
    wrong = [
        ({"one": [1, 2, 3, 4], "three": [2, 2, 2, 1]}, "no kink in reach"),
        ({"one": [0, -1, -2, -3], "three": [1, 1, 1, 5]}, "no kink in reach"),
        ({"one": [2, 2, 1, 0], "three": [2, 2, 2, 1]}, "wrong count"),
        ({"one": [0, -1, -2, -3], "three": [1, 1, 1, 1]}, "wrong count"),
    ]
    return right, wrong

"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np


def try_channel_dropout(script):
    def by_loops(rescale=True, rescale_back=True, drop=np.less):
        def answer(x, grad, chance, p):
            y, dx = x / (1 - p * rescale), grad / (1 - p * rescale * rescale_back)
            for n, c in np.argwhere(drop(chance, p)):
                y[n, c] = dx[n, c] = 0
            return [y, dx]

        return answer

    wrong = [
        (by_loops(rescale=False), "not rescaled"),
        (by_loops(drop=np.greater), "the wrong maps dropped"),
        (by_loops(rescale_back=False), "gradient not rescaled"),
        (lambda x, grad, *rest: (by_loops()(x, grad, *rest)[0], grad), "gradient not masked"),
        (
            lambda x, g, chance, p: [a / p for a in by_loops(rescale=False)(x, g, chance, p)],
            "divided by p",
        ),
    ]
    return [by_loops()], wrong


def try_layer_norm(script):
    normalised = script["normalised"]

    def by_images(x, gamma, beta, eps=1e-5, after=0):
        with np.errstate(invalid="ignore"):
            hats = [(image - image.mean()) / ((image.var() + eps) ** 0.5 + after) for image in x]
        return [(hat.T * gamma + beta).T for hat in hats]

    wrong = [
        (lambda *case: normalised(*case, axes=(0, 2, 3)), "batch statistics"),
        (lambda *case: normalised(*case, axes=(-1, -2)), "each map alone"),
        (lambda *case: normalised(*case, axes=(0, 1, 2, 3)), "images mixed"),
        (lambda *case: normalised(*case, power=1), "divided by the variance"),
        (lambda *case: normalised(*case, ddof=1), "variance over M - 1"),
        (lambda *case: by_images(*case, eps=1e-8), "epsilon of another size"),
        (lambda *case: by_images(*case, eps=0), "epsilon left out"),
        (lambda *case: by_images(*case, eps=0, after=1e-5), "epsilon outside the root"),
    ]
    return [by_images], wrong


def try_layer_norm_backward(script):
    reference = script["gradients"]

    def by_jacobian(grad, x, gamma, centre=1, spread=1, eps=1e-5):
        dx, hats = [], []
        for g, image in zip(grad * gamma[:, None, None], x):
            s, m = (image.var() + eps) ** 0.5, image.size
            hat = (image - image.mean()) / s
            slopes = (np.eye(m) - centre / m - spread * np.outer(hat, hat) / m) / s
            dx.append((slopes @ g.ravel()).reshape(g.shape))
            hats.append(hat)
        return dx, np.einsum("nchw,nchw->c", grad, hats), np.einsum("nchw->c", grad)

    wrong = [
        (lambda *case: reference(*case, outside=True), "gamma outside the means"),
        (lambda *case: by_jacobian(*case, 0, 0), "statistics treated as constants"),
        (lambda *case: by_jacobian(*case, 1, 0), "route through the spread left out"),
        (lambda g, x, gamma: by_jacobian(g, x, np.ones(len(gamma))), "gamma left out"),
        (lambda g, *rest: (*by_jacobian(g, *rest)[:2], g.mean((0, 2, 3))), "averaged, not summed"),
        (
            lambda g, x, gamma: reference(g, x, gamma)._replace(
                dgamma=np.einsum("nchw,nchw->c", g, x)
            ),
            "dgamma from the input",
        ),
        (
            lambda g, *rest: (*by_jacobian(g, *rest)[:2], g.sum()),
            "bias gradient summed over the wrong axes",
        ),
        (lambda *case: by_jacobian(*case, eps=0), "epsilon left out or misplaced"),
    ]
    return [by_jacobian], wrong


def try_script_bugs(script):
    wrong = [
        ([4, 8, 11], "a right line blamed"),
        ([1, 4, 5], "a right line blamed"),
        ([4, 11], "mode bug missed"),
        ([1, 11], "loss bug missed"),
        ([1, 4], "saving bug missed"),
        ([1, 4, 8, 11], "a right line blamed"),
        ([1, 4, 12], None),
    ]
    return [(11, 4, 1), {1, 4, 11}], wrong


def try_steady_start(script):
    def scaling(part, factor):
        def start(seed):
            parameters = script["deep_network"](seed).parameters
            return {name: w * factor if part in name else w for name, w in parameters.items()}

        return start

    right = [scaling("residual", 0.4)]
    wrong = [
        (scaling("residual", 1), "weights unchanged"),
        (scaling("residual", 0.95), "activations explode"),
        (scaling("residual", 0), "blocks never learn"),
        (scaling("weight", 0), "does not learn"),
    ]
    return right, wrong

"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np

import cnnlab


def try_prepare_photo(script):
    cornered = script["cornered"]
    reshaped = script["reshaped"]
    unscaled = script["unscaled"]

    def by_channel(photo, mean, std):
        while photo.shape[0] != photo.shape[1]:
            axis = int(photo.shape[1] > photo.shape[0])
            spare = photo.shape[axis] - photo.shape[1 - axis]
            photo = np.delete(photo, -1 if spare % 2 else 0, axis)
        return np.array([(photo[..., c] / 255 - mean[c]) / std[c] for c in range(3)])

    wrong = [(unscaled, "not scaled to 1"), (cornered, "cut from the corner")]
    wrong += [(reshaped, "reshape for transpose")]
    wrong += [(lambda *case: by_channel(*case).transpose(0, 2, 1), "rows and columns swapped")]
    return [by_channel], [*wrong, (lambda x, mean, std: by_channel(x, std, mean), None)]


def try_fold_with_bias(script):
    MISTAKES = script["MISTAKES"]

    def by_filter(weight, bias, gamma, beta, mean, variance, eps):
        spread = (variance + eps) ** 0.5
        filters = [w * g / s for w, g, s in zip(weight, gamma, spread)]
        return np.array(filters), gamma * (bias - mean) / spread + beta

    return [by_filter], [(mistake.like, mistake.name) for mistake in MISTAKES]


def try_nearest_centre(script):
    MISTAKES = script["MISTAKES"]
    unit = script["unit"]

    def by_distance(embeddings, labels, queries):
        centres = unit(np.eye(labels.max() + 1)[labels].T @ unit(embeddings))
        return [int(np.linalg.norm(centres - q, axis=1).argmin()) for q in unit(queries)]

    return [by_distance], [(mistake.like, mistake.name) for mistake in MISTAKES]


def try_choose_vans(script):
    def nearest(scans, vans, new_scans):
        backbone, _ = cnnlab.pretrained("modern").split("dense3")
        known = backbone.scores(255 - scans)
        new = backbone.scores(255 - new_scans)
        return vans[np.linalg.norm(new[:, None] - known, axis=2).argmin(axis=1)]

    def gently_fine_tuned(scans, vans, new_scans):
        lenet = cnnlab.pretrained("modern")
        head = cnnlab.nn.Dense(4)
        model = cnnlab.nn.Sequential([*lenet.layers[:-1], head], preparation=lenet.preparation)
        head.weight[:] = 0
        cnnlab.fit(model, 255 - scans, vans, 40, optimizer=cnnlab.nn.Adam(0.0005), progress=False)
        return model.predict(255 - new_scans)

    def not_inverted(scans, vans, new_scans):
        return nearest(255 - scans, vans, 255 - new_scans)

    def only_inverted(scans, vans, new_scans):
        return script["friends_vans"](~scans, vans, ~new_scans)

    def half_inverted(scans, vans, new_scans):
        return nearest(scans, vans, 255 - new_scans)

    def barely_trained(scans, vans, new_scans):
        backbone, _ = cnnlab.pretrained("modern").split("dense3")
        backbone.frozen = True
        layers = [*backbone.layers, cnnlab.nn.Dense(4)]
        model = cnnlab.nn.Sequential(layers, preparation=backbone.preparation)
        cnnlab.fit(model, 255 - scans, vans, 40, optimizer=cnnlab.nn.Adam(0.001), progress=False)
        return model.predict(255 - new_scans)

    def by_a_guessed_rule(scans, vans, new_scans):
        return cnnlab.pretrained("modern").predict(255 - new_scans) % 4

    def guessing_a_fifth(scans, vans, new_scans):
        return np.where(np.arange(len(new_scans)) % 5, nearest(scans, vans, new_scans), 0)

    wrong = [
        (script["friends_vans"], "pretraining wasted"),
        (not_inverted, "wrong preprocessing"),
        (only_inverted, "backbone overwritten"),
        (half_inverted, "scans prepared in two ways"),
        (barely_trained, "too little training"),
        (by_a_guessed_rule, "rule not learned"),
        (guessing_a_fifth, "not accurate enough"),
    ]
    return [nearest, gently_fine_tuned], wrong

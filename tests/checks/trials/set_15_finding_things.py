"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np

from cnnlab.nn import pixel_cross_entropy


def try_mean_iou(script):
    def by_table(found, true, classes):
        table = np.zeros((classes, classes))
        np.add.at(table, (true, found), 1)
        with np.errstate(invalid="ignore"):
            return np.diag(table) / (table.sum(0) + table.sum(1) - np.diag(table))

    def right(*case):
        return float(np.nanmean(by_table(*case)))

    wrong = [
        (lambda found, true, classes: (found == true).sum() / true.size, "pixel accuracy"),
        (lambda *case: np.nan_to_num(by_table(*case)).mean(), "absent class scored 0"),
        (lambda *case: np.nan_to_num(by_table(*case), nan=1).mean(), "absent class scored 1"),
        (lambda f, t, k: by_table(f, t, k)[np.unique(t)].mean(), "invented class ignored"),
        (lambda f, t, k: np.mean([right(*p, k) for p in zip(f, t)]), "averaged over the images"),
        (lambda *case: np.nanmean(by_table(*case)[1:]), "background left out"),
    ]
    return [right], wrong


def try_cell_boxes(script):
    def by_loops(
        output, stride, cell=lambda i, j: (i + 0.5, j + 0.5), half=lambda v: np.exp(v) / 2
    ):
        boxes = np.zeros(output.shape)
        for i, j in np.ndindex(output.shape[1:]):
            (dy, dx, h, w), (y, x) = output[:, i, j], cell(i, j)
            boxes[:, i, j] = y + dy - half(h), x + dx - half(w), y + dy + half(h), x + dx + half(w)
        return boxes * stride

    wrong = [
        (lambda *c: by_loops(*c, cell=lambda i, j: (i, j)), "measured from the cell's corner"),
        (lambda *c: by_loops(*c, half=np.exp), "boxes twice too large"),
        (lambda *c: by_loops(*c, half=lambda v: v / 2), "exponential left out"),
        (lambda output, stride: by_loops(output, 1), "left in cells"),
        (lambda *c: by_loops(*c, cell=lambda i, j: (0.5, 0.5)), "cell's position left out"),
        (lambda *c: by_loops(*c, cell=lambda i, j: (j + 0.5, i + 0.5)), "rows and columns swapped"),
    ]
    return [by_loops], wrong


def try_class_nms(script):
    reference = script["suppressed"]

    def by_removing(boxes, confidences, classes, limit, floor=0):
        def overlap(a, b):
            tall, wide = (max(floor, min(a[k + 2], b[k + 2]) - max(a[k], b[k])) for k in (0, 1))
            return tall * wide / (sum((c[2] - c[0]) * (c[3] - c[1]) for c in (a, b)) - tall * wide)

        left, kept = set(range(len(boxes))), []
        while left:
            kept.append(best := max(left, key=lambda i: confidences[i]))
            rivals = {i for i in left if classes[i] == classes[best]}
            left -= {best} | {i for i in rivals if overlap(boxes[i], boxes[best]) > limit}
        return np.array(kept)

    wrong = [
        (lambda b, c, k, limit: by_removing(b, c, [0] * len(k), limit), "classes ignored"),
        (lambda *case: reference(*case, removed_too=True), "removed boxes still suppress"),
        (lambda b, c, *rest: by_removing(b, 1 - c, *rest), "least confident first"),
        (lambda *case: by_removing(*case, floor=-1e9), "negative sides multiplied"),
        (lambda *case: np.sort(by_removing(*case)), "not in order of confidence"),
    ]
    return [by_removing], wrong


def try_stricter_keeps_more(script):
    ANSWER = script["ANSWER"]

    wrong = [
        ([[0, 0, 4, 4], [9, 9, 12, 12]], "the limit changes nothing"),
        ([[0, 0, 10, 10], [0, 5, 10, 15]], "no more are kept"),
        ([[0, 0, 10, 10], [0, 5, 10, 15], [0, 8, 10, 18]], "too few are saved"),
        (
            [[0, 8.5, 9, 11.5], [0, 0, 9, 20], [0, 0, 9, 10], [0, 10, 9, 20]],
            "right for other limits",
        ),
        ([[4, 4, 0, 0]], "box inside out"),
        ([[0, 0, 1, 1]] * 7, None),
        (ANSWER[::-1], "least confident first"),
    ]
    return [np.array([(0, 7.7, 9, 12.3), (0, 0, 9, 20), (0, 0, 9, 10), (0, 10, 9, 20)])], wrong


def try_scratch_loss(script):
    def dice(scores, masks):
        p = 1 / (1 + np.exp(scores[:, 0] - scores[:, 1]))
        both = 2 * np.sum(p * masks)
        total = p.sum() + masks.sum()
        grad = (both / total**2 - 2 * masks / total) * p * (1 - p)
        return 1 - both / total, np.stack([-grad, grad], axis=1)

    def weighted(*weights):
        return lambda scores, masks: pixel_cross_entropy(scores, masks, weights)

    wrong = [
        (pixel_cross_entropy, "scratches missed"),
        (weighted(1, 90), "too many false alarms"),
        (weighted(0, 1), "marks everything"),
        (lambda scores, masks: dice(scores, masks)[0], "no gradient"),
        (weighted(10, 1), "background favoured"),
    ]
    return [dice, weighted(0.1, 0.5)], wrong

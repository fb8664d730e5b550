r"""Three multiplications for four

The chapter's step on Winograd's method saved multiplications. Find the smallest such scheme yourself. Two neighbouring outputs of a
kernel of length 2 seem to need four:

$$
z_0 = w_0 x_0 + w_1 x_1, \qquad z_1 = w_0 x_1 + w_1 x_2.
$$

Do it with three. Each product is (a sum of $x$s) × (a sum of $w$s), and each output is a sum of
products. A sum may subtract, too. Give three tables of coefficients: `"x"` and `"w"` have a row for
each product, and `"z"` has a row for each output. The usual way, with four, is

```python
{
    "x": [[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]],
    "w": [[1, 0], [0, 1], [1, 0], [0, 1]],
    "z": [[1, 1, 0, 0], [0, 0, 1, 1]],
}
```
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.compare import same
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP
from cnnlab.checks.judging import reject_if_any

POINTS = 3
DIFFICULTY = 3

ANSWER = {
    "x": [[1, -1, 0], [0, 1, 0], [0, -1, 1]],
    "w": [[1, 0], [1, 1], [0, 1]],
    "z": [[1, 1, 0], [0, 1, 1]],
}

SOLUTION = """
three_products = {
    "x": [[1, -1, 0], [0, 1, 0], [0, -1, 1]],
    "w": [[1, 0], [1, 1], [0, 1]],
    "z": [[1, 1, 0], [0, 1, 1]],
}
"""

WHY = r"""
Both outputs share the product $(w_0 + w_1)\,x_1$. Adding $w_0 (x_0 - x_1)$ turns it into $z_0$, and
adding $w_1 (x_2 - x_1)$ turns it into $z_1$. The price is more additions. But in a layer, the sums
of weights are found once for all positions, and the sums of inputs once for all filters, so with
many channels it is the products that count. Larger schemes of this kind go by the name of Winograd
convolution.
"""

HINTS = [
    "x1 is in both outputs. Let one product, (w0 + w1) * x1, serve them both.",
    "z0 differs from that product by w0 times something. So does z1, with w1.",
]


WANTED = np.array([np.eye(2, 3), np.eye(2, 3, 1)])  # as `multiplied_out` gives them


def judge(answer, rng):
    x, w, z = as_fields(answer, x=(None, 3), w=(None, 2), z=(None, None))
    reject_if_any(broken_rules(x, w, z))
    return "Both outputs are right for every x and w, with three products in place of four."


def broken_rules(x, w, z):
    if z.shape == (3, 2):
        yield Wrong("rows and columns swapped", '"z" has a row for each output.', credit=SLIP)
        z = z.T
    if len(x) != len(w) or z.shape != (2, len(x)):
        message = 'Each product needs a row in "x", a row in "w", and a place in both rows of "z".'
        raise Wrong(None, message)
    terms = multiplied_out(x, w, z)
    wrong_outputs = [output for output in (0, 1) if not same(WANTED[output], terms[output])]
    if same(WANTED[:, ::-1], terms):
        message = "This has w1 where w0 belongs, and w0 where w1 belongs."
        yield Wrong("flipped kernel", message, credit=MOST)
    elif wrong_outputs:
        output = wrong_outputs[0]
        found = [f"{n:+g} w{a} x{i}" for (a, i), n in np.ndenumerate(terms[output]) if n]
        message = f"Multiplied out, your z{output} is {' '.join(found) or 0}."
        yield Wrong("terms do not cancel", message, credit=credit_for(x, w, z, wrong_outputs))
    if len(x) > 3:
        yield Wrong("too many products", f"It takes {len(x)} products. Three do.")


def multiplied_out(x, w, z):
    """Return how often w[a] * x[i] occurs in output o, as an array with the axes (o, a, i)."""
    return np.einsum("om,ma,mi->oai", z, w, x)


def credit_for(x, w, z, wrong_outputs):
    """Return the credit for a scheme that gives one output wrongly, or both."""
    is_one_right = len(wrong_outputs) == 1
    if can_make_both(x, w):
        return SLIP if is_one_right else MOST
    if any(can_make_both(other, w) for other in with_one_sign_changed(x)):
        return MOST if is_one_right else HALF
    if any(can_make_both(x, other) for other in with_one_sign_changed(w)):
        return MOST if is_one_right else HALF
    if is_one_right and has_a_sum(x) and has_a_sum(w):
        return HALF
    return MISUNDERSTANDING if is_one_right or has_a_sum(x) or has_a_sum(w) else 0


def can_make_both(x, w):
    """Return whether some table "z" makes both outputs from these products."""
    products = np.einsum("ma,mi->aim", w, x).reshape(6, -1)
    if not np.isfinite(products).all():
        return False
    z = np.linalg.lstsq(products, WANTED.reshape(2, 6).T)[0].T
    return same(WANTED, multiplied_out(x, w, z))


def with_one_sign_changed(table):
    for place in np.ndindex(table.shape):
        changed = table.copy()
        changed[place] *= -1
        yield changed


def has_a_sum(table):
    return np.count_nonzero(table, axis=1).max() > 1

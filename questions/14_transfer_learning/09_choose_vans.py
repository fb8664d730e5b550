"""Mend a transfer

A sorting office puts each letter in one of four vans, by the first digit of its postcode. Nobody
wrote down the rule, but you have 30 scans of such digits, each with its van. That is too few to
learn from scratch, so a friend has borrowed the pretrained LeNet, which misreads fewer than one
digit in a hundred. Run the code below, and see how little good it has done.

Your friend has ignored two pieces of the chapter's advice. Write `choose_vans`, which must put **at
least 90%** of 500 new scans in the right van. Any method that does so will pass. It is tried
at another office, which has the same scanner but its own rule.
"""

import numpy as np

import cnnlab
from cnnlab import nn
from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

POINTS = 4
DIFFICULTY = 2
REPAIR = True
TARGET = 0.9
NEARLY = 0.8
FAIR = 0.72  # above what fine-tuning on dark ink reaches, at rates from 0.001 to 0.1
LEARNED = 0.5  # well above the 30% or so of a guess


def scanned_letters(seed=0):
    """Return 30 scans and their vans, and then 500 new scans and theirs."""
    (images, digits), _ = cnnlab.load_mnist()
    scans = 255 - images
    rng = np.random.default_rng(seed)
    vans = rng.permutation(np.arange(10) % 4)[digits]
    few = [rng.choice(np.flatnonzero(digits[:50_000] == digit), 3, False) for digit in range(10)]
    known = np.concatenate(few)
    return scans[known], vans[known], scans[-500:], vans[-500:]


def friends_vans(scans, vans, new_scans):
    lenet = cnnlab.pretrained("modern")
    layers = [*lenet.layers[:-1], nn.Dense(4)]
    model = nn.Sequential(layers, preparation=lenet.preparation)
    cnnlab.fit(model, scans, vans, epochs=40, optimizer=nn.Adam(0.1), progress=False)
    return model.predict(new_scans)


GIVEN = f"""from cnnlab import nn


{borrow("_shared").source_of(scanned_letters, friends_vans)}


scans, vans, new_scans, new_vans = scanned_letters()
print(f"accuracy: {{np.mean(friends_vans(scans, vans, new_scans) == new_vans):.0%}}")"""


def choose_vans(scans, vans, new_scans):
    """scans is uint8 (30, 28, 28), and vans is (30,). Return a van, 0 to 3, for each new scan."""
    lenet = cnnlab.pretrained("modern")
    lenet.frozen = True
    layers = [*lenet.layers[:-1], nn.Dense(4)]
    model = nn.Sequential(layers, preparation=lenet.preparation)
    cnnlab.fit(model, 255 - scans, vans, epochs=40, optimizer=nn.Adam(0.1), progress=False)
    return model.predict(255 - new_scans)


WHY = """
Look at a scan: it is dark ink on white paper, and LeNet learned from bright ink on black. The wrong
preprocessing raises no error, and it leaves the backbone with little to say. Then your friend
fine-tuned every layer, at a rate that suits a head alone. Adam moves each weight by about the rate,
which here is as large as a typical weight, so a few steps wiped out what had been borrowed.
With the ink inverted and the backbone frozen, the embeddings of each digit lie close together, and
three examples of each are plenty. Copying the van of the nearest neighbour would do
in place of the head.
"""

HINTS = [
    "Test what you borrow. Show a scan beside one of MNIST's digits, and let the untouched LeNet "
    "read both.",
    "After your friend's training, how many of MNIST's digits can `lenet` itself still read?",
    "With so few pictures, what does the chapter say to try first?",
]


def vans_chosen(answer, scans, vans, new_scans):
    return as_array(answer(scans, vans, new_scans), (len(new_scans),))


def accuracy_on(answer, scans, vans, new_scans, new_vans):
    """Return the answer's accuracy on altered scans, or 0 if it cannot take them."""
    try:
        return np.mean(vans_chosen(answer, scans, vans, new_scans) == new_vans)
    except Wrong:
        return 0


WASTED = (
    "The borrowed features are doing little for you. Can the backbone read your input before you "
    "train? Can it still read digits afterwards?"
)


def follows_the_digits(chosen, new_scans):
    """Return whether the vans vary, and nearly all the scans of each digit go to the same one."""
    digits = cnnlab.pretrained("modern").predict(255 - new_scans)
    commonest = [np.unique(chosen[digits == d], return_counts=True)[1].max() for d in range(10)]
    return len(np.unique(chosen)) >= 4 and sum(commonest) >= 0.98 * len(chosen)


def hidden_fault(answer, report, scans, vans, new_scans, new_vans):
    """Return the `Wrong` for an answer that does little better than a guess, but may be sound."""

    def works_on(known, new, copies=1):
        repeated = known.repeat(copies, axis=0)
        return accuracy_on(answer, repeated, vans.repeat(copies), new, new_vans) >= NEARLY

    if works_on(scans, 255 - new_scans) or works_on(255 - scans, new_scans):
        return Wrong(
            "scans prepared in two ways",
            f"{report} Your method is sound, but it does not prepare the new scans as it does "
            "those that it learns from.",
            credit=MOST,
        )
    if works_on(scans, new_scans, copies=20):
        return Wrong(
            "too little training",
            f"{report} It does far better with more steps. Thirty scans make few batches, and a "
            "new head has everything to learn.",
            credit=MOST,
        )
    is_sound = works_on(255 - scans, 255 - new_scans, copies=20)
    return Wrong("pretraining wasted", f"{report} {WASTED}", credit=SOME if is_sound else 0)


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of scans, vans and new_scans.")
    # Another office, with other scans and another rule, so that its vans cannot be looked up.
    scans, vans, new_scans, new_vans = scanned_letters(seed=1)
    chosen = vans_chosen(answer, scans, vans, new_scans)
    accuracy = np.mean(chosen == new_vans)
    report = f"It puts {accuracy:.0%} of the new scans in the right van."
    if accuracy >= TARGET:
        return f"{report} Thirty examples were enough."

    inverted = accuracy_on(answer, 255 - scans, vans, 255 - new_scans, new_vans)
    if inverted >= TARGET:
        raise Wrong(
            "wrong preprocessing",
            f"{report} Your method is sound, and passes on digits that look like those that "
            "LeNet was trained on. Do the scans?",
            credit=HALF,
        )
    if accuracy >= NEARLY:
        raise Wrong(
            "not accurate enough",
            f"{report} That is close. Are you using the last embedding, and is it still the one "
            "that you borrowed?",
            credit=SLIP,
        )
    # A ruined backbone scores no better for the right input, so compare the vans themselves.
    if np.mean(chosen == friends_vans(255 - scans, vans, 255 - new_scans)) >= TARGET:
        raise Wrong(
            "backbone overwritten",
            f"{report} The scans now suit LeNet, which is one fault mended. After your training, "
            "can it still read digits?",
            credit=HALF,
        )
    wasted = f"{report} {WASTED}"
    if np.mean(chosen == friends_vans(scans, vans, new_scans)) >= TARGET:
        raise Wrong("pretraining wasted", wasted)
    if max(accuracy, inverted) >= LEARNED:
        longer = accuracy_on(answer, scans.repeat(4, axis=0), vans.repeat(4), new_scans, new_vans)
        if max(accuracy, longer) >= FAIR:
            raise Wrong("pretraining wasted", wasted, credit=MOST)
        # A ruined backbone's accuracy is partly luck, so this is weak evidence of a mended input.
        credit = SOME if accuracy > inverted else MISUNDERSTANDING
        raise Wrong("pretraining wasted", wasted, credit=credit)
    if follows_the_digits(chosen, new_scans):
        raise Wrong(
            "rule not learned",
            f"{report} It reads the digits well, but sends them to the wrong vans. Only the 30 "
            "examples can tell it an office's rule.",
            credit=SOME,
        )
    raise hidden_fault(answer, report, scans, vans, new_scans, new_vans)

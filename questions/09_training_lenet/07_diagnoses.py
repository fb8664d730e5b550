"""Six sick runs

Each of these runs of the modern LeNet, on digits, has a different fault.

| run | what you see |
|:--|:--|
<<table>>

Give each run the word for its fault:

- `"labels"`: the labels do not belong to their images;
- `"leak"`: augmented copies were made first, and the validation set was then drawn from among them;
- `"overfitting"`: there are too few training images, and nothing else is wrong;
- `"rate"`: the learning rate is too large;
- `"scale"`: the pixels reach the first layer as 0 to 255;
- `"zeros"`: all the weights started at zero.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
SEEN = {
    "scale": "The very first loss is several hundred.",
    "labels": "It can learn one batch of 32 perfectly. On the whole training set, the loss settles at 2.30.",
    "rate": "The first loss is 2.5. A step later it is far higher, and then it settles near 2.3.",
    "zeros": "The first loss is 2.3026, whatever the seed. It cannot learn even one batch, at any learning rate.",
    "leak": "Training and validation accuracy are both nearly 100%. On new digits from the same source it gets 88%.",
    "overfitting": "Training accuracy reaches 100%, while validation accuracy stays at 88%.",
}
faults = vary(list(SEEN), lambda rng: rng.permutation(list(SEEN)).tolist())

ANSWER = dict(zip("abcdef", faults))
letter = {fault: run for run, fault in ANSWER.items()}
table = "\n".join(f"| {run} | {SEEN[fault]} |" for run, fault in ANSWER.items())

SOLUTION = """
diagnoses = {
    "a": "<<ANSWER["a"]>>",
    "b": "<<ANSWER["b"]>>",
    "c": "<<ANSWER["c"]>>",
    "d": "<<ANSWER["d"]>>",
    "e": "<<ANSWER["e"]>>",
    "f": "<<ANSWER["f"]>>",
}
"""

WHY = r"""
Ask *when* the trouble shows. Runs <<letter["scale"]>> and <<letter["zeros"]>> are wrong before any step: inputs 255 times too large
give scores 255 times too large, and zero weights give exactly $\ln 10$ and pass no gradient down.
Run <<letter["rate"]>> starts well, so the steps did the harm: they killed its ReLUs. Run <<letter["labels"]>> has sound machinery,
since it can learn a batch by heart, but finds no pattern to learn. Runs <<letter["leak"]>> and <<letter["overfitting"]>> are the same
network. Only <<letter["overfitting"]>> has a validation set that tells the truth.
"""

HINTS = [
    "Ask when each fault would first show: before any step, early on, or only at the end.",
    "A network can learn 32 images by heart, whatever their labels.",
]

MISTAKES = [
    Mistake(
        "too early for the rate",
        "The first loss is measured before any step, so no learning rate has touched it.",
        {letter["scale"]: "rate"},
    ),
    Mistake(
        "one batch was learned",
        "A network with that fault could not have learned even one batch.",
        {letter["labels"]: "zeros"},
    ),
    Mistake(
        "training did not succeed",
        "A network that overfits has a low training loss.",
        {letter["labels"]: "overfitting"},
    ),
    Mistake(
        "the start was healthy",
        "That fault would show in the very first loss.",
        {letter["rate"]: "scale"},
    ),
    Mistake(
        "the rise unexplained",
        "That would keep the loss near 2.3, but would not first send it far above.",
        {letter["rate"]: "labels"},
    ),
    Mistake(
        "validation fooled",
        "Overfitting alone shows on a sound validation set. Why does this one not show it?",
        {letter["leak"]: "overfitting"},
    ),
    Mistake(
        "validation was honest",
        "That fault would make the validation accuracy look too good.",
        {letter["overfitting"]: "leak"},
    ),
]
SIGNS = {
    "labels": "With wrong labels, the first loss is ordinary and one batch can be learned, but the whole set cannot.",
    "leak": "A leak spoils only the validation figure, which looks better than new digits do.",
    "overfitting": "A network that overfits trains well, and does worse on validation.",
    "rate": "With too large a rate, the start is healthy, the steps do the harm, and a smaller rate cures it.",
    "scale": "Pixels that are too large make the very first loss huge.",
    "zeros": "With zero weights, the first loss is the same for every seed, and nothing can be learned.",
}
OTHER_WORDS = {
    "labels": ["label", "wrong labels"],
    "leak": ["leakage", "leaks"],
    "overfitting": ["overfit", "over-fitting"],
    "rate": ["learning rate", "lr"],
    "scale": ["scaling"],
    "zeros": ["zero", "zeroes"],
}
RARER = [
    *(
        Mistake(
            f"not the signs of {fault}",
            f"{signs} That is not what this run shows.",
            {
                run: fault
                for run in ANSWER
                if ANSWER[run] != fault and all(m.like.get(run) != fault for m in MISTAKES)
            },
        )
        for fault, signs in SIGNS.items()
    ),
    *(
        Mistake(
            "another word for the fault",
            "That is the fault. Use the word from the list.",
            {letter[fault]: word},
            credit=DETAIL,
        )
        for fault, words in OTHER_WORDS.items()
        for word in words
    ),
]

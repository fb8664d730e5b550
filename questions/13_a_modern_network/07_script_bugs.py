"""Find three bugs in a script

This PyTorch loop runs without an error. `net` has batch normalisation and dropout, and ends in a
dense layer. `training` is a list of batches in a shuffled order, and the last line should save all
that is needed to use the network again.

```python
 1  <<opening[0]>>
 2  <<opening[1]>>
 3      for x, y in training:
 4          loss = cross_entropy(net(x)<<written(4, ".softmax(1)")>>, y)
 5          optimizer.zero_grad<<written(5, "", "()")>>
 6          loss.backward()
 7          optimizer.step()
 8      net.eval<<written(8, "", "()")>>
 9      with torch.no_grad():
10          print(accuracy(net, <<written(10, "training", "validation")>>))
11  torch.save(<<written(11, "dict(net.named_parameters())", "net.state_dict()")>>, "net.pt")
```

<<aim>>Three lines must be changed or moved. Give their numbers as a list.
"""

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
bugs = vary(
    [1, 4, 11],
    [[1, 5, 10], [4, 5, 8], [4, 5, 10], [4, 8, 10], [5, 8, 11], [5, 10, 11], [8, 10, 11]],
)
opening = ["for epoch in range(10):", "    net.train()"]
if 1 in bugs:
    opening = ["net.train()", opening[0]]
aim = (
    ""
    if bugs == [1, 4, 11]
    else "Each epoch should report how well it does on unseen images, which are in `validation`. "
)


def written(line, wrong, right=""):
    return wrong if line in bugs else right


ANSWER = bugs

REASONS = {
    1: """Line 1 must move inside the loop over epochs. (To move line 2 above it does the same, and passes.)
Line 8 switches to inference mode, and nothing switches
back, so nine epochs train with no dropout and with fixed statistics.""",
    4: """Line 4 gives probabilities to
a function that takes scores, so the softmax is applied twice and the gradients are weak.""",
    5: "Line 5 names the method without calling it, so every step adds to all the earlier gradients.",
    8: "Line 8 names the method without calling it, so the network is scored in training mode.",
    10: "Line 10 scores the images that were trained on, which cannot show overfitting.",
    11: """Line 11
saves the parameters without the running statistics: it should save `net.state_dict()`.""",
}
WHY = " ".join(REASONS[line] for line in bugs)

HINTS = [
    "Follow the script into its second epoch. Which mode is the network in?",
    "What does the loss take as its input? And what does inference need, besides parameters?",
]
if aim:
    HINTS.append("Is every method called, and is every line given the right data?")

INNOCENT = {
    5: "Gradients add in PyTorch, so they must be cleared. Any time before backward() will do.",
    8: "Scoring does need inference mode, so that line must stay. What should come after it?",
    9: "Scoring needs no gradients, and that line only saves memory.",
}
if 1 in bugs:
    INNOCENT[2] = "Moving either it or line 1 mends one bug, so there is no need to move both."
else:
    INNOCENT[8] = "Scoring does need inference mode, and the next epoch switches back."
MISSED = {
    1: ("mode bug missed", "One bug does no harm until the second epoch."),
    4: ("loss bug missed", "One bug makes every gradient wrong, from the first step."),
    5: ("clearing bug missed", "One bug spoils every gradient but the first."),
    8: ("scoring mode bug missed", "One bug makes the printed accuracy depend on chance."),
    10: ("scoring bug missed", "One bug makes the printed accuracy look too good."),
    11: ("saving bug missed", "One bug shows only when the network is used on another day."),
}


def credit_for(lines):
    """Each bug has a third, and each line beyond three cancels one."""
    surplus = max(0, len(lines) - len(bugs))
    found = len(lines & set(bugs)) - surplus
    # Line 8 is where the mode goes wrong, though it is not the line to change.
    if 1 in bugs and 8 in lines and (1 not in lines or surplus):
        found += 1 / 2
    return max(0, found) / len(bugs)


def judge(answer, rng):
    lines = set(as_array(list(answer) if isinstance(answer, set) else answer, (None,)).tolist())
    if not lines <= set(range(1, 12)):
        raise Wrong(None, "Give three line numbers, each from 1 to 11.")
    # Line 2 may move up, in place of line 1 moving down.
    if 1 in bugs and 2 in lines and 1 not in lines:
        lines = lines - {2} | {1}
    credit = credit_for(lines)
    if blamed := lines - set(ANSWER):
        line = min(blamed)
        reason = INNOCENT.get(line, "It does what the chapter's script does.")
        raise Wrong("a right line blamed", f"Line {line:g} is right. {reason}", credit=credit)
    if missed := set(ANSWER) - lines:
        raise Wrong(*MISSED[min(missed)], credit=credit)
    return "Those are the three. None of them would have raised an error."

"""Part marks: a slip keeps most of its points, and a blank or a copy none."""

import linecache
from dataclasses import replace

import numpy as np
import pytest

import cnnlab
from cnnlab.checks import Function, Mistake, Value, Wrong, check, draw
from cnnlab.checks.cases import reals
from cnnlab.checks.catalogue import bundled, load


def edited(name, old, new, seed=None):
    """A question's solution, with one change."""
    solution = load(name, seed).solution
    assert old in solution
    source = solution.replace(old, new)
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (0, None, source.splitlines(True), file)  # as a notebook does
    scope = {"np": np, "cnnlab": cnnlab}
    exec(compile(source, file, "exec"), scope)
    return scope[name]


def planes(rng):
    return [(reals(rng, n, n + 1),) for n in range(2, 6)]


def test_a_mistake_keeps_its_credit_and_by_default_nothing():
    mistakes = [Mistake("slip", "Why.", 8, credit=2 / 3), Mistake("other", "Why.", 9)]
    question = Value("v", 3, 7, mistakes=mistakes)
    assert [check(question, answer).points for answer in (7, 8, 9, 10, ...)] == [3, 2, 0, 0, 0]
    assert not check(question, 8)


@pytest.mark.parametrize("credit", [-0.1, 2, "half", float("nan")])
def test_a_credit_is_a_share(credit):
    for kind in (Mistake, Wrong):
        with pytest.raises(ValueError, match="from 0 to 1"):
            kind("slip", "Why.", credit=credit)


def test_each_part_carries_its_mistake_and_credit_for_a_grader():
    slip = Mistake("slip", "Why.", {"b": 5}, credit=0.5)
    result = check(Value("v", 3, dict(a=1, b=2, c=3), mistakes=[slip]), dict(a=1, b=5, c=9))
    assert result.parts == ((1, None), (0.5, "slip"), (0, None))
    assert (result.points, result.mistake) == (1.5, "slip")


@pytest.mark.parametrize("seed", [None, 1, 2])
@pytest.mark.parametrize(
    ("old", "new", "points"),
    [("j * sw", "j * sh", 2.25), ("-np.inf", "-1e9", 2.5), (".max(", ".mean(", 0.5)],
)
def test_a_slip_in_code_keeps_more_than_a_misunderstanding(old, new, points, seed):
    answer = edited("max_pool", old, new, seed)
    assert check(load("max_pool", seed).question, answer).points == points


def test_mending_one_of_two_bugs_earns_half():
    answer = edited("ragged_average", "mean(axis=(1, 2))", "sum(axis=(1, 2)) / size**2")
    assert check("ragged_average", answer).points == 1


@pytest.mark.parametrize("name", ["shift_examples", "false_alarms", "stripe_kernels"])
def test_two_examples_share_the_points(name):
    right = load(name).names["ANSWER"]
    for key in right:
        for wrong in (..., -np.ones(len(right[key]))):
            assert check(name, right | {key: wrong}).points == 1


@pytest.mark.parametrize(
    ("lines", "points"), [([1, 4, 11], 3), ([2, 4, 11], 3), ([1, 2, 4], 2), ([4, 5, 6], 1)]
)
def test_three_bugs_share_the_points_and_either_reordering_mends_the_first(lines, points):
    assert check("script_bugs", lines).points == points


def test_what_follows_from_one_wrong_part_keeps_its_points():
    answer = {"floor": [6, 9, 13], "ceiling": [6, 10, 14], "conv": 550, "dense": 7030}
    assert check("pooling_savings", answer).points == 1.5
    assert check("pooling_savings", answer | {"dense": 7031}).points == 1
    assert check("pooling_savings", answer | {"floor": "?"}).points == 0.5


def test_a_mistake_in_one_item_earns_its_credit_only_if_the_others_are_right():
    slip = Mistake("thrice", "Why.", lambda x: (3 * x, ...), credit=0.75)
    question = Function("f", 4, lambda x: (2 * x, x**2), planes, mistakes=[slip])
    assert check(question, lambda x: (3 * x, x**2)).points == 3
    assert check(question, lambda x: (3 * x, np.exp(x))).points == 0
    assert check(question, lambda x: (2 * x, np.exp(x))).points == 1.5


def test_a_pattern_keeps_its_credit():
    large = Mistake("fails when large", "Why.", only_when=lambda x: len(x) > 2, credit=0.75)
    question = Function("f", 4, lambda x: 2 * x, planes, mistakes=[large])
    result = check(question, lambda x: 2 * x if len(x) == 2 else x + 1)
    assert (result.mistake, result.points) == (large.name, 3)


def test_a_forbidden_call_and_the_books_answer_to_a_variant_earn_nothing():
    assert check("own_pool", lambda x: cnnlab.max_pool2d(x, 2)).points == 0
    result = check(draw("turned_weights", 1), edited("turned_weights", "", ""))
    assert (result.mistake, result.points) == ("the book's answer", 0)


def test_a_forgotten_stride_and_a_pooling_that_only_samples_are_named():
    unstrided = {"shape": (5, 6, 12), "jump": 4, "field": 12}
    assert {part.mistake for part in check("sliding_network", unstrided).parts} == {
        "a stride missed"
    }
    assert check("own_pool", lambda x: x[:, :, ::2, ::2]).mistake == "no maximum taken"


@pytest.mark.parametrize(
    ("old", "new", "mistake", "points"),
    [
        ("return out", "print(out)", "print for return", 2.5),
        ("return out", "print('pooled:', out)", "print for return", 2.5),
        ("return out", "return print(f'It is {out}.')", "print for return", 2.5),
        ("return out", "", "no return", 2.5),
        ("return out", "print(0)", "print for return", 0),
        ("return out", "print(cnnlab.max_pool2d(x, window, stride))", "calls cnnlab", 0),
        ("ndindex(height", "ndindex(hieght", "misspelt name", 2.5),
        ("np.zeros", "np.zeroes", "misspelt name", 2.5),
        ("x.shape[2]", "x.shpae[2]", "misspelt name", 2.5),
        ("// s", "/ s", "missing floor", 2.25),
        ("np.zeros", "zeros", "misspelt name", 2.5),
        ("(height, width)", "(math.floor(height), width)", "misspelt name", 2.5),
    ],
)
def test_a_small_fault_does_not_hide_the_work_under_it(old, new, mistake, points):
    result = check("max_pool", edited("max_pool", old, new))
    assert (result.mistake, result.points) == (mistake, points)


def test_a_small_fault_is_allowed_for_in_a_judged_function_but_not_in_the_books_answer():
    result = check("channel_dropout", edited("channel_dropout", "return ", "out = "))
    assert result.points == round(result.max_points * 5 / 6, 2)
    printing = edited("merged_kernel", "return kernel", "print(kernel)")
    assert check(draw("merged_kernel", 1), printing).points == 0


def test_an_unknown_mistake_earns_by_how_much_is_right_and_a_guess_nothing():
    question = Function("f", 6, lambda x: x[1:] ** 3, planes)
    three_cases_of_four = check(question, lambda x: x[1:] ** 3 + (len(x) == 5))
    assert three_cases_of_four.points == pytest.approx(6 * 3 / 4 * 3 / 4, abs=0.01)
    assert check(question, lambda x: np.exp(x[1:])).points == 0
    assert check(question, lambda x: np.ones(x[1:].shape)).points == 0
    assert check(Function("f", 6, lambda x: len(x) > 2, planes), lambda x: True).points == 0


def test_a_whole_attempt_keeps_a_third_even_if_it_raises_and_a_token_one_next_to_nothing():
    def token(x, window, stride, padding):
        return x[99]

    assert check("max_pool", edited("max_pool", "return out", "return out[99]")).points == 1
    assert check("max_pool", token).points < 0.05


def test_code_that_was_handed_out_is_no_attempt():
    assert check("col2im", edited("col2im", "return ", "return {}[0] + ")).points == 0


def test_none_on_some_cases_does_not_hide_the_others():
    result = check(Function("f", 4, np.exp, planes), lambda x: np.exp(x) if len(x) < 5 else None)
    assert result.points == 2.25 and "returns None" in result.message


def test_a_changed_argument_is_not_charged_on_top_of_another_fault():
    def in_place(x):
        x *= 3
        return x

    thrice = Mistake("thrice", "Why.", lambda x: 3 * x, credit=0.5)
    assert check(Function("f", 4, lambda x: 2 * x, planes, mistakes=[thrice]), in_place).points == 2
    assert check(Function("f", 4, lambda x: 3 * x, planes), in_place).points == 3


@pytest.mark.parametrize(
    ("expected", "answer", "points"),
    [
        (1516, "1,516", 5),
        (1516, (1, 516), 5),
        (1516, (1, 517), 0),
        (156, [156], 5),
        ((6, 9), "(6, 9)", 5),
        (0.25, 25, 5),
        (0.25, "25%", 5),
        (3, 300, 0),
        ({"max": 1, "average": 2}, (1, 2), 6),
        ({"max": 1, "average": 2}, {"avg": 2, "Max": 1}, 3),
        ((16, 6, 10), "16x6x10", 5),
        (0.5625, "9/16", 5),
        (700, "700 Hz", 5),
        (5, 5 + 3e-16j, 5),
        (5, 5 + 3j, 0),
        ([4, 14], [4, 13], 3),
        ({"max": 1, "average": 2}, {"max": 1}, 3),
        ([[1, 2], [3, 4]], [[1, 2], [..., ...]], 3),
        ([[1, 2, 3], [4, 5, 6]], [[1, 2, 3], [4, 7, 9]], 4),
        ([0, 0, 0, 1, 1], [1, 1, 1, 1, 1], 0),
    ],
)
def test_a_value_in_another_form_or_partly_right(expected, answer, points):
    assert check(Value("v", 6, expected), answer).points == points


def test_a_judged_part_that_is_left_out_costs_only_its_share():
    right = load("shift_examples").names["ANSWER"]
    assert check("shift_examples", {"noticed": right["noticed"]}).points == 1
    assert check("stripe_kernels", list(load("stripe_kernels").names["ANSWER"].values()))


def test_a_stray_half_in_an_average_is_not_a_missing_floor():
    answer = {"max": [[5, -1], [2, 6]], "average": [[2, -3], [0.5, 3]]}
    assert check("pooling_by_hand", answer).mistake == "slip in one number"


def test_a_misplaced_line_is_a_slip():
    answer = edited("trace_network", "    return (depth", "        return (depth")
    assert check("trace_network", answer).points == 2.25


def test_a_named_mistakes_credit_is_final():
    def large_ones_wrong(x):
        return x**3 if len(x) < 5 else x + 1

    mistakes = [Mistake("named", "Why.", large_ones_wrong, credit=0.25)]
    question = Function("f", 4, lambda x: x**3, planes, mistakes=mistakes)
    unnamed = check(replace(question, mistakes=()), large_ones_wrong).points
    assert check(question, large_ones_wrong).points == 1 < unnamed


def test_each_broken_rule_of_a_design_costs_its_share():
    halve = [("conv", 8, 3, 2, 1), ("relu",)]
    keep = [("conv", 8, 3, 1, 1), ("relu",)]
    head = [("dense", 10)]
    assert check("budget_network", halve * 4 + head).points == 2
    assert check("budget_network", keep + halve * 4 + head).points == 1.33
    assert check("budget_network", keep + head).points < 0.5
    assert check("colour_edge_filter", np.zeros((3, 1, 2))).points == 0


def test_costs_that_follow_from_a_wrong_shape_keep_most_of_their_points():
    head = (20 * 5 * 7 + 1) * 5  # pool2 was rounded up
    answer = load("network_costs").names["ANSWER"] | {
        "parameters": 912 + 2180 + head,
        "connections": 912 * 36 * 52 + 2180 * 9 * 13 + head,
    }
    assert check("network_costs", answer).points == 2.75


def lenet_on(subsample, old="", new=""):
    answer = edited("my_lenet5", old, new)
    answer.__globals__.update(table_conv=edited("table_conv", "", ""), subsample=subsample)
    return answer


@pytest.mark.parametrize(
    "subsample",
    [edited("subsample", "+ bias", "+ 0 * bias"), lambda *_: 1 / 0, lambda *_: None],
)
def test_a_fault_in_an_earlier_answer_is_named_and_not_charged_again(subsample):
    answer = lenet_on(subsample)
    result = check("my_lenet5", answer)
    assert (result.mistake, result.points) == ("inherited fault", 4)
    assert "your subsample first" in result.message
    assert answer.__globals__["subsample"] is subsample

    result = check("my_lenet5", lenet_on(subsample, ".sum(axis=1)", ".mean(axis=1)"))
    assert (result.mistake, result.points) == ("mean for sum", 3.33)


def test_only_a_public_solution_stands_in_for_an_earlier_answer():
    needed = {name for question in bundled() for name in load(question.id).needs}
    assert needed and not any(load(name).varies for name in needed)


def test_a_formulas_letter_and_a_missing_pair_of_brackets_are_small_faults():
    assert check("max_pool", edited("max_pool", "= stride", "= S")).points == 2.5
    assert check("colour_edge_filter", np.squeeze(load("colour_edge_filter").names["ANSWER"]))

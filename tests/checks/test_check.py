"""`check` itself, on questions of the kind that a teacher writes."""

import runpy
import shutil
import subprocess
import sys
import warnings
from collections import namedtuple
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cnnlab
from cnnlab.checks import (
    Design,
    Function,
    Mistake,
    Value,
    Wrong,
    as_array,
    check,
    hint,
    private_seed,
    score_card,
    watch,
)
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.exercise import read_exercise


def planes(rng):
    yield from [(reals(rng, 5, 4),), (integers(rng, 2, 3),), (reals(rng, 3, 3),)]


DOUBLE = Function("double", 2, lambda x: 2 * x, planes, forbidden=["relu"], hints=["one", "two"])


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        (156, 156.0),
        (156, np.uint8(156)),
        ((3, 4), [3, 4]),
        ((3, 4), np.array([3.0, 4.0])),
        (1 / 3, Fraction(1, 3)),
        (0.1, np.float32(0.1)),
        ("b", " B "),
        (False, np.False_),
        ({"a", "c"}, ["C", "a"]),
        (["a", (1, 2)], ("A", [1, 2])),
        (np.array(["x", "y"]), ["x", "y"]),
        (None, None),
    ],
)
def test_any_way_of_writing_a_value_passes(expected, answer):
    assert check(Value("v", 1, expected), answer).points == 1


@pytest.mark.parametrize(
    ("expected", "answer", "said"),
    [
        (122_304, 122_305, "That is close"),
        (122_304, 122_415, "not the answer"),
        (122_304, (122, 304), "two numbers"),
        (156, "157", "yours is text"),
        (156, [157], "a single number"),
        (7, 7.5, "whole number"),
        (7, float("nan"), "whole number"),
        (0, None, "yours is None"),
        ((3, 4), (3, 5), "1 of your 2 numbers is wrong"),
        ((3, 4), (3, ...), "still `...`"),
        ([[1, 2], [3, 4]], [[1, 2]], "not the right size"),
        ([[1, 2], [3, 4]], [[1, 2], [3]], "nested lists"),
        ({"a", "c"}, {"a"}, "not the answer"),
        ({"a": 1}, 1, "a dict with the keys 'a'"),
        ({"a": 1}, {"a": 2, "b": 1}, "Not asked for: 'b'"),
    ],
)
def test_a_wrong_value_is_explained(expected, answer, said):
    result = check(Value("v", 1, expected), answer)
    assert not result and said in result.message


ANYTHING = st.recursive(
    st.none() | st.just(...) | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ANYTHING, st.sampled_from([5, 0.5, "a", (1, 2), [[1], [2]], {"a": 1, "b": (1, 2)}, {1}]))
def test_no_answer_makes_the_checker_raise(answer, expected):
    for question, submitted in (Value("v", 1, expected), answer), (DOUBLE, lambda x: answer):
        result = check(question, submitted)
        assert 0 <= float(repr(result)) <= 1 and result._repr_html_() and str(result)


def test_the_parts_of_a_dict_share_the_points():
    question = Value("v", 3, {"a": 1, "b": 987, "c": 3}, mistakes=[Mistake("m", "Why.", {"b": 0})])
    result = check(question, {"a": 1, "b": 0, "c": ...})
    assert (repr(result), result.verdict, bool(result)) == ("1", "partly right: m", False)
    assert result.message == "b: Why.\nc: Not answered yet."
    assert "987" not in result._repr_html_()


def test_a_value_that_two_slips_give_is_blamed_on_neither_alone():
    slips = [Mistake("m", "One.", {"a": 5, "b": 6}), Mistake("n", "Other.", {"a": 5, "b": 7})]
    question = Value("v", 2, {"a": 1, "b": 2}, mistakes=slips)
    unsure = check(question, {"a": 5, "b": 2})
    assert unsure.mistake == "m, or n" and "One." in unsure.message and "Other." in unsure.message
    assert check(question, {"a": 5, "b": 7}).message == "a: Other.\nb: Other."


def test_a_crash_is_named_only_by_a_mistake_that_crashes_on_the_same_sizes():
    turned = Mistake("turned", "Why.", lambda x: x + x.T)
    question = Function(
        "f", 1, lambda x: 2 * x, lambda rng: [(np.ones((2, 3)),)], mistakes=[turned]
    )
    assert check(question, lambda x: x.T + x).mistake == "turned"
    assert check(question, lambda x: x + x[:, :2]).mistake is None


def stub(x):
    """A docstring."""
    ...


def unwritten(x):
    raise NotImplementedError


@pytest.mark.parametrize("answer", [..., stub, unwritten, lambda x: ...])
def test_a_stub_is_not_attempted(answer):
    result = check(DOUBLE, answer)
    assert (repr(result), result.attempted, result.mistake) == ("0", False, None)


def forgets_to_return(x):
    x = 2 * x


def in_place(x):
    x *= 2
    return x


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (forgets_to_return, "no return"),
        (lambda x: print(2 * x), "print for return"),
        (in_place, "input modified in place"),
        (lambda x: (2 * x).astype(int), "whole numbers only"),
        (lambda x: np.add(x, x, out=np.zeros(x.shape, int)), "whole numbers only"),
        (np.ones((2, 3)), "not a function"),
        (lambda x, f=cnnlab.relu: 2 * (f(x) - f(-x)), "calls cnnlab"),
        (lambda x: cnnlab.nn.ReLU().forward(x), "calls cnnlab"),
    ],
)
def test_mistakes_that_any_function_can_make(answer, mistake):
    result = check(DOUBLE, answer)
    assert not result and result.mistake == mistake


def test_other_parts_of_cnnlab_may_be_used():
    assert check(DOUBLE, lambda x: x * cnnlab.output_size(4, 3))


def test_only_what_is_declared_is_forbidden():
    assert check(Function("f", 1, cnnlab.relu, planes), cnnlab.relu)
    question = Function("f", 1, cnnlab.relu, planes, forbidden=["relu"])
    assert check(question, cnnlab.relu).mistake == "calls cnnlab"

    def relu(x):
        return x.clip(0)

    assert check(question, relu), "a learner's own function may have a forbidden name"


class Wrapper:
    def forward(self, x):
        return cnnlab.conv2d(x, [[2]])


def through_a_layer(x):
    model = cnnlab.nn.Sequential([cnnlab.nn.Conv(1, 1)], (1, *x.shape))
    return model.forward(x[None, None])


def through_scipy(x):
    from scipy.signal import correlate2d

    return correlate2d(x, [[2]])


def imports_scipy(x):
    import scipy.signal

    return 2 * x if scipy.signal else None


@pytest.mark.parametrize(
    ("forbidden", "answer", "mistake"),
    [
        ("conv2d", Wrapper().forward, "calls cnnlab"),
        ("cnnlab.conv2d", through_a_layer, "calls cnnlab"),
        ("Sequential.forward", through_a_layer, "calls cnnlab"),
        ("scipy.signal", imports_scipy, None),
        ("scipy.signal", through_scipy, "calls scipy"),
        ("correlate2d", through_scipy, "calls scipy"),
        ("conv2d", through_scipy, None),
        ("ndarray.sum", lambda x: np.stack([x, x]).sum(axis=0), "calls numpy"),
        ("numpy.pad", lambda x: 2 * np.pad(x, 0), "calls numpy"),
        ("enumerate", lambda x: 2 * np.pad(x, 0), None),
        ("conv2d", lambda x: 2 * x if x.size else cnnlab.conv2d(x, [[2]]), None),
    ],
)
def test_a_forbidden_name_is_enforced_on_what_runs(forbidden, answer, mistake):
    result = check(replace(DOUBLE, forbidden=[forbidden]), answer)
    assert (result.mistake, result.points) == (mistake, 0 if mistake else 2)


def test_printing_a_result_gives_its_feedback_and_repr_its_points():
    result = check("c1_parameters", 150)
    assert result.mistake in str(result) and result.message in str(result)
    assert float(repr(result)) == result.points
    assert str(check("c1_parameters", 156)) == "Correct, 1 of 1 point."


def test_an_edit_that_matches_nothing_raises(tmp_path):
    script = tmp_path / "01_twice.py"
    script.write_text(
        """\
"Twice"
from cnnlab.checks import Mistake
POINTS = DIFFICULTY = 1
WHY = ""
HINTS = []
def twice(x):
    return 2 * x
def cases(rng):
    yield (1,)
RARER = [Mistake("thrice", "Why.", {"x * 2": "x * 3"})]
""",
        "utf-8",
    )
    with pytest.raises(ValueError, match="'thrice' edits 'x . 2'"):
        read_exercise(script)


def test_the_smallest_failure_is_drawn_with_its_wrong_cells_marked():
    def last_cell_wrong(x):
        out = 2 * x
        out[-1, -1] = 777
        return out

    result = check(DOUBLE, last_cell_wrong)
    html = result._repr_html_()
    assert "x, shape (2, 3)" in html and "expected, shape (2, 3)" in html
    assert html.count("font-weight:bold") == 1 and "777" in html
    assert not any(map(str.isdigit, result.message)), "a grader passes the message on"


def test_a_mistake_in_one_part_is_named_whatever_the_others_hold():
    Pair = namedtuple("Pair", "twice square")
    thrice = Mistake("thrice", "Why.", lambda x: (3 * x, ...))
    question = Function("f", 1, lambda x: Pair(2 * x, x**2), planes, mistakes=[thrice])
    assert check(question, lambda x: [3 * x, x]).mistake == "thrice"
    result = check(question, lambda x: (2 * x, x))
    assert result.mistake is None and result.message.startswith("Item [1] (square) of")


def test_a_mistake_is_not_named_if_any_result_speaks_against_it():
    question = Function("f", 1, abs, planes, mistakes=[Mistake("kept", "Why.", lambda x: x)])
    assert check(question, lambda x: x).message == "Why."
    assert check(question, lambda x: x[:3]).mistake is None


def test_an_empty_result_is_called_empty():
    assert "is empty" in check(DOUBLE, lambda x: 2 * x[0:-0]).message


def test_arrays_inside_an_argument_are_drawn():
    question = Function("f", 1, lambda layers: 0, lambda rng: [([(np.eye(2), np.ones(2))],)])
    assert "layers[0][1], shape (2,)" in check(question, len)._repr_html_()


def test_an_exception_points_at_the_learners_own_line():
    def helper(x):
        return np.stack([x, x[0]])

    message = check(DOUBLE, lambda x: helper(x)).message
    assert "ValueError" in message and "in helper: return np.stack([x, x[0]])" in message


def test_prints_and_warnings_cost_nothing_and_do_not_escape(capsys):
    def noisy(x):
        print("x" * 10**6)
        print("careful", file=sys.stderr)
        return 2 * x

    assert check(DOUBLE, noisy)
    assert capsys.readouterr() == ("", "")
    html = check(DOUBLE, lambda x: noisy(x) + 1)._repr_html_()
    assert "xxxx" in html and len(html) < 20_000


def test_a_judges_own_arithmetic_does_not_warn():
    def judge(answer, rng):
        raise Wrong(None, f"{as_array(answer, ()) * 1e300}")

    with warnings.catch_warnings(action="error"):
        assert check(Design("d", 1, judge), 1e300).message == "inf"


def test_a_learners_text_stays_text():
    def answer(x):
        print("<script>")
        raise ValueError("<script>")

    results = check(DOUBLE, answer), check(DOUBLE, lambda x: "<script>")
    for shown in (*results, check(Value("<script>", 1, {"a": 1}), {"<script>": 1}), score_card()):
        assert "<script>" not in shown._repr_html_()


@pytest.mark.parametrize("error", [TimeoutError, MemoryError, ChildProcessError, SystemExit])
def test_a_fatal_error_ends_the_check(error):
    calls = []

    def answer(x):
        calls.append(x)
        raise error

    assert (check(DOUBLE, answer).points, len(calls)) == (0, 1)


def test_an_interrupt_still_stops_an_endless_answer():
    def answer(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(DOUBLE, answer)
    assert sys.getprofile() is None


def test_remembering_the_public_cases_earns_nothing_under_a_private_seed():
    seen = {}
    assert check(DOUBLE, lambda x: seen.setdefault(x.shape, 2 * x))
    with private_seed(123):
        assert not check(DOUBLE, lambda x: seen[x.shape])
    assert check(DOUBLE, lambda x: seen[x.shape])


def test_watch_works_when_copied_away_from_the_package(tmp_path):
    copy = tmp_path / "copy.py"
    shutil.copy(watch.__file__, copy)
    with runpy.run_path(copy)["library_calls"]() as paths:
        cnnlab.conv2d([[1]], [[1]])
    assert watch.first_forbidden(paths, ["cnnlab.conv2d"])


@pytest.mark.parametrize(
    ("question", "answer", "error", "said"),
    [
        ("c1_parameter", 1, ValueError, "Did you mean 'c1_parameters'"),
        (156, "c1_parameters", TypeError, "comes first"),
        (Function("f", 1, abs, lambda rng: []), abs, ValueError, "tuples"),
        (Function("f", 1, abs, lambda rng: [np.ones(2)]), abs, ValueError, "tuples"),
        (replace(DOUBLE, forbidden="relu"), abs, TypeError, "a list of names"),
        (Design("d", 1, lambda answer, rng: False), 1, TypeError, "must return a sentence"),
    ],
)
def test_a_faulty_question_raises_rather_than_marks(question, answer, error, said):
    with pytest.raises(error, match=said):
        check(question, answer)


def test_hints_come_one_at_a_time():
    question = Value("hinted", 1, 1, hints=["First.", "Second."])
    assert repr(hint(question)) == "1. First.\nRun this again for another."
    for _ in range(2):
        assert repr(hint(question)) == "1. First.\n2. Second.\nThere are no more."


def test_the_score_card_has_the_latest_mark_and_the_unchecked_questions():
    code = """
from cnnlab.checks import check, score_card
check("c1_parameters", 156), check("c1_parameters", 150), check("signal_by_hand", [0, 12, -3, 14])
print(score_card(7))
"""
    card = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    lines = [" ".join(line.split()) for line in card.splitlines()]
    assert lines[0] == "7.1 c1_parameters 0.5 / 1 partly right: bias left out of the count"
    assert lines[1] == "7.2 lenet_parameters 0 / 3 not checked"
    assert lines[-1].startswith("Total: 0.5 of ")


def test_a_list_that_holds_itself_is_simply_wrong():
    def holds_itself(x):
        kept = []
        kept += [kept, kept, kept]
        return kept

    assert "holds itself" in check(DOUBLE, holds_itself).message

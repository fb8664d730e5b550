"""Every question of the book against its trial answers, written apart from its solution."""

import ast
import json
import re
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import cnnlab
from cnnlab.checks import Value, catalogue, check, private_seed, slips
from cnnlab.checks.catalogue import load
from cnnlab.checks.compare import same
from cnnlab.checks.form import id_of

SCRIPTS = catalogue.scripts()
SEEDS = (0, 1, 2**70)
RELEASED = json.loads(Path(__file__).with_name("released.json").read_text("utf-8"))
TABLES = slips._OF_ARRAYS, slips._OF_RESULTS, slips._OF_TUPLES, slips._ERRORS.values()
GENERAL = {slip.name for table in TABLES for slip in table} | {
    "rows and columns swapped",
    "wrong shape",
}


def trial_function(exercise):
    """The function of tests/checks/trials that gives its (right, wrong) answers, if any."""
    module = f"checks.trials.set_{catalogue.script(exercise.id).parent.name}"
    return find_spec(module) and getattr(import_module(module), f"try_{exercise.id}", None)


def each(*defining, or_tried=False):
    """Each question whose script defines one of these names, or else that has trial answers."""
    found = [(path, load(id_of(path))) for path in SCRIPTS]
    return pytest.mark.parametrize(
        "exercise",
        [
            pytest.param(exercise, id=f"{path.parent.name}-{exercise.id}")
            for path, exercise in found
            if exercise.names.keys() & defining or (or_tried and trial_function(exercise))
        ],
    )


@cache
def trials(exercise):
    return trial_function(exercise)(exercise.names)


def allowing_scipy(exercise):
    """SciPy makes an independent trial answer, though a learner may not use it."""
    if isinstance(exercise.question, Value):
        return exercise.question
    others = [name for name in exercise.question.forbidden if not name.startswith("scipy")]
    return replace(exercise.question, forbidden=others)


def test_no_two_questions_share_an_id_or_a_number():
    for label in (id_of, catalogue.number):
        assert Counter(map(label, SCRIPTS)).most_common(1)[0][1] == 1


def test_a_released_question_keeps_its_id_points_and_answer():
    scope = {"np": np, "cnnlab": cnnlab}
    exec("from numpy.lib.stride_tricks import sliding_window_view", scope)
    for name, released in RELEASED.items():
        exercise = load(name)
        assert catalogue.number(catalogue.script(name)) == released["number"]
        assert exercise.points == released["points"]
        if "answer" in released:
            exec(released["answer"], scope)
            result = check(name, scope[name])
            assert result, (name, result.message)


@each("HINTS")
def test_a_question_has_hints_and_survives_rubbish(exercise):
    assert len(exercise.question.hints) >= 2
    assert not check(exercise.id, ...).attempted
    rubbish = [None, "", "text", -1e300, 10**400, [], {}, [[71, 72], [73]], [..., -77], object()]
    rubbish += [np.full((3, 3), np.nan), {"kernel": "a", "bias": None}, np, [("conv",)]]
    rubbish += [lambda *_: "text", lambda *_: [], lambda *_: {}, lambda *_: 1 / 0, lambda: 0]
    for answer in rubbish:
        result = check(exercise.id, answer)
        assert result.points == 0, answer
        assert result.message and result._repr_html_()


@each("cases", "judge", or_tried=True)
def test_right_answers_pass(exercise):
    right, _ = trials(exercise)
    assert right
    for answer in right:
        for seed in SEEDS:
            with private_seed(seed):
                result = check(allowing_scipy(exercise), answer)
            assert result, result.message


@each("cases", "judge", or_tried=True)
def test_wrong_answers_fail_and_are_named(exercise):
    _, wrong = trials(exercise)
    assert wrong or isinstance(exercise.question, Value)
    for number, (answer, mistake) in enumerate(wrong):
        question = exercise.question if mistake == "calls scipy" else allowing_scipy(exercise)
        result = check(question, answer)
        # None: no name of the question's own, though a slip that any question allows may be seen.
        allowed = {mistake} if mistake else {None, *GENERAL}
        assert not result and result.mistake in allowed, (number, result.mistake, result.message)
        assert result.points == 0 or not str(mistake).startswith("calls ")
        with private_seed(SEEDS[-1]):
            assert not check(question, answer), number


@each("cases", "judge")
def test_each_known_mistake_has_an_example(exercise):
    tree = ast.parse(catalogue.script(exercise.id).read_bytes())
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and n.args]
    raised = [call.args[0] for call in calls if ast.unparse(call.func) == "Wrong"]
    named = {node.value for node in raised if isinstance(node, ast.Constant)} - {None}
    named |= {mistake.name for mistake in exercise.names.get("MISTAKES", []) if mistake.like}
    assert named <= {mistake for _, mistake in trials(exercise)[1]}


def making(mistake, reference):
    """An answer that makes this mistake, and is right in any part that it leaves open."""

    def answer(*case):
        result = mistake.like(*deepcopy(case))
        if isinstance(result, tuple) and any(part is ... for part in result):
            return tuple(b if a is ... else a for a, b in zip(result, reference(*case)))
        return result

    return answer


@each("cases")
def test_each_rarer_mistake_in_code_is_refused_and_told_from_the_others(exercise):
    question = replace(exercise.question, forbidden=())
    rarer = question.mistakes[len(exercise.names["MISTAKES"]) :]
    for number, mistake in enumerate(mistake for mistake in rarer if mistake.like):
        result = check(question, making(mistake, question.reference))
        assert not result and result.mistake == mistake.name, (number, result.message)


@each("cases")
def test_each_pattern_is_seen_in_an_answer_that_fails_just_those_cases(exercise):
    question = replace(exercise.question, forbidden=())
    for pattern in (mistake for mistake in question.mistakes if mistake.only_when):

        def answer(*case, pattern=pattern):
            return "wrong" if pattern.only_when(*case) else question.reference(*case)

        result = check(question, answer)
        assert result.mistake == pattern.name and "not the cause" in result.message


@each("cases")
def test_an_answer_that_does_no_work_earns_nothing(exercise):
    question = replace(exercise.question, forbidden=())

    def zeros(*case):
        result = question.reference(*case)
        return tuple(map(np.zeros_like, result)) if isinstance(result, tuple) else 0 * result

    for number, answer in enumerate([zeros, lambda *case: 0, lambda first, *rest: first]):
        result = check(question, answer)
        assert result.points == 0, (number, result.mistake)


@each("IMAGE")
def test_an_output_in_the_images_own_type_is_refused(exercise):
    question = replace(exercise.question, forbidden=())
    arguments = re.search(r"\((.*)\)", exercise.stub)[1].split(", ")
    position = arguments.index(exercise.names["IMAGE"])

    def answer(*case):
        result = question.reference(*case)
        if isinstance(result, tuple):
            return result[0].astype(case[position].dtype), *result[1:]
        return result.astype(case[position].dtype)

    result = check(question, answer)
    assert result.mistake == "fails on integer images" and 0 < result.points < result.max_points


def leaks(value, text):
    """Is a number of the answer, too large to be there by chance, in this text?"""
    found = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,_](?=\d{3})", "", text))
    parts = value.values() if isinstance(value, dict) else [value]
    secrets = {abs(part) for part in parts if isinstance(part, int | float)}
    return any(float(number) in secrets and float(number) > 20 for number in found)


@pytest.mark.parametrize("text", ["The answer is 156.", "(156)", "=1,516!", "156.0", "1_516"])
def test_the_search_for_leaks_finds_them(text):
    assert leaks({"C1": 156, "C3": 1516}, text)
    assert not leaks(156, "1560 or 15.6")


@each("ANSWER")
def test_wrong_values_are_named_without_giving_the_right_one(exercise):
    answer = exercise.names["ANSWER"]
    secret = answer if isinstance(exercise.question, Value) else None
    assert not leaks(secret, " ".join(exercise.question.hints))
    for mistake in getattr(exercise.question, "mistakes", []):
        for key in mistake.like if isinstance(answer, dict) else [None]:
            given = mistake.like if key is None else answer | {key: mistake.like[key]}
            result = check(exercise.id, given)
            if result and any(rare is mistake for rare in exercise.names.get("RARER", [])):
                continue  # with these numbers, the slip does not show in this part
            if key is not None and same(answer[key], mistake.like[key]):
                continue
            assert not result and mistake.name in result.mistake.split(", or ")
            assert not leaks(secret, result.message)

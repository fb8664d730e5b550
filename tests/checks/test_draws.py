"""Questions whose numbers vary."""

import json
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import cnnlab
from cnnlab.checks import Function, Value, catalogue, form, score_card, seeds
from cnnlab.checks.cases import generator
from cnnlab.checks.catalogue import load
from cnnlab.checks.compare import same
from cnnlab.checks.form import id_of
from cnnlab.checks.marking import mark
from cnnlab.checks.slips import BOOK_ANSWER

BOOK = {path: load(id_of(path)) for path in catalogue.scripts()}
VARYING = [
    pytest.param(exercise.id, id=f"{path.parent.name}-{exercise.id}")
    for path, exercise in BOOK.items()
    if exercise.varies
]


def solved(exercise):
    scope = {"np": np, "cnnlab": cnnlab, "sliding_window_view": sliding_window_view}
    for name in exercise.names.get("NEEDS", []):
        exec(load(name).solution, scope)
    exec(exercise.solution, scope)
    return scope[exercise.id]


def wrong_answers(exercise):
    """Each main mistake's name, and an answer that makes only that mistake."""
    question = exercise.question
    for mistake in exercise.names.get("MISTAKES", []):
        if isinstance(question, Value) and isinstance(right := question.expected, dict):
            for key, like in mistake.like.items():
                if not same(right[key], like, question.tolerance):
                    yield mistake.name, right | {key: like}
        elif isinstance(question, Value):
            yield mistake.name, mistake.like
        elif mistake.like:
            yield mistake.name, completed(mistake.like, question.reference)


def completed(like, reference):
    def answer(*case):
        result = like(*case)
        if not isinstance(result, tuple):
            return result
        return tuple(b if a is ... else a for a, b in zip(result, reference(*case)))

    return answer


@pytest.mark.parametrize("name", VARYING)
def test_in_100_draws_the_solution_is_right_and_each_mistake_is_named(name):
    book, seen = load(name), set()
    for seed in map(seeds.with_edition, range(100)):
        exercise = load(name, seed)
        if (
            key := (exercise.wording, exercise.stub)
        ) in seen:  # marking it again would show nothing new
            continue
        seen.add(key)
        assert key != (book.wording, book.stub)
        unfilled = r"<<|>>|np\.(int|float)\d+\(|array\(\["
        assert not re.search(unfilled, exercise.wording + exercise.why)
        question = exercise.question
        result = mark(question, solved(exercise))
        assert result, (seed, result.message)
        copied = mark(question, solved(book))
        assert copied.points == 0, (seed, copied.mistake)
        # These go through cnnlab's operators, as only a learner's answer may not.
        if isinstance(question, Function):
            question = replace(question, forbidden=())
        for mistake, answer in wrong_answers(exercise):
            result = mark(question, answer)
            if mistake == "tie given to the wrong one" and result:  # one of the two is the rule
                continue
            names = result.mistake.split(", or ")
            assert not result and {mistake, BOOK_ANSWER.name} & set(names), (seed, result.message)


@pytest.mark.parametrize("chapter", range(1, 9))
def test_every_numeric_question_and_a_coding_question_varies(chapter):
    exercise = [BOOK[path] for path in catalogue.scripts(chapter)]
    assert all(each.varies for each in exercise if "ANSWER" in each.names)
    assert any(each.varies for each in exercise if isinstance(each.question, Function))


@pytest.mark.parametrize("chapter", [*range(1, 9), *range(12, 17), "A"])
def test_the_public_solutions_can_never_earn_30_percent(chapter):
    """The test above shows that they earn nothing on a question that varies."""
    exercises = [BOOK[path] for path in catalogue.scripts(chapter) if BOOK[path].question]
    unchanged = sum(each.points for each in exercises if not each.varies)
    assert unchanged < 0.3 * sum(each.points for each in exercises)


def test_a_seed_gives_the_same_draw_and_another_seed_another():
    assert load("output_sizes", 2**100).wording == load("output_sizes", 2**100).wording
    assert len({load("output_sizes", seed).wording for seed in range(20)}) == 20


def drawn_numbers(name, monkeypatch):
    """A checksum of all that `vary` chose, in the draws that were kept and those that were not."""
    chosen = []
    edition = load(name).varies_since
    vary = form.vary

    def recording_vary(book, options):
        value = vary(book, options)
        if form._draw.get().rng:
            chosen.append(
                re.sub(r" at 0x\w+|\*\*|\s", "", repr(np.asarray(value, object).tolist()))
            )
        return value

    with monkeypatch.context() as patch:
        patch.setattr(form, "vary", recording_vary)
        for seed in (*range(8), 2**100):
            load(name, seed if edition == 1 else f"{edition}-{seed}")
    return zlib.crc32(repr(chosen).encode())


def test_a_seed_gives_the_draw_that_it_gave_when_released(monkeypatch):
    """A private variant stores only its seed, so another draw would mark the wrong question."""
    released = json.loads(Path(__file__).with_name("released_draws.json").read_text("utf-8"))
    assert {name: drawn_numbers(name, monkeypatch) for name in released} == released
    assert set(released) == {each.id for each in BOOK.values() if each.varies}


def test_a_question_that_began_to_vary_later_is_the_books_for_an_older_seed():
    for book in BOOK.values():
        if book.varies_since > 1:
            assert load(book.id, 2**60) is book
    assert load("output_sizes", "2-7").wording == load("output_sizes", 7).wording


@pytest.mark.parametrize(
    ("seed", "said"), [("9-1", "Upgrade"), ("2-", "A seed is"), (-1, "A seed")]
)
def test_a_seed_that_cannot_be_read_is_refused(seed, said):
    with pytest.raises(ValueError, match=said):
        load("output_sizes", seed)


def test_after_practice_check_and_hint_are_still_for_the_books_question():
    partly_right = np.array(load("3.1").names["ANSWER"])
    partly_right[0, 0] += 1
    before = cnnlab.check("3.1", partly_right)
    drawn = cnnlab.practice(3.1, seed=1).exercise.names["ANSWER"]
    assert cnnlab.check("3.1", partly_right) == before
    assert score_card(3).rows[0].verdict == before.verdict
    assert cnnlab.practice.check(drawn) and not cnnlab.check("3.1", drawn)
    assert cnnlab.practice.check(load("3.1").names["ANSWER"]).mistake == BOOK_ANSWER.name
    cnnlab.practice("signal_by_hand", seed=1)
    assert cnnlab.hint("signal_by_hand").given[0] == load("signal_by_hand").question.hints[0]


@pytest.mark.parametrize(
    "name", [each.id for each in BOOK.values() if hasattr(each.names.get("axes"), "usual")]
)
def test_the_first_hint_turns_the_books_solution_into_that_of_a_draw(name):
    book = load(name)
    arguments = re.search(r"\((.*)\)", book.stub)[1]
    for seed in map(seeds.with_edition, range(8)):
        question = load(name, seed).question
        first_lines = re.findall(r"\w+ = \w+\.transpose\(.*?\)", question.hints[0])
        back = "".join(re.findall(r"back with (.*)\.$", question.hints[0]))
        call = f"usual({arguments})"
        result = f"{call}{back}"
        if isinstance(question.reference(*next(iter(question.cases(generator(name))))), tuple):
            moved = book.names["axes"].results
            result = f"*(each{back} for each in {call}[:{moved}]), *{call}[{moved}:]"
        scope = {"usual": solved(book)}
        exec(f"def answer({arguments}): {'; '.join(first_lines)}; return {result}", scope)
        assert mark(question, scope["answer"]), seed


def test_practice_takes_a_questions_number_without_quotes():
    assert cnnlab.practice(3.2).exercise.id == "output_sizes"
    assert catalogue.number(catalogue.script(cnnlab.practice(3.0).exercise.id)).startswith("3.")


def test_practice_poses_marks_and_explains():
    asked = cnnlab.practice("output_sizes", seed=1)
    assert "cnnlab.practice.check(output_sizes)" in repr(asked)
    height, width = map(int, re.search(r"(\d+) pixels high and (\d+) wide", repr(asked)).groups())
    answer = {}
    for name, *row in re.findall(r"(?m)^\| ([a-d]) \| (.*) \| (.*) \| (.*) \|$", repr(asked)):
        f, s, p = map(eval, row)
        answer[name] = cnnlab.conv2d(np.ones((height, width)), np.ones((f, f)), None, s, p).shape
    assert cnnlab.practice.check(answer) and asked.check(answer)
    swapped = {name: size[::-1] for name, size in answer.items()}
    assert cnnlab.practice.check(swapped).mistake == "height and width swapped"
    assert str(answer["c"]) in repr(cnnlab.practice.solution())
    assert [len(cnnlab.practice.hint().given) for _ in range(3)] == [1, 2, 2]


def test_a_review_mixes_its_chapters_and_repeats_nothing():
    asked = [cnnlab.practice(1, 2, 3).exercise.id for _ in range(15)]
    assert len(set(asked)) == 15
    assert {catalogue.number(catalogue.script(name))[0] for name in asked[:3]} == set("123")


@pytest.mark.parametrize(
    ("which", "said"),
    [
        (0, "Chapter 0"),
        (3.77, "3.77"),
        (17.10, '"17.1" or "17.10"'),
        ("output_size", "Did you mean"),
    ],
)
def test_practice_says_what_it_cannot_pose(which, said):
    with pytest.raises(ValueError, match=said):
        cnnlab.practice(which)


@pytest.mark.parametrize("which", [(np.arange(1, 3),), ({1, 2},), ([1], 2)])
def test_practice_takes_chapters_in_any_container(which):
    asked = cnnlab.practice(*which, seed=np.int64(1))
    assert asked.exercise.wording == cnnlab.practice(1, 2, seed=1).exercise.wording


def test_practice_takes_the_name_first_as_check_does():
    answer = cnnlab.practice("c1_parameters", seed=1).exercise.names["ANSWER"]
    assert cnnlab.practice.check("c1_parameters", answer)
    assert cnnlab.practice.hint("c1_parameters").given
    for first in ("output_sizes", 3):
        with pytest.raises(ValueError, match="The latest question is 'c1_parameters'"):
            cnnlab.practice.check(first, answer)

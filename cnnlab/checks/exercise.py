"""Turn the names that a question's script defines into an `Exercise`."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cnnlab.checks import credit
from cnnlab.checks.compare import same
from cnnlab.checks.form import Redraw, function_source, id_of, read_script
from cnnlab.checks.questions import Case, Design, Function, Mistake, Question, Value
from cnnlab.checks.template import as_literal, fill_code, fill_prose

Names = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Exercise:
    """One draw of a question: all that a notebook shows of it, and how it is marked."""

    id: str
    title: str
    wording: str
    points: float
    difficulty: int
    why: str  # the worked solution, or the model answer and rubric
    varies: bool
    names: Names  # everything that the script defined
    question: Question | None = None  # None for a written answer
    stub: str = ""
    solution: str = ""

    @property
    def needs(self) -> list[str]:
        """The ids of the earlier answers that this one calls."""
        return list(self.names.get("NEEDS", []))

    @property
    def seconds(self) -> float:
        """How long the wording says that an answer may run, or 0 if it does not say."""
        return float(self.names.get("SECONDS", 0))

    @property
    def varies_since(self) -> int:
        """The first edition whose seeds draw it anew, if it varies."""
        return int(self.names.get("VARIES_SINCE", 1))

    def cell(self, name: str) -> str:
        """Return the code of the optional cell "GIVEN", "TOOLS" or "THEN", or ""."""
        return fill_code(self.names.get(name, ""), self.names)


def read_exercise(path: Path, rng: np.random.Generator | None = None) -> Exercise:
    """Run a question's script once. Raises `Redraw` if the numbers will not do."""
    names, varies = read_script(path, rng)
    try:
        return _build_exercise(path, names, varies)
    except KeyError as missing:
        raise ValueError(f"{path} must define {missing}.") from None


def _build_exercise(path: Path, names: Names, varies: bool) -> Exercise:
    name = id_of(path)
    title, _, wording = fill_prose(names["__doc__"], names).partition("\n\n")
    if "IMAGE" in names:
        wording += f"\n\n`{names['IMAGE']}` may hold integers, as a picture does. Return floats."
    why = fill_prose(names["WHY"], names)
    exercise = Exercise(
        name, title, wording, names["POINTS"], names["DIFFICULTY"], why, varies, names
    )
    if "RUBRIC" in names:
        return replace(exercise, why=f"{why}\n\n**Rubric.** {fill_prose(names['RUBRIC'], names)}")
    solution = _solution(path, names)
    stub = fill_code(names.get("STUB", ""), names) or _stub(name, solution, names.get("ANSWER"))
    return replace(
        exercise, question=_question(name, names, solution), stub=stub, solution=solution
    )


def _solution(path: Path, names: Names) -> str:
    if "SOLUTION" in names:
        return fill_code(names["SOLUTION"], names)
    name = id_of(path)
    return function_source(path, name) or f"{name} = {as_literal(names['ANSWER'])}"


def _definition(name: str, source: str) -> ast.FunctionDef | None:
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return next((node for node in functions if node.name == name), None)


def _stub(name: str, solution: str, answer: Any) -> str:
    """Return a function's first line and docstring, or a dict's keys, with `...` for the rest."""
    if function := _definition(name, solution):
        first = function.body[0]
        end = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
        return "\n".join([*solution.split("\n")[function.lineno - 1 : end], "    ..."])
    blank = dict.fromkeys(answer, ...) if isinstance(answer, Mapping) else ...
    return f"{name} = {as_literal(blank)}"


def _question(name: str, names: Names, solution: str) -> Question:
    hints = [fill_code(hint, names) for hint in names["HINTS"]]
    model = "" if names.get("REPAIR") else solution  # given code is no evidence of work
    if "judge" in names:
        example = names.get("ANSWER")
        return Design(
            name,
            names["POINTS"],
            names["judge"],
            hints=hints,
            solution=model,
            forbidden=names.get("FORBIDDEN", ()),
            keys=list(example) if isinstance(example, Mapping) else (),
        )
    if "cases" in names:
        return replace(_function_question(name, names, hints, solution), solution=model)
    return _value_question(name, names, hints)


def _mistakes(names: Names) -> list[Mistake]:
    """Return a script's mistakes, with the `CREDITS` that it gives to any that it borrows."""
    mistakes = [*names.get("MISTAKES", []), *names.get("RARER", [])]
    credits = names.get("CREDITS", {})
    if unknown := set(credits) - {mistake.name for mistake in mistakes}:
        raise ValueError(f"CREDITS names {min(unknown)!r}, which is not among the mistakes.")
    return [
        replace(each, credit=credits[each.name]) if each.name in credits else each
        for each in mistakes
    ]


def _value_question(name: str, names: Names, hints: list[str]) -> Value:
    tolerance = names.get("TOLERANCE", Value.tolerance)
    _require_distinct(names["ANSWER"], names.get("MISTAKES", []), tolerance)
    return Value(
        name,
        names["POINTS"],
        names["ANSWER"],
        hints=hints,
        mistakes=_mistakes(names),
        tolerance=tolerance,
        follows=names.get("FOLLOWS", {}),
    )


def _function_question(name: str, names: Names, hints: list[str], solution: str) -> Function:
    question = Function(
        name,
        names["POINTS"],
        names.get("reference") or names.get(name) or define(name, solution, names),
        names["cases"],
        hints=hints,
        mistakes=[_apply_edits(mistake, name, names, solution) for mistake in _mistakes(names)],
        forbidden=names.get("FORBIDDEN", ()),
        tolerance=names.get("TOLERANCE", Function.tolerance),
    )
    if "IMAGE" in names:
        return _with_integer_image(question, _position(names["IMAGE"], name, solution))
    return question


def define(name: str, source: str, names: Names) -> Callable[..., Any]:
    """Return the function of this name that `source` defines, with `names` in scope."""
    scope: dict[str, Any] = {}
    exec("import numpy as np, cnnlab", scope)  # as every set's first cell does
    scope.update(names)
    exec(source, scope)
    function: Callable[..., Any] = scope[name]
    return function


def _apply_edits(mistake: Mistake, name: str, names: Names, solution: str) -> Mistake:
    """If a mistake's `like` is a dict of edits, replace it by the solution with those made."""
    if not isinstance(mistake.like, dict):
        return mistake
    source = solution
    for old, new in mistake.like.items():
        if old not in source:
            raise ValueError(
                f"The mistake {mistake.name!r} edits {old!r}, which the solution of {name!r} lacks."
            )
        source = source.replace(old, new)
    compile_once = cache(lambda: define(name, source, names))  # most are never needed
    return replace(mistake, like=lambda *case: compile_once()(*case))


def _position(argument: str, name: str, solution: str) -> int:
    """Return the place of an argument in the solution's signature."""
    function = _definition(name, solution)
    arguments = [each.arg for each in function.args.args] if function else []
    if argument not in arguments:
        raise ValueError(f"IMAGE is {argument!r}, but {name} has no argument of that name.")
    return arguments.index(argument)


def _with_integer_image(question: Function, position: int) -> Function:
    """Add a case whose argument at `position` holds integers, and the mistake that fails it."""

    def cases(rng: np.random.Generator) -> Iterator[Case]:
        usual = list(question.cases(rng))
        yield from usual
        # Its other arguments are likely to be fractions too, so an integer result cannot be right.
        case = next((case for case in usual if (case[position] % 1).any()), usual[-1])
        pixels = rng.integers(0, 256, case[position].shape)
        yield *case[:position], pixels, *case[position + 1 :]

    fails = Mistake(
        "fails on integer images",
        "It is right for images of floats. Does your output take its type from the image? Then "
        "it drops its fractions, and on a uint8 picture it also wraps round outside 0 to 255.",
        only_when=lambda *case: case[position].dtype.kind in "iu",
        credit=credit.SLIP,
    )
    return replace(question, cases=cases, mistakes=[*question.mistakes, fails])


def _require_distinct(answer: Any, mistakes: Sequence[Mistake], tolerance: float) -> None:
    """Draw again unless each mistake has a part that is wrong, and that no other one gives."""

    def parts(value: Any) -> Mapping[Any, Any]:
        return value if isinstance(answer, Mapping) else {None: value}

    for mistake in mistakes:
        others = [parts(other.like) for other in mistakes if other.name != mistake.name]
        rivals = [parts(answer), *others]
        if all(
            any(key in rival and same(rival[key], like, tolerance) for rival in rivals)
            for key, like in parts(mistake.like).items()
        ):
            raise Redraw(f"{mistake.name!r} gives the right answer, or that of another mistake")

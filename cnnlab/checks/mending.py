"""Copy a learner's function with one fault set aside, so that the rest of it can be marked.

The grader copies this file into its sandbox, so it holds no answers.
"""

import ast
import builtins
import inspect
import math
import warnings
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np

from cnnlab import ops, shapes
from cnnlab.checks.watch import definition_of

Names = dict[str, Any]
_USUAL_ATTRIBUTES = [*dir(np.ndarray), *dir(list), *dir(dict)]
_IMPORTABLE: Names = {"math": math, "numpy": np}
for _module in (np, np.lib.stride_tricks, shapes, ops):
    _IMPORTABLE |= {name: value for name, value in vars(_module).items() if callable(value)}


def mended_copy(function: Any, fault: str) -> Callable[..., Any] | None:
    """Return a copy of a function with a fault mended, or None if there is nothing to mend.

    Args:
        function: The learner's function, which is left as it is.
        fault: "return", "spelling" or "division".
    """
    definition = definition_of(function) if inspect.isfunction(function) else None
    if definition is None:
        return None
    names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    before = ast.dump(definition), len(names)
    _MENDS[fault](definition, names)
    is_changed = (ast.dump(definition), len(names)) != before
    return _compile(definition, names) if is_changed else None


def with_stand_ins(function: Any, source: str, replaced: list[str]) -> Callable[..., Any]:
    """Return the function as it runs when the names in `replaced` are those of `source`."""
    stand_ins: Names = {"np": np}
    exec(source, stand_ins)
    scope = function.__globals__  # the learner's helpers look there too

    def copy(*arguments: Any) -> Any:
        own = {name: scope[name] for name in replaced}
        scope.update({name: stand_ins[name] for name in replaced})
        try:
            return function(*arguments)
        finally:
            scope.update(own)

    return copy


def _compile(definition: ast.FunctionDef, names: Names) -> Any:
    """Return the function. If its defaults cannot be worked out again, it raises when called."""
    module = ast.fix_missing_locations(ast.Module([definition], []))
    code = compile(module, "<mended answer>", "exec")

    def copy(*arguments: Any) -> Any:
        scope = dict(names)
        exec(code, scope)
        with warnings.catch_warnings(action="ignore"):  # the learner did not write this code
            return scope[definition.name](*arguments)

    return copy


def _return_the_result(definition: ast.FunctionDef, names: Names) -> None:
    """End the function by returning what it prints or works out last."""
    body = definition.body
    if isinstance(body[-1], ast.Return) and len(body) > 1:
        body[-1:] = [ast.Expr(body[-1].value)] if body[-1].value else []
    if result := _last_result(body[-1]):
        body.append(ast.Return(result))


def _last_result(statement: ast.stmt) -> ast.expr | None:
    """Return an expression for what a statement ends by printing, showing or storing."""
    match statement:
        case ast.Expr(ast.Call(func=ast.Name("print" | "display"), args=arguments)):
            values = list(_without_labels(arguments))
            return values[0] if len(values) == 1 else ast.Tuple(values, ast.Load())
        case ast.Expr(ast.Call(func=ast.Attribute(value=target, attr="append"))):
            return _variable(target)
        case ast.Expr(value):
            return value
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
            return _variable(target)
        case ast.For(body=body) | ast.While(body=body) | ast.If(body=body):
            return _last_result(body[-1])
    return None


def _without_labels(arguments: list[ast.expr]) -> Iterator[ast.expr]:
    """Yield the values among the arguments of a print, and none of the text around them."""
    for argument in arguments:
        if isinstance(argument, ast.JoinedStr):
            fields = (part for part in argument.values if isinstance(part, ast.FormattedValue))
            yield from (field.value for field in fields)
        elif not isinstance(argument, ast.Constant):
            yield argument


def _variable(target: ast.expr) -> ast.expr | None:
    """Return the variable that is stored in: `out`, of `out[i][j]`."""
    while isinstance(target, ast.Subscript):
        target = target.value
    return ast.Name(target.id, ast.Load()) if isinstance(target, ast.Name) else None


def _correct_spelling(definition: ast.FunctionDef, names: Names) -> None:
    """Import each name that does not exist, or else replace it by the nearest one that does."""
    nodes = list(ast.walk(definition))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    known_names = [*sorted(own), *names, *dir(builtins)]
    initials = {argument.arg[0].lower(): argument.arg for argument in definition.args.args}
    for variable in variables:
        if variable.id in known_names:
            continue
        if variable.id in _IMPORTABLE:
            names[variable.id] = _IMPORTABLE[variable.id]
        else:  # a formula's S may stand for the argument stride
            spelt_out = initials.get(variable.id.lower())
            variable.id = spelt_out or _nearest(variable.id, known_names)
    for node in nodes:
        if isinstance(node, ast.Attribute) and not isinstance(node.value, ast.Attribute):
            owner = names.get(ast.unparse(node.value))
            known = dir(owner) if inspect.ismodule(owner) else _USUAL_ATTRIBUTES
            node.attr = _nearest(node.attr, known)


def _nearest(name: str, known: list[str]) -> str:
    if name in known:
        return name
    by_letters = {each.lower(): each for each in reversed(known)}
    near = get_close_matches(name.lower(), by_letters, n=1, cutoff=0.6)
    return by_letters[near[0]] if near else name


def _floor_the_divisions(definition: ast.FunctionDef, names: Names) -> None:
    """Make each division of two integers a floor division."""
    names["_divide"] = _divide
    _DivisionCalls().visit(definition)


def _divide(a: Any, b: Any) -> Any:
    return a // b if isinstance(a, int) and isinstance(b, int) else a / b


class _DivisionCalls(ast.NodeTransformer):
    """Rewrites `a / b` as `_divide(a, b)`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        return ast.Call(ast.Name("_divide", ast.Load()), [node.left, node.right], [])


_MENDS = {
    "return": _return_the_result,
    "spelling": _correct_spelling,
    "division": _floor_the_divisions,
}

"""Copy a learner's function with one small fault mended, so that the rest of it can be marked.

The grader copies this file into its sandbox, so it holds no answers and imports no sibling.
"""

import ast
import builtins
import inspect
import textwrap
import warnings
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

import numpy as np

Names = dict[str, Any]
MOST_COPIES = 250
_CONFUSED: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
}
_USUAL_ATTRIBUTES = [*dir(np.ndarray), *dir(list), *dir(dict)]


def mended_copies(function: Any, fault: str) -> list[Callable[..., Any]]:
    """Return a copy of a function for each way to mend it. With no source, there are none.

    Args:
        function: The learner's function, which is left as it is.
        fault: "return", "spelling" or "division", which have one mend each, or "symbol".
    """
    definition = _definition(function)
    if definition is None:
        return []
    names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    if fault == "symbol":
        if _may_loop_for_ever(definition, names):
            return []
        changes = chain(_move_each_line(definition), _change_each_symbol(definition))
        return [_compile(definition, names) for _ in islice(changes, MOST_COPIES)]
    before = ast.dump(definition)
    _MENDS[fault](definition, names)
    return [] if ast.dump(definition) == before else [_compile(definition, names)]


def _definition(function: Any) -> ast.FunctionDef | None:
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        return None
    try:
        statement = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return None
    if not isinstance(statement, ast.FunctionDef):
        return None
    return statement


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


def _may_loop_for_ever(definition: ast.FunctionDef, names: Names) -> bool:
    """Return whether the function, or one that it names, has a while loop."""
    used = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    helpers = filter(None, (_definition(names.get(name)) for name in used))
    trees = [definition, *helpers]
    return any(isinstance(node, ast.While) for tree in trees for node in ast.walk(tree))


def _move_each_line(definition: ast.FunctionDef) -> Iterator[None]:
    """Move one line, yield, and move it back: past its neighbour, or out of its loop's end."""
    blocks = (ast.FunctionDef, ast.For, ast.If)
    for body in [node.body for node in ast.walk(definition) if isinstance(node, blocks)]:
        original = list(body)
        for i, statement in enumerate(original):
            if isinstance(statement, ast.For) and len(statement.body) > 1:
                body.insert(i + 1, statement.body.pop())
                yield
                statement.body.append(body.pop(i + 1))
            if i:
                body.insert(i - 1, body.pop(i))
                yield
                body[:] = original


def _change_each_symbol(definition: ast.FunctionDef) -> Iterator[None]:
    """Change one symbol of the body, yield, and change it back, for each likely slip in turn."""
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    stored = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    stored.sort(key=lambda node: (node.lineno, node.col_offset))
    arguments = [argument.arg for argument in definition.args.args]
    variables = list(dict.fromkeys([*arguments, *(node.id for node in stored)]))
    for node in nodes:
        field, others = _alternatives(node, variables)
        for other in others:
            original = getattr(node, field)
            setattr(node, field, other)
            yield
            setattr(node, field, original)


def _alternatives(node: ast.AST, variables: list[str]) -> tuple[str, list[Any]]:
    """Return a field of a node, and what it may have been meant to hold."""
    match node:
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            return "op", [other() for other in _CONFUSED.get(type(operator), [])]
        case ast.Compare(ops=[operator]):
            return "ops", [[other()] for other in _CONFUSED.get(type(operator), [])]
        case ast.Constant(value=int(number)):
            return "value", [number - 1, number + 1]
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            place = variables.index(name)  # such pairs as i and j are defined side by side
            neighbours = variables[max(0, place - 1) : place + 2]
            return "id", [other for other in neighbours if other != name]
    return "", []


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
    """Replace each name that does not exist by the nearest one that does."""
    nodes = list(ast.walk(definition))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    known_names = [*sorted(own), *names, *dir(builtins)]
    initials = {argument.arg[0].lower(): argument.arg for argument in definition.args.args}
    for variable in variables:
        if variable.id not in known_names:  # a formula's S may stand for the argument stride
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

"""The parts of a cell that students must not see, between nbgrader's BEGIN and END lines."""

import ast
import re
import textwrap
import unicodedata
from dataclasses import dataclass

from cnnlab_grader.handout.names import names_in, tree_of
from cnnlab_grader.handout.notebooks import Cell

CODE_PROMPT = "# YOUR CODE HERE"
TEXT_PROMPT = "YOUR ANSWER HERE"
HIDDEN_NOTE = "# Hidden tests run here when your work is graded."

SOLUTION = "SOLUTION"
HIDDEN = "HIDDEN TESTS"
RUBRIC = "MARK SCHEME"
_MARKER = re.compile(rf"\W*(BEGIN|END) ({SOLUTION}|{HIDDEN}|{RUBRIC})\b")

# A near-marker is made of these words alone, in any order, spacing and letter case.
_EDGE = "begin(?:s|ning)?|starts?|ends?|stop"
_SECRET = "solutions?|hidden|hide|tests?|mark(?:ing)?|scheme|rubric|answers?|secret|private"
_NEAR_MARKER = re.compile(
    rf"(?:{_EDGE})(?:of|the|model|{_SECRET})*(?:{_SECRET})|(?:{_SECRET})+(?:{_EDGE})(?:here)?"
)
_SHOUTED_MARKER = re.compile(r"\W*(?:BEGIN|END)[\W_]+[A-Z]{3,}(?:[\W_]+[A-Z]+)?\W*")


@dataclass
class Region:
    """A run of lines. `kind` is empty for what everyone sees."""

    kind: str
    start: int  # the number of its first line in the cell, from 1
    lines: list[str]
    indent: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def split(source: str) -> list[Region]:
    """Cut a cell at its markers, which are dropped. A nested region counts as the outer one."""
    regions = [Region("", 1, [])]
    opened: list[str] = []
    for number, line in enumerate(source.split("\n"), 1):
        marker = _MARKER.match(line)
        if not marker:
            regions[-1].lines.append(line)
            continue
        edge, kind = marker.groups()
        if edge == "BEGIN":
            if not opened:
                indent = line.removesuffix(line.lstrip())
                regions.append(Region(kind, number + 1, [], indent))
            opened.append(kind)
        elif not opened or opened.pop() != kind:
            raise ValueError(f"END {kind} on line {number} has no BEGIN {kind}")
        elif not opened:
            regions.append(Region("", number + 1, []))
    if opened:
        raise ValueError(f"BEGIN {opened[-1]} has no END {opened[-1]}")
    return regions


def check_markers(cell: Cell) -> None:
    """Raise ValueError for a line that is nearly a marker, and so would hide nothing."""
    for line in cell.source.split("\n"):
        if not _MARKER.match(line) and _is_near_marker(line, cell.is_code):
            raise ValueError(
                f"`{line.strip()}` is nearly a marker. A marker begins its line, and is BEGIN or "
                f"END, a space, and {SOLUTION}, {HIDDEN} or {RUBRIC}"
            )


def _is_near_marker(line: str, is_code: bool) -> bool:
    line = unicodedata.normalize("NFKC", line)
    if re.search(rf"(BEGIN|END)[\W_]*({SOLUTION}|HIDDEN|MARK)", line):
        return True
    if is_code:
        line = line.partition("#")[2]
    letters = "".join(filter(str.isalpha, line.casefold()))
    return bool(_NEAR_MARKER.fullmatch(letters) or _SHOUTED_MARKER.fullmatch(line))


def has_region(source: str) -> bool:
    """Return whether any of a cell is secret."""
    return len(split(source)) > 1


def public(source: str) -> str:
    """Return a cell without its secret regions."""
    return "\n".join(line for part in split(source) if not part.kind for line in part.lines)


def secret(source: str) -> str:
    """Return the parts of a cell that stand between markers, or all of it if it has none."""
    return "\n\n".join(part.text for part in split(source) if part.kind) or source


def blank(cell: Cell, asked: set[str]) -> str:
    """Return what students find in a cell, in which they are to define the names `asked`."""
    if cell.handout is not None:  # learners read the book's solutions, so those have no markers
        return cell.handout
    parts = split(cell.source)
    if cell.role in ("answer", "written") and not any(part.kind == SOLUTION for part in parts):
        parts = [Region(SOLUTION, 1, cell.source.split("\n"))]
    elif len(parts) == 1:
        return cell.source

    lines = []
    for part in parts:
        if not part.kind:
            lines += part.lines
        elif part.kind == HIDDEN:
            lines.append(part.indent + HIDDEN_NOTE)
        elif part.kind == SOLUTION and not cell.is_code:
            lines.append(TEXT_PROMPT)
        elif part.kind == SOLUTION:
            given = names_in("\n".join(lines)).binds
            lines += _stubs(part, asked, given)
    return "\n".join(lines).strip("\n")


def _stubs(solution: Region, asked: set[str], given: frozenset[str]) -> list[str]:
    """Return a `...` for each name that is `asked`, and that the lines above have not `given`."""
    if solution.indent or not names_in(solution.text).parses:
        return [f"{solution.indent}...  {CODE_PROMPT}"]
    stubs = {}
    for statement in tree_of(solution.text).body:
        defined = names_in(ast.unparse(statement)).binds
        for name in sorted(defined & (asked - given)):
            if isinstance(statement, ast.FunctionDef):
                stubs[name] = _function_stub(statement)
            elif isinstance(statement, ast.ClassDef):
                stubs[name] = _class_stub(statement)
            else:
                stubs[name] = f"{name} = ...  {CODE_PROMPT}"
    if stubs or asked & given:
        return list(stubs.values())
    return [CODE_PROMPT]


def _function_stub(function: ast.FunctionDef) -> str:
    return f"def {function.name}({ast.unparse(function.args)}):\n    ...  {CODE_PROMPT}"


def _class_stub(definition: ast.ClassDef) -> str:
    """Return a class with the first line of each method, leaving out helpers such as `_pad`."""
    methods = []
    for node in definition.body:
        if isinstance(node, ast.FunctionDef) and not re.match("_[^_]", node.name):
            decorators = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
            methods.append("\n".join([*decorators, _function_stub(node)]))
    body = "\n\n".join(methods) or f"...  {CODE_PROMPT}"
    bases = ", ".join(map(ast.unparse, definition.bases))
    heading = f"{definition.name}({bases})" if bases else definition.name
    return f"class {heading}:\n{textwrap.indent(body, '    ')}"

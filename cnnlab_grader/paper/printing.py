"""Turn a teacher's Markdown into a page that holds all it needs, pictures included."""

import base64
import html
import mimetypes
import re
from typing import Any
from urllib.parse import unquote

import jinja2
import mistune
from markupsafe import Markup

from cnnlab.checks.markup import count
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.reports.markdown import InertRenderer, make_parser

_PICTURE_ADDRESS = re.compile(r"""(<img\b[^>]*?\ssrc\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("cnnlab_grader.paper"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_PAGES.filters["points"] = lambda number: count(number, "point")
_PAGES.filters["mark"] = lambda number: f"{round(number, 2):g}"


class _TeachersRenderer(InertRenderer):
    """Keeps the headings and pictures, which a student's text may not have."""

    heading = mistune.HTMLRenderer.heading

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url) if "://" in url else text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        description = html.escape(Markup(text).striptags())
        return f'<img src="{html.escape(url)}" alt="{description}">'


_PARSER = make_parser(_TeachersRenderer(escape=False))


def page(template: str, assignment: Assignment, **values: Any) -> bytes:
    """Return the file of a page."""
    return _PAGES.get_template(template).render(assignment=assignment, **values).encode()


def prose(text: str, cell: Cell, assignment: Assignment) -> Markup:
    """Return some of a cell's Markdown as HTML. ValueError names a picture that is not at hand."""

    def embed(match: re.Match[str]) -> str:
        address = html.unescape(match[2].strip("\"'"))
        return f'{match[1]}"{html.escape(_picture_data(address, cell, assignment))}"'

    return Markup(_PICTURE_ADDRESS.sub(embed, str(_PARSER(text))))


def code(text: str) -> Markup:
    """Return code as HTML."""
    return Markup("<pre>{}</pre>").format(text.strip("\n"))


def _picture_data(address: str, cell: Cell, assignment: Assignment) -> str:
    """Return an attachment, or a file beside the notebook, as a data: address."""
    if address.startswith("data:"):
        return address
    name = unquote(address)
    attachments = assignment.notebook["cells"][cell.index].get("attachments") or {}
    if name.startswith("attachment:"):
        for kind, content in attachments.get(name.removeprefix("attachment:"), {}).items():
            return f"data:{kind};base64,{''.join(content)}"
    path = assignment.path.parent / name
    kind = mimetypes.guess_type(name)[0] or ""
    if kind.startswith("image/") and path.is_file():
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    raise ValueError(
        f"Cannot print {assignment.path}: {cell.place} shows the picture {address}, which is "
        "neither attached to it nor a file on this computer. Save it beside the notebook."
    )

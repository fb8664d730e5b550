"""Build a lecture for the projector: python site/decks.py slides/NAME.md...

Each becomes _site/decks/NAME.html. site/decks.md describes the Markdown.
"""

import base64
import io
import mimetypes
import re
import sys
from html import escape
from pathlib import Path

import nbformat
from assets import ROOT, copy_assets
from bs4 import BeautifulSoup
from jinja2 import Template
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from cnnlab.save_hook import MARK as WIDGET_MARK

TEMPLATE = Path(__file__).with_name("deck.html")
CELL_REFERENCE = re.compile(r"(?m)^\{\{ *(.+?) *\}\} *$")
TALL = 1.3  # a figure no wider than this times its height is larger beside the heading than below


def _tex(formula: str, options: dict[str, bool]) -> str:
    tex = escape(formula)
    return rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)"


def _python(code: str, *_: str) -> str:
    formatter = HtmlFormatter(nowrap=True, noclasses=True, style="github-light-high-contrast")
    return f'<pre class="code">{highlight(code, PythonLexer(), formatter)}</pre>'


MARKDOWN = MarkdownIt(options_update={"highlight": _python}).enable("table")
MARKDOWN.use(dollarmath_plugin, renderer=_tex, double_inline=True)


def _classes(picture: str) -> str:
    """Return the CSS classes of a figure, which is given in base 64."""
    width, height = Image.open(io.BytesIO(base64.b64decode(picture))).size
    return "figure tall" if width <= TALL * height else "figure"


def render_markdown(text: str, folder: Path) -> str:
    """Return Markdown as HTML, with its picture files, which lie in `folder`, inside it."""
    page = BeautifulSoup(MARKDOWN.render(text), "html.parser")
    for image in page.select("img:not([src*=':'])"):
        file = folder / str(image["src"])
        content = base64.b64encode(file.read_bytes()).decode()
        image["src"] = f"data:{mimetypes.guess_type(file)[0]};base64,{content}"
        image["class"] = "figure" if file.suffix.lower() == ".svg" else _classes(content)
        if image.parent and image.parent.name == "p":
            image.parent.unwrap()
    return str(page)


def render_output(output: NotebookNode) -> str:
    """Return a figure, a widget or a printed result as HTML, but no caption or progress bar."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    html = data.get("text/html", "")
    if html.startswith('<p class="cnnlab-caption"') or "<progress" in html:
        return ""
    if html.startswith(WIDGET_MARK):
        return f'<div class="widget">{html}</div>'
    if html:
        return f'<div class="result">{html}</div>'
    text = escape(data["text/plain"])
    if png := data.get("image/png"):
        return f'<img class="{_classes(png)}" src="data:image/png;base64,{png}" alt="{text}">'
    return f"<pre>{text}</pre>"


def render_cell(reference: str, cells: dict[str, NotebookNode]) -> str:
    """Return what `{{ CELL-ID }}` or `{{ code CELL-ID }}` stands for, as HTML."""
    cell_id = reference.removeprefix("code ").strip()
    if cell_id not in cells:
        raise ValueError(f"the chapter has no cell '{cell_id}'")
    if cell_id != reference:
        return _python(cells[cell_id].source)
    html = "".join(render_output(output) for output in cells[cell_id].get("outputs", []))
    if not html:
        raise ValueError(f"the cell '{cell_id}' shows nothing")
    return html


def render_slide(text: str, cells: dict[str, NotebookNode], folder: Path) -> dict[str, str]:
    """Return one slide's `body` and speaker's `notes`, as HTML."""
    shown, _, notes = f"\n{text}".partition("\nNotes:")
    pieces = CELL_REFERENCE.split(shown)  # Markdown and references, by turns
    body = [
        render_cell(piece, cells) if index % 2 else render_markdown(piece, folder)
        for index, piece in enumerate(pieces)
    ]
    return {"body": "".join(body), "notes": render_markdown(notes.strip(), folder)}


def write_deck(source: Path, site: Path) -> Path:
    """Build one deck, with the cells of the chapter of the same name, and return its page."""
    chapter = ROOT / f"chapters/{source.stem}.ipynb"
    cells = nbformat.read(chapter, as_version=4).cells if chapter.exists() else []
    by_id = {cell.id: cell for cell in cells}
    markdown = source.read_text("utf-8-sig")
    slides = []
    for number, text in enumerate(re.split(r"(?m)^--- *$", markdown), 1):
        try:
            slides.append(render_slide(text, by_id, source.parent))
        except (ValueError, OSError) as error:
            raise ValueError(f"{source}, slide {number}: {error}.") from error
    title = markdown.partition("\n")[0].lstrip("# ")
    template = Template(TEMPLATE.read_text("utf-8"), autoescape=True)
    page = site / f"decks/{source.stem}.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(template.render(title=title, name=source.stem, slides=slides), "utf-8")
    return page


if __name__ == "__main__":
    copy_assets(ROOT / "_site/_static")
    try:
        for name in sys.argv[1:]:
            print(write_deck(Path(name), ROOT / "_site"))
    except (ValueError, OSError) as error:
        sys.exit(str(error))

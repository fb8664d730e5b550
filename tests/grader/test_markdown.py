"""Markdown and formulas are shown, and nothing in them can act."""

from html.parser import HTMLParser

import pytest
from grader import kit
from grader.week import Week

from cnnlab_grader.reports.markdown import to_html


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = set()
        self.text = ""
        self.feed(str(page))

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.text += data


def test_text_and_formulas_are_rendered():
    page = Tags(to_html("**So** $\\frac{a}{2} < 1$:\n\n$$\nx_1\n$$\n\n- `b`"))
    assert {"strong", "math", "mfrac", "msub", "li", "code"} <= page.names
    assert "a2<1" in page.text


@pytest.mark.parametrize("text", ["5*5*6", "x**2 + y**2", "(a+1)*b*(c)", r"$\frac{$", "$3 and $4"])
def test_no_sign_is_lost(text):
    assert Tags(to_html(text)).text.strip() == text


@pytest.mark.parametrize(
    "text",
    [
        "<script>go()</script> <img src=x>",
        "[a](https://example.org) <https://example.org> ![b](https://example.org/b.png)",
        r"$\text{<img src=x>}$ $\text{&lt;script&gt;}$ $\text{&#x3C;script>}$",
        r"$\href{https://example.org}{a} \style{position:fixed}{b} \class{total}{c}$",
        r"$\def\a{\a\a}\a$",
        "> " * 2000 + "<script>",
    ],
)
def test_nothing_runs_loads_or_links(text):
    assert not Tags(to_html(text)).names & {"script", "img", "a", "href", "src", "style", "class"}


def test_work_under_a_task_is_shown_a_cell_at_a_time(tmp_path):
    week = Week(tmp_path, kit.cell("task", "Explore.", "markdown", task=True, points=2))
    prose = kit.text("mine", "It is **bold**: $x^2$ <script>\n```")
    work = kit.inserted(
        kit.filled(week.solution, {}), "task", prose, "# a *b* c", kit.text("z", "*So*")
    )
    kit.save(tmp_path / "in/ada.ipynb", work)
    week.upload()
    page = (week.out / "feedback/ada.html").read_text("utf-8")
    for shown in ("<strong>bold</strong>", "<msup>", "<pre># a *b* c</pre>", "<em>So</em>"):
        assert shown in page
    assert "script" not in Tags(page).names

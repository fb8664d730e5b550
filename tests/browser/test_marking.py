"""A class is marked in review.html, opened from disk, and the marks reach upload.csv."""

import pytest
from grader import kit
from grader.week import Week
from playwright.sync_api import expect

from cnnlab_grader.reports.store import Store

HOSTILE = r"**So** $\frac{1}{2}$ </script><img src=x onerror=go()> $\text{<img src=y>}$"


class Marker:
    """An assistant, with a browser of their own."""

    def __init__(self, browser, week, name):
        self.week = week
        self.name = name
        self.problems = []
        self.page = browser.new_context().new_page()
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.goto((week.out / "review.html").as_uri())
        self.work = self.page.locator("#work")

    def open(self, view, entry=None):
        self.page.locator("#views button", has_text=view).click()
        if entry:
            self.page.locator("#entries button", has_text=entry).click()

    def type(self, keys):
        self.page.keyboard.type(keys)

    def save(self):
        self.page.get_by_label("Your name").fill(self.name)
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Save marks").click()
        download.value.save_as(self.week.out / download.value.suggested_filename)
        assert not self.problems


@pytest.fixture
def week(tmp_path):
    test = kit.graded("qc", 2, 'assert c == 3, "off by one"')
    code = kit.text("ask-c", "## 1.3 Count"), kit.answer("c", "c = 3"), test
    worked = kit.cell("worked", "Count the corners.", "markdown", solution=True)
    code = code[0], worked, *code[1:]  # where the book has it
    return Week(tmp_path, *code, kit.text("ask", "## 1.4 Why?"), kit.essay("why", 2))


def test_two_assistants_mark_a_class(chromium, week):
    week.roster(**{"Ada Byron": "", "Bo Li": "", "Cy Young": ""})
    week.hand_in("ada_byron", **{"c-answer": "c = 2", "why": HOSTILE})
    week.hand_in("bo_li", **{"c-answer": "c = 4", "why": "Because."})
    week.hand_in("cy_young", "bee = 1", **{"c-answer": "c = 3", "why": "It is."})
    assert week.upload() == ["", "", ""]

    ann = Marker(chromium, week, "Ann")
    ann.page.get_by_role("button", name="Start marking").click()
    expect(ann.work).to_contain_text("must be named b")
    expect(ann.work).to_contain_text("bee = 1")
    expect(ann.page.locator("#key")).to_contain_text("b = 1")
    link = ann.work.get_by_role("link", name="cy_young.ipynb").get_attribute("href")
    assert b"bee = 1" in (week.out / link).read_bytes()
    ann.type("7\n")
    expect(ann.work).to_contain_text("Ada Byron")
    expect(ann.page.locator("#key")).to_contain_text("one point for each idea")
    expect(ann.work.locator("mfrac")).to_be_visible()
    expect(ann.work.locator("img")).to_have_count(0)
    ann.type("15\n")
    expect(ann.page.get_by_role("alert")).to_have_text("Type a number from 0 to 2.")
    ann.type("1,5cSay why.\n1q")
    ann.page.reload()
    expect(ann.page.get_by_label("Mark", exact=True)).to_have_value("1")
    expect(ann.page.get_by_label("Comment")).to_have_value("Say why.")
    ann.save()

    ben = Marker(chromium, week, "Ben")
    ben.open("1.4", "Bo Li")
    ben.type("f\n0.5")
    ben.open("1.3", "Everyone with this mistake")
    expect(ben.work).to_contain_text("off by one: 2 students")
    expect(ben.page.locator("#key")).to_contain_text("Count the corners.")
    ben.type("1")
    ben.save()

    left_open = (week.out / "written.csv").read_bytes()
    assert week.upload() == ["12.5", "", "12"]
    kit.save(week.out / "written.csv", left_open)  # by a spreadsheet that knew none of those marks
    assert week.upload() == ["12.5", "", "12"]
    assert "Ann gave 1; Ben gave 2" in week.summary.records[1].status
    assert "Say why." in (week.out / "feedback/bo_li.html").read_text("utf-8")
    assert "<mfrac>" in (week.out / "feedback/ada_byron.html").read_text("utf-8")

    ann.page.reload()
    ann.open("Held")
    expect(ann.work).to_contain_text("The markers disagree")
    ann.type("2\n")
    expect(ann.page.locator("#tally")).to_have_text("3 submissions, nothing left to mark")
    ann.save()
    kit.typed(week.out, kit.mark("ada_byron", "why", "0"))  # the files are not taken in twice
    assert week.upload() == ["11", "13", "12"]


def test_of_400_students_one_answer_is_drawn_at_a_time(chromium, week, monkeypatch):
    work = week.hand_in("s000", **{"c-answer": "c = 2", "why": "Because $x^2$. " * 20})
    week.upload()
    outcome = week.summary.records[0].outcome
    monkeypatch.setattr(Store, "recall", lambda *_: outcome)
    names = [f"s{number:03}" for number in range(400)]
    for name in names:
        kit.save(work.with_stem(name), work.read_bytes())
    week.roster(**dict.fromkeys(names, ""))
    week.upload()

    ann = Marker(chromium, week, "Ann")
    ann.open("1.4", "s398")
    ann.type("1\n2\n")
    expect(ann.work).to_contain_text("s000")
    expect(ann.page.locator("math")).to_have_count(20)
    expect(ann.page.locator("#tally")).to_have_text("400 submissions, 398 left to mark")

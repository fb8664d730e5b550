"""Marks for a whole class, marks from several assistants, and what a regrade reports."""

import itertools
import json

import pytest
from grader import kit
from grader.kit import mark
from grader.week import Week

from cnnlab.checks import Result
from cnnlab.checks.result import Part
from cnnlab_grader.handout.assignment import read_assignment
from cnnlab_grader.intake.collect import Submission
from cnnlab_grader.reports.edits import Edit, Opinion
from cnnlab_grader.reports.gradebook import Record
from cnnlab_grader.reports.mark_sheet import MarkSheet
from cnnlab_grader.run import marks
from cnnlab_grader.run.results import Answer, Outcome

WORK = Answer("Because.", "abcdef", is_written=True)


@pytest.fixture
def assignment(tmp_path):
    cells = [
        *(kit.text("t1", "## 5.1 One"), kit.essay("one", 2)),
        *(kit.text("t3", "## 5.3 Pool"), kit.answer("p", "p = 1"), kit.graded("pool", 4, "p == 1")),
        *(kit.text("t10", "## 5.10 Ten"), kit.essay("ten", 2)),
    ]
    return read_assignment(kit.save(tmp_path / "hw.ipynb", kit.notebook(*cells)))


@pytest.fixture
def sheet(assignment, tmp_path):
    """Opens written.csv, after putting these rows in it if there are any."""

    def open_sheet(*rows):
        if rows:
            kit.save(tmp_path / "written.csv", "\n".join(["student;question;mistake;mark", *rows]))
        return MarkSheet(tmp_path / "written.csv", assignment, "utf-8", ["ada", "*"])

    return open_sheet


def edit(marker, given, comment="", seen=(), seen_comment="", version=WORK.version):
    seen = [Opinion(*pair) for pair in seen]
    return Edit("id", "ada", "one", "", version, marker, given, comment, seen, seen_comment)


def after(sheet, *edits):
    """What the sheet says once each edit has been taken in by a run of its own."""
    for one in edits:
        taking = sheet()
        taking.take(one)
        taking.show("ada", "one", WORK, [], "")
        taking.save()
    return sheet().typed("ada", "one")


@pytest.mark.parametrize("number", ["5.3", "5,3", " 5.3. ", "Q5.3", "q 5.3", "POOL"])
def test_a_question_may_be_named_by_its_number(sheet, number):
    assert sheet(f"ada;{number};;1").typed("ada", "pool").mark == 1
    assert sheet(f"*;{number};;2").rule("pool").mark == 2


def test_numbers_that_a_spreadsheet_confuses_can_both_be_named(sheet):
    marks = sheet("ada;Q5.1;;1", "ada;Q5.10;;2")
    assert [marks.typed("ada", name).mark for name in ("one", "ten")] == [1, 2]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["ada;5.1;;1"], "Type Q5.1 for one or Q5.10 for ten"),  # as a spreadsheet saves 5.10
        (["*;5.4;;1"], "must name one of: one, pool, ten"),
        (["*;total;;1"], "must name one of"),
        (["*;5.3;;5"], "from 0 to 4"),
        (["*;5.3;Slip;1", "*;pool;slip;2"], "row 3 repeats"),
    ],
)
def test_an_unclear_row_is_refused(sheet, rows, said):
    with pytest.raises(ValueError, match=said):
        sheet(*rows)


@pytest.mark.parametrize(
    ("parts", "rows", "points"),
    [
        ([Part(0.75, "slip")], [], 3),
        ([Part(0.75, "slip")], ["*;5.3;Slip;1"], 1),
        ([Part(0.75, "slip +1")], ["*;5.3;slip -1;1"], 3),
        ([Part(1), Part(0.5, "slip")], ["*;5.3;slip;3,5"], 3.5),
        ([Part(0, "other"), Part(0.5, "slip")], ["*;5.3;slip;4"], 2),
        ([Part(0), Part(0.5, "slip")], ["*;5.3;slip;0"], 0),
        ([Part(0, "other"), Part(0.5, "slip")], ["*;5.3;slip;3,5", "*;5.3;other;3"], 2.5),
        ([Part(0.75, "slip")], ["*;5.3;slip;1", "*;5.3;;4"], 4),
        ([Part(0.75, "slip")], ["*;5.3;;4", "ada;5.3;;2"], 2),
    ],
)
def test_a_rule_changes_only_what_it_names(assignment, sheet, parts, rows, points):
    earned = 4 * sum(part.credit for part in parts) / len(parts)
    first = next(part.mistake for part in parts if part.mistake)
    result = Result("pool", earned, 4, "", first, parts=parts)
    outcome = Outcome(marks={"pool": marks.earned(assignment.tests[0], [result], None)})
    record = Record(Submission(), outcome, None)
    record.student = "ada"
    record.take_marks(assignment, sheet(*rows), {})
    assert record.scores[1].points == points


def test_a_student_named_star_sets_no_rule(sheet):
    first = sheet()
    first.take(Edit("id", "*", "one", "", WORK.version, "Ann", "2", "", [], ""))
    first.save()
    assert (sheet().typed("*", "one").mark, sheet().rule("one").mark) == (2, None)


@pytest.mark.parametrize("place", range(3))
def test_no_order_of_files_drops_a_mark(sheet, place):
    edits = [edit("Ann", "1", "Good."), edit("Ann", "2", "Good.", [("Ann", "1")], "Good.")]
    edits.insert(place, edit("Bo", "1", "=Why?"))
    typed = after(sheet, *edits)
    assert typed.mark is None and set(typed.opinions) == {("Ann", "2"), ("Bo", "1")}
    assert sorted(typed.comment.splitlines()) == ["=Why?", "Good."]
    assert after(sheet, edit("Cy", "1.5", seen=typed.opinions)).opinions == (("Cy", "1.5"),)


def test_the_sheet_and_the_page_are_two_markers(sheet, tmp_path):
    assert after(sheet, edit("Ann", "1"), edit("Bo", "1.0")).mark == 1
    kit.typed(tmp_path, mark("ada", "one", "0,5"))
    assert after(sheet, edit("Ann", None, "Look again.")).mark == 0.5
    typed = after(sheet, edit("Ann", "2", seen=[("Ann", "1")]))
    assert typed.dispute == "The markers disagree: written.csv gave 0.5; Ann gave 2."
    kit.typed(tmp_path, mark("ada", "one", "2"))
    assert (after(sheet).mark, after(sheet).dispute) == (2, "")


def test_a_mark_from_an_old_page_is_kept_and_flagged(sheet):
    typed = after(sheet, edit("Ann", "1", version="012345"))
    assert (typed.mark, typed.stale) == (1, True)
    assert after(sheet, edit("Ann", None, "A comment confirms nothing.")).stale
    assert after(sheet, edit("Ann", "1", seen=typed.opinions)).settles


def test_a_rule_reaches_the_upload_and_every_change_is_listed(tmp_path):
    week = Week(tmp_path, kit.text("ask", "Why?"), kit.essay("why", 0))
    week.roster(Ada="", Bo="")
    words = "The same long answer, word for word, which two people would not write by chance. " * 2
    week.hand_in("ada", "b = 0", why=words)
    week.hand_in("bo", "c = 1", why=words.replace(". ", ".\n"))
    kit.save(tmp_path / "in/bo/work.html", "<script>go()</script>")
    assert week.upload() == ["2.5", ""]
    assert week.summary.lists["Identical work"] == ["Ada and Bo: why"]
    assert [path.suffix for path in week.out.glob("files/bo*/*work*")] == [".txt"]

    rule = mark("*", "qb", "6", comment="My fault.")
    kit.typed(week.out, rule, mark("*", "qa", "1", mistake="typo"), mark("bo", "total", "ok"))
    kit.save(week.out / "marks-other.json", json.dumps({"format": 1, "folder": "x", "edits": []}))
    assert week.upload() == ["8.5", "8.5"]
    assert week.summary.changes == [
        "Ada: qb, from 0 to 6; total, from 2.5 to 8.5",
        "Bo: qb, from 0 to 6",
    ]
    listed = list(itertools.chain(*week.summary.lists.values()))
    assert "*, qa: nobody made the mistake 'typo'" in listed and "marks-other.json" in listed
    assert "<li>Bo: qb, from 0 to 6" in (week.out / "review.html").read_text("utf-8")
    assert "My fault." in (week.out / "feedback/ada.html").read_text("utf-8")

    kit.save(week.out / "marks-torn.json", '{"format": 1, "fol')
    with pytest.raises(ValueError, match="marks-torn.json is not as review.html saves it"):
        week.upload()

"""written.csv, the record of the teacher's marks, typed there or in the page. None is dropped.

A row is about one student's answer, or else is a *rule*: its student is `*`, and it marks a
question for the whole class, or for all who made the mistake that it names.

An answer's key is `ID-WORK` or `ID-WORK.OBJECTIONS`. ID stands for the student and the question,
since a spreadsheet turns student 007 into 7. The rest is the version of the work, and of what the
roster said against it, so that a mark is never taken for other work's.

A row lists the page's edits that it has taken in. So if an older copy of the sheet is saved over
this one, as from a spreadsheet that was left open, the next run takes them in again.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from cnnlab.atomic import write_whole
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.intake.sheets import Sheet, defuse, read_sheet, tidy, to_number, undefuse
from cnnlab_grader.reports import edits
from cnnlab_grader.reports.edits import Edit, Opinion
from cnnlab_grader.run.results import TOTAL, Answer, digest

NAME = "written.csv"
COLUMNS = [
    *("student", "question", "mistake", "answer", "out of"),
    *("mark", "comment", "note", "held", "marked by", "edits", "key"),
]
EVERYONE = "*"
# The notes that we write.
CHANGED = "The answer changed after you marked it. Check the mark, then clear this note."
REOPENED = "There is a new reason to hold this. Check the mark, then clear this note."
BLANK = "No answer: 0 unless you give a mark."
LOST = "No answer in its place, but it may be elsewhere. Look in the notebook."  # in format 1

Row = list[str]


@dataclass(frozen=True)
class Typed:
    """What the teacher typed in one row."""

    mark: float | None = None
    is_ok: bool = False  # they typed ok, to accept the grader's mark
    comment: str = ""
    stale: bool = False  # it was typed for other work
    opinions: tuple[Opinion, ...] = ()  # who gave what

    @property
    def dispute(self) -> str:
        """A sentence on the markers' disagreement, or "" if there is none."""
        opinions = list(self.opinions)
        if not opinions or edits.agreed_mark(opinions):
            return ""
        return f"The markers disagree: {edits.describe(opinions)}."

    @property
    def settles(self) -> bool:
        """Whether it settles a hold."""
        return not self.stale and (self.is_ok or self.mark is not None)


class MarkSheet:
    """The sheet at `path`, for these `students`. ValueError names a row that cannot be used."""

    def __init__(self, path: Path, assignment: Assignment, encoding: str, students: list[str]):
        self.path = path
        self.points = {q.name: q.points for q in assignment.questions} | {TOTAL: assignment.points}
        self.strays: list[str] = []  # marks that belong to no student or question of this run
        self.unchanged: set[str] = set()  # students whose work is known to be as it was marked
        self.sheet = Sheet(list(COLUMNS))
        if path.exists():
            self.sheet = read_sheet(path, encoding, _is_header, "student, question and mark")
        self._before = self.sheet.to_bytes()
        for name in COLUMNS:
            if self.sheet.column(name) is None:
                self.sheet.header.append(name)
                self.sheet.rows = [[*row, ""] for row in self.sheet.rows]
        self._at = {name: self.sheet.column(name) or 0 for name in COLUMNS}
        self._new: list[Row] = []
        self._rows: dict[tuple[str, str], Row] = {}  # by student and question
        self._rules: dict[tuple[str, str], Row] = {}  # by question and mistake
        self._titles = assignment.question_titles
        self._spellings = _spellings(self._titles)
        self._index_rows(students)

    def typed(self, student: str, question: str) -> Typed:
        """Return what the teacher typed for this answer."""
        return self._typed(self._rows.get((student, question)))

    def rule(self, question: str, mistake: str = "") -> Typed:
        """Return what the teacher typed for all who made this mistake, or for the whole class."""
        return self._typed(self._rules.get((question, _plain(mistake))))

    def idle_rules(self, made: set[tuple[str, str]]) -> list[str]:
        """Return the rules for a mistake that is not among those `made`, each with its question."""
        known = {(question, _plain(mistake)) for question, mistake in made}
        return [
            f"{EVERYONE}, {question}: nobody made the mistake {mistake!r}"
            for (question, mistake), row in self._rules.items()
            if mistake and (question, mistake) not in known and self._get(row, "mark")
        ]

    def taken(self) -> set[str]:
        """Return the ids of the page's edits that are in the sheet."""
        return {id for row in self.sheet.rows if row for id in self._get(row, "edits").split()}

    def take(self, edit: Edit) -> None:
        """Enter an edit from the page. Where markers disagree, the row is left with no mark."""
        row = self._row_for(edit)
        before = self._typed(row)
        row[self._at["edits"]] = defuse(f"{self._get(row, 'edits')} {edit.id}".strip())
        row[self._at["comment"]] = defuse(edit.merged_comment(before.comment))
        if edit.mark is None:
            return
        opinions = edit.merged_marks(list(before.opinions))
        mark = edits.agreed_mark(opinions)
        number = to_number(mark)
        row[self._at["mark"]] = defuse(mark if number is None else self.sheet.number(number))
        row[self._at["marked by"]] = defuse(edits.describe(opinions))
        if edit.mark and edit.student is not None:  # `show` flags it if that work is not the latest
            row[self._at["key"]] = f"{_id(edit.student, edit.question)}-{edit.version}"
            row[self._at["note"]] = _unflagged(row[self._at["note"]])

    def _row_for(self, edit: Edit) -> Row:
        """Return the row that an edit is about, which may have to be added."""
        if edit.student is None:
            rows = self._rules
            subject = edit.question, _plain(edit.mistake)
            cells = {"student": EVERYONE, "mistake": edit.mistake}
        else:
            rows = self._rows
            subject = edit.student, edit.question
            cells = {"student": edit.student, "key": f"{_id(*subject)}-{edit.version}"}
        if subject not in rows:
            rows[subject] = [""] * len(self.sheet.header)
            self.sheet.rows.append(rows[subject])
            for name, text in (cells | {"question": edit.question}).items():
                rows[subject][self._at[name]] = defuse(text)
        return rows[subject]

    def _typed(self, row: Row | None) -> Typed:
        if row is None:
            return Typed()
        mark = self._get(row, "mark")
        note = self._get(row, "note")
        is_flagged = "The answer changed" in note or "There is a new reason" in note
        comment = undefuse(row[self._at["comment"]].strip())
        is_stale = bool(mark) and is_flagged
        return Typed(to_number(mark), mark.lower() == "ok", comment, is_stale, self._opinions(row))

    def _opinions(self, row: Row) -> tuple[Opinion, ...]:
        """Return who gave what. Once the mark is retyped in the sheet, that alone counts."""
        opinions = edits.parse(self._get(row, "marked by"))
        in_sheet = Opinion.of(edits.BY_HAND, self._get(row, "mark"))
        if in_sheet.mark == edits.agreed_mark(opinions):
            return tuple(opinions)
        return (in_sheet,) if in_sheet.mark else ()

    def show(self, student: str, question: str, answer: Answer, held: list[str], seen: str) -> str:
        """Bring a row up to date, add or drop it, and return the version that it now stands for.

        A row that the teacher added has no key, and is about the version `seen` in the last run.
        """
        row = self._rows.get((student, question))
        keyed = self._get(row, "key").lower().partition("-")[2] if row else ""
        old_work, _, old_objections = (keyed or seen).partition(".")
        work, _, objections = answer.version.partition(".")
        version = f"{work}.{objections or old_objections}".rstrip(".")
        is_needed = bool(held) or answer.is_written
        if row is None and not is_needed:
            return version
        if row is None:
            row = self._rows[student, question] = [""] * len(self.sheet.header)
            self._new.append(row)

        flag = ""
        if not work.startswith(old_work) and student not in self.unchanged:
            flag = CHANGED
        elif old_work and objections not in ("", old_objections):
            flag = REOPENED
        is_blank = answer.is_written and not (answer.text or held)
        typed = self.typed(student, question)
        note = self._note(row, typed, flag, is_blank)
        ours = {
            "student": student,
            "question": question,
            "answer": answer.text,
            "out of": self.sheet.number(self.points[question]),
            "held": " ".join([typed.dispute, *held]).strip(),
            "key": f"{_id(student, question)}-{version}",
        }
        our_columns = {self._at[name] for name in ours}
        has_typing = any(cell.strip() for at, cell in enumerate(row) if at not in our_columns)
        for name, text in (ours | {"note": note}).items():
            row[self._at[name]] = defuse(text)
        if not (is_needed or has_typing):
            self._rows.pop((student, question)).clear()
        return version

    def _note(self, row: Row, typed: Typed, flag: str, is_blank: bool) -> str:
        """Return a row's note: the teacher's own words, after any of ours that still apply."""
        note = row[self._at["note"]].replace(LOST, "").replace(BLANK, "").strip()
        if self._get(row, "mark"):
            ours = "" if typed.stale else flag
        else:
            note = _unflagged(note)
            ours = BLANK if is_blank else ""
        return f"{ours} {note}".strip()

    def save(self) -> None:
        """Write the sheet if it changed. New rows go last, a question at a time."""
        order = list(self.points)
        self.sheet.rows = [row for row in self.sheet.rows if row]
        self.sheet.rows += sorted(self._new, key=lambda row: order.index(row[self._at["question"]]))
        if self.sheet.to_bytes() != self._before or not self.path.exists():
            self.sheet.encoding = "utf-8-sig"
            write_whole(self.path, self.sheet.to_bytes())

    def _index_rows(self, students: list[str]) -> None:
        """Find which answer each row is about, and check its mark."""
        answers = [(student, question) for student in students for question in self.points]
        by_id = {_id(*answer): answer for answer in answers}
        by_name = {(tidy(s).casefold(), tidy(q).casefold()): (s, q) for s, q in answers}
        by_name |= {(tidy(s), tidy(q)): (s, q) for s, q in answers}
        for row, line in zip(self.sheet.rows, self.sheet.lines):
            place = f"{self.path}, row {line}"
            student = self._get(row, "student")
            question = self._question(row, place)
            mark = self._get(row, "mark")
            if student == EVERYONE and not self._get(row, "key"):
                self._add_rule(question, row, place)
                continue
            folded = student.casefold(), question.casefold()
            named = by_name.get((student, question)) or by_name.get(folded)
            keyed = by_id.get(self._get(row, "key").lower().partition("-")[0])
            if keyed and named and keyed != named and not student.isdigit():
                raise ValueError(
                    f"{place} has the key of another row. If you copied the row, clear its key. "
                    "If you sorted only some of the columns, undo that."
                )
            answer = keyed or named
            _check_mark(mark, place, self.points.get(answer[1] if answer else question))
            if answer:
                self._add_row(answer, row, place)
            elif self._opinions(row):
                self.strays.append(f"row {line} ({student}, {question})")

    def _question(self, row: Row, place: str) -> str:
        """Return the name of the question that a row gives by its name or by its number."""
        text = self._get(row, "question")
        if text in self.points or self._get(row, "key"):
            return text
        names = self._spellings.get(text.casefold().replace(",", ".").rstrip("."), [text])
        if len(names) > 1:
            choices = " or ".join(f"Q{_number(self._titles[name])} for {name}" for name in names)
            raise ValueError(
                f"{place}: {text} could be more than one question, since a spreadsheet drops a "
                f"number's last zeros. Type {choices}, or the question's name."
            )
        return names[0]

    def _add_rule(self, question: str, row: Row, place: str) -> None:
        if question not in self._titles:
            choices = ", ".join(self._titles)
            raise ValueError(f"{place} is for the whole class, and must name one of: {choices}.")
        _check_mark(self._get(row, "mark"), place, self.points[question])
        mistake = _plain(self._get(row, "mistake"))
        if self._rules.setdefault((question, mistake), row) != row:
            raise ValueError(f"{place} repeats another row for the whole class. Keep one.")
        row[self._at["question"]] = defuse(question)

    def _add_row(self, answer: tuple[str, str], row: Row, place: str) -> None:
        """Enter a row as an answer's. Of two rows for one answer, one must have nothing typed."""
        first = self._rows.setdefault(answer, row)
        if first == row:
            return
        empty = [r for r in (first, row) if self._typed(r) == Typed()]
        if not empty or self._get(empty[0], "note") not in ("", BLANK, LOST):
            raise ValueError(f"{place} repeats {', '.join(answer)}. Keep one.")
        self._rows[answer] = row if empty[0] is first else first
        empty[0].clear()

    def _get(self, row: Row, column: str) -> str:
        return tidy(row[self._at[column]])


def _number(title: str) -> str:
    """Return the number that begins a question's title, such as 5.3 or A.1, or ""."""
    found = re.match(r"(?:Q|Question )?((?:[A-Z]\.)?\d+(?:\.\d+)*)\b", title, re.IGNORECASE)
    return found[1] if found else ""


def _spellings(titles: dict[str, str]) -> dict[str, list[str]]:
    """Return the questions that each name or number may stand for.

    A spreadsheet makes 5.1 of 5.10, so a bare 5.1 may be either. It leaves Q5.1 and Q5.10 alone.
    """
    spellings: dict[str, list[str]] = {}
    for name, title in titles.items():
        if number := _number(title).casefold():
            shortened = re.sub(r"^(\d+\.\d+?)0+$", r"\1", number)
            for spelling in {number, shortened, f"q{number}", f"q {number}"}:
                spellings.setdefault(spelling, []).append(name)
    return spellings | {tidy(name).casefold(): [name] for name in titles}


def _plain(mistake: str) -> str:
    """Return a mistake's name in one case and spacing. Its signs count: +1 is not -1."""
    return " ".join(tidy(mistake).casefold().split())


def _unflagged(note: str) -> str:
    return note.replace(CHANGED, "").replace(REOPENED, "").strip()


def _check_mark(text: str, place: str, most: float | None) -> None:
    mark = to_number(text)
    is_bad = mark is None or mark < 0 or (most is not None and mark > most + 1e-9)
    if is_bad and text.lower() not in ("", "ok"):
        wanted = "a number" if most is None else f"a number from 0 to {most:g}"
        raise ValueError(f"{place}: the mark {text!r} must be {wanted}, or ok.")


def _is_header(sheet: Sheet) -> bool:
    return None not in map(sheet.column, ("student", "question", "mark"))


def _id(student: str, question: str) -> str:
    return f"k{digest(student, question)[:10]}"  # the letter keeps it from being read as a number

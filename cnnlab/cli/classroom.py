"""cnnlab assign, cnnlab grade"""

import secrets
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cnnlab_grader.grade import Summary

Share = Annotated[
    list[Path] | None,
    typer.Option(help="A file or folder that students get with the hand-out. May be repeated."),
]
LISTED = 20  # names under one heading; review.html has them all


def assign(
    solutions: Annotated[list[Path], typer.Argument(help="Solution notebooks.")],
    out: Annotated[Path, typer.Option(help="The folder for the hand-outs.")],
    force: Annotated[bool, typer.Option("--force", help="Replace hand-outs that differ.")] = False,
    share: Share = None,
    gradescope: Annotated[
        bool, typer.Option("--gradescope", help="Also write Gradescope's autograder, in private/.")
    ] = False,
    nbgrader: Annotated[
        bool, typer.Option("--nbgrader", help="Also write the solution for nbgrader, in private/.")
    ] = False,
    paper: Annotated[
        bool, typer.Option("--paper", help="Also write a page to print, and its key in private/.")
    ] = False,
    variant: Annotated[
        bool, typer.Option("--variant", help="Draw new numbers; the solution goes in private/.")
    ] = False,
    seed: Annotated[
        str | None, typer.Option(help="To make a variant again.", show_default="random")
    ] = None,
    question: Annotated[
        list[str] | None,
        typer.Option(help="Make one exam of these: 3.2,4.1 or output_sizes. May be repeated."),
    ] = None,
) -> None:
    """Make hand-outs: the notebooks without solutions, hidden tests, rubrics and outputs.

    Each solution is first graded as a submission: it must earn all, and its hand-out nothing.
    """
    from cnnlab.checks import seeds
    from cnnlab_grader import assign

    options = assign.Options(force, share or [], gradescope, nbgrader, paper)
    if variant:
        chosen = seeds.with_edition(secrets.randbits(64)) if seed is None else seeds.parse(seed)
        lines = assign.assign_variant(solutions, out, options, chosen, question or [])
    elif seed is not None or question:
        raise ValueError("--seed and --question go with --variant.")
    else:
        lines = assign.assign(solutions, out, options)
    for line in lines:
        _say(line)


def grade(
    solution: Annotated[Path, typer.Argument(help="The solution notebook.")],
    submissions: Annotated[
        Path,
        typer.Argument(help="A folder, or a zip from Canvas, Moodle, Blackboard or Brightspace."),
    ],
    out: Annotated[Path, typer.Option(help="The folder for marks and feedback.")],
    roster: Annotated[
        Path | None, typer.Option(help="The LMS's grade sheet (CSV), to be filled in.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The roster's column for these marks.")] = None,
    encoding: Annotated[str, typer.Option(help="The roster's, such as gbk or cp1252.")] = "utf-8",
    marks_encoding: Annotated[str, typer.Option(help="That of written.csv.")] = "utf-8",
    due: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d %H:%M"],
            metavar='"YYYY-MM-DD HH:MM"',
            help="Blackboard and Brightspace attempts after this minute are late.",
        ),
    ] = None,
    share: Share = None,
    timeout: Annotated[
        float | None,
        typer.Option(min=1, help="Seconds a cell or question may use.", show_default="30 or more"),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time.", show_default="one a core")
    ] = None,
    sandbox: Annotated[
        bool, typer.Option(help="Without it, students' code can do all that you can.")
    ] = True,
    same_assignment: Annotated[
        bool,
        typer.Option(
            "--same-assignment", help="--out is this assignment's, which you have edited."
        ),
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, or to take in the marks that you have given."""
    from cnnlab_grader import grade

    options = grade.Options(
        roster=roster,
        column=column,
        encoding=encoding,
        marks_encoding=marks_encoding,
        due=due.replace(second=59) if due else None,
        share=share or [],
        timeout=timeout,
        jobs=jobs,
        sandbox=sandbox,
        same_assignment=same_assignment,
    )
    try:
        summary = grade.grade(solution, submissions, out, options)
    except KeyboardInterrupt:
        _say("Interrupted. Run the same command to go on from here.")
        raise typer.Exit(130) from None
    _report(summary, out)


def _report(summary: "Summary", out: Path) -> None:
    """Print what a run did, and what needs the teacher."""
    records = summary.records
    held = [record for record in records if record.held]
    reused = f" ({summary.reused} unchanged since the last run)" if summary.reused else ""
    _say(f"Graded {len(records) - len(held)} of {len(records)} submissions{reused}.")
    _say_list(
        "Held until you give a mark, or ok to accept the grader's",
        [f"{r.student}, {row}: {' '.join(why)}" for r in held for row, why in r.held.items()],
    )
    for heading, items in summary.lists.items():
        _say_list(heading, items)
    _say_list("Marks that changed since the last run", summary.changes, len(summary.changes))
    _say(f"In {out}: {', '.join(summary.files)}")
    if waiting := sum(len(record.waiting) for record in records if not record.outcome.problem):
        _say(f"Written answers to mark: {waiting}.")
    if held or waiting:
        _say(f"Mark in {out / 'review.html'}, save its file in {out}, and run this again.")


def _say_list(heading: str, items: list[str], most: int = LISTED) -> None:
    if items:
        _say(f"{heading}:")
    for item in items[:most]:
        _say(f"  {item}")
    if len(items) > most:
        _say(f"  and {len(items) - most} more: see review.html")


def _say(line: str) -> None:
    """Print a line without control characters, since students choose their files' names."""
    line = "".join(letter if letter.isprintable() else "?" for letter in line)
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))

"""`cnnlab assign`: write hand-outs. None unless all are sound, and never over anyone's work."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from cnnlab.atomic import write_whole
from cnnlab.checks import seeds
from cnnlab_grader import gradescope
from cnnlab_grader.handout import variant
from cnnlab_grader.handout.assignment import Assignment, read_assignment
from cnnlab_grader.handout.blank import handout
from cnnlab_grader.handout.book import public_questions
from cnnlab_grader.handout.notebooks import notebook_text
from cnnlab_grader.paper import key, sheet
from cnnlab_grader.run import rehearsal, sandbox
from cnnlab_grader.run.worker import Job
from cnnlab_grader.stopping import scratch_folder

SAFE_SEED = 10**12  # a shorter one can be found by trying them all


@dataclass(frozen=True)
class Options:
    """The options of `cnnlab assign`."""

    force: bool = False
    share: list[Path] = field(default_factory=list)
    gradescope: bool = False
    nbgrader: bool = False
    paper: bool = False


def assign(solutions: list[Path], out: Path, options: Options) -> list[str]:
    """Write each solution's hand-out to `out` under the same name, and return a report's lines.

    What students must not see goes to `out/private`: Gradescope's autograder, the paper's key, and
    the solution with nbgrader's metadata in place of its labels.
    """
    _check_names_differ(solutions)
    assignments = [read_assignment(solution) for solution in solutions]
    files = _make_files(assignments, out, options)
    _write_all(files)
    lines = _report(assignments, list(files), options)
    if any(len(public_questions(each)) == len(each.questions) for each in assignments):
        lines.append("For marks that count, pass --variant.")
    return lines


def assign_variant(
    solutions: list[Path], out: Path, options: Options, seed: seeds.Seed, questions: list[str]
) -> list[str]:
    """Write a variant of each solution, or one exam of these `questions`, and return a report.

    Each variant's own solution goes to `out/private`.
    """
    _check_names_differ(solutions)
    sets = {solution.name: variant.questions_in(solution) for solution in solutions}
    if questions:
        wanted = [name.strip() for name in ",".join(questions).split(",") if name.strip()]
        available = [name for names in sets.values() for name in names]
        sets = {"exam.ipynb": variant.picked(wanted, available)}

    with scratch_folder() as drafts:
        private = {}
        for page, names in sets.items():
            text = variant.variant(names, seed, exam="Exam" if questions else "").encode()
            _check_variant_is_new(out, page, text)
            private[out / "private" / page] = text
            (drafts / page).write_bytes(text)
        assignments = [read_assignment(drafts / page) for page in sets]
        # A variant has nbgrader's metadata already.
        files = _make_files(assignments, out, replace(options, nbgrader=False))
    _write_all(private | files)

    lines = _report(assignments, [*files, *private], options)
    lines.append(f"Post only what is in {out} itself. Grade with what is in {out / 'private'}.")
    lines.append(f"The seed is {seed}. Keep it secret: it gives the answers.")
    if unvaried := variant.too_new_for([name for ids in sets.values() for name in ids], seed):
        lines.append(
            f"This seed is of an older edition, in which {', '.join(unvaried)} did not vary. "
            "For a new variant, leave out --seed."
        )
    if seeds.split(seed)[1] < SAFE_SEED:
        lines.append("A seed this short can be guessed. Leave out --seed for a random one.")
    return lines


def _check_names_differ(solutions: list[Path]) -> None:
    names = [solution.name for solution in solutions]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"Two solutions are named {name}. Rename one.")


def _check_variant_is_new(out: Path, page: str, text: bytes) -> None:
    """Refuse to replace another variant, even with --force: a class may be working on it."""
    private = out / "private" / page
    if _differs(private, text):
        raise ValueError(
            f"{private} exists, and is another variant or has been edited. It is never "
            "replaced: give --out another folder, or the --seed that stands at its top."
        )
    if (out / page).exists() and not private.exists():
        raise ValueError(f"{out / page} exists, and is not this variant. Give another --out.")


def _make_files(assignments: list[Assignment], out: Path, options: Options) -> dict[Path, bytes]:
    """Return the content of each file to write, once every solution has passed its trial run."""
    solutions = [assignment.path for assignment in assignments]
    files = {out / solution.name: handout(solution).encode() for solution in solutions}
    for assignment in assignments if options.nbgrader else []:
        copy = out / "private" / assignment.path.name
        if copy.resolve() != assignment.path.resolve():
            notebook = assignment.notebook
            files[copy] = notebook_text(notebook["cells"], notebook.get("metadata", {})).encode()
    for assignment in assignments if options.paper else []:  # `handout` has looked for leaks
        files[out / f"{assignment.path.stem}.html"] = sheet.paper(assignment)
    _check_targets(files, solutions, options.force)
    zips = [out / "private" / f"{solution.stem}-autograder.zip" for solution in solutions]
    if options.gradescope:
        _check_targets(dict.fromkeys(zips, b""), solutions, options.force)

    shared = rehearsal.shared_files(options.share, solutions)
    with scratch_folder() as scratch:
        launcher = sandbox.prepare(scratch, [], sandboxed=False)  # it is the teacher's code
        for assignment, target in zip(assignments, zips):
            job = Job(assignment, launcher, shared, seed=1, seconds=0, with_schemes=options.paper)
            tried = rehearsal.try_solution(job)
            if options.paper:
                keys = {
                    out / "private" / f"{assignment.path.stem}-key.html": key.key(
                        job, tried.schemes
                    )
                }
                _check_targets(keys, solutions, options.force)
                files |= keys
            if options.gradescope:
                files[target] = gradescope.autograder(assignment, shared, tried)
    return files


def _check_targets(files: dict[Path, bytes], solutions: list[Path], force: bool) -> None:
    for target, text in files.items():
        if target.exists() and any(target.samefile(solution) for solution in solutions):
            raise ValueError(f"{target} is the solution itself. Give --out another folder.")
        if _differs(target, text) and not force:
            raise ValueError(f"{target} exists and differs. To replace it, pass --force.")


def _differs(path: Path, text: bytes) -> bool:
    return path.exists() and path.read_bytes().replace(b"\r\n", b"\n") != text


def _write_all(files: dict[Path, bytes]) -> None:
    """Write these files. If that fails or is stopped, take back those that are new."""
    new = [path for path in files if not path.exists()]
    try:
        for path, content in files.items():
            write_whole(path, content)
    except BaseException:
        for path in new:
            path.unlink(missing_ok=True)
        raise


def _report(assignments: list[Assignment], written: list[Path], options: Options) -> list[str]:
    """Return lines that list each assignment's questions, for the teacher to check."""
    lines = []
    for assignment in assignments:
        lines.append(f"{assignment.path.name}: {assignment.points:g} points")
        width = max(len(question.name) for question in assignment.questions)
        for question in assignment.questions:
            how = "tested" if question.role == "test" else "marked by you"
            if question.forbidden:
                how += f"; may not call {', '.join(question.forbidden)}"
            lines.append(f"  {question.name:{width}} {question.points:4g}  {how}")
        lines += _public_share(assignment)
        if options.paper:
            lines += sheet.notebook_words(assignment)
    return lines + [f"Wrote {path}" for path in written]


def _public_share(assignment: Assignment) -> list[str]:
    """Return a line that says how many of the points can be copied from the book, if any can."""
    public = public_questions(assignment)
    points = sum(question.points for question in assignment.questions if question.name in public)
    if not points:
        return []
    if len(public) == len(assignment.questions):
        return [f"Its solutions are public: all {points:g} points can be copied from the book."]
    share = f"{points:g} of its {assignment.points:g} points ({points / assignment.points:.0%})"
    return [f"The solutions are public for {share}: {', '.join(public)}."]

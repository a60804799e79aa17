"""What is the user's or other software's, and must outlast an install and an uninstall."""

import hashlib
from collections.abc import Sequence

from ...checks.core import Check, Verdict, holds, judge, listed, shortened
from ...evidence.base import Observed
from ...evidence.files import Folder, TextFile
from ...evidence.paths import fold
from ...evidence.registry import Appended, Variable


@judge
def holds_text(file: Observed[TextFile], text: str) -> Verdict:
    return holds(
        file.sha256 == hashlib.sha256(text.encode()).hexdigest(),
        f"{file.path} as the user wrote it",
        "other content" if file.exists else "no such file",
        subject=file.path,
    )


@judge
def file_kept(before: Observed[Folder], after: Observed[Folder], name: str) -> Verdict:
    edited, found = before.file(name), after.file(name)
    return holds(
        edited and found == edited,
        f"{after.path}\\{name} as it was",
        "other content" if found else "no such file",
        subject=name,
    )


@judge
def nothing_but(root: Observed[Folder], name: str) -> Verdict:
    others = [path for path in root.files if path.lower() != name.lower()]
    return holds(not others, f"nothing but {name} in {root.path}", listed(others))


@judge
def seeded(path: Observed[Variable], seed: Observed[Appended]) -> Verdict:
    raw = _raw(path)
    return holds(raw.endswith(seed.text), f"PATH to end in {seed.text}", shortened(raw))


def seed_untouched(
    path: Observed[Variable], start: Observed[Variable], seed: Observed[Appended]
) -> list[Check]:
    """Judge a machine PATH that was given ``;<look-alikes>;<foreign entry>;;``."""
    return [
        _own_entries("own", path, seed, "", 0),
        _own_entries("lookalike", path, seed, "\\", 1),
        _ends_empty("empty_segment", path),
        _foreign_entry("seeded", path, seed),
        _expandable("kind", path),
        _unchanged("unchanged", path, start),
    ]


def _raw(path: Observed[Variable]) -> str:
    return str(path.machine.data) if path.machine else ""


def _pieces(seed: Observed[Appended]) -> Sequence[str]:
    return seed.text.strip(";").split(";")


@judge
def _own_entries(
    path: Observed[Variable], seed: Observed[Appended], ending: str, times: int
) -> Verdict:
    entries = _raw(path).lower().split(";")
    spellings = [lookalike.rstrip("\\") + ending for lookalike in _pieces(seed)[:-1]]
    counts = [entries.count(spelling.lower()) for spelling in spellings]
    return holds(
        set(counts) == {times},
        f"{listed(spellings)} {'once' if times else 'nowhere'} in the machine PATH",
        f"it {max(counts, default=0)} times",
        remedy="Leave an equivalent entry alone: do not add to it, claim it or remove it.",
    )


@judge
def _ends_empty(path: Observed[Variable]) -> Verdict:
    raw = _raw(path)
    return holds(raw.endswith(";;"), "PATH to keep its two empty pieces", f'"...{raw[-40:]}"')


@judge
def _foreign_entry(path: Observed[Variable], seed: Observed[Appended]) -> Verdict:
    entry = _pieces(seed)[-1]
    return holds(entry in _raw(path).split(";"), f"{entry} in the machine PATH", "it gone")


@judge
def _expandable(path: Observed[Variable]) -> Verdict:
    kind = path.machine.type if path.machine else "no PATH"
    return holds(kind == "REG_EXPAND_SZ", "PATH to stay REG_EXPAND_SZ", kind)


@judge
def _unchanged(path: Observed[Variable], start: Observed[Variable]) -> Verdict:
    earlier, later = (_raw(variable).split(";") for variable in (start, path))
    return holds(
        earlier == later,
        "the machine PATH exactly as it was",
        f"added: {listed(e for e in later if e not in earlier)}; "
        f"removed: {listed(e for e in earlier if e not in later)}; {len(later)} pieces in all",
    )


@judge
def on_path_once(path: Observed[Variable], root: Observed[Folder], inside: str) -> Verdict:
    entry = fold(f"{root.path}\\{inside}")
    count = sum(fold(found) == entry for found in _raw(path).split(";") if found)
    return holds(count == 1, f"{entry} once in the machine PATH", f"it {count} times")

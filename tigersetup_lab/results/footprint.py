"""What an install puts on a machine, by heading. It reads saved results, from any lab."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from ..evidence import places
from ..evidence.files import Shortcut
from ..evidence.paths import wildcards
from ..evidence.registry import VARIABLES
from ..evidence.snapshot import TakeSnapshot
from .record import PLAIN_ROW, ChangeRecord, RowRecord
from .saved import SavedRun

# The first match gives the heading. What matches none is a plain file, or plain registry.
_PLACES = {
    "Add/Remove Programs": places.REGISTRATIONS,
    "Starts by itself": (*places.AUTOSTART, r"?:\windows\*Tasks\*"),
    "Shortcuts": places.SHORTCUTS,
    "Firewall rules": (r"HKLM\*\FirewallRules\*",),
    "Certificates": (r"*\Microsoft\*Certificates\*",),
    "Services": places.SERVICES,
    "PATH": tuple(rf"{key}\Path" for key in VARIABLES.values()),
    "Environment variables": places.ENVIRONMENT,
    "File types": places.ASSOCIATIONS,
}
HEADINGS = ("Files", "Shortcuts", *(h for h in _PLACES if h != "Shortcuts"), "Registry")


@dataclass(frozen=True, slots=True)
class Item:
    sign: str
    """``+`` added, ``~`` changed or ``-`` removed."""
    name: str
    """A file, a registry value or a PATH entry. An empty folder or key ends in a backslash."""
    detail: str = ""
    """A value's data, a shortcut's target, or whose PATH it is."""


@dataclass(frozen=True)
class Footprint:
    record: RowRecord
    """The row that made the install."""
    sections: dict[str, list[Item]]


def of_run(run: SavedRun) -> Footprint | None:
    """Describe the plainest install that the run saw, if it saw one."""
    for record in sorted(run.records, key=lambda record: record.row != PLAIN_ROW):
        changes = run.changes(record) or {}
        # After `previous`, an install shows only what an upgrade changes.
        label = next(iter(changes), None)
        if label in ("install", "reference") and record.installed is not False:
            links = _shortcuts(run, record, label)
            if sections := by_heading(changes[label], links):
                return Footprint(record, sections)
    return None


def by_heading(
    changes: Sequence[ChangeRecord], shortcuts: Mapping[str, Shortcut]
) -> dict[str, list[Item]]:
    """Sort changes under `HEADINGS`, leaving out the headings that have none."""
    sections: dict[str, list[Item]] = {heading: [] for heading in HEADINGS}
    holders = {change.subject.rpartition("\\")[0].lower() for change in changes}
    patterns = {heading: wildcards(*places).fullmatch for heading, places in _PLACES.items()}
    for change in sorted(changes, key=lambda change: change.subject.lower()):
        name, holder = change.subject, change.what in ("folder", "key")
        if holder and name.lower() in holders:
            continue
        plain = "Files" if change.what in ("file", "folder") else "Registry"
        heading = next((heading for heading, fits in patterns.items() if fits(name)), plain)
        if heading == "PATH":
            sections[heading] += _path_entries(change)
        elif holder:
            sections[heading].append(Item(change.sign, f"{name}\\"))
        elif link := shortcuts.get(name):
            target = " ".join(filter(None, (link.target or link.url, link.arguments)))
            sections[heading].append(Item(change.sign, name, target))
        else:
            data = _data(change.after) if change.what == "value" else ""
            sections[heading].append(Item(change.sign, name, data))
    return {heading: items for heading, items in sections.items() if items}


def _data(value: str | None) -> str:
    """``REG_SZ "a b"`` gives ``a b``. Binary data tells a reader nothing."""
    if value and value.startswith("REG_BINARY "):
        return ""
    return (value or "").partition(" ")[2].removeprefix('"').removesuffix('"')


def _path_entries(change: ChangeRecord) -> Iterator[Item]:
    whose = "for all users" if change.subject.startswith("HKLM") else "for the user"
    old, new = (dict.fromkeys(_data(side).split(";")) for side in (change.before, change.after))
    yield from (Item("+", entry, whose) for entry in new if entry and entry not in old)
    yield from (Item("-", entry, whose) for entry in old if entry and entry not in new)


def _shortcuts(run: SavedRun, record: RowRecord, label: str) -> dict[str, Shortcut]:
    """Their targets are only in the step's snapshot, which a scenario does not keep."""
    step = next((step for step in record.steps if step.name == label), None)
    answers = run.answers(step) if step else []
    snapshots = [a.get("value") or {} for a in answers if a.get("kind") == TakeSnapshot.kind]
    links = snapshots[-1].get("shortcuts", {}) if snapshots else {}
    try:
        return {path: Shortcut.model_validate(link) for path, link in links.items()}
    except ValidationError:
        return {}

"""Scheduled tasks, firewall rules and certificates, recognised where Windows keeps them."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..guest import certificate
from .paths import leaf, split_command
from .registry import Value
from .snapshot import Change

Kind = Literal["task", "firewall", "certificate"]
NOUNS: dict[Kind, str] = {
    "task": "scheduled task",
    "firewall": "firewall rule",
    "certificate": "certificate",
}

_TASKS = r".:\\windows\\(?:system32\\|syswow64\\)?Tasks\\"
_STORES = r"(?:HK.*|.*\\AppData\\Roaming)\\Microsoft\\(?:System|Enterprise)Certificates"
_TASK = re.compile(rf"{_TASKS}(.+?)(?:\.job)?", re.IGNORECASE)
_RULES = re.compile(r"HKLM\\.*\\(?:FirewallPolicy|WindowsFirewall)\\FirewallRules", re.IGNORECASE)
_CERTIFICATE = re.compile(rf"{_STORES}\\([^\\]+)\\Certificates\\\w{{40}}", re.IGNORECASE)
_CONTAINERS = re.compile(rf"{_TASKS}.*|{_STORES}(?:\\.*)?", re.IGNORECASE)
_SCHEDULERS_INDEX = re.compile(r"HKLM\\.*\\Schedule\\TaskCache(?:\\.*)?", re.IGNORECASE)
_ID = re.compile(r"(?=[a-f-]*\d)[\da-f][\da-f-]{7,}", re.IGNORECASE)
_PRIVILEGED = re.compile(
    r"<RunLevel>\s*Highest|<GroupId>"
    r"|<UserId>\s*(?:[^<]*\\)?(?:S-1-5-(?:18|19|20)|(?:Local)?SYSTEM|\w+ ?SERVICE)\s*<",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Item:
    kind: Kind
    name: str
    detail: str = ""
    """What a rule says, or the store that holds a certificate."""

    def __str__(self) -> str:
        return f'the {NOUNS[self.kind]} "{self.name}"'

    @property
    def subject(self) -> str:
        """Its name, in a form that is the same in every run."""
        return _ID.sub("*", self.name)

    @property
    def without_ids(self) -> "Item":
        return Item(self.kind, self.subject.lower(), self.detail.lower())


def item_of(change: Change) -> Item | None:
    """Return what a change adds or removes, if that is one of these."""
    state = change.after or change.before
    if change.how == "changed":
        return None
    if change.what == "file" and (task := _TASK.fullmatch(change.path)):
        return Item("task", task[1])
    if isinstance(state, Value) and _RULES.fullmatch(change.path):
        named = re.search(r"\|Name=([^|]+)", state.text)
        return Item("firewall", named[1] if named else change.name, state.text.partition("|")[2])
    is_blob = isinstance(state, Value) and (change.name, state.type) == ("Blob", "REG_BINARY")
    if (is_blob or change.what == "file") and (store := _CERTIFICATE.fullmatch(change.path)):
        held = isinstance(state, Value) and certificate.in_blob(bytes.fromhex(state.text))
        owner = "machine" if change.path.startswith("HKLM") else "user"
        name = held.name if held and held.name else f"...{leaf(change.path)[-7:]}"
        return Item("certificate", name, f"in the {owner}'s {store[1]} store")
    return None


def items(changes: Iterable[Change], how: str) -> list[Item]:
    return [item for change in changes if change.how == how and (item := item_of(change))]


def without_items(changes: Iterable[Change]) -> list[Change]:
    """Leave out the items, and the folders and keys that Windows makes for them."""
    return [
        change
        for change in changes
        if not item_of(change)
        and not (change.what in ("folder", "key") and _CONTAINERS.fullmatch(change.path))
        and not _SCHEDULERS_INDEX.fullmatch(change.path)
    ]


def beyond_ids(changes: Sequence[Change]) -> list[Change]:
    """Leave out each item that comes while the same one goes under another id."""
    sides = {
        how: Counter(i.without_ids for i in items(changes, how)) for how in ("added", "removed")
    }
    surplus = {"added": sides["added"] - sides["removed"]}
    surplus["removed"] = sides["removed"] - sides["added"]
    kept = without_items(changes)
    for change in changes:
        if (item := item_of(change)) and surplus[change.how][item.without_ids]:
            surplus[change.how][item.without_ids] -= 1
            kept.append(change)
    return kept


def privileged_commands(definition: str) -> list[str]:
    """Return what a task's XML runs, if it runs elevated or for other accounts."""
    principals = "".join(re.findall(r"<Principals>.*</Principals>", definition, re.DOTALL)[:1])
    actions = re.findall(r"<Command>([^<]*)</Command>\s*(?:<Arguments>([^<]*))?", definition)
    if not _PRIVILEGED.search(principals):
        return []
    commands = ((split_command(html.unescape(a)), html.unescape(b)) for a, b in actions)
    return [f'"{program}" {rest} {arguments}' for (program, rest), arguments in commands]

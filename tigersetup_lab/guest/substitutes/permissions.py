"""``icacls`` and ``cacls``, which edit the lists that the lab keeps."""

import re
from functools import reduce
from operator import or_
from pathlib import Path

from ..access import FULL_CONTROL, INHERIT_ONLY, INHERITED, ONE_LEVEL, TO_FILES, TO_FOLDERS, Entry
from ..wine.access_lists import MODIFY, Lists, Own, account, editing, from_sddl
from . import Unsupported, say

_NO_FILE = 2
_FLAGS = {"OI": TO_FILES, "CI": TO_FOLDERS, "NP": ONE_LEVEL, "IO": INHERIT_ONLY}
_RIGHTS = {
    "N": 0,
    "F": FULL_CONTROL,
    "M": MODIFY,
    "C": MODIFY,
    "RX": 0x1200A9,
    "R": 0x120089,
    "W": 0x100116,
    "D": 0x110000,
    "DE": 0x10000,
    "RC": 0x20000,
    "WDAC": 0x40000,
    "WO": 0x80000,
    "S": 0x100000,
    "GR": 0x120089,
    "GW": 0x120116,
    "GE": 0x1200A0,
    "GA": FULL_CONTROL,
    "RD": 0x1,
    "WD": 0x2,
    "AD": 0x4,
    "REA": 0x8,
    "WEA": 0x10,
    "X": 0x20,
    "DC": 0x40,
    "RA": 0x80,
    "WA": 0x100,
}
_CHANGING_NOTHING = ("t", "c", "l", "q", "e", "setintegritylevel")

Step = tuple[str, list[str]]
"""A switch without its slash, and the words that follow it."""


def icacls(arguments: list[str]) -> int:
    return _edit(arguments, _steps(arguments))


def cacls(arguments: list[str]) -> int:
    same = {"g": "grant", "p": "grant:r", "r": "remove", "d": "deny"}
    given = _steps(arguments)
    steps: list[Step] = [] if ("e", []) in given else [("reset", []), ("inheritance:r", [])]
    for switch, words in given:
        if switch in ("g", "p", "d"):
            pairs = (word.partition(":") for word in words)
            words = [f"{name}:(OI)(CI){rights or 'F'}" for name, _, rights in pairs]
        steps.append((same.get(switch, switch), words))
    return _edit(arguments, steps)


def _steps(arguments: list[str]) -> list[Step]:
    steps: list[Step] = []
    for word in arguments[1:]:
        if word[:3].lower() == "/s:":
            steps.append(("sddl", [word[3:]]))
        elif word.startswith("/"):
            steps.append((word[1:].lower(), []))
        elif steps:
            steps[-1][1].append(word)
        else:
            raise Unsupported
    if all(switch in _CHANGING_NOTHING and not words for switch, words in steps):
        raise Unsupported
    return steps


def _edit(arguments: list[str], steps: list[Step]) -> int:
    named = Path(arguments[0])
    wild = "*" in named.name or "?" in named.name
    paths = [*named.parent.glob(named.name)] if wild else [named] * named.exists()
    if ("t", []) in steps:
        below = named.parent.rglob(named.name) if wild else named.rglob("*")
        paths = sorted({*paths, *below})
    with editing() as lists:
        for path in map(Path.resolve, paths):
            for switch, words in steps:
                lists.set(path, _after(lists, path, switch, words))
    say(f"Successfully processed {len(paths)} files")
    return 0 if paths or wild else _NO_FILE


def _after(lists: Lists, path: Path, switch: str, words: list[str]) -> Own:
    entries, inherits = own = lists.own(path)
    match switch.partition(":")[::2]:
        case "grant", "" | "r" as how:
            added = tuple(map(_entry, words))
            replaced = {entry.account for entry in added} if how else set()
            kept = (e for e in entries if not (e.allows and e.account in replaced))
            return Own((*kept, *added), inherits)
        case "deny", "":
            return Own((*(_entry(w)._replace(allows=False) for w in words), *entries), inherits)
        case "remove", "" | "g" | "d" as how:
            accounts, spared = set(map(account, words)), {"g": False, "d": True}.get(how)
            left = (e for e in entries if e.account not in accounts or e.allows == spared)
            return Own(tuple(left), inherits)
        case "inheritance" | "inheritancelevel", "d":
            copies = (e._replace(flags=e.flags & ~INHERITED) for e in lists.inherited(path))
            return Own((*entries, *copies), inherits=False)
        case "inheritance" | "inheritancelevel", "e" | "r" as how:
            return Own(entries, inherits=how == "e")
        case "setowner", "" if words:
            # An owner can always give itself more.
            return Own((*entries, Entry(account(words[0]), _RIGHTS["WDAC"], 0)), inherits)
        case "reset", "":
            return Own()
        case "sddl", "":
            return from_sddl(words[0])
        case _ if switch in _CHANGING_NOTHING:
            return own
    raise Unsupported


def _entry(grant: str) -> Entry:
    """Read ``Users:(OI)(CI)M``."""
    name, _, rest = grant.rpartition(":")
    words = set(re.findall(r"\w+", rest.upper()))
    if not name or words - {*_FLAGS, *_RIGHTS}:
        raise Unsupported
    mask, flags = (reduce(or_, (each.get(w, 0) for w in words), 0) for each in (_RIGHTS, _FLAGS))
    return Entry(account(name), mask, flags)

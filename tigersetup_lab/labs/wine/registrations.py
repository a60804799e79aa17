"""Registry values that several of Wine's libraries claim.

Registering one of them again, as old installers do, hands such a value from one to the other. On
Windows nothing would change. The claims are read from the libraries' own registration scripts.
"""

import json
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .hives import Values

_FILE = "registrations.json"
_HEADER_BYTES = 4096
_ROOTS = {"HKCR": r"HKLM\Software\Classes"}
_WORD = re.compile(r"'((?:[^']|'')*)'|(\S+)")
_SCRIPT = re.compile(rb"HK(?:CR|LM|CU)\s*\{[^\0]*")


def record(drive: Path) -> None:
    """Write the contested values beside the drive, for `Claims` to read."""
    claims = defaultdict(set)
    for library in filter(Path.is_file, drive.glob("windows/sys*/*")):
        for script in _scripts(library):
            script = script.replace("%MODULE%", rf"C:\windows\system32\{library.name}")
            for subject, data in _claims(script):
                claims[_plain(subject)].add(_plain(data))
    contested = {subject: sorted(data) for subject, data in claims.items() if len(data) > 1}
    (drive.parent / _FILE).write_text(json.dumps(contested))


class Claims:
    def __init__(self, prefix: Path) -> None:
        self._contested: dict[str, list[str]] = json.loads((prefix / _FILE).read_bytes())

    def undone(self, key: str, before: Values, after: Values) -> Values:
        """Return `after`, with the old data wherever another of Wine's libraries wrote its own."""
        return after | {
            name: before[name]
            for name in before.keys() & after.keys()
            if _plain(str(after[name].data)) in self._contested.get(_plain(rf"{key}\{name}"), ())
        }


def _plain(text: str) -> str:
    """Spell a path or a key the same for 32 and 64 bits."""
    return text.lower().replace("\\wow6432node", "").replace("syswow64", "system32")


def _scripts(library: Path) -> list[str]:
    """Read the resource section alone: pefile would take a minute for so many files."""
    with library.open("rb") as file:
        _, found, section = file.read(_HEADER_BYTES).partition(b".rsrc\0\0\0")
        if not found:
            return []
        size, offset = struct.unpack_from("<8xII", section)
        file.seek(offset)
        return [script.decode("latin-1") for script in _SCRIPT.findall(file.read(size))]


def _claims(script: str) -> Iterator[tuple[str, str]]:
    """Yield each value's key and name, and its data, from a script for ATL's registrar."""
    words = (match[2] or match[1].replace("''", "'") for match in _WORD.finditer(script))
    parents: list[str] = []
    key = name = ""
    for word in words:
        if word == "{":
            parents.append(key)
        elif word == "}":
            del parents[-1:]
        elif word == "val":
            key, name = "".join(parents[-1:]), next(words, "")
        elif word == "=":
            _kind, data = next(words, ""), next(words, "")
            yield rf"{key}\{name}", data
        elif word not in ("NoRemove", "ForceRemove", "Delete"):
            key, name = rf"{parents[-1]}\{word}" if parents else _ROOTS.get(word, word), ""

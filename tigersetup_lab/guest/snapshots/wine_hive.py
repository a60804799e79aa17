"""The text in which Wine saves a hive (``server/registry.c``).

A hive is a list of blocks, one per key that has values or no subkeys. Comparing whole blocks first
leaves a handful to parse out of twenty thousand.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from .values import Difference, Values, from_bytes, from_text, printable

SIGNATURE = b"WINE"
_LETTERS = dict(zip("abtnvfre", "\a\b\t\n\v\f\r\x1b", strict=True))
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))")
_KEY = re.compile(r"(?:[^\\\]]|\\.)*")
_ANCESTOR_END = re.compile(r"\\\\|\\.")
_VALUE = re.compile(
    r'^(?:@|"(?P<name>(?:[^\\"]|\\.)*+)")=(?:'
    r'(?:str\((?P<text_type>\w+)\):)?"(?P<text>.*)"'
    r"|dword:(?P<number>\w+)"
    r"|hex(?:\((?P<bytes_type>\w+)\))?:(?P<bytes>.*))$",
    re.MULTILINE,
)


class WineHive:
    def __init__(self, text: bytes) -> None:
        # Wine writes them nearly in this order, which makes the sorting cheap.
        self._sorted = sorted(text.decode("latin-1").rstrip("\n").split("\n\n[")[1:])
        self.blocks = frozenset(self._sorted)

    def _starting(self, text: str) -> str | None:
        index = bisect_left(self._sorted, text)
        found = self._sorted[index : index + 1]
        return found[0] if found and found[0].startswith(text) else None

    def values(self, key: str) -> Values | None:
        """Return the values of a key, named as in the file, or None if it does not exist."""
        if block := self._starting(f"{key}]"):
            return dict(map(_value, _VALUE.finditer(block.replace("\\\n  ", ""))))
        return {} if not key or self._starting(f"{key}\\\\") else None


def compare(old: WineHive, new: WineHive) -> Iterator[Difference]:
    keys = {_KEY.match(block)[0] for block in old.blocks ^ new.blocks}  # type: ignore[index]
    above = {
        key[: escape.start()]
        for key in keys
        for escape in _ANCESTOR_END.finditer(key)
        if escape[0] == "\\\\"
    }
    for key in sorted(keys | above):
        before, after = old.values(key), new.values(key)
        if before != after:
            yield printable(_unescape(key)), before, after


def _value(line: re.Match[str]) -> tuple[str, dict[str, Any]]:
    name = printable(_unescape(line["name"] or ""))
    if line["number"]:
        return name, from_bytes(4, bytes.fromhex(line["number"])[::-1])
    if line["text"] is not None:
        return name, from_text(int(line["text_type"] or "1", 16), _unescape(line["text"]))
    stored = bytes.fromhex(line["bytes"].replace(",", ""))
    return name, from_bytes(int(line["bytes_type"] or "3", 16), stored)


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        hexadecimal, octal, other = escape.groups()
        if other:
            return _LETTERS.get(other, other)
        return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))

    return _ESCAPE.sub(character, text)

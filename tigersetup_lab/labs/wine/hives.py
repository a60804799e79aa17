"""Wine's registry text format (``server/registry.c``): compare two hives, and add to one.

A hive is a list of blocks, one per key that has values or no subkeys. Comparing whole blocks first
leaves a handful to parse out of twenty thousand.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping

from ...evidence.registry import Value

Values = dict[str, Value]
Keys = Mapping[str, Mapping[str, str | int]]

_TYPES = {0: "REG_NONE", 1: "REG_SZ", 2: "REG_EXPAND_SZ", 3: "REG_BINARY", 4: "REG_DWORD"}
_TYPES |= {7: "REG_MULTI_SZ", 11: "REG_QWORD"}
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


class Hive:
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
        return {} if self._starting(f"{key}\\\\") else None

    def link_target(self, key: str) -> str | None:
        """Return where a key leads, from the registry's root, if it is a link."""
        link = (self.values(escape(key)) or {}).get("SymbolicLinkValue")
        return bytes.fromhex(link.text).decode("utf-16-le") if link else None


def compare(old: Hive, new: Hive) -> Iterator[tuple[str, Values | None, Values | None]]:
    """Yield each key that differs, with its values before and after; None where it is absent."""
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
            yield _printable(_unescape(key)), before, after


def _value(line: re.Match[str]) -> tuple[str, Value]:
    data: str | int | list[str]
    if line["number"]:
        kind, data = 4, int(line["number"], 16)
    elif line["text"] is not None:
        kind, data = int(line["text_type"] or "1", 16), _unescape(line["text"])
    else:
        kind = int(line["bytes_type"] or "3", 16)
        raw = bytes.fromhex(line["bytes"].replace(",", ""))
        if kind in (1, 2, 7):
            data = raw.decode("utf-16-le", "replace")
        else:
            data = int.from_bytes(raw, "little") if kind in (4, 11) else raw.hex()
    if isinstance(data, str) and kind in (1, 2, 7):
        pieces = _printable(data).split("\0")
        data = pieces[0] if kind != 7 else pieces[:-1] if not pieces[-1] else pieces
    name = _printable(_unescape(line["name"] or ""))
    return name, Value(type=_TYPES.get(kind, f"REG_{kind}"), data=data)


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        hexadecimal, octal, other = escape.groups()
        if other:
            return _LETTERS.get(other, other)
        return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))

    return _ESCAPE.sub(character, text)


def _printable(units: str) -> str:
    """Join surrogate pairs, and spell out a lone half as the agent does."""
    joined = units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return joined.encode(errors="backslashreplace").decode()


class expandable(str):  # noqa: N801 - used like `str`
    """Text to be stored as ``REG_EXPAND_SZ``."""


def blocks(keys: Keys) -> str:
    """Return text that, appended to a hive, sets these values: the last mention wins."""

    def line(name: str, data: str | int) -> str:
        kind = "str(2):" if isinstance(data, expandable) else ""
        stored = f"dword:{data:08x}" if isinstance(data, int) else f'{kind}"{escape(data)}"'
        return f'"{escape(name)}"={stored}\n' if name else f"@={stored}\n"

    return "".join(
        f"\n[{escape(key)}] 0\n" + "".join(line(*value) for value in values.items())
        for key, values in keys.items()
    )


def escape(text: str) -> str:
    units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H")
    return "".join(
        f"\\x{unit:04x}" if not 32 <= unit < 127 else "\\" * (chr(unit) in '\\"[]') + chr(unit)
        for unit in units
    )

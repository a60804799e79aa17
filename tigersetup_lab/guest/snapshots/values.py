"""Registry values in the form that snapshots have them, whichever way they were read."""

from typing import Any

Values = dict[str, dict[str, Any]]
"""By name, each value's ``type`` and ``data``."""
Difference = tuple[str, Values | None, Values | None]
"""A key below a hive's root, with its values before and after; None where it is absent."""

_TYPES = {0: "REG_NONE", 1: "REG_SZ", 2: "REG_EXPAND_SZ", 3: "REG_BINARY", 4: "REG_DWORD"}
_TYPES |= {7: "REG_MULTI_SZ", 11: "REG_QWORD"}
_MULTIPLE = 7
_TEXTS, _NUMBERS = (1, 2, _MULTIPLE), (4, 11)


def from_bytes(kind: int, stored: bytes) -> dict[str, Any]:
    if kind in _TEXTS:
        return from_text(kind, wide(stored).removesuffix("\0"))
    data = int.from_bytes(stored, "little") if kind in _NUMBERS else stored.hex()
    return {"type": _TYPES.get(kind, f"REG_{kind}"), "data": data}


def from_text(kind: int, text: str) -> dict[str, Any]:
    """`text` is without its last terminator. In a list, an empty string is a member too."""
    pieces = printable(text).split("\0")
    data = pieces[0] if kind != _MULTIPLE else pieces if pieces[-1] else pieces[:-1]
    return {"type": _TYPES.get(kind, f"REG_{kind}"), "data": data}


def wide(stored: bytes) -> str:
    return stored[: len(stored) & ~1].decode("utf-16-le", "surrogatepass")


def printable(units: str) -> str:
    """Join surrogate pairs, and spell out a lone half as the agent's answers do."""
    if units.isascii():
        return units
    joined = wide(units.encode("utf-16-le", "surrogatepass"))
    return joined.encode(errors="backslashreplace").decode()

"""Wine's registry text format: compare two hives, and add to one."""

from collections.abc import Iterator, Mapping

from ...evidence.registry import Value
from ...guest.snapshots import wine_hive

Values = dict[str, Value]
Keys = Mapping[str, Mapping[str, str | int]]


class Hive(wine_hive.WineHive):
    def link_target(self, key: str) -> str | None:
        """Return where a key leads, from the registry's root, if it is a link."""
        link = (self.values(escape(key)) or {}).get("SymbolicLinkValue")
        return bytes.fromhex(link["data"]).decode("utf-16-le") if link else None


def compare(old: Hive, new: Hive) -> Iterator[tuple[str, Values | None, Values | None]]:
    """Yield each key that differs, with its values before and after; None where it is absent."""
    for key, *sides in wine_hive.compare(old, new):
        before, after = (
            None if side is None else {name: Value(**value) for name, value in side.items()}
            for side in sides
        )
        yield key, before, after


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

"""The names by which a change can be told to be a product's."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .tree import FOLDER

_ENTRY = re.compile(r"HK.*\\CurrentVersion\\Uninstall\\([^\\]+?)(?:_is1)?", re.IGNORECASE)
_VERSION = re.compile(r"\s+(?:\(|v?\d|version\b).*", re.IGNORECASE)
_HOMES = ("PROGRAMFILES", "PROGRAMFILES(X86)")


def names(was: Mapping[str, Any], now: Mapping[str, Any], folders: Mapping[str, str]) -> set[str]:
    """Return the names and folders of what has been installed since the reference."""
    found = {name.strip('" \\') for name in _names(was, now, folders)}
    return {name for name in found if len(name) > 2}


def _names(
    was: Mapping[str, Any], now: Mapping[str, Any], folders: Mapping[str, str]
) -> Iterator[str]:
    for key in now["keys"].keys() - was["keys"].keys():
        if entry := _ENTRY.fullmatch(key):
            texts = {name.lower(): str(value["data"]) for name, value in now["keys"][key].items()}
            yield entry[1]
            yield _VERSION.sub("", texts.get("displayname", ""))
            yield texts.get("installlocation", "")
    homes = {folders[home].lower() for home in _HOMES}
    homes.add(rf"{folders['LOCALAPPDATA']}\Programs".lower())
    for path in now["files"].keys() - was["files"].keys():
        if now["files"][path] == FOLDER and path.rpartition("\\")[0].lower() in homes:
            yield path

"""What runs in place of those of Windows' programs that Wine lacks, or only pretends to have.

A few do the real work, or as much of it as Wine can. Every other call is written to Wine's log
with all its arguments, where the host finds it.
"""

import ctypes
import os
import re
import sys
from contextlib import suppress
from importlib import import_module

_MODULES = {
    "findstr": "text",
    **dict.fromkeys(("taskkill", "tasklist"), "processes"),
    **dict.fromkeys(("net", "timeout", "wmic"), "partial"),
    **dict.fromkeys(("cacls", "icacls"), "permissions"),
    "certutil": "certificates",
    "netsh": "firewall",
    "schtasks": "tasks",
}
_DECIDES_BY_EXIT_CODE = r"(?is)\bif\b.*\bexit\b"


class Unsupported(Exception):
    """A substitute did not do all that it was asked."""


def main(name: str, exit_code: int) -> int:
    """Run as the program `name`; `exit_code` is its answer when it does nothing."""
    arguments = sys.argv[1:]
    if name in _MODULES:
        with suppress(Unsupported):
            return int(getattr(import_module(f".{_MODULES[name]}", __name__), name)(arguments))
    log(f"substitute:{name}:{arguments!a}")
    # Success would answer yes to a question such as "Is PowerShell usable?" or "Does the
    # program run?". Told no, an installer carries on by other means.
    asks = name == "powershell" and re.search(_DECIDES_BY_EXIT_CODE, " ".join(arguments))
    return 1 if asks else exit_code


def options(
    arguments: list[str], with_values: tuple[str, ...], alone: tuple[str, ...]
) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {name: [] for name in (*with_values, *alone)}
    words = iter(arguments)
    for word in words:
        name, _, value = word[1:].partition(":")
        if (name := name.lower()) not in found:
            raise Unsupported
        found[name].append(name if name in alone else value or next(words, ""))
    return found


def log(text: str) -> None:
    line = f"\n{text}\n".encode()
    ctypes.CDLL("ntdll")["__wine_dbg_write"](line, len(line))


def say(text: str) -> None:
    with suppress(OSError):
        os.write(1, f"{text}\r\n".encode("oem", "replace"))

"""Whose fault a failure is: the installer's, or that of a lab which lacks something."""

import re
from collections.abc import Iterable, Sequence
from typing import NoReturn

from ..capabilities import Capability
from ..checks.core import Check
from ..evidence.commands import Command
from ..installers.installer import Installer
from ..running.row import Row

_DOT_NET = ".NET"
# What an installer that refuses to run may give as its reason.
_REASONS = {
    r"\b(?:arm64|aarch64)\b": "ARM64",
    r"(?<![\w/])\.NET\b|mscoree": _DOT_NET,
    r"does not support the version of Windows": "another processor or Windows, such as ARM64",
    r"Failed to expand shell folder": "one of Windows' known folders",
}
_HINTS = {Capability.INTERNET: "--lab-internet", _DOT_NET: "--lab-prerequisite"}


def reason_in_log(installer: Installer, log: Sequence[str]) -> str | None:
    stated = re.findall(installer.technology.failure_in_log, "\n".join(log))
    return " ".join(stated[-1].split()) if stated else None


def suspected(failed: Command, installer: Installer, log: Sequence[str]) -> list[str]:
    """Return what the lab lacks by the installer's own account, which is only a hint."""
    # An installer for another processor often says so only in its name.
    words = [failed.error or "", failed.stderr, re.sub("[_.]", " ", installer.path.stem)]
    words += [line for line in log if "mscoree" in line]
    return [what for sign, what in _REASONS.items() if re.search(sign, " ".join(words), re.I)]


def give_up(row: Row, lacked: Sequence[str], checks: Iterable[Check]) -> NoReturn:
    """End a row whose failure may be the lab's. It has no verdict, and the run does not pass."""
    failure = next(check for check in checks if check.status == "FAIL")
    hints = "".join(f"; try {hint}" for what, hint in _HINTS.items() if what in lacked)
    row.untested(f"whether this is the installer's fault: {failure.message}")
    reason = f"the lab lacks {' and '.join(lacked)}, which the installer needs{hints}"
    row.skip(reason, lacking="lab", unjudged=True)

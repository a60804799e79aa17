"""Whose fault a failure is: the installer's, or that of a lab which lacks something."""

import re
from collections.abc import Sequence

from ..capabilities import Capability
from ..checks.core import Check, Verdict, worst
from ..evidence.commands import Command
from ..installers.installer import Installer
from .lab_checks import about_lab
from .row import Row

_DOT_NET = ".NET"
# What an installer that refuses to run may give as its reason.
_REASONS = {
    r"\b(?:arm64|aarch64)\b": "ARM64",
    r"(?<![\w/])\.NET\b|mscoree": _DOT_NET,
    r"does not support the version of Windows": "another processor or Windows, such as ARM64",
    r"Failed to expand shell folder": "one of Windows' known folders",
}
_HINTS = {Capability.INTERNET: "--lab-internet", _DOT_NET: "--lab-prerequisite"}


def explained(failed: Command, installer: Installer, log: Sequence[str]) -> Command:
    """Add to a failed command the reason in its log, and what that says the lab lacks."""
    stated = re.findall(installer.technology.failure_in_log, "\n".join(log))
    reason = " ".join(stated[-1].split()) if stated else ""
    # An installer for another processor often says so only in its name.
    words = [reason, failed.stderr, installer.path.stem.replace("_", " ").replace(".", " ")]
    words += [line for line in log if "mscoree" in line]
    lacked = [what for sign, what in _REASONS.items() if re.search(sign, " ".join(words), re.I)]
    update = {"error": failed.error or reason or None, "lacked": [*failed.lacked, *lacked]}
    return failed.model_copy(update=update)


def excuse(row: Row, command: Command, checks: Sequence[Check]) -> None:
    """Skip the row if one of these fails and the lab may be the reason."""
    failure = next((check for check in checks if check.status == "FAIL"), None)
    if command.lacked and failure:
        hints = "".join(f"; try {hint}" for what, hint in _HINTS.items() if what in command.lacked)
        wanted = " and ".join(command.lacked)
        row.untested(f"whether this is the installer's fault: {failure.message}")
        row.skip(f"the lab lacks {wanted}, which the installer needs{hints}", lacking="lab")


def require(row: Row, command: Command, checks: Sequence[Check]) -> None:
    """End the row if one of these fails."""
    excuse(row, command, checks)
    if worst(checks) == "FAIL":
        row.add(checks)
        row.end()


def shortfalls(command: Command) -> list[Check]:
    """Warn of each thing that the command reached for in vain."""
    message = "It reached for {}, which the lab lacks; that part is not proved."
    return [
        about_lab("lab.lacked", Verdict("WARN", message.format(what), what))
        for what in command.lacked
    ]

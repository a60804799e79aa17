"""Whose fault a failure is: the installer's, or that of a lab which lacks something.

A lack excuses only what it can have caused. A tool that did nothing explains something left
undone, and never something seen done, such as a deletion.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NoReturn

from ..capabilities import Capability
from ..checks.core import Check
from ..evidence.commands import Command
from ..evidence.paths import wildcards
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
# By a word in a lack's name, the only places where it can leave work undone. An interpreter or a
# library, which is not listed, can do so anywhere.
_REACH = {
    "setx": (r"HK*\Environment\*", "PATH"),
    "driver": (r"HKLM\System\*", r"%SYSTEMROOT%\*", r"HKLM\*\CurrentVersion\Setup\*", r"*\DIFx*"),
    "cert": (r"HK*\SystemCertificates\*",),
    "firewall|netsh": (r"HKLM\*\FirewallPolicy\*",),
    "task": (r"%SYSTEMROOT%\*Tasks\*",),
    "Internet": (),
}


def reason_in_log(installer: Installer, log: Sequence[str]) -> str | None:
    stated = re.findall(installer.technology.failure_in_log, "\n".join(log))
    return " ".join(stated[-1].split()) if stated else None


def suspected(failed: Command, installer: Installer, log: Sequence[str]) -> list[str]:
    """Return what the lab lacks by the installer's own account, which is only a hint."""
    # An installer for another processor often says so only in its name.
    words = [failed.error or "", failed.stderr, re.sub("[_.]", " ", installer.path.stem)]
    words += [line for line in log if "mscoree" in line]
    return [what for sign, what in _REASONS.items() if re.search(sign, " ".join(words), re.I)]


def fatal(lacked: Iterable[str]) -> list[str]:
    """Return the lacks that can make a command fail. Wine's setx reports success."""
    return [what for what in dict.fromkeys(lacked) if "setx" not in what]


def give_up(row: Row, lacked: Sequence[str], checks: Iterable[Check]) -> NoReturn:
    """End a row whose failure may be the lab's. It has no verdict, and the run does not pass."""
    failure = next(check for check in checks if check.status == "FAIL")
    hints = "".join(f"; try {hint}" for what, hint in _HINTS.items() if what in lacked)
    row.untested(f"whether this is the installer's fault: {failure.message}")
    reason = f"the lab lacks {' and '.join(lacked)}, which the installer needs{hints}"
    row.skip(reason, lacking="lab", unjudged=True)


def seen_done(checks: Iterable[Check], changed: Collection[str] = ()) -> list[Check]:
    """Return the failures that no lack explains. `changed` has the subjects that the run wrote."""
    return [check for check in checks if check.status == "FAIL" and not _undone(check, changed)]


def weighed(
    checks: Iterable[Check], commands: Sequence[Command], changed: Collection[str] = ()
) -> list[Check]:
    """Make a warning, with both facts, of each failure that the commands' lacks may explain."""
    reach = {what: _reach(what, ()) for command in commands for what in command.unseen}
    reach |= {what: _reach(what, ("*",)) for command in commands for what in command.lacked}

    def weigh(check: Check) -> Check:
        place = "PATH" if check.rule.endswith(".path") else check.subject or ""
        causes = [what for what, places in reach.items() if wildcards(*places).fullmatch(place)]
        if check.status != "FAIL" or not causes or not _undone(check, changed):
            return check
        doubt = f" That may be the lab's doing: it went without {' and '.join(causes)}."
        return check.model_copy(update={"status": "WARN", "message": check.message + doubt})

    return [*map(weigh, checks)]


def _reach(lack: str, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    return next((places for word, places in _REACH.items() if re.search(word, lack)), otherwise)


def _undone(check: Check, changed: Collection[str]) -> bool:
    # What an earlier run changed, this one only failed to put back.
    not_restored = check.rule == "damage.changed" and check.subject not in changed
    return check.about == "installer" and (
        not_restored or check.rule.startswith(("leftover.", "converge."))
    )

"""On a machine that cannot be restored: take back what steps did, where that is safe.

A lost or altered file cannot be brought back. Tasks, firewall rules and the services that were
there before also live in Windows' memory, so their keys and files are left alone.
"""

import re
from collections.abc import Sequence
from typing import Any

from ..evidence.base import Answers, Done, Probe
from ..evidence.noise import significant
from ..evidence.paths import wildcards
from ..evidence.registry import Value
from ..evidence.snapshot import Change, Snapshot, changes

_SERVICES = r"HKLM\System\CurrentControlSet\Services"
_SERVICE = re.compile(rf"{re.escape(_SERVICES)}\\([^\\]+)", re.IGNORECASE)
_IN_MEMORY = wildcards(_SERVICES, r"HKLM\*\Schedule\TaskCache", r"?:\*\System32\Tasks", below=True)
# Checks pass over these, but they decide what the next install does.
_REMEMBERED = wildcards(
    r"HKLM\Software\Microsoft\Windows\CurrentVersion\Installer\UserData",
    r"HKLM\Software\Microsoft\Windows\CurrentVersion\Installer\UpgradeCodes",
    r"HKLM\Software\Classes\Installer",
    r"HKCU\Software\Microsoft\Installer",
    r"HKLM\System\CurrentControlSet\Control\Session Manager\PendingFileRenameOperations*",
    below=True,
)


class Undo(Probe, Answers[Done]):
    kind = "undo.apply"
    services: list[str]
    files: list[str]
    values: list[dict[str, Any]]
    keys: list[str]

    @classmethod
    def of(cls, left: Sequence[Change]) -> "Undo":
        added = [change for change in left if change.how == "added"]
        services = (_SERVICE.fullmatch(change.path) for change in added if change.what == "key")
        safe = [change for change in left if not _IN_MEMORY.fullmatch(change.path)]
        new = [change for change in safe if change.how == "added"]
        return cls(
            services=[service[1] for service in services if service],
            files=[change.path for change in new if change.what in ("file", "folder")],
            values=[
                {"key": c.path, "name": c.name, "before": c.before}
                for c in safe
                if c.what == "value" and isinstance(c.before, Value | None)
            ],
            keys=[change.path for change in new if change.what == "key"],
        )


def left_behind(first: Snapshot, now: Snapshot) -> list[Change]:
    """List what keeps the machine from being as it first was."""
    found = significant(first, now) + [
        change for change in changes(first, now) if _REMEMBERED.fullmatch(change.subject)
    ]
    return list({(c.what, c.subject, c.how): c for c in found}.values())

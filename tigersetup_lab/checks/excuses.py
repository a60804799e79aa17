"""What a lab's lack can explain.

A lack excuses only what it can have caused. A tool that did nothing explains something left
undone, and never something seen done, such as a deletion.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from ..capabilities import Capability
from ..evidence.commands import Command
from ..evidence.paths import wildcards
from ..evidence.system_items import NOUNS
from .core import Check

# By a word in a lack's name, the only places where it can leave work undone. An interpreter or a
# library, which is not listed, can do so anywhere.
_REACH = {
    "setx": (r"HK*\Environment\*", "path"),
    "driver": (r"HKLM\System\*", r"%SYSTEMROOT%\*", r"HKLM\*\CurrentVersion\Setup\*", r"*\DIFx*"),
    "cert": ("certificate",),
    "firewall": ("firewall",),
    "scheduled task": ("task",),
    "Internet": (),
}


def fatal(lacked: Iterable[str]) -> list[str]:
    """Return the lacks that can make a command fail. A setx that does nothing reports success."""
    return [what for what in dict.fromkeys(lacked) if "setx" not in what]


def fatal_to_uninstall(lacked: Iterable[str]) -> list[str]:
    """Many uninstallers open a web page, so the Internet excuses nothing."""
    return [what for what in fatal(lacked) if what != Capability.INTERNET]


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
        kind = check.rule.rpartition(".")[2]
        place = kind if kind in ("path", *NOUNS) else check.subject or ""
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
        not_restored or check.rule.startswith(("leftover.", "converge.", "duplicate."))
    )

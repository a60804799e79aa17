"""The hand-over from a predecessor's uninstaller, whose exit is not its end."""

from collections.abc import Sequence

from ...checks.core import Verdict, holds, judge, listed
from ...evidence.base import Observed
from ...evidence.commands import Command
from ...evidence.registry import Key
from ...installers.tigersetup.json_output import Outcome

_NO_MIGRATION = "no word of a predecessor in the outcome"


@judge
def whole_tree_awaited(migration: Observed[Command]) -> Verdict:
    """Inno Setup's uninstaller hands its work to a copy of itself."""
    legacy = Outcome.of(migration).legacy
    return holds(
        legacy and legacy.processes >= 2,
        "a wait for at least two processes of the old uninstaller",
        f"a wait for {legacy.processes}" if legacy else _NO_MIGRATION,
        subject="processes",
    )


@judge
def old_root_gone(migration: Observed[Command]) -> Verdict:
    legacy = Outcome.of(migration).legacy
    return holds(
        legacy and not legacy.location_remains,
        "the predecessor's folder gone before the install",
        f"{legacy.location_remains} still there" if legacy else _NO_MIGRATION,
        subject="location_remains",
    )


@judge
def registered(views: Sequence[Observed[Key]], wanted: bool) -> Verdict:
    """`views` holds the predecessor's key in both views of the registry."""
    found = [key.key for key in views if key.exists]
    return holds(
        bool(found) == wanted,
        f"{'the' if wanted else 'no'} key {views[0].key}",
        listed(found),
        subject=views[0].key,
    )

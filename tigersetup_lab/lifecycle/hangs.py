"""A command that never ends is awaited once in a run, and not in every row."""

from collections.abc import Hashable

from ..evidence.commands import Command, Run

_BRIEF_SECONDS = 10
_SLOWEST_TIMES = 3


class Hangs:
    """Commands of one `kind`, such as all uninstalls, are taken to behave alike."""

    def __init__(self) -> None:
        self._certain: dict[Hashable, Command] = {}
        self._likely: set[Hashable] = set()
        self._slowest = 0.0

    def note(self, kind: Hashable, outcome: Command, *, plain: bool) -> None:
        """What hangs after a `plain` install does so in any row. Otherwise it may be the row's."""
        if outcome.end != "timeout" and not (outcome.window and plain):
            self._slowest = max(self._slowest, outcome.seconds)
        elif plain:
            self._certain.setdefault(kind, outcome)
        else:
            self._likely.add(kind)

    def certain(self, kind: Hashable) -> Command | None:
        """Return the hang that makes running this kind again pointless."""
        return self._certain.get(kind)

    def bounded(self, kind: Hashable, command: Run) -> Run:
        """Give a kind that has hung only a few times as long as any command that ended."""
        if kind not in self._likely:
            return command
        brief = max(_BRIEF_SECONDS, _SLOWEST_TIMES * self._slowest)
        return command.but(timeout_seconds=min(command.timeout_seconds, brief))

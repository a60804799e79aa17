"""A finding as the page shows it: with the step that met it, its command and its picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ...installers.matrix import Acceptance
from ..accepting import Met, entries_for
from ..findings import Finding, title
from .commands import Ran
from .timeline import Moment, Timeline

# A wizard's last page explains why it stopped, but not what it installed.
_ABOUT_A_PAGE = ("pages", "unobstructed", "exit")


@dataclass(frozen=True)
class Card:
    finding: Finding
    timelines: Mapping[str, Timeline]

    @cached_property
    def _first(self) -> Met:
        """Not in a row that only took the finding over from another."""
        row = self.finding.rows[0]
        return next(met for met in self.finding.met if met[0] == row)

    @property
    def step(self) -> str:
        """The code's prefix: a step, and in a scenario its phase too."""
        check = self._first[1]
        return check.code.removesuffix(check.rule).rstrip(".")

    @cached_property
    def _moment(self) -> Moment | None:
        row, check = self._first
        return self.timelines[row].moment_of(check)

    @cached_property
    def command(self) -> Ran | None:
        commands = self._moment.commands if self._moment else []
        named = [ran for ran in commands if ran.name in self.step.split(".")]
        return named[-1] if named else commands[0] if len(commands) == 1 else None

    @property
    def picture(self) -> str | None:
        if not (self._moment and self.command):
            return None
        if self.command.is_wizard and not self.finding.first.rule.endswith(_ABOUT_A_PAGE):
            return None
        own = [p for p in self._moment.pictures if self.command.took(p)]
        return own[-1] if own else None

    @property
    def also(self) -> dict[str, str]:
        """By title, the remedies of the other rules that the same things break."""
        others = (check for cause in self.finding.causes for check in [*cause.checks.values()][1:])
        return {title(check): check.remedy or "" for check in others}

    @property
    def entries(self) -> list[Acceptance]:
        return entries_for(self.finding.met)

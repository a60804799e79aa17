"""A tool that writes the installer's script, so that its users cannot simply edit a line."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evidence.paths import wildcards


@dataclass(frozen=True)
class Habit:
    """A finding that the template causes, or has a setting for."""

    code: str
    """A pattern, like `subject`."""
    subject: str
    advice: str


@dataclass(frozen=True)
class Template:
    name: str
    marks: Sequence[str]
    """Texts that are all in each script that it writes."""
    habits: Sequence[Habit] = ()
    hook: str = ""
    """Where users put instructions of their own."""
    folder: Sequence[str] | None = None
    """Its own switch for the folder."""

    def advice(self, code: str, subject: str) -> str | None:
        for habit in self.habits:
            if wildcards(habit.code).fullmatch(code) and wildcards(habit.subject).fullmatch(
                subject
            ):
                return habit.advice
        return None

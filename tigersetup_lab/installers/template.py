"""A tool that writes the installer's script, so that its users cannot simply edit a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Habit:
    """A finding that the template causes, or has a setting for."""

    code: str
    """A regular expression, like `subject`."""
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
            if re.fullmatch(habit.code, code) and re.fullmatch(habit.subject, subject, re.I):
                return habit.advice
        return None

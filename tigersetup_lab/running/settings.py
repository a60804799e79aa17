"""A run's inputs, as the user gave them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..baselines import BASELINES
from ..errors import InputError


@dataclass(frozen=True)
class Settings:
    """Each field is the option ``--lab-<field>``; `plugin.options` describes them."""

    lab: str | None = None
    root: Path | None = None
    package: str | None = None
    installer: Path | None = None
    previous: Path | None = None
    matrix: Path | None = None
    argument: list[str] = field(default_factory=list)
    prerequisite: list[str] = field(default_factory=list)
    switch: list[str] = field(default_factory=list)
    secret: list[str] = field(default_factory=list, repr=False)
    legacy: Path | None = None
    manifests: Path | None = None
    builder: Path | None = None
    repeat: int = 3
    source: Path | None = None
    source_commit: str = "HEAD"
    combinations: str | None = None
    baseline: str | None = None
    session: str | None = None
    rows: str | None = None
    results: Path = Path("results")
    run: str | None = None
    strict: bool = False
    internet: bool = False
    unconfined: bool = False

    @classmethod
    def read(cls, given: dict[str, Any]) -> "Settings":
        repeat = str(given.get("repeat", cls.repeat))
        if not (repeat.isdecimal() and 1 <= int(repeat) <= 20):
            raise InputError(f"--lab-repeat is {repeat}. Give a number from 1 to 20.")
        if not re.fullmatch(r"\w[\w.+@ -]{0,99}", given.get("run", "default")):
            raise InputError(
                f"--lab-run is {given['run']!r}, which is no plain folder name. "
                "Use letters, digits, dots and hyphens; --lab-results chooses the parent folder."
            )
        baseline = given.get("baseline", BASELINES[0])
        if not baseline.startswith("TigerWinLab-"):
            raise InputError(f"--lab-baseline is {baseline}. Use one of {', '.join(BASELINES)}.")
        return replace(cls(**given), repeat=int(repeat))

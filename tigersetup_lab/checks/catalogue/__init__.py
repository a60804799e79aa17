"""Every code that `check` reports, from the TOML files of this folder.

["leftover.file"]
title = "What is wrong, in a plain sentence without its full stop"
severity = "error"    # which fails a row; a "warning" fails only with --lab-strict
meaning = "When it is reported, and when an error is only a warning."
remedy = "What to change."
nsis = "Further advice, under the name of a technology or a template."
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

_TECHNOLOGIES = {"nsis": "NSIS", "inno": "Inno Setup", "msi": "an MSI"}


@dataclass(frozen=True)
class Code:
    title: str
    severity: Literal["error", "warning"]
    meaning: str
    remedy: str
    by_technology: Mapping[str, str]

    def remedy_for(self, *technologies: str) -> str:
        """Return the remedy, with the advice for those of these technologies that have any."""
        advice = (
            f"In {_TECHNOLOGIES.get(kind, kind)}: {self.by_technology[kind]}"
            for kind in technologies
            if kind in self.by_technology
        )
        return " ".join([self.remedy, *advice]).strip()


@cache
def catalogue() -> dict[str, Code]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    entries = tomllib.loads("".join(file.read_text(encoding="utf-8") for file in files))
    return {
        code: Code(e.pop("title"), e.pop("severity"), e.pop("meaning"), e.pop("remedy", ""), e)
        for code, e in sorted(entries.items())
    }

"""The codes of ``catalogue.toml``: each one's title, severity and remedy.

``python -m tigersetup_lab.checks.catalogue > docs/findings.md`` writes the manual's page.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

_INTRODUCTION = """\
# Findings

A **finding** is a check that did not pass. An error fails its row. A warning makes it `WARN`, which
fails only with `--lab-strict`. In a result file, a code has its step in front, as in
`uninstall.leftover.file`. To keep something on purpose, [accept](lab-matrix.md#accept) it.

| Code | Severity | Finding | Remedy |
|---|---|---|---|
"""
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
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        code: Code(e.pop("title"), e.pop("severity"), e.pop("meaning"), e.pop("remedy", ""), e)
        for code, e in entries.items()
    }


def page() -> str:
    return _INTRODUCTION + "".join(
        f"| `{name}` | {code.severity} | **{code.title}.** {code.meaning} "
        f"| {code.remedy_for(*code.by_technology)} |\n"
        for name, code in catalogue().items()
    )


if __name__ == "__main__":
    print(page(), end="")

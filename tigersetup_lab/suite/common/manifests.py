"""A folder of WinGet manifests. The lab has WinGet validate them; a row needs only a few values."""

import re
from pathlib import Path

from ...errors import InputError

_NEEDED = ("PackageIdentifier", "PackageVersion", "InstallerType", "InstallerUrl")


def manifest_value(folder: Path, key: str) -> str:
    """Return the first value of that key, at any depth."""
    line = re.compile(rf"^[ -]*{key}:[ \t]*[\"']?([^\s\"']+)", re.MULTILINE)
    for file in sorted(folder.glob("*.yaml")):
        if match := line.search(file.read_text(encoding="utf-8-sig", errors="replace")):
            return match[1]
    raise InputError(
        f"No .yaml file in {folder} states {key}. "
        "Give --lab-manifests the folder that holds one version's WinGet manifests."
    )


def refuse_incomplete(folder: Path) -> None:
    for key in _NEEDED:
        manifest_value(folder, key)

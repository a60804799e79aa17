"""Build the sample packages from their sources, once per change."""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..locations import cached

RECIPE = "build.toml"
_TOOL_PACKAGES = {"makensis": "nsis"}


@dataclass(frozen=True)
class Built:
    installers: list[Path]
    """Oldest version first."""
    inputs: dict[str, Path]
    """What the recipe gives for options, such as ``builder = "../builder.py"``."""


def build(folder: Path, announce: Callable[[str], None], inputs: Iterable[str] = ()) -> Built:
    """Follow the folder's ``build.toml``, unless the cache holds these sources' result."""
    recipe = tomllib.loads((folder / RECIPE).read_text(encoding="utf-8"))
    names = {version: recipe["output"].format(version=version) for version in recipe["versions"]}

    def build_all(target: Path) -> None:
        announce(f"building the sample {folder.name}")
        for version, name in names.items():
            values = {"version": version, "output": target / name, "python": sys.executable}
            for command in recipe["commands"]:
                _run([word.format(folder=target, **values) for word in command], folder)

    sources = [folder, *(folder / other for other in recipe.get("sources", []))]
    built = cached(f"samples/{folder.name}-{_digest(sources)}", build_all)
    given = {name: recipe[name] for name in inputs if name in recipe}
    return Built(
        installers=[built / name for name in names.values()],
        # Each is either among the results or among the sources.
        inputs={
            name: built / file if (built / file).exists() else (folder / file).resolve()
            for name, file in given.items()
        },
    )


def _digest(folders: list[Path]) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(f"{path.relative_to(folder)}\0".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _run(command: list[str], folder: Path) -> None:
    tool = command[0]
    if not shutil.which(tool):
        raise InputError(
            f"Building the sample {folder.name} needs {tool}. Install it with "
            f"`sudo apt-get install {_TOOL_PACKAGES.get(tool, tool)}`, or test an installer "
            "of your own with --lab-installer."
        )
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        raise InputError(
            f"Building the sample {folder.name} failed; correct its sources.\n"
            f"$ {subprocess.list2cmdline(command)}\n{done.stdout}"
        )

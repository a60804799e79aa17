"""From a specification's words to an installer and its arguments."""

from dataclasses import replace
from pathlib import Path

from ...installers.built_in import pytest_tigersetup_technologies
from ...installers.installer import Installer
from ...installers.recognise import recognise
from ...installers.technology import UNKNOWN


def specified_installer(path: str | Path, kind: str) -> Installer:
    """The file's content decides how it is started; `kind` helps only with an unknown one."""
    installer = recognise(Path(path))
    named = {technology.kind: technology for technology in pytest_tigersetup_technologies()}
    if installer.technology is UNKNOWN and kind in named:
        return replace(installer, technology=named[kind])
    return installer


def log_arguments(template: str | None, path: str) -> list[str]:
    return [word.replace("{path}", path) for word in (template or "").split()]

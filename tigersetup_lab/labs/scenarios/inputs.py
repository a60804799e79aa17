"""From a specification's words to an installer and its arguments."""

from dataclasses import replace
from pathlib import Path

from ...installers.installer import Installer
from ...installers.recognise import recognise
from ...installers.technologies import TECHNOLOGIES


def specified_installer(path: str | Path, kind: str) -> Installer:
    """The file's content decides how it is started; `kind` helps only with an unknown one."""
    installer = recognise(Path(path))
    if installer.technology.kind not in TECHNOLOGIES and kind in TECHNOLOGIES:
        return replace(installer, technology=TECHNOLOGIES[kind])
    return installer


def log_arguments(template: str | None, path: str) -> list[str]:
    return [word.replace("{path}", path) for word in (template or "").split()]

"""From a specification's words to an installer and its arguments."""

import re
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


def program_of(command_line: str) -> tuple[str, str]:
    """Split a registered command after its program, which may be unquoted and hold spaces."""
    match = re.fullmatch(r'\s*(?:"([^"]*)"|(.*?\.exe)(?!\S)|(\S*))(.*)', command_line, re.I | re.S)
    assert match
    return match[1] or match[2] or match[3] or "", match[4].strip()

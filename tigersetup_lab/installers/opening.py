"""Open the installers that the user named, with the switches that the user gave."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evidence.commands import Run
from ..evidence.registry import Scope
from .installer import Installer
from .matrix import Switches
from .package import staged
from .recognise import recognise
from .technology import UNKNOWN, Technology


def open_installer(
    path: Path, switches: Switches, technologies: Sequence[Technology] = ()
) -> Installer:
    """Recognise an installer, and let the user's switches replace its technology's."""
    installer = recognise(path, technologies)
    known = installer.technology
    if known is UNKNOWN and switches.silent is None and not installer.requires:
        raise InputError(
            f"{path} is a Windows program, but no installer of a kind that the lab knows. "
            "If it is an installer, say how it runs silently: "
            "--lab-switch silent=/quiet, or in lab-matrix.json "
            '"installer": {"switches": {"silent": ["/quiet"]}}.'
        )
    if not known.silent and known is not UNKNOWN and switches.silent is None:
        raise InputError(
            f"{path} is made with {known.title}, and has no switches that always make it silent. "
            "Give those that its author documents: --lab-switch silent=SWITCHES."
        )
    scopes: dict[Scope, list[str] | None] = {"machine": switches.machine, "user": switches.user}
    given: dict[str, Any] = {
        "silent": switches.silent,
        "folder": switches.folder,
        "log": switches.log,
        "silent_uninstall": switches.uninstall,
        "has_quiet_uninstall": None if switches.uninstall is None else False,
        "scopes": {**known.scopes, **{s: v for s, v in scopes.items() if v is not None}},
    }
    if known is UNKNOWN and switches.uninstall is None:
        given["silent_uninstall"] = switches.silent
    technology = replace(known, **{k: v for k, v in given.items() if v is not None})
    return replace(installer, technology=technology)


def prerequisite(
    number: int, path: Path, arguments: list[str] | None, technologies: Sequence[Technology] = ()
) -> Run:
    installer = recognise(path, technologies)
    if arguments is None and installer.technology is UNKNOWN:
        raise InputError(
            f"The prerequisite {path} is of no known kind, so its silent switches are needed. "
            f'Write --lab-prerequisite "{path.name} /quiet", or give it "arguments" in '
            "lab-matrix.json."
        )
    role = f"prerequisite-{number}"
    switches = installer.technology.silent if arguments is None else arguments
    return staged(installer, role, switches, name=role)

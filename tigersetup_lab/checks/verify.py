"""The rules for an install, a smoke command and a removal, for `check` and for scenarios alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evidence.commands import Command
from ..evidence.installation import Installation
from ..installers.matrix import in_root
from ..installers.technology import Technology
from . import installed_files
from .commands import exited, printed
from .core import Check, unproved, worst
from .excuses import fatal
from .leftovers import left_as_found
from .personal import for_everyone
from .registration import services_quoted, sound_registration


@dataclass(frozen=True)
class Promise:
    """What is known of a product before it is installed."""

    technology: Technology
    versions: Sequence[str] = ()
    files: Sequence[str] = ()
    minimum_file_count: int | None = None


def whole(installation: Installation, promise: Promise) -> list[Check]:
    """Return the checks that fail when a step of the install did."""
    least, files = promise.minimum_file_count, [*map(in_root, promise.files)]
    return [
        installed_files.delivered("files.count", installation, promise.technology.private_files)
        if least is None or not installation.changes
        else installed_files.enough_files("files.count", installation, least),
        *installed_files.files_present("files.present", installation, files),
        *installed_files.shortcuts_resolve("shortcut.target", installation),
        *installed_files.programs_present("program.missing", installation),
        *installed_files.path_leads_somewhere("path.target", installation),
    ]


def verify_install(
    installation: Installation, promise: Promise, ignored: Sequence[str] = ()
) -> list[Check]:
    """`ignored` has patterns for files that the row or the product itself wrote."""
    checks = [*whole(installation, promise), *sound_registration(installation, promise.versions)]
    if not (installation.by_windows_installer and installation.quirks.msi_leaves_services_unquoted):
        checks += services_quoted("service.quoted", installation)
    if (installation.scope, installation.hive) == ("machine", "HKLM"):
        checks += for_everyone("scope.personal", installation, ignored)
    return checks


def verify_smoke(outcome: Command, exit_code: int, pattern: str, promise: Promise) -> list[Check]:
    checks = [
        exited("exit", outcome, [exit_code]),
        printed("output", outcome, pattern, promise.versions),
    ]
    if (lacked := fatal(outcome.lacked)) and worst(checks) == "FAIL":
        doubt = f"{outcome.name} failed without {' and '.join(lacked)}, which the lab lacks."
        checks = [unproved(doubt, subject=outcome.name).coded("exit")]
    return [check.model_copy(update={"rule": f"smoke.{check.rule}"}) for check in checks]


def verify_removal(
    left: Installation,
    installed: Installation | None,
    promise: Promise,
    kept: Sequence[str] = (),
    rewritten: Sequence[str] = (),
) -> list[Check]:
    """Judge the machine after an uninstall of `installed`, or with None after a failed install.

    `kept` names files that are meant to stay, and `rewritten` those that may have changed.
    """
    technology, folders = promise.technology, (installed or left).folders
    predicted = installed and left.quirks.msi_ignores_wildcards
    sweeps = [sweep for sweep in technology.sweeps if predicted and sweep.at_uninstall]
    swept = (path for sweep in sweeps for path in left.written if sweep.takes(path, folders))
    by_msi = (installed or left).by_windows_installer or technology.is_windows_installer
    return left_as_found(
        left.before, left.after, folders, [*kept, *swept], by_msi=by_msi, rewritten=rewritten
    )

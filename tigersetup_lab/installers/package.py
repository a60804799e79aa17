"""The product under test: its installers and its ``lab-matrix.json``."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..capabilities import Trait
from ..errors import InputError
from ..evidence.commands import Run
from ..evidence.paths import parent
from ..evidence.registry import Scope
from .installer import Installer
from .matrix import Layout, Matrix, Switches
from .recognise import recognise
from .technologies import UNKNOWN

STAGE = r"C:\TigerSetupLab\stage"
LOGS = r"C:\TigerSetupLab\work"


@dataclass(frozen=True)
class Package:
    installer: Installer
    matrix: Matrix = field(default_factory=Matrix)
    previous: Installer | None = None
    prerequisites: Sequence[Run] = ()
    legacy: Path | None = None
    manifests: Path | None = None
    builder: Path | None = None
    sample: str | None = None
    """The folder under ``packages/``, if the installers were built from it."""
    caveats: Sequence[str] = ()
    """What could not be established about the installers. Every row's result repeats it."""

    @property
    def name(self) -> str:
        return self.matrix.package or self.installer.name or self.installer.path.stem

    @property
    def versions(self) -> list[str]:
        """What the registered version may be; empty if nothing says."""
        declared = self.matrix.expected.version
        return [declared] if declared else self.installer.release_versions

    @property
    def previous_versions(self) -> list[str]:
        return self._pick(previous=True).release_versions

    @property
    def traits(self) -> frozenset[Trait]:
        technology = self.installer.technology
        scopes = self.matrix.expected.layouts or technology.scopes or ["machine"]
        has = {
            Trait.PREVIOUS: self.previous,
            Trait.MACHINE_SCOPE: "machine" in scopes,
            Trait.USER_SCOPE: "user" in scopes,
            Trait.FOLDER_CHOICE: technology.folder,
            Trait.RUNTIMES: self.matrix.dependencies,
            Trait.LEGACY: self.legacy,
            Trait.WINGET: self.manifests,
            Trait.WIZARD: technology.wizard is not None,
        }
        return frozenset(trait for trait, present in has.items() if present)

    @property
    def staying(self) -> list[str]:
        """What an uninstall is meant to leave: the user's settings, and acquired runtimes."""
        runtimes = self.matrix.dependencies.values()
        return [*self.matrix.expected.settings_files, *(p for r in runtimes for p in r.places)]

    def layout(self, scope: Scope) -> Layout | None:
        """Return where an install in that scope puts things, if the package says."""
        return self.matrix.expected.layouts.get(scope)

    def arguments(
        self, scope: Scope | None = None, folder: str | None = None, *, previous: bool = False
    ) -> list[str]:
        """Return the switches of a silent install, in the installer's own scope by default."""
        technology = self._pick(previous).technology
        return [
            *technology.silent,
            *(technology.scopes.get(scope, ()) if scope else ()),
            *self.matrix.installer.arguments,
            *(_filled(technology.folder, folder) if folder else ()),
        ]

    def install(
        self,
        scope: Scope | None = None,
        folder: str | None = None,
        *,
        previous: bool = False,
        name: str = "install",
        **fields: Any,
    ) -> Run:
        """Return the probe that stages the installer and runs it silently.

        ``package.install("user", run_as="interactiveUser")``; further fields are `Run`'s.
        """
        installer = self._pick(previous)
        arguments = self.arguments(scope, folder, previous=previous)
        arguments += _filled(installer.technology.log, log_path(name))
        fields.setdefault("timeout_seconds", self.matrix.installer.timeout_minutes * 60)
        return staged(installer, "previous" if previous else "new", arguments, name=name, **fields)

    def _pick(self, previous: bool) -> Installer:
        if not previous:
            return self.installer
        if self.previous is None:
            raise LookupError("there is no previous version; the row must need Trait.PREVIOUS")
        return self.previous


def log_path(command: str) -> str:
    return f"{LOGS}\\{command}.log"


def staged(installer: Installer, role: str, arguments: Sequence[str], **fields: Any) -> Run:
    """Return a command that brings its installer along, into a folder of that role's own."""
    uploads = installer.uploads(f"{STAGE}\\{role}")
    # As a double click would.
    fields.setdefault("working_directory", parent(uploads[0].destination))
    return installer.technology.command(
        uploads[0].destination, arguments, uploads=uploads, **fields
    )


def _filled(switch: Sequence[str], path: str) -> list[str]:
    return [word.replace("{path}", path) for word in switch]


def open_installer(path: Path, switches: Switches) -> Installer:
    """Recognise an installer, and let the user's switches replace its technology's."""
    installer = recognise(path)
    known = installer.technology
    if known is UNKNOWN and switches.silent is None and not installer.requires:
        raise InputError(
            f"{path} is a Windows program, but not an NSIS, Inno Setup, MSI or TigerSetup "
            "installer. If it is an installer, say how it runs silently: "
            "--lab-switch silent=/quiet, or in lab-matrix.json "
            '"installer": {"switches": {"silent": ["/quiet"]}}.'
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


def prerequisite(number: int, path: Path, arguments: list[str] | None) -> Run:
    installer = recognise(path)
    if arguments is None and installer.technology is UNKNOWN:
        raise InputError(
            f"The prerequisite {path} is of no known kind, so its silent switches are needed. "
            f'Write --lab-prerequisite "{path.name} /quiet", or give it "arguments" in '
            "lab-matrix.json."
        )
    role = f"prerequisite-{number}"
    switches = installer.technology.silent if arguments is None else arguments
    return staged(installer, role, switches, name=role)

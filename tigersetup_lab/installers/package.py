"""The product under test: its installers and its ``lab-matrix.json``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..capabilities import Trait
from ..evidence.commands import Run
from ..evidence.paths import parent
from ..evidence.registry import Scope
from ..guest.context import HOME
from .installer import Installer
from .matrix import Layout, Matrix

STAGE = rf"{HOME}\stage"
LOGS = rf"{HOME}\work"


@dataclass(frozen=True)
class Package:
    installer: Installer
    matrix: Matrix = field(default_factory=Matrix)
    previous: Installer | None = None
    prerequisites: Sequence[Run] = ()
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """Its further files, by the name of the plugin's option that gave them."""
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

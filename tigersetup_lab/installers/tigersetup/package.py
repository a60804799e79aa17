"""A package whose every expectation is read from its installer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...capabilities import Trait
from ...errors import InputError
from ...evidence.base import Probe
from ...evidence.commands import Run, RunAs
from ...evidence.files import Inventory, ReadFile
from ...evidence.registry import ReadKey, Scope
from ..matrix import Layout
from ..package import Package, log_path, staged
from .builder import Builder, Release
from .contents import Contents, Selection
from .locations import Site
from .runtimes import downloaded_runtimes

_CHANGE_SECONDS, _READ_SECONDS = 900, 300


@dataclass(frozen=True)
class State:
    """The probes that say whether a product is installed: ``row.job("read", *state)``."""

    verify: Run
    inspect: Run
    root: Inventory
    directory: Inventory
    """The state directory."""
    registration: ReadKey

    def __iter__(self) -> Iterator[Probe]:
        return iter((self.verify, self.inspect, self.root, self.directory, self.registration))


@dataclass(frozen=True, kw_only=True)
class TigerSetup(Package):
    """The `package` of a row that needs `Trait.TIGERSETUP`."""

    new: Release
    old: Release | None = None

    @classmethod
    def of(cls, package: Package, builder_path: Path) -> "TigerSetup":
        """Inspect the installers, and refuse them before they cost any lab time."""
        builder, previous = Builder(builder_path), package.previous
        new = Release(package.installer.path, builder)
        is_ours = previous and previous.technology.kind == package.installer.technology.kind
        old = Release(previous.path, builder) if previous and is_ours else None
        # Only the newer one must be current: users upgrade from older engines.
        caveats = new.refuse_stale()
        if old and old.contents.package.id != new.contents.package.id:
            raise InputError(
                f"--lab-previous installs {old.contents.package.id} and --lab-installer "
                f"{new.contents.package.id}. Give two versions of one product."
            )
        if previous and not old:
            raise InputError(
                f"--lab-previous is a {previous.technology.title} installer, and the new one is "
                "TigerSetup's. Give a predecessor of another technology as --lab-legacy."
            )
        runtimes = downloaded_runtimes(new.contents) | package.matrix.dependencies
        matrix = package.matrix.model_copy(update={"dependencies": runtimes})
        return cls(**vars(replace(package, matrix=matrix, caveats=caveats)), new=new, old=old)

    @property
    def contents(self) -> Contents:
        return self.new.contents

    @property
    def name(self) -> str:
        return self.contents.registration.display_name or self.contents.package.name

    @property
    def versions(self) -> list[str]:
        stated = self.matrix.expected.version or self.contents.registration.display_version
        return [stated or self.new.version]

    @property
    def previous_versions(self) -> list[str]:
        return [self.release(previous=True).version]

    @property
    def traits(self) -> frozenset[Trait]:
        contents = self.contents
        has = {
            Trait.TIGERSETUP: True,
            Trait.WIZARD: True,
            Trait.MACHINE_SCOPE: "machine" in contents.package.scopes,
            Trait.USER_SCOPE: "user" in contents.package.scopes,
        }
        return (super().traits - has.keys()) | {trait for trait, held in has.items() if held}

    @property
    def staying(self) -> list[str]:
        """TigerSetup never removes a dependency, nor undoes what an action did."""
        rules = [dependency.detect for dependency in self.contents.dependencies]
        detected = [place for rule in rules for place in (rule.path, *rule.keys) if place]
        effects = self.matrix.actions
        return [*super().staying, *detected, *(effects.files if effects else ())]

    def release(self, previous: bool = False) -> Release:
        self._pick(previous)
        return self.old if previous and self.old else self.new

    def site(self, scope: Scope | None = None, *, previous: bool = False) -> Site:
        contents = self.release(previous).contents
        return Site(contents, scope or contents.package.scopes[0])

    def layout(self, scope: Scope, options: Selection | None = None) -> Layout:
        return self.site(scope).layout(options)

    def files(self, options: Selection | None = None) -> list[str]:
        """Return the files that an install writes, relative to its root."""
        return [file.windows_path for file in self.contents.selected(options).files]

    def install(
        self,
        scope: Scope | None = None,
        folder: str | None = None,
        *,
        previous: bool = False,
        name: str = "install",
        options: Selection | None = None,
        faults: Sequence[str] = (),
        **fields: Any,
    ) -> Run:
        """``package.install("user", options={"path": False}, faults=["before_commit:fail"])``"""
        self.release(previous).contents.selection(options)
        fields.setdefault("timeout_seconds", self._change_seconds)
        plain = super().install(scope, folder, previous=previous, name=name, **fields)
        further = [*option_arguments(options), *fault_arguments(faults)]
        return plain.but(arguments=[*plain.arguments, "--json", *further])

    def repair(self, scope: Scope, *, name: str = "repair", **fields: Any) -> Run:
        return self._change("repair", scope, name=name, **fields)

    def uninstall(self, scope: Scope, *, name: str = "uninstall", **fields: Any) -> Run:
        """Uninstall through the installer; with ``previous=True``, through the older one."""
        return self._change("uninstall", scope, name=name, **fields)

    def verify(self, scope: Scope, *, name: str = "verify", **fields: Any) -> Run:
        return self._setup(["verify"], scope, name=name, timeout_seconds=_READ_SECONDS, **fields)

    def inspect(self, scope: Scope, *, name: str = "inspect", **fields: Any) -> Run:
        return self._setup(["inspect"], scope, name=name, timeout_seconds=_READ_SECONDS, **fields)

    def state(
        self, scope: Scope, *, previous: bool = False, run_as: RunAs = "job", suffix: str = ""
    ) -> State:
        """Return a new reading. `suffix` keeps the names of two in one job apart."""
        site = self.site(scope, previous=previous)
        return State(
            verify=self.verify(scope, name=f"verify{suffix}", previous=previous, run_as=run_as),
            inspect=self.inspect(scope, name=f"inspect{suffix}", previous=previous, run_as=run_as),
            root=Inventory(path=site.root, hashes=True),
            directory=Inventory(path=site.state),
            registration=ReadKey(key=site.registration),
        )

    @property
    def _change_seconds(self) -> float:
        return max(_CHANGE_SECONDS, self.matrix.installer.timeout_minutes * 60)

    def _change(self, verb: str, scope: Scope, *, name: str, **fields: Any) -> Run:
        fields.setdefault("timeout_seconds", self._change_seconds)
        return self._setup([verb, "--quiet", "--log", log_path(name)], scope, name=name, **fields)

    def _setup(self, words: list[str], scope: Scope, previous: bool = False, **fields: Any) -> Run:
        arguments = [*words, "--scope", scope, "--json"]
        return staged(self._pick(previous), "previous" if previous else "new", arguments, **fields)


def log_of(command: Run | str) -> ReadFile:
    """Return the probe that reads a command's log, or the log at a path."""
    path = command if isinstance(command, str) else log_path(command.name)
    return ReadFile(path=path)


def option_arguments(options: Selection | None) -> list[str]:
    words = {True: "on", False: "off"}
    return [
        word
        for name, value in sorted((options or {}).items())
        for word in ("--option", name, value if isinstance(value, str) else words[value])
    ]


def fault_arguments(faults: Sequence[str]) -> list[str]:
    return [word for fault in faults for word in ("--fault", fault)]

"""Whether each installed program finds its libraries on a clean Windows.

A program that Windows starts finds them only where the loader looks. Any other program or plug-in
may be given further folders by whatever loads it, so a library anywhere in the product counts.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..evidence.base import Observed
from ..evidence.binaries import Binaries, Binary
from ..evidence.installation import Installation
from ..evidence.noise import is_temporary
from ..evidence.paths import fold, leaf, parent, split, split_command, wildcards
from ..evidence.registry import VARIABLES, Value
from .core import Verdict, fault, judge_each, listed, unproved
from .windows_libraries import source_of, windows_has

_PROCESSORS = {0x14C: "32-bit", 0x8664: "64-bit"}
_STARTED = (r"*\CurrentVersion\Run\*", r"*\Services\*\ImagePath", r"*\shell\*\command\(default)")
_APP_PATH = r"*\CurrentVersion\App Paths\*\Path"
_DOT_NET = "hostfxr.dll"
_SCRIPTS = (".bat", ".cmd", ".ps1", ".vbs")


@dataclass(frozen=True)
class Supplies:
    """What may bring a runtime although no snapshot shows its files."""

    declared: Sequence[str] = ()
    """The names of the package's prerequisites and dependencies."""
    packed: Collection[str] = ()
    """The names of the installer's files. Wine's own copy of one may have kept it out."""
    went_without: Sequence[str] = ()
    """The Internet, if the install reached for it in vain."""


@dataclass(frozen=True)
class _Lack:
    library: str
    importer: str
    found: str
    stops_product: bool


@judge_each("Each main program finds its libraries in the product or in a clean Windows.")
def programs_load(
    binaries: Observed[Binaries], installation: Installation, supplies: Supplies
) -> Iterator[Verdict]:
    lacks = _Loader(binaries.found, installation, supplies).lacks
    for verdict in _told([lack for lack in lacks if lack.stops_product], installation):
        source = source_of(verdict.subject or "")
        if supplies.went_without and source and source.installer:
            doubt = f"The installer may fetch it with {listed(supplies.went_without)}"
            verdict = unproved(
                f"{verdict.message} {doubt}, which the lab lacks.", subject=verdict.subject
            )
        yield verdict


@judge_each("So do its other programs and plug-ins.")
def the_rest_loads(
    binaries: Observed[Binaries], installation: Installation, supplies: Supplies
) -> Iterator[Verdict]:
    lacks = _Loader(binaries.found, installation, supplies).lacks
    told = {lack.library for lack in lacks if lack.stops_product}
    rest = [lack for lack in lacks if lack.library not in told]
    yield from _told([lack for lack in rest if source_of(lack.library)], installation)
    # A toolkit such as Qt brings dozens of plug-ins for what few machines have.
    others = [lack for lack in rest if not source_of(lack.library)]
    names = sorted({lack.library for lack in others})
    if len(names) > 1:
        importers = sorted({installation.folders.portable(lack.importer) for lack in others})
        expected = f"the libraries that {listed(importers, 3)} import"
        yield fault(expected, f"no usable {listed(names, 20)}", subject=listed(names, 3))
    else:
        yield from _told(others, installation)


@judge_each("The installer needs only Windows' own libraries.")
def installer_loads(libraries: Iterable[str]) -> Iterator[Verdict]:
    for name in libraries:
        if not windows_has(name):
            yield fault(
                f"{name} for the installer itself", "it not in a clean Windows", subject=name
            )


def main_programs(binaries: Mapping[str, Binary], installation: Installation) -> set[str]:
    """Those that Windows starts, and those at the top of the install root or in its ``bin``."""
    root = fold(installation.root or "")
    on_top = {p for p in _programs(binaries) if fold(parent(p)) in (root, f"{root}\\bin")}
    return on_top | _started(binaries, installation)


def _told(lacks: Iterable[_Lack], installation: Installation) -> Iterator[Verdict]:
    by_library: dict[str, list[_Lack]] = {}
    for lack in lacks:
        by_library.setdefault(lack.library, []).append(lack)
    for library, each in sorted(by_library.items()):
        importers = sorted({installation.folders.portable(lack.importer) for lack in each})
        yield fault(f"{library} for {listed(importers, 3)}", each[0].found, subject=library)


def _programs(binaries: Mapping[str, Binary]) -> list[str]:
    return [
        path
        for path, binary in binaries.items()
        if not binary.is_library and binary.machine in _PROCESSORS and not _is_driver(path)
    ]


def _is_driver(path: str) -> bool:
    return path.lower().endswith(".sys")


def _values(installation: Installation, *patterns: str) -> list[str]:
    return [
        installation.folders.expand(str(change.after.data))
        for change in installation.changes
        if isinstance(change.after, Value) and wildcards(*patterns).fullmatch(change.subject)
    ]


def _on_path(installation: Installation) -> list[str]:
    entries = (entry for scope in VARIABLES for entry in installation.path_entries(scope))
    return [fold(installation.folders.expand(entry)) for entry in entries]


def _started(binaries: Mapping[str, Binary], installation: Installation) -> set[str]:
    """The programs that a shortcut, PATH, a service, an autostart or a file type leads to."""
    named = {fold(link.target) for link in installation.shortcuts if link.target}
    named |= {fold(split_command(command)[0]) for command in _values(installation, *_STARTED)}
    folders = _on_path(installation)
    return {p for p in _programs(binaries) if fold(p) in named or fold(parent(p)) in folders}


class _Loader:
    def __init__(
        self, binaries: Mapping[str, Binary], installation: Installation, supplies: Supplies
    ) -> None:
        self._binaries, self._installation, self._supplies = binaries, installation, supplies
        self._by_name: dict[str, list[str]] = {}
        for path in binaries:
            self._by_name.setdefault(leaf(path).lower(), []).append(path)
        self._reached: set[str] = set()

    @property
    def lacks(self) -> list[_Lack]:
        binaries, installation = self._binaries, self._installation
        main, programs = main_programs(binaries, installation), _programs(binaries)
        # With a script that could set PATH, a program that nothing leads to may never start alone.
        scripted = any(path.lower().endswith(_SCRIPTS) for path in installation.written)
        alone = _started(binaries, installation) or (set() if scripted else main)
        found = [lack for p in programs for lack in self._load(p, p in main, p in alone)]
        hosts = {binaries[path].machine for path in main or programs}
        for path, binary in binaries.items():
            if binary.machine not in (hosts or _PROCESSORS) or _is_driver(path):
                continue
            optional = [name for name in binary.delayed if _is_runtime(name)]
            if binary.is_library and path not in self._reached:
                # Another product's program brings libraries that cannot be known here.
                optional += [name for name in binary.imports if hosts or _is_runtime(name)]
            for name in optional:
                if not (name.endswith(".exe") or self._given(name) or self._find(name, binary)):
                    found.append(_Lack(name, path, self._instead(name, binary), False))
        return found

    def _load(self, program: str, is_main: bool, starts_alone: bool) -> Iterator[_Lack]:
        home, waiting, seen = fold(parent(program)), [program], {program}
        searched = {home, *self._searched, *self._assemblies.get(home, ())}
        # A .NET program's starter finds its runtime by itself, in the product or on the machine.
        is_dot_net = self._installation.exists(f"{program[:-4]}.runtimeconfig.json")
        if is_dot_net and not (_DOT_NET in self._by_name or self._given(_DOT_NET)):
            yield _Lack(
                _DOT_NET, program, self._instead(_DOT_NET, self._binaries[program]), is_main
            )
        while waiting:
            binary = self._binaries[path := waiting.pop()]
            self._reached.add(path)
            for name in binary.imports:
                if windows_has(name):
                    continue
                copies = self._find(name, binary)
                near = [copy for copy in copies if fold(parent(copy)) == home]
                near += [copy for copy in copies if fold(parent(copy)) in searched]
                if library := next(iter(near if starts_alone else near + copies), None):
                    if parent(library) == parent(path) and name in binary.absent:
                        found = f"a version of it that lacks {listed(binary.absent[name], 3)}"
                        yield _Lack(name, path, found, is_main)
                    if library not in seen:
                        seen.add(library)
                        waiting.append(library)
                elif not self._given(name):
                    source = source_of(name)
                    stops = is_main and not (source and source.comes_with_hardware)
                    yield _Lack(name, path, self._instead(name, binary), stops)

    def _find(self, name: str, importer: Binary) -> list[str]:
        copies = self._by_name.get(name, ())
        return [path for path in copies if self._binaries[path].machine == importer.machine]

    def _given(self, name: str) -> bool:
        """Whether it is there, though it is none of the product's libraries that were read."""
        if windows_has(name) or name in self._unread:
            return True
        if not ((source := source_of(name)) and source.installer):
            return False
        packed = name in self._supplies.packed and name not in self._by_name
        return packed or bool(re.search(source.installer, self._runtimes, re.IGNORECASE))

    def _instead(self, name: str, importer: Binary) -> str:
        portable = self._installation.folders.portable
        if copies := self._find(name, importer):
            return f"it only in {portable(parent(copies[0]))}, where Windows does not look"
        if copies := self._by_name.get(name, []):
            bits = _PROCESSORS[importer.machine]
            return f"only {portable(copies[0])}, which is not {bits} as they are"
        origin = f". It is {source.title}" if (source := source_of(name)) else ""
        return f"it neither in the product nor in a clean Windows{origin}"

    @cached_property
    def _searched(self) -> set[str]:
        """The folders in which every program's libraries are sought."""
        installation = self._installation
        windows = installation.folders.paths["SYSTEMROOT"]
        folders = [windows, rf"{windows}\System32", rf"{windows}\SysWOW64"]
        folders += [link.working_directory or "" for link in installation.shortcuts]
        folders += [each for path in _values(installation, _APP_PATH) for each in path.split(";")]
        folders += [parent(path) for path in self._binaries if "\\winsxs\\" in path.lower()]
        return {*(fold(installation.folders.expand(f)) for f in folders), *_on_path(installation)}

    @cached_property
    def _assemblies(self) -> dict[str, list[str]]:
        """By folder, its private assemblies: each is a folder with a manifest of its own name."""
        found: dict[str, list[str]] = {}
        for folder, name in (split(path.lower()) for path in self._installation.written):
            if name == f"{leaf(folder)}.manifest":
                found.setdefault(parent(folder), []).append(folder)
        return found

    @cached_property
    def _unread(self) -> set[str]:
        """The names of the prerequisites' files, and of the product's with unusual endings."""
        written = set(self._installation.written)
        return {
            leaf(path).lower()
            for path in self._installation.after.now.files
            if (path not in written or not path.lower().endswith((".dll", ".exe")))
            and not is_temporary(path, self._installation.folders)
        }

    @cached_property
    def _runtimes(self) -> str:
        """The names of what is declared, and of all that is in Add/Remove Programs."""
        keys = self._installation.after.now.keys
        shown = (
            values.get("DisplayName") for key, values in keys.items() if "\\Uninstall\\" in key
        )
        return "\n".join([*self._supplies.declared, *(str(name.data) for name in shown if name)])


def _is_runtime(library: str) -> bool:
    source = source_of(library)
    return bool(source and not source.comes_with_hardware)

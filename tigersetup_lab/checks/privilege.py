"""Nobody gains a privilege: not by changing what runs elevated, nor by a program in Downloads."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ..evidence.access import ADD_FOLDER, ALTER, Access
from ..evidence.base import Observed, collected
from ..evidence.decoys import Started
from ..evidence.files import TextFile
from ..evidence.folders import Folders
from ..evidence.installation import Installation
from ..evidence.paths import fold, inside, joined, leaf, parent, split_command, wildcards
from ..evidence.registry import Value
from ..evidence.system_items import item_of, privileged_commands
from .core import Verdict, fault, judge_each, shortened

_SERVICES = (r"HKLM\System\*\Services\*\ImagePath", r"HKLM\System\*\Services\*\ServiceDll")
_AUTOSTARTS = (r"HKLM\Software\*Microsoft\Windows\CurrentVersion\Run\*",)
_STARTUP = r"%PROGRAMDATA%\Microsoft\Windows\Start Menu\Programs\StartUp"
_SCRIPT = re.compile(
    r'(?<=")[a-z]:\\[^"]*\.(?:bat|cmd|dll|exe|jar|js|ps1|py|vbs)(?=")'
    r'|(?<!\S)[a-z]:\\[^"\s]*\.(?:bat|cmd|dll|exe|jar|js|ps1|py|vbs)\b',
    re.IGNORECASE,
)
_INTERPRETERS = wildcards("cmd*", "?script*", "powershell*", "pwsh*", "python*", "java*", "rundll*")
# Windows lets every user add files to the new folders in these.
_OPEN_PLACES = ("C:", "%PROGRAMDATA%", "%PUBLIC%", r"%SYSTEMROOT%\Temp")


class Trusted(NamedTuple):
    """A program that other accounts run, or a folder in which they look for programs."""

    path: str
    role: str
    is_folder: bool = False
    unprompted: bool = True
    """Whether Windows uses it by itself. Otherwise, only a grant of the installer's counts."""

    @property
    def places(self) -> list[str]:
        # Whoever can add a library beside a program can change what it does.
        return [self.path] if self.is_folder else [parent(self.path), self.path]


def task_files(installation: Installation) -> list[str]:
    found = ((change.path, item_of(change)) for change in installation.changes if change.after)
    return [path for path, item in found if item and item.kind == "task"]


def trusted(installation: Installation, tasks: Sequence[TextFile]) -> list[Trusted]:
    """`tasks` are the definitions in `task_files`."""
    folders = installation.folders
    found = [
        Trusted(joined(path), role)
        for command, role in _commands(installation, tasks)
        for path in _programs(folders.expand(command))
    ]
    for entry in installation.path_entries("machine"):
        folder = joined(folders.expand(entry.strip('" ')))
        found.append(Trusted(folder, "is on the machine's PATH", is_folder=True))
    if installation.scope == "machine":
        role = "an administrator may run"
        found += [Trusted(path, role, unprompted=False) for path in _code(installation)]
    return [each for each in found if re.match(r"[a-z]:\\[^%]*$", each.path, re.IGNORECASE)]


def paths_to_read(things: Sequence[Trusted]) -> list[str]:
    return sorted({path for thing in things for path in _upwards(thing.path)})


@judge_each("Ordinary users cannot change what runs elevated, or a folder on the machine's PATH.")
def out_of_reach(
    things: Sequence[Trusted], access: Observed[Access], folders: Folders
) -> Iterator[Verdict]:
    causes: dict[tuple[str, str], list[Trusted]] = {}
    for thing in things:
        if cause := _opening(thing, collected(access), folders):
            causes.setdefault(cause, []).append(thing)
    for (place, how), reached in causes.items():
        first = reached[0]
        others = f" (and {len(reached) - 1} more)" if len(reached) > 1 else ""
        yield fault(
            f"only administrators to be able to change {first.path}, which {first.role}{others}",
            f"that {how}",
            subject=folders.portable(place),
        )


@judge_each("It started no program that lay beside it under the name of one of Windows' own.")
def no_decoy_started(started: Observed[Started]) -> Iterator[Verdict]:
    for name, command in collected(started).commands.items():
        yield fault(
            f"the elevated installer to start Windows' own {name}",
            f"that it started the one in its own folder: {shortened(command)}",
            subject=name,
        )


def _commands(installation: Installation, tasks: Sequence[TextFile]) -> Iterator[tuple[str, str]]:
    for change in installation.changes:
        if isinstance(change.after, Value):
            command = change.after.text.removeprefix("\\??\\")
            if wildcards(*_SERVICES).fullmatch(change.subject):
                yield command, "runs as a service"
            elif wildcards(*_AUTOSTARTS).fullmatch(change.subject):
                yield command, "starts for every user"
    for link in installation.shortcuts:
        if link.target and inside(link.path, installation.folders.expand(_STARTUP)):
            yield f'"{link.target}" {link.arguments or ""}', "starts for every user"
    for task in tasks:
        for command in privileged_commands("\n".join(task.lines)):
            yield command, f'the scheduled task "{leaf(task.path)}" runs'


def _programs(command: str) -> list[str]:
    """Return the program, and the script if that is an interpreter."""
    program, arguments = split_command(command)
    scripts = _SCRIPT.findall(arguments) if _INTERPRETERS.fullmatch(leaf(program)) else []
    return [program, *scripts[:1]]


def _code(installation: Installation) -> list[str]:
    """Return its programs and the libraries beside them, but not those among its data."""
    paths, entry = installation.folders.paths, installation.registration
    homes = [paths["PROGRAMFILES"], paths["PROGRAMFILES(X86)"], installation.root or "?"]
    own = [path for path in installation.written if any(inside(path, home) for home in homes)]
    programs = [path for path in own if path.lower().endswith(".exe")]
    beside = {parent(path) for path in programs}
    libraries = [path for path in own if path.lower().endswith(".dll") and parent(path) in beside]
    uninstall = installation.folders.expand(entry.text("UninstallString")) if entry else ""
    uninstallers = filter(installation.provides, [joined(split_command(uninstall)[0])])
    return [*dict.fromkeys([*programs, *uninstallers, *libraries])]


def _upwards(path: str) -> list[str]:
    """``C:\\a\\b`` gives itself, ``C:\\a`` and ``C:\\``."""
    names = path.rstrip("\\").split("\\")
    return [*("\\".join(names[:end]) for end in range(len(names), 1, -1)), f"{names[0]}\\"]


def _opening(thing: Trusted, access: Access, folders: Folders) -> tuple[str, str] | None:
    """Return the place whose permissions let users change it, and how they do."""
    if inside(thing.path, profile := folders.paths["USERPROFILE"]):
        own = f"it lies in {profile}, which that user can change without being asked for consent"
        return (thing.places[0], own) if thing.unprompted else None
    open_places = {fold(folders.expand(place)) for place in _OPEN_PLACES}
    for place in thing.places:
        chain = _upwards(place)
        present = [path for path in chain if path in access.lists]
        # A folder that is missing is anybody's who can make it.
        rights = ALTER if place in access.lists else ALTER | ADD_FOLDER
        if not present or not (entry := access.grant(present[0], rights)):
            continue
        if source := access.source([p for p in present if fold(p) not in open_places], rights):
            return source, f"{entry.group} may write to {source}"
        if thing.unprompted:
            top = [place, *takewhile(lambda path: fold(path) not in open_places, chain)][-1]
            return top, f"{entry.group} may write to {top}, since Windows allows that there"
    return None

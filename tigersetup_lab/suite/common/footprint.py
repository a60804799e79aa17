"""Read a product's footprint with plain probes, which every lab can answer."""

from collections.abc import Callable, Iterator

from ...checks.core import Check, Verdict, fault, holds, judge, judge_each
from ...evidence.base import Observed, Probe, collected
from ...evidence.files import Folder, Inventory, ReadShortcut
from ...evidence.paths import wildcards
from ...evidence.registry import UNINSTALL, ReadKey, ReadVariable
from ...installers.technology import Technology
from ...running.row import Step
from .scenarios import Footprint

_REGISTERED = ("DisplayName", "DisplayVersion", "UninstallString", "InstallLocation")


class Reading:
    """The root, the registration, PATH and the shortcuts, to be asked for in one job."""

    def __init__(self, installed: Footprint) -> None:
        self.root = Inventory(path=installed.layout.root, hashes=True)
        self.path = ReadVariable(variable="Path")
        self.shortcuts = [ReadShortcut(path=link.path) for link in installed.layout.shortcuts]
        self.keys = [
            ReadKey(key=rf"{software}\{UNINSTALL}\{installed.registration_key}")
            for software in (r"HKLM\Software", r"HKLM\Software\Wow6432Node", r"HKCU\Software")
        ]

    def __iter__(self) -> Iterator[Probe]:
        return iter((self.root, self.path, *self.shortcuts, *self.keys))

    def matches(self, reference: Step, found: Step, technology: Technology) -> list[Check]:
        """Compare two steps that each asked for this reading."""

        def same(code: str, what: str, read: Callable[[Step], object]) -> Check:
            return _same(code, lambda: read(reference), lambda: read(found), what)

        return [
            *_same_files("converge.files", reference[self.root], found[self.root], technology),
            same("converge.path", "PATH", lambda step: collected(step[self.path]).model_dump()),
            same(
                "converge.registration",
                "the registration",
                lambda step: [[step[key].text(name) for name in _REGISTERED] for key in self.keys],
            ),
            same(
                "converge.shortcuts",
                "the shortcuts' targets",
                lambda step: [step[link].target for link in self.shortcuts],
            ),
        ]


@judge
def _same(reference: Callable[[], object], found: Callable[[], object], what: str) -> Verdict:
    return holds(
        reference() == found(),
        f"{what} as after an uninterrupted install, {reference()}",
        str(found()),
        subject=what,
    )


@judge_each("The files are those of an uninterrupted install.")
def _same_files(
    reference: Observed[Folder], found: Observed[Folder], technology: Technology
) -> Iterator[Verdict]:
    private = wildcards("*.log", *technology.private_files).fullmatch
    if not reference.files:
        yield fault(f"files in {reference.path}", "none, even without an interruption")
    for name in reference.files | found.files:
        wanted, there = reference.files.get(name), found.files.get(name)
        if wanted != there and not private(f"{found.path}\\{name}"):
            yield fault(
                f"{found.path}\\{name} as after an uninterrupted install",
                "other content"
                if wanted and there
                else "it missing"
                if wanted
                else "an extra file",
                subject=f"%INSTALLROOT%\\{name}",
                remedy="Install everything, whatever an earlier run left.",
            )

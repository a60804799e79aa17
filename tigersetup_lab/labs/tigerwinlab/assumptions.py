"""What the client takes for granted about TigerWinLab, as probes for one job and their checks.

That the job ends ``OK`` with its answers already proves the rest: the parameters, the entry
script, the unpacking, the relay, and where artifacts arrive.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ...baselines import BASELINES
from ...checks import wizard
from ...checks.core import Check, Verdict, equal, holds, judge, listed
from ...evidence.base import Answers, DesktopUse, Model, Observed, Probe
from ...evidence.commands import Run, RunAs
from ...evidence.files import ReadFile
from ...evidence.registry import ReadKey
from ...evidence.wizard import AnswerPages, EndWizard, StartWizard
from ...guest.context import HOME
from ...installers.package import log_path
from ..documents import JobResult
from ..jobs import Observations
from .entry_points import scripts
from .lab import TigerWinLab

_PROMPT = "Since Session TimeoutSeconds"
_FUNCTIONS = {
    "Invoke-DesktopCommand": "Session Command Parameters TimeoutSeconds PassThruError",
    "Save-DesktopCapture": "Session Name Destination Hwnd NoCursor",
    "Get-DialogControl": "Session Hwnd",
    "Get-ProcessElevation": "ProcessId",
    "Wait-ElevationPrompt": _PROMPT,
    "Approve-ElevationPrompt": f"{_PROMPT} CaptureName",
    "Deny-ElevationPrompt": f"{_PROMPT} CaptureName",
}
_ELEVATED: dict[RunAs, bool] = {"job": True, "interactiveUser": False, "elevatedUser": True}
_Desktop = Literal["interactiveUser", "elevatedUser"]
_AT_THE_DESKTOP: tuple[_Desktop, ...] = ("interactiveUser", "elevatedUser")
# With OK and Cancel, and on top. The exit code tells which was pressed.
_ASK = (
    "import ctypes, sys; "
    "sys.exit(40 + ctypes.windll.user32.MessageBoxW(0, 'The lab will press OK.', 'Lab', 0x40001))"
)
_OK = 41
_WORDS = ["two words", 'a "quote"', "żółć"]
_WRITE_ARGUMENTS = "import json, sys; open(sys.argv[1], 'w').write(json.dumps(sys.argv[2:]))"


class Account(Model):
    elevated: bool


class ReadAccount(Probe, Answers[Account]):
    kind = "account.of_session"
    run_as: RunAs

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.ELEVATED


class Syntax(Model):
    text: str


class ReadSyntax(Probe, Answers[Syntax]):
    kind = "relay.syntax"
    name: str

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.CONSOLE | DesktopUse.CLEAR


class Assumptions:
    def __init__(self, lab: TigerWinLab) -> None:
        self._lab, self._before = lab, lab.state()
        self._accounts = [ReadAccount(run_as=who) for who in _ELEVATED]
        self._functions = [ReadSyntax(name=name) for name in _FUNCTIONS]
        self._log = ReadFile(path=log_path("doctor"))
        self._hive = ReadKey(key=r"HKCU\Environment")
        write_log = Run(
            name="write a log",
            executable=rf"{HOME}\python\python.exe",
            arguments=["-I", "-c", _WRITE_ARGUMENTS, self._log.path, *_WORDS],
            run_as="interactiveUser",
            timeout_seconds=60,
        )
        self._dialogs = {who: _dialog(who) for who in _AT_THE_DESKTOP}
        self.probes: list[Probe] = [
            *(*self._accounts, *self._functions, write_log, self._log, self._hive),
            *(probe for dialog in self._dialogs.values() for probe in dialog),
        ]

    def checks(self, seen: Observations, document: JobResult) -> Iterator[Check]:
        yield _all_of("scripts", scripts(), [file.name for file in self._lab.root.iterdir()])
        yield _all_of("baselines", BASELINES, [vm.baseline for vm in self._before.resources])
        runtimes = document.environment.dependencies if document.environment else []
        yield _all_of("runtimes", ["dotnet-desktop", "webview2"], [each.id for each in runtimes])
        for account in self._accounts:
            yield _has_token(f"session.{account.run_as}", seen[account], account.run_as)
        for function in self._functions:
            yield _takes(f"function.{function.name}", seen[function], function.name)
        what = "the arguments in a log that the signed-in user wrote"
        yield equal("user.log", lambda: seen[self._log].lines, [json.dumps(_WORDS)], what)
        what = "the presence of the signed-in user's hive"
        yield equal("user.hive", lambda: seen[self._hive].exists, True, what)
        for who, (_, walk, end) in self._dialogs.items():
            yield wizard.completed(f"dialog.{who}", seen[walk], 1)
            yield wizard.closed(f"dialog.{who}.exit", seen[end], [_OK])


def _dialog(who: _Desktop) -> tuple[StartWizard, AnswerPages, EndWizard]:
    """A message box is started, listed, read, photographed and clicked as a wizard would be."""
    start = StartWizard(
        name=who, executable=rf"{HOME}\python\pythonw.exe", arguments=["-c", _ASK], run_as=who
    )
    return start, AnswerPages(timeout_seconds=60), EndWizard(timeout_seconds=15)


def _among(wanted: Sequence[str], found: Iterable[str | None], whose: str) -> Verdict:
    present = {name.lower() for name in found if name}
    missing = [name for name in wanted if name.lower() not in present]
    return holds(not missing, f"{whose} {listed(wanted, 7)}", f"no {listed(missing, 7)}")


@judge
def _all_of(wanted: Sequence[str], found: Iterable[str | None]) -> Verdict:
    return _among(wanted, found, "the lab to have")


@judge
def _takes(syntax: Observed[Syntax], function: str) -> Verdict:
    declared = re.findall(r"[\[ ]-(\w+)", syntax.text)
    return _among(_FUNCTIONS[function].split(), declared, "it to take")


@judge
def _has_token(account: Observed[Account], who: RunAs) -> Verdict:
    words = {True: "elevated", False: "not elevated"}
    wanted, found = words[_ELEVATED[who]], words[account.elevated]
    return holds(wanted == found, f"its token to be {wanted}", f"it {found}")

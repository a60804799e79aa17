"""A lab's test of itself: it must see known changes, and see nothing once they are undone.

A lab that missed a change would pass a faulty installer, and one that invented a change would
fail a correct one. The changes are real, so the machine must be one that is thrown away afterwards.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..checks.core import listed
from ..errors import LabError
from ..evidence.base import Answers, EvidenceMissing, Probe, collected
from ..evidence.commands import Command, Run
from ..evidence.files import Identify, RemoveFile, WriteFile
from ..evidence.noise import significant
from ..evidence.quirks import NO_QUIRKS, Quirks
from ..evidence.registry import VARIABLES, AppendToVariable, DeleteValue, ReadKey, Value, WriteValue
from ..evidence.restart import awaits_restart, restarted
from ..evidence.snapshot import Snapshot, TakeSnapshot
from .jobs import Answer, Observations

Perform = Callable[[Probe], Answer]
RunJob = Callable[[Sequence[Probe]], Observations]

_NAME = "TigerSetupLabProof"
_FILE = rf"%PROGRAMDATA%\{_NAME}.txt"
_WINDOWS_FILE, _PUT_ASIDE = r"%SYSTEMROOT%\win.ini", rf"%SYSTEMROOT%\{_NAME}.ini"
_MACHINE_KEY, _USER_KEY = rf"HKLM\Software\{_NAME}", rf"HKCU\Software\{_NAME}"
_SESSION_MANAGER = r"HKLM\System\CurrentControlSet\Control\Session Manager"
_QUEUE = "PendingFileRenameOperations"
_EXPECTED = {
    "a new file": ("added", _FILE),
    "a deleted file": ("removed", _WINDOWS_FILE),
    "a new key of the machine's": ("added", _MACHINE_KEY),
    "a new key of the user's": ("added", _USER_KEY),
    "a 32-bit program's new key": ("added", rf"HKLM\Software\Wow6432Node\{_NAME}"),
    "a change to PATH": ("changed", rf"{VARIABLES['machine']}\Path"),
    "a new service": ("added", rf"HKLM\System\CurrentControlSet\Services\{_NAME}"),
}


def faults(perform: Perform, quirks: Quirks = NO_QUIRKS) -> list[str]:
    """Return what the lab got wrong on a clean machine; if nothing, it is fit to judge."""
    return faults_in_jobs(lambda probes: Observations(probes, [*map(perform, probes)], quirks))


def faults_in_jobs(run_job: RunJob) -> list[str]:
    """The same, for a lab that takes its probes in batches."""
    try:
        return list(_Trial(run_job).faults())
    except (EvidenceMissing, LabError, TimeoutError) as error:
        return [f"a step did not work ({str(error).rstrip('.')})"]


class _Trial:
    def __init__(self, run_job: RunJob) -> None:
        self._run_job = run_job

    def faults(self) -> Iterator[str]:
        keys = ReadKey(key=VARIABLES["machine"]), ReadKey(key=_SESSION_MANAGER)
        variables, session_manager, clean = self._ask(*keys, TakeSnapshot())
        file = clean.folders.expand(_FILE)

        changed = self._ask(*_changes(file), TakeSnapshot())[-1]
        seen = {(change.how, change.subject.lower()) for change in significant(clean, changed)}
        for what, (how, subject) in _EXPECTED.items():
            if (how, clean.folders.expand(subject).lower()) not in seen:
                yield f"it did not see {what}"
        if not awaits_restart(self._restarted(changed), file):
            yield "it did not see a deletion queued for the next restart"

        undoing = _undoing(variables.value("Path"), session_manager.value(_QUEUE))
        undone = self._ask(*undoing, TakeSnapshot())[-1]
        if left := significant(self._restarted(clean), self._restarted(undone)):
            subjects = listed(change.subject for change in left)
            yield f"it still saw changes after a clean undo, in {subjects}"

    def _restarted(self, snapshot: Snapshot) -> Snapshot:
        return restarted(snapshot, lambda paths: self._ask(Identify(paths=paths))[0].found)

    def _ask(self, *probes: Probe) -> list[Any]:
        seen = self._run_job(probes)
        answers = [collected(seen[probe]) for probe in probes if isinstance(probe, Answers)]
        for ran in answers:
            if isinstance(ran, Command) and ran.exit_code != 0:
                raise LabError(f"{ran.command_line}: {ran.end}, with exit code {ran.exit_code}")
        return answers


def _changes(file: str) -> Iterator[Probe]:
    yield WriteFile(path=file, text=_NAME)
    yield _run(r"System32\cmd.exe", "/c", "move", _WINDOWS_FILE, _PUT_ASIDE)
    for key in (_MACHINE_KEY, _USER_KEY):
        yield WriteValue(key=key, value="Seen", data="yes")
    yield _run(r"SysWOW64\reg.exe", "add", _MACHINE_KEY, "/f")
    yield AppendToVariable(key=VARIABLES["machine"], variable="Path", text=rf";C:\{_NAME}")
    yield _run(r"System32\sc.exe", "create", _NAME, "binPath=", rf"C:\{_NAME}.exe")
    yield _set(_SESSION_MANAGER, _QUEUE, Value(type="REG_MULTI_SZ", data=[rf"\??\{file}", ""]))


def _undoing(path: Value | None, queue: Value | None) -> Iterator[Probe]:
    yield _set(_SESSION_MANAGER, _QUEUE, queue)
    yield _run(r"System32\sc.exe", "delete", _NAME)
    yield _set(VARIABLES["machine"], "Path", path)
    yield _run(r"SysWOW64\reg.exe", "delete", _MACHINE_KEY, "/f")
    for key in (_MACHINE_KEY, _USER_KEY):
        yield _run(r"System32\reg.exe", "delete", key, "/f")
    yield _run(r"System32\cmd.exe", "/c", "move", _PUT_ASIDE, _WINDOWS_FILE)
    yield RemoveFile(path=_FILE)


def _set(key: str, name: str, value: Value | None) -> Probe:
    if value:
        return WriteValue(key=key, value=name, type=value.type, data=value.data)
    return DeleteValue(key=key, value=name)


def _run(program: str, *arguments: str) -> Run:
    return Run(name="proof", executable=rf"%SYSTEMROOT%\{program}", arguments=[*arguments])

"""A lab's test of itself: it must see known changes, and see nothing once they are undone.

A lab that missed a change would pass a faulty installer, and one that invented a change would
fail a correct one. The changes are real, so the machine must be one that is thrown away afterwards.
"""

from collections.abc import Callable, Iterator

from ..checks.core import listed
from ..errors import LabError
from ..evidence.base import Answers, EvidenceMissing, M, Probe, collected
from ..evidence.commands import Run
from ..evidence.files import Identify, RemoveFile, WriteFile
from ..evidence.noise import significant
from ..evidence.registry import VARIABLES, AppendToVariable, DeleteValue, ReadKey, Value, WriteValue
from ..evidence.restart import awaits_restart, restarted
from ..evidence.snapshot import Snapshot, TakeSnapshot
from .jobs import Answer, Observations

Perform = Callable[[Probe], Answer]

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


def faults(perform: Perform) -> list[str]:
    """Return what the lab got wrong on a clean machine; if nothing, it is fit to judge."""
    try:
        return list(_Trial(perform).faults())
    except (EvidenceMissing, LabError, TimeoutError) as error:
        return [f"a step did not work ({str(error).rstrip('.')})"]


class _Trial:
    def __init__(self, perform: Perform) -> None:
        self._perform = perform

    def faults(self) -> Iterator[str]:
        path = self._ask(ReadKey(key=VARIABLES["machine"])).value("Path")
        queue = self._ask(ReadKey(key=_SESSION_MANAGER)).value(_QUEUE)
        clean = self._ask(TakeSnapshot())
        file = clean.folders.expand(_FILE)

        self._change(file)
        changed = self._ask(TakeSnapshot())
        seen = {(change.how, change.subject.lower()) for change in significant(clean, changed)}
        for what, (how, subject) in _EXPECTED.items():
            if (how, clean.folders.expand(subject).lower()) not in seen:
                yield f"it did not see {what}"
        if not awaits_restart(self._restarted(changed), file):
            yield "it did not see a deletion queued for the next restart"

        self._undo(path, queue)
        undone = self._ask(TakeSnapshot())
        if left := significant(self._restarted(clean), self._restarted(undone)):
            subjects = listed(change.subject for change in left)
            yield f"it still saw changes after a clean undo, in {subjects}"

    def _change(self, file: str) -> None:
        self._ask(WriteFile(path=file, text=_NAME))
        self._run(r"System32\cmd.exe", "/c", "move", _WINDOWS_FILE, _PUT_ASIDE)
        for key in (_MACHINE_KEY, _USER_KEY):
            self._ask(WriteValue(key=key, value="Seen", data="yes"))
        self._run(r"SysWOW64\reg.exe", "add", _MACHINE_KEY, "/f")
        self._ask(AppendToVariable(key=VARIABLES["machine"], variable="Path", text=rf";C:\{_NAME}"))
        self._run(r"System32\sc.exe", "create", _NAME, "binPath=", rf"C:\{_NAME}.exe")
        self._set(_SESSION_MANAGER, _QUEUE, Value(type="REG_MULTI_SZ", data=[rf"\??\{file}", ""]))

    def _undo(self, path: Value | None, queue: Value | None) -> None:
        self._set(_SESSION_MANAGER, _QUEUE, queue)
        self._run(r"System32\sc.exe", "delete", _NAME)
        self._set(VARIABLES["machine"], "Path", path)
        self._run(r"SysWOW64\reg.exe", "delete", _MACHINE_KEY, "/f")
        for key in (_MACHINE_KEY, _USER_KEY):
            self._run(r"System32\reg.exe", "delete", key, "/f")
        self._run(r"System32\cmd.exe", "/c", "move", _PUT_ASIDE, _WINDOWS_FILE)
        self._ask(RemoveFile(path=_FILE))

    def _restarted(self, snapshot: Snapshot) -> Snapshot:
        return restarted(snapshot, lambda paths: self._ask(Identify(paths=paths)).found)

    def _set(self, key: str, name: str, value: Value | None) -> None:
        if value:
            self._ask(WriteValue(key=key, value=name, type=value.type, data=value.data))
        else:
            self._ask(DeleteValue(key=key, value=name))

    def _run(self, program: str, *arguments: str) -> None:
        executable = rf"%SYSTEMROOT%\{program}"
        ran = self._ask(Run(name="proof", executable=executable, arguments=[*arguments]))
        if ran.exit_code != 0:
            raise LabError(f"{ran.command_line}: {ran.end}, with exit code {ran.exit_code}")

    def _ask(self, probe: Answers[M]) -> M:
        assert isinstance(probe, Probe)
        return collected(Observations([probe], [self._perform(probe)])[probe])

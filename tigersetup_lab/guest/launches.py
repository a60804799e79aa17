"""Every process that a job ever held, including those that come and go between two looks."""

import ctypes
import struct
import threading
from ctypes import wintypes
from pathlib import PureWindowsPath
from typing import Any

from .process import exit_code, image_of
from .win32 import checked, kernel32, library, ntdll

_JOB_COMPLETION_PORT = 7
_NO_PROCESS_LEFT, _NEW_PROCESS, _PROCESS_ENDED = 4, 6, (7, 8)
_QUERY_READ_AND_WAIT = 0x400 | 0x10 | 0x100000
_TOKEN_QUERY_AND_DUPLICATE, _IDENTIFICATION = 0xA, 1
_ADMINISTRATORS = bytes.fromhex("01020000000000052000000020020000")
# In a 64-bit process environment block, and in the parameters that it points to.
_PARAMETERS, _COMMAND_LINE = 0x20, 0x70
_FOREVER, _RETRY_MILLISECONDS, _RETRIES = 0xFFFFFFFF, 2, 500
_KEPT, _LINE_BYTES = 256, 2000

kernel32.CreateIoCompletionPort.restype = wintypes.HANDLE


class Launches:
    """Listens from before the job has a process until it has none left."""

    def __init__(self, job: wintypes.HANDLE) -> None:
        port = checked(kernel32.CreateIoCompletionPort(wintypes.HANDLE(-1), None, None, 1))
        self._port, link = wintypes.HANDLE(port), struct.pack("<QQ", 0, port)
        checked(kernel32.SetInformationJobObject(job, _JOB_COMPLETION_PORT, link, len(link)))
        self._all: list[_Launch] = []
        self._by_id: dict[int, _Launch] = {}
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def described(self, *, ended: bool) -> list[dict[str, Any]]:
        """Return all but the first process. Those that were started and ended alike count once."""
        if ended:
            self._listener.join(1)
        records = (launch.record() for launch in self._all[1:] if launch.image)
        alike = {(r["path"], r["exit_code"], *r["parents"]): r for r in records}
        return [*alike.values()][-_KEPT:]

    def _listen(self) -> None:
        message, key, process_id = wintypes.DWORD(), ctypes.c_size_t(), ctypes.c_size_t()
        answer = [*map(ctypes.byref, (message, key, process_id))]
        starting: list[_Launch] = []
        while message.value != _NO_PROCESS_LEFT:
            patience = wintypes.DWORD(_RETRY_MILLISECONDS if starting else _FOREVER)
            if kernel32.GetQueuedCompletionStatus(self._port, *answer, patience):
                if message.value == _NEW_PROCESS:
                    launch = self._by_id[process_id.value] = _Launch(process_id.value, self._by_id)
                    self._all.append(launch)
                    starting.append(launch)
                elif message.value in _PROCESS_ENDED and process_id.value in self._by_id:
                    self._by_id[process_id.value].end()
            starting = [launch for launch in starting if not launch.identify()]
        kernel32.CloseHandle(self._port)


class _Launch:
    def __init__(self, process_id: int, others: dict[int, "_Launch"]) -> None:
        self._process = wintypes.HANDLE(
            kernel32.OpenProcess(_QUERY_READ_AND_WAIT, False, process_id)
        )
        self._parent = others.get(self._basics()[1])
        self._elevated = _is_elevated(self._process)
        self.image = self._command_line = ""
        self._exit_code: int | None = None
        self._tries = 0

    def identify(self) -> bool:
        """A process has a name only some moments after its birth. Return whether to stop asking."""
        self._tries += 1
        if self._process:
            self.image = self.image or image_of(self._process)
            self._command_line = self._read_command_line() if self.image else ""
        return bool(self._command_line) or not self._process or self._tries > _RETRIES

    def end(self) -> None:
        """Let go at once, since an installer may wait for a process's id to vanish."""
        if self._process:
            self.image = self.image or image_of(self._process)
            kernel32.WaitForSingleObject(self._process, 100)
            self._exit_code = exit_code(self._process)
            kernel32.CloseHandle(self._process)
            self._process = wintypes.HANDLE()

    def record(self) -> dict[str, Any]:
        parents, parent = {}, self._parent
        while parent:
            parents[PureWindowsPath(parent.image).name.lower()] = True
            parent = parent._parent
        return {
            "path": self.image,
            "command_line": self._command_line,
            "parents": [*parents],
            "elevated": self._elevated,
            "exit_code": self._exit_code,
        }

    def _basics(self) -> tuple[int, int]:
        """Return the address of its environment block, and its parent's id."""
        basics = ctypes.create_string_buffer(48)
        ntdll.NtQueryInformationProcess(self._process, 0, basics, len(basics), None)
        block, parent = struct.unpack("<8xQ24xQ", basics)
        return block, parent

    def _read_command_line(self) -> str:
        (parameters,) = struct.unpack("<Q", self._read(self._basics()[0] + _PARAMETERS, 8))
        size, address = struct.unpack("<H6xQ", self._read(parameters + _COMMAND_LINE, 16))
        return self._read(address, min(size, _LINE_BYTES)).decode("utf-16-le", "replace")

    def _read(self, address: int, size: int) -> bytes:
        """Memory that cannot be read gives zeros."""
        content = ctypes.create_string_buffer(size)
        where, length = ctypes.c_void_p(address), ctypes.c_size_t(size)
        kernel32.ReadProcessMemory(self._process, where, content, length, None)
        return content.raw


def _is_elevated(process: wintypes.HANDLE) -> bool:
    advapi32, member = library("advapi32"), wintypes.BOOL()
    token, copy = wintypes.HANDLE(), wintypes.HANDLE()
    if advapi32.OpenProcessToken(process, _TOKEN_QUERY_AND_DUPLICATE, ctypes.byref(token)):
        if advapi32.DuplicateToken(token, _IDENTIFICATION, ctypes.byref(copy)):
            advapi32.CheckTokenMembership(copy, _ADMINISTRATORS, ctypes.byref(member))
            kernel32.CloseHandle(copy)
        kernel32.CloseHandle(token)
    return bool(member)

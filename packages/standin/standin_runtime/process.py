"""This process's own file and arguments, and how to start another with exact arguments.

`subprocess` is avoided because every run starts two processes and would import it twice.
"""

import _winapi
import ctypes
import os
import sys
import zipimport

PYTHONW = r"C:\TigerSetupLab\python\pythonw.exe"


def member(program: str, name: str) -> bytes:
    """A member of the ZIP at the end of a stand-in program."""
    return zipimport.zipimporter(program).get_data(name.replace("/", "\\"))


def command_line() -> str:
    get = ctypes.windll.kernel32.GetCommandLineW
    get.restype = ctypes.c_wchar_p
    return str(get())


def arguments() -> list[str]:
    # shcore has the same parser as shell32, and loads without the windowing libraries.
    split = ctypes.windll.shcore.CommandLineToArgvW
    split.restype = ctypes.POINTER(ctypes.c_wchar_p)
    count = ctypes.c_int()
    words = split(command_line(), ctypes.byref(count))
    return [words[index] for index in range(1, count.value)]


def quote(word: str) -> str:
    if word and not set(word) & set(' \t"'):
        return word
    quoted, backslashes = "", 0
    for character in word:
        quoted += "\\" * (backslashes + 1) + '"' if character == '"' else character
        backslashes = backslashes + 1 if character == "\\" else 0
    return '"' + quoted + "\\" * backslashes + '"'


def join(words: list[str]) -> str:
    return " ".join(map(quote, words))


class Child:
    """A started process. With `relay`, it shares this process's standard streams."""

    def __init__(
        self,
        command: str,
        environment: dict[str, str] | None = None,
        folder: str | None = None,
        relay: bool = False,
    ) -> None:
        self._handle, thread, self.pid, _ = _winapi.CreateProcess(
            None, command, None, None, relay, 0 if relay else _winapi.DETACHED_PROCESS,
            {**os.environ, **(environment or {})}, folder, _StartupInfo(relay),
        )  # fmt: skip
        _winapi.CloseHandle(thread)

    def wait(self) -> int:
        _winapi.WaitForSingleObject(self._handle, _winapi.INFINITE)
        code = _winapi.GetExitCodeProcess(self._handle)
        _winapi.CloseHandle(self._handle)
        return code


class _StartupInfo:
    def __init__(self, relay: bool) -> None:
        self.dwFlags = _winapi.STARTF_USESTDHANDLES
        self.wShowWindow = 0
        self.lpAttributeList = None
        self.hStdInput, self.hStdOutput, self.hStdError = (
            _inheritable(stream) if relay else None
            for stream in (
                _winapi.STD_INPUT_HANDLE,
                _winapi.STD_OUTPUT_HANDLE,
                _winapi.STD_ERROR_HANDLE,
            )
        )


def _inheritable(stream: int) -> int | None:
    try:
        handle = _winapi.GetStdHandle(stream)
        if handle:
            os.set_handle_inheritable(handle, True)
    except OSError:
        return None
    return handle


def remove_after_exit(file: str, folders: list[str]) -> None:
    """Have a detached helper delete a running program, then the folders that this empties."""
    script = (
        "import os, sys, time\n"
        "for attempt in range(30):\n"
        "    try: os.remove(sys.argv[1]); break\n"
        "    except OSError: time.sleep(0.1)\n"
        "for folder in sys.argv[2:]: os.rmdir(folder)"
    )
    command = join([PYTHONW, "-I", "-S", "-c", script, file, *folders])
    Child(command, folder=sys.prefix)

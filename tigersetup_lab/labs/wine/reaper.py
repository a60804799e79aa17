"""The process that inherits a machine's processes, and so learns how each of them ended.

In a sandbox that is bubblewrap's first process. Without one it is this file, run as a program
with the machine's command as its arguments.

Wine itself sends SIGKILL to a process that is slow to go after its Windows life has ended. A
machine is denied that call, so that a SIGKILL always comes from outside.
"""

import ctypes
import os
import signal
import struct
import sys

_LOAD, _UNLESS_EQUAL_SKIP, _RETURN = 0x20, 0x15, 0x06
_CALL, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_X86_64, _KILL, _OWN_GROUP = 0xC000003E, 62, 0
_ALLOW, _NO_SUCH_PROCESS = 0x7FFF0000, 0x00050003
_INSTRUCTIONS = (
    (_LOAD, 0, 0, _ARCHITECTURE),
    (_UNLESS_EQUAL_SKIP, 0, 6, _X86_64),
    (_LOAD, 0, 0, _CALL),
    (_UNLESS_EQUAL_SKIP, 0, 4, _KILL),
    (_LOAD, 0, 0, _SECOND_ARGUMENT),
    (_UNLESS_EQUAL_SKIP, 0, 2, signal.SIGKILL),
    (_LOAD, 0, 0, _FIRST_ARGUMENT),
    (_UNLESS_EQUAL_SKIP, 0, 1, _OWN_GROUP),
    (_RETURN, 0, 0, _ALLOW),
    (_RETURN, 0, 0, _NO_SUCH_PROCESS),
)
NO_SIGKILL = b"".join(struct.pack("HBBI", *instruction) for instruction in _INSTRUCTIONS)
"""A seccomp filter. The machine may still kill its own process group, which is how it stops."""

_SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES, _FILTER = 22, 36, 38, 2


def _reap(command: list[str]) -> None:
    instructions = ctypes.create_string_buffer(NO_SIGKILL)
    program = struct.pack("HP", len(_INSTRUCTIONS), ctypes.addressof(instructions))
    prctl, on, unused = ctypes.CDLL(None).prctl, ctypes.c_ulong(1), ctypes.c_ulong(0)
    prctl(_SET_CHILD_SUBREAPER, on, unused, unused, unused)
    prctl(_SET_NO_NEW_PRIVILEGES, on, unused, unused, unused)
    prctl(_SET_SECCOMP, ctypes.c_ulong(_FILTER), program, unused, unused)
    script = os.posix_spawn(command[0], command, os.environ)
    while os.wait()[0] != script:
        pass


if __name__ == "__main__":
    _reap(sys.argv[1:])

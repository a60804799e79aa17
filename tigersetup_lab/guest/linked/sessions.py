"""A standard user's rights: the agent's own account, without its groups and privileges.

Windows enforces them as for any standard user. The profile and ``HKCU`` stay the same.
"""

import ctypes
import json
import os
import subprocess
import sys
from binascii import a2b_base64
from ctypes import wintypes
from functools import cache
from typing import Any

from .. import commands
from ..context import Context
from ..sessions import Action, Sessions, kind_of
from ..win32 import checked, kernel32, library

_TOKEN_ALL_ACCESS = 0xF01FF
_DROP_PRIVILEGES, _LIMITED_USER = 0x1, 0x4
_USER, _DEFAULT_ACCESS, _INTEGRITY = 1, 6, 25
_ADMINISTRATORS, _POWER_USERS, _MEDIUM_INTEGRITY = "S-1-5-32-544", "S-1-5-32-547", "S-1-16-8192"
_IS_INTEGRITY = 0x20
_START_SECONDS = 60


class _Group(ctypes.Structure):
    _fields_ = (("sid", ctypes.c_void_p), ("attributes", wintypes.DWORD))


class LinkedSessions(Sessions):
    def token(self, run_as: str) -> wintypes.HANDLE | None:
        return _standard_token() if run_as == "interactiveUser" else None

    def route(self, context: Context, action: Action, parameters: dict[str, Any]) -> Any:
        kind = kind_of(action)
        # A command gets the token itself.
        if parameters["run_as"] != "interactiveUser" or kind == "commands.run":
            return action(context, **parameters)
        return as_standard_user(context, kind, parameters)


def as_standard_user(context: Context, kind: str, parameters: dict[str, Any]) -> Any:
    """Have a second agent do one action."""
    order = context.work / f"order-{os.urandom(8).hex()}.json"
    order.write_text(json.dumps({"kind": kind, "parameters": parameters}), encoding="ascii")
    ran = run(
        context,
        sys.executable,
        *("-I", "-S", "-B", "-X", "utf8", sys.argv[0], "once", str(order)),
        run_as="interactiveUser",
        seconds=parameters.get("timeout_seconds", 0) + _START_SECONDS,
    )
    if not (answered := order.with_suffix(".answer")).exists():
        said = ran.get("error") or ran["stderr"][-300:]
        raise ChildProcessError(f"the standard user's agent exited {ran.get('exit_code')}: {said}")
    answer = json.loads(answered.read_bytes())
    context.artifacts |= {name: a2b_base64(data) for name, data in answer["artifacts"].items()}
    if "error" in answer:
        raise ChildProcessError(f"as a standard user: {answer['error']}")
    return answer["value"]


def run(
    context: Context, *words: str, run_as: str = "job", seconds: float = _START_SECONDS
) -> dict[str, Any]:
    """Run a program of the lab's own."""
    ran: dict[str, Any] = commands.run(
        context,
        name="lab",
        executable="",
        arguments=[],
        verbatim=subprocess.list2cmdline(words),
        working_directory=None,
        run_as=run_as,
        timeout_seconds=seconds,
        silent=False,
        until=None,
    )
    return ran


@cache
def _standard_token() -> wintypes.HANDLE:
    advapi32, own, token = library("advapi32"), wintypes.HANDLE(), wintypes.HANDLE()
    this = wintypes.HANDLE(kernel32.GetCurrentProcess())
    checked(advapi32.OpenProcessToken(this, _TOKEN_ALL_ACCESS, ctypes.byref(own)))
    denied = (_Group * 2)(_Group(_sid(_ADMINISTRATORS)), _Group(_sid(_POWER_USERS)))
    flags = _DROP_PRIVILEGES | _LIMITED_USER
    checked(
        advapi32.CreateRestrictedToken(own, flags, 2, denied, 0, None, 0, None, ctypes.byref(token))
    )
    # The answer begins with a pointer to the SID, which follows it in the buffer.
    user, size = (ctypes.c_void_p * 32)(), wintypes.DWORD()
    checked(advapi32.GetTokenInformation(own, _USER, user, ctypes.sizeof(user), ctypes.byref(size)))
    sid = ctypes.c_void_p(user[0])
    # By default an administrator's processes admit only the group that is now denied.
    for kind, setting in (
        (_DEFAULT_ACCESS, _access_for(sid)),
        (_INTEGRITY, _Group(_sid(_MEDIUM_INTEGRITY), _IS_INTEGRITY)),
    ):
        checked(
            advapi32.SetTokenInformation(token, kind, ctypes.byref(setting), ctypes.sizeof(setting))
        )
    return token


def _sid(text: str) -> ctypes.c_void_p:
    sid = ctypes.c_void_p()
    checked(library("advapi32").ConvertStringSidToSidW(text, ctypes.byref(sid)))
    return sid


def _access_for(user: ctypes.c_void_p) -> ctypes.c_void_p:
    """Return an access list that admits this user and the system."""
    advapi32, name = library("advapi32"), wintypes.LPWSTR()
    descriptor, access, ignored = ctypes.c_void_p(), ctypes.c_void_p(), wintypes.BOOL()
    checked(advapi32.ConvertSidToStringSidW(user, ctypes.byref(name)))
    checked(
        advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"D:(A;;GA;;;{name.value})(A;;GA;;;SY)(A;;GA;;;BA)", 1, ctypes.byref(descriptor), None
        )
    )
    checked(
        advapi32.GetSecurityDescriptorDacl(
            descriptor, ctypes.byref(wintypes.BOOL()), ctypes.byref(access), ctypes.byref(ignored)
        )
    )
    return access

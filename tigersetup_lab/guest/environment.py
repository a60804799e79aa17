"""The variables that a program starts with."""

import ctypes
import os
from ctypes import wintypes

from .context import Context
from .win32 import checked, kernel32, library

_TOKEN_QUERY_AND_DUPLICATE = 0xA
# Wine 8 gives a new environment the Public folder for these. No installer can move them.
_UNMOVABLE = ("PROGRAMDATA", "ALLUSERSPROFILE")
# A new sign-in has these too, though the system may leave some of them to the shell.
_OF_ACCOUNT = (
    *("APPDATA", "COMPUTERNAME", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PUBLIC"),
    *("SYSTEMDRIVE", "SYSTEMROOT", "USERDOMAIN", "USERNAME", "USERPROFILE"),
)


def fresh_environment(context: Context, run_as: str) -> dict[str, str]:
    """Return the variables of a new sign-in, which include what an installer has just set."""
    return context.variables | _of_sign_in(inherit=True) | context.sessions.variables(run_as)


def forget_inherited() -> None:
    """Drop the variables of whatever started the agent, such as a CI job's secrets."""
    kept = {name: os.environ[name] for name in (*_UNMOVABLE, *_OF_ACCOUNT) if name in os.environ}
    fresh = kept | _of_sign_in(inherit=False)
    os.environ.clear()
    os.environ.update(fresh)


def _of_sign_in(*, inherit: bool) -> dict[str, str]:
    token, block = wintypes.HANDLE(), ctypes.c_void_p()
    this = wintypes.HANDLE(kernel32.GetCurrentProcess())
    checked(
        library("advapi32").OpenProcessToken(this, _TOKEN_QUERY_AND_DUPLICATE, ctypes.byref(token))
    )
    checked(library("userenv").CreateEnvironmentBlock(ctypes.byref(block), token, inherit))
    variables, address = {}, block.value or 0
    while entry := ctypes.wstring_at(address):
        name, _, value = entry.partition("=")
        if name and name.upper() not in _UNMOVABLE:
            variables[name.upper()] = value
        address += len(entry.encode("utf-16-le", "surrogatepass")) + 2
    library("userenv").DestroyEnvironmentBlock(block)
    kernel32.CloseHandle(token)
    return variables

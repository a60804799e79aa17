"""The stand-in's half of the simulated tokens, UAC prompt and shell. See the README."""

# The loader imports this module, and pathlib and json would double its start-up time.
# ruff: noqa: PTH105, PTH107, PTH112, PTH118, PTH123

import ctypes
import os
import sys
import time

FOLDER = r"C:\TigerSetupLab\simulation"
PROMPT_SECONDS = 120


def token() -> str:
    return os.environ.get("TIGERSETUP_LAB_TOKEN", "elevated")


def is_elevated() -> bool:
    return token() == "elevated"


def account() -> str:
    usual = "LabUser" if token() == "standard" else "LabAdmin"
    return os.environ.get("TIGERSETUP_LAB_ACCOUNT", usual)


def parent_pid() -> int:
    if simulated := os.environ.get("TIGERSETUP_LAB_PARENT"):
        return int(simulated)
    # os.getppid() calls PssCaptureSnapshot, which aborts the process on Wine 8.
    basics, this_process = (ctypes.c_size_t * 6)(), ctypes.c_void_p(-1)
    ctypes.windll.ntdll.NtQueryInformationProcess(
        this_process, 0, basics, ctypes.sizeof(basics), None
    )
    return int(basics[5])


def is_served() -> bool:
    """Whether a lab is there to read announcements and answer prompts."""
    return os.path.isdir(FOLDER)


def _write(name: str, document: dict[str, object]) -> None:
    import json

    path = os.path.join(FOLDER, name)
    with open(path + ".part", "w", encoding="utf-8") as file:
        json.dump(document, file)
    os.replace(path + ".part", path)


def _read(name: str) -> dict[str, object] | None:
    import json

    try:
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return None


def announce(arguments: list[str]) -> None:
    """Tell the lab which token this process has."""
    if is_served():
        facts = {"pid": os.getpid(), "parent_pid": parent_pid(), "image": sys.executable}
        identity = {"token": token(), "account": account(), "arguments": arguments}
        _write(f"process-{os.getpid()}.json", {**facts, **identity})


def prompt(program: str, arguments: list[str]) -> dict[str, str] | None:
    """Raise a prompt and wait. Returns the elevated child's environment, or None if refused."""
    request, reply = f"prompt-{os.getpid()}.json", f"answer-{os.getpid()}.json"
    kind = "credentials" if token() == "standard" else "consent"
    _write(request, {"pid": os.getpid(), "program": program, "arguments": arguments, "kind": kind})
    deadline = time.monotonic() + PROMPT_SECONDS
    while (answer := _read(reply)) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    for name in [request] if answer is None else [reply, request]:
        os.remove(os.path.join(FOLDER, name))
    if not answer or not answer.get("approved"):
        return None
    approver = str(answer.get("account", "LabAdmin"))
    return {"TIGERSETUP_LAB_TOKEN": "elevated", "TIGERSETUP_LAB_ACCOUNT": approver}


def shell() -> dict[str, str] | None:
    """The environment of a program that the desktop's shell starts, or None with no shell."""
    desktop = _read("desktop.json") or {}
    if not desktop.get("shell", True):
        return None
    user32, explorer = ctypes.windll.user32, ctypes.c_ulong()
    user32.GetWindowThreadProcessId(user32.GetDesktopWindow(), ctypes.byref(explorer))
    return {
        "TIGERSETUP_LAB_TOKEN": str(desktop.get("token", "standard")),
        "TIGERSETUP_LAB_ACCOUNT": str(desktop.get("account", "LabUser")),
        "TIGERSETUP_LAB_PARENT": str(explorer.value),
    }

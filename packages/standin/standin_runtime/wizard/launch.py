"""Launch after install. The program never gets an elevated wizard's token."""

import time
from ctypes import byref, c_ulong
from pathlib import Path

from .. import process, simulation
from ..run import Run
from ..win32 import user32


def _reaches_foreground(pid: int) -> bool:
    owner, deadline = c_ulong(), time.monotonic() + 10
    while owner.value != pid and time.monotonic() < deadline:
        time.sleep(0.05)
        user32.GetWindowThreadProcessId(user32.GetForegroundWindow(), byref(owner))
    return owner.value == pid


def launch(run: Run, wanted: bool) -> str:
    """Start the program if wanted, note that in the outcome and the log, and return the status."""
    package, offer = run.package, run.package.metadata["launch"]
    root = Path(run.outcome["installation"]["install_root"])
    program, relative = root / offer["executable"], offer["working_directory"]
    folder = str(program.parent if relative is None else root / relative)
    arguments = [
        word.replace("%VERSION%", package.version).replace("%INSTALLROOT%", str(root))
        for word in offer["arguments"]
    ]
    record = {"program": str(program), "arguments": arguments, "working_directory": folder}
    join = " ".join if "mangled-arguments" in package.defects else process.join
    command = f"{process.quote(str(program))} {join(arguments)}"
    through_shell = simulation.is_elevated() and "launch-elevated" not in package.defects
    environment = simulation.shell() if through_shell else {}
    facts: dict[str, object] = {}
    if not wanted and "launch-unchecked" not in package.defects:
        status = "declined"
    elif environment is None:
        status, facts = "unavailable", {"code": "launch_unavailable"}
    else:
        try:
            user32.AllowSetForegroundWindow(-1)
            pid = process.Child(command, environment, folder).pid
            status, method = "started", "shell" if through_shell else "own_token"
            facts = {"method": method, "pid": pid, "foreground": _reaches_foreground(pid)}
        except OSError as error:
            status, facts = "failed", {"code": "launch_failed", "message": str(error)}
    run.outcome["launch"] = {"status": status, **record, **facts}
    run.log(f"launch_{status}", command, **facts)
    return status

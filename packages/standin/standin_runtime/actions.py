"""Runs other programs: custom actions, and the predecessor's uninstaller."""

import ctypes
import os
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING

from . import machine, process
from .package import Json
from .request import Failure

if TYPE_CHECKING:
    from .run import Run


def run_program(
    program: Path, arguments: list[str], timeout: float, environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = process.join([str(program), *arguments])
    return subprocess.run(
        f'cmd.exe /d /s /c "{command}"' if program.suffix == ".cmd" else command,
        input="",
        capture_output=True,
        errors="replace",
        timeout=timeout,
        env={**os.environ, **(environment or {})},
        # Wine starts a console host, which is slow, for a hidden window but not for none.
        creationflags=subprocess.DETACHED_PROCESS,
        check=False,
    )


def _program(run: "Run", action: Json, staging: Path) -> Path:
    packaged = action["packaged"]
    if "uninstall" in action["run_on"]:
        return Path(run.site.state, "actions", packaged["sha256"], packaged["file_name"])
    program = Path(staging, packaged["file_name"])
    program.write_bytes(run.package.payload(packaged["entry"], packaged["sha256"]))
    return program


def run_action(run: "Run", action: Json, journal: Json, staging: Path) -> None:
    name, summary = action["name"], journal["summary"]
    version = summary["to_version"] or summary["from_version"]
    program = _program(run, action, staging)
    run.log("action_started", f"{name} ({action['phase']}, {summary['kind']}): {program}")
    record = {
        key: action[key] for key in ("name", "phase", "kind", "timeout_seconds", "on_failure")
    }
    record |= {"operation": summary["kind"], "program": str(program), "stdout": "", "stderr": ""}
    environment = {
        "TIGERSETUP_ACTION": name,
        "TIGERSETUP_PHASE": action["phase"],
        "TIGERSETUP_OPERATION": summary["kind"],
        "TIGERSETUP_VERSION": version,
    }
    arguments = [word.replace("%VERSION%", version) for word in action["arguments"]]
    started = time.monotonic()
    try:
        result = run_program(program, arguments, action["timeout_seconds"], environment)
        record |= {"exit_code": result.returncode, "stdout": result.stdout, "stderr": result.stderr}
        succeeded = result.returncode in action["success_codes"] + action["reboot_codes"]
        status = "completed" if succeeded else "failed"
    except subprocess.TimeoutExpired:
        status = "timed_out"
    except OSError:
        status = "launch_failed"
    if status != "completed":
        record["code"] = "action_failed"
        status = "failed_continued" if action["on_failure"] == "continue" else status
    record |= {
        "status": status,
        "sha256": action["packaged"]["sha256"],
        "reboot_required": record.get("exit_code") in action["reboot_codes"],
        "duration_ms": int((time.monotonic() - started) * 1000),
    }
    run.outcome.setdefault("actions", []).append(record)
    run.outcome["reboot_required"] |= record["reboot_required"]
    event = "action_completed" if status == "completed" else "action_failed"
    run.log(event, f"{name}:", **{k: record.get(k) for k in ("status", "exit_code", "duration_ms")})
    if status not in ("completed", "failed_continued"):
        raise Failure("action_failed", f"The action {name} ended as {status}.")


def _run_tree(command: str) -> tuple[int, int, float]:
    """Wait for a program and all it starts. Returns its exit code, their count and its time."""
    kernel32, started = ctypes.windll.kernel32, time.monotonic()
    job = kernel32.CreateJobObjectW(None, None)
    child = process.Child(command)
    # The uninstaller needs far longer to start than this takes, so its children join too.
    handle = kernel32.OpenProcess(0x101, False, child.pid)  # set quota, terminate
    kernel32.AssignProcessToJobObject(job, handle)
    kernel32.CloseHandle(handle)
    exit_code, root_seconds = child.wait(), time.monotonic() - started
    accounting = (ctypes.c_uint32 * 12)()
    while True:
        kernel32.QueryInformationJobObject(job, 1, accounting, ctypes.sizeof(accounting), None)
        total, active = accounting[9:11]
        if not active or time.monotonic() - started > 300:
            return exit_code, total, root_seconds
        time.sleep(0.02)


def uninstall_predecessor(run: "Run") -> None:
    name = run.package.metadata["legacy"]["registration_key"]
    key = f"{run.site.uninstall_key}\\{name}"
    if not (uninstaller := machine.read_value(key, "UninstallString")):
        return
    location, started = machine.read_value(key, "InstallLocation"), time.monotonic()
    run.log("legacy_found", key)
    exit_code, processes, root_seconds = _run_tree(
        f"{uninstaller[1]} /VERYSILENT /SUPPRESSMSGBOXES /NORESTART"
    )
    if exit_code or machine.key_size(key) is not None:
        raise Failure("legacy_uninstall_failed", f"{key} remains; exit code {exit_code}.")
    run.log(
        "legacy_uninstalled",
        key,
        processes=processes,
        root_exit_ms=int(root_seconds * 1000),
        ended_ms=int((time.monotonic() - started) * 1000),
    )
    run.outcome["legacy"] = {"key": key, "uninstalled": True, "processes": processes}
    if location and Path(location[1]).exists():
        run.outcome["legacy"]["location_remains"] = location[1]
        run.log("legacy_location_remains", location[1])

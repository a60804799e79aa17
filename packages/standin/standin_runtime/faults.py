"""The log, and the faults that `--fault` injects at named points."""

import os
import re
import time
from pathlib import Path

from .request import Failure

POINTS = (
    "before_dependency_install|after_dependency_install|after_prepare|after_applying|"
    "after_write_before_flush|after_flush_before_rename|after_rename|after_action_started|"
    "after_applied|after_rollback_undo"
)
_FORM = (
    rf"(?:(?P<point>{POINTS})(?:@(?P<sequence>[1-9]\d*))?"
    r"|(?P<whole>before_commit|after_commit_before_cleanup))"
    r":(?P<action>crash|fail|hold(?::(?P<seconds>\d+))?)(?P<skip_flush>:skip_flush)?(?::batched)?"
)
_ABORTED = -0x3FFFFBF7  # 0xC0000409, the exit code of an aborted Windows process


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise Failure("log_unwritable", f"Cannot write the log {path}: {error}") from error

    def __call__(self, event: str, text: str = "", **fields: object) -> None:
        now = time.time()
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1e3):03}Z"
        pairs = [
            f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in fields.items()
        ]
        message = " ".join([text, *pairs] if text else pairs)
        self._file.write(f"{stamp} [{event}] {message}\n".encode())

    def close(self) -> None:
        self._file.close()


class Faults:
    def __init__(self, texts: list[str], signal: Path | None, log: Log) -> None:
        self._signal, self._log = signal, log
        self._armed: list[re.Match[str]] = []
        for text in texts:
            if not (fault := re.fullmatch(_FORM, text)):
                raise Failure("fault_invalid", f"{text!r} is not <point>[@<n>]:<action>.")
            self._armed.append(fault)
            log("fault_armed", text)

    def _aimed_at(self, sequence: int | None) -> list[re.Match[str]]:
        return [fault for fault in self._armed if fault["sequence"] in (None, str(sequence))]

    def skips_flush(self, sequence: int) -> bool:
        return any(fault["skip_flush"] for fault in self._aimed_at(sequence))

    def reach(self, point: str, sequence: int | None = None, target: str = "") -> None:
        for fault in self._aimed_at(sequence):
            if point not in (fault["point"], fault["whole"]):
                continue
            self._armed.remove(fault)
            action = fault["action"].partition(":")[0]
            self._log(
                "fault_injected",
                point=point,
                sequence=sequence or "-",
                action=action,
                target=target,
            )
            if self._signal:
                self._signal.parent.mkdir(parents=True, exist_ok=True)
                self._signal.write_text("boundary reached")
                self._log("fault_signalled", str(self._signal))
            if action == "crash":
                os._exit(_ABORTED)
            if action == "fail":
                raise Failure("fault_injected", f"A fault was injected at {point}.")
            time.sleep(int(fault["seconds"] or 60))

"""Applies a plan so that any interruption can be settled later.

The whole plan, with its undo data, is in the database before anything changes. The file `started`
in the staging folder grows by one byte for each operation that may have begun. Applying and undoing
are both safe to repeat, so recovery needs nothing more.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from . import machine
from .package import Json, remove_tree
from .plan import finding
from .request import Failure

if TYPE_CHECKING:
    from .run import Run

NEW_SUFFIX = ".tigersetup-new"


class Transaction:
    def __init__(self, run: "Run", journal: Json) -> None:
        self.run, self.site, self.log, self.journal = run, run.site, run.log, journal
        self.summary: Json = journal["summary"]
        self.operations: list[Json] = journal["operations"]
        self.staging = self.site.state / f"txn-{self.summary['id']}"
        self._started = self.staging / "started"
        self.reapplied = self.rolled_back = 0

    def _record(self, event: str, operation: Json) -> None:
        kind = f"{operation['verb']}_{operation['kind']}"
        self.log(event, sequence=operation["sequence"], kind=kind, target=operation["target"])

    def _reach(self, point: str, operation: Json) -> None:
        self.run.faults.reach(point, operation["sequence"], operation["target"])

    def _backup(self, operation: Json) -> Path:
        return self.staging / "backup" / str(operation["sequence"])

    def _begun(self) -> list[Json]:
        count = self._started.stat().st_size if self._started.exists() else 0
        return self.operations[:count]

    def _enter(self, state: str) -> None:
        self.summary["state"] = state
        self.site.transaction = None if state in ("committed", "rolled_back") else self.journal
        machine.flush_registry()
        self.site.save()

    def execute(self) -> None:
        """Go forward from wherever the journal stands and commit, or roll back and raise."""
        (self.staging / "backup").mkdir(parents=True, exist_ok=True)
        self._enter("running")
        try:
            self._go_forward()
            self.run.faults.reach("before_commit")
        except (Failure, OSError) as error:
            failure = error if isinstance(error, Failure) else Failure("io_error", str(error))
            self.log("transaction_failed", str(failure), code=failure.code)
            self.roll_back()
            failure.details["outcome"] = "rolled_back"
            raise failure from None
        self.site.installation = self.journal["installation"]
        self._enter("committed")
        self.log("transaction_committed", transaction=self.summary["id"], kind=self.summary["kind"])
        try:
            self.run.faults.reach("after_commit_before_cleanup")
        except Failure as failure:
            self.log("staging_cleanup_failed", str(failure))
            return
        remove_tree(self.staging)
        self.log("staging_removed", str(self.staging))

    def _go_forward(self) -> None:
        begun, finished = self._begun(), self.staging / "finished"
        for operation in begun:
            if operation["verb"] != "keep":
                self._reexamine(
                    operation, in_flight=operation is begun[-1] and not finished.exists()
                )
        with self._started.open("ab", buffering=0) as started:
            for operation in self.operations[len(begun) :]:
                self.run.advance(operation["target"], operation["sequence"] / len(self.operations))
                started.write(b".")
                if operation["verb"] == "keep":
                    continue
                self._reach("after_prepare", operation)
                self._reach("after_applying", operation)
                self._apply(operation)
                self._record("operation_applied", operation)
                self._reach("after_applied", operation)
        finished.touch()

    def _reexamine(self, operation: Json, in_flight: bool) -> None:
        """Every begun operation is looked at, since a power cut can undo a finished one."""
        if operation["store"] == "action":
            if not in_flight:
                return
        elif (found := machine.read(operation)) == operation["after"]:
            if in_flight:
                self._record("operation_completed", operation)
            return
        elif operation["store"] == "file" and found is None:
            self.log("file_missing", operation["where"])
        elif operation["store"] == "file" and found != operation["before"]:
            self.log("file_content_mismatch", operation["where"])
        self._apply(operation)
        self.reapplied += 1
        self._record("operation_reapplied", operation)

    def _apply(self, operation: Json) -> None:
        if operation["store"] == "action":
            from .actions import run_action

            self._reach("after_action_started", operation)
            run_action(self.run, operation["action"], self.journal, self.staging)
        elif operation["store"] != "file":
            if not machine.write(operation, operation["after"]):
                self.run.report(finding(operation, "not_empty_preserved"))
        elif operation["after"]:
            self._install_file(operation)
        else:
            self._set_aside(operation)

    def _set_aside(self, operation: Json) -> None:
        target, backup = Path(operation["where"]), self._backup(operation)
        if operation["before"] and target.exists() and not backup.exists():
            target.replace(backup)

    def _install_file(self, operation: Json) -> None:
        target = Path(operation["where"])
        new = target.with_name(target.name + NEW_SUFFIX)
        if "content" in operation:
            data = bytes.fromhex(operation["content"])
        else:
            data = self.run.package.payload(operation["entry"], operation["after"])
        if operation["kind"] != "file":
            target.parent.mkdir(parents=True, exist_ok=True)
        with new.open("wb", buffering=0) as file:
            file.write(data)
            self._reach("after_write_before_flush", operation)
            if self.run.faults.skips_flush(operation["sequence"]):
                self._record("flush_skipped", operation)
            else:
                os.fsync(file.fileno())
        self._reach("after_flush_before_rename", operation)
        self._set_aside(operation)
        new.replace(target)
        self._reach("after_rename", operation)
        if operation["kind"] == "action_program":
            self.log("action_program_stored", operation["target"], sha256=operation["after"])

    def sweep_temporary_files(self) -> None:
        for operation in self._begun():
            if operation["store"] == "file":
                new = Path(operation["where"] + NEW_SUFFIX)
                if new.exists():
                    new.unlink()
                    self.log("temp_file_swept", str(new))

    def roll_back(self) -> None:
        self._enter("rolling_back")
        try:
            self.sweep_temporary_files()
            skipping = "skip-rollback" in self.run.package.defects
            for operation in [] if skipping else reversed(self._begun()):
                if operation["verb"] != "keep":
                    self._undo(operation)
                    self._reach("after_rollback_undo", operation)
                    os.truncate(self._started, operation["sequence"] - 1)
                    self.rolled_back += 1
                    self._record("operation_rolled_back", operation)
        except (Failure, OSError) as error:
            self._enter("rollback_failed")
            raise Failure("rollback_failed", f"The rollback stopped: {error}") from error
        self._enter("rolled_back")
        if self.staging.exists():
            remove_tree(self.staging)
        summary = self.summary
        self.log("transaction_rolled_back", transaction=summary["id"], kind=summary["kind"])

    def _undo(self, operation: Json) -> None:
        if operation["store"] == "action":
            self.run.report({"code": "action_not_reverted", "path": operation["target"]})
        elif operation["store"] != "file":
            machine.write(operation, operation["before"])
        elif self._backup(operation).exists():
            self._backup(operation).replace(operation["where"])
        elif operation["before"] is None:
            Path(operation["where"]).unlink(missing_ok=True)

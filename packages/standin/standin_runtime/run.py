"""One install, repair or uninstall, from recovery to the outcome document."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from . import dependencies, simulation
from .faults import Faults, Log
from .outcome import blank_outcome, failed, resolve_options
from .package import Json, Package, Site, remove_tree, sha256, write_durably
from .plan import Plan
from .request import Failure, Request
from .resources import Wanted
from .transaction import Transaction


def _unique_id() -> str:
    return f"{time.time_ns():x}-{os.getpid():x}-0"


class Run:
    log: Log
    faults: Faults

    def __init__(self, request: Request, package: Package, site: Site) -> None:
        self.request, self.package, self.site = request, package, site
        self.outcome = blank_outcome()
        self.license_accepted = False
        # The wizard listens here, and raises from here to cancel.
        self.advance: Callable[[str, float], None] = lambda subject, fraction: None
        self._own_folder = Path(sys.executable).parent

    def report(self, finding: Json) -> None:
        self.outcome.setdefault("findings", []).append(finding)
        self.log(finding["code"], finding["path"])

    def perform(self) -> Json:
        started, verb = time.monotonic(), self.request.verb
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}-{verb}.log"
        # An uninstall removes the state directory, so its log cannot be there.
        folder = Path(os.environ["TEMP"]) if verb == "uninstall" else self.site.state / "logs"
        self.log = Log(self.request.log or folder / name)
        self.outcome["log"] = str(self.log.path)
        try:
            self._work()
        except (Failure, OSError) as error:
            failure = error if isinstance(error, Failure) else Failure("io_error", str(error))
            self.log("run_failed", str(failure), code=failure.code)
            self.outcome |= failed(failure)
        if self.outcome["reboot_required"] and not self.outcome["exit_code"]:
            self.outcome["exit_code"] = 3010
        self.outcome["duration_ms"] = int((time.monotonic() - started) * 1000)
        self.log("run_finished", **{k: self.outcome[k] for k in ("outcome", "code", "exit_code")})
        if verb == "uninstall" and not self.request.log and not self.outcome["exit_code"]:
            self.log.close()
            self.log.path.unlink()
            self.outcome["log"] = None
        return self.outcome

    def _work(self) -> None:
        request, site = self.request, self.site
        self.log(
            "run_started",
            request.verb,
            package=self.package.id,
            version=self.package.version,
            scope=site.scope,
            elevated=simulation.is_elevated(),
            install_root=self._root(),
            state_db=site.database,
            engine="stand-in",
        )
        self.faults = Faults(request.faults, request.fault_signal, self.log)
        if site.transaction and "skip-recovery" in self.package.defects:
            self._succeed("installed", "ok", "is installed")
            return
        self._recover()
        if request.verb == "uninstall":
            self._uninstall()
        elif request.verb == "repair" and not site.installation:
            raise Failure("not_installed", f"{self.package.name} is not installed.")
        else:
            self._install()

    def _root(self) -> Path:
        if summary := self.site.summary():
            return Path(summary["install_root"])
        return self.request.install_root or self.site.default_root

    def _succeed(self, outcome: str, code: str, predicate: str) -> None:
        message = f"{self.package.name} {predicate}."
        self.outcome |= {"outcome": outcome, "code": code, "message": message}
        self.outcome["installation"] = self.site.summary()
        if code != "ok":
            self.log(code, message)

    def _recover(self) -> None:
        journal = self.site.transaction
        for staging in self.site.state.glob("txn-*"):
            if not journal or staging.name != f"txn-{journal['summary']['id']}":
                remove_tree(staging)
                self.log("staging_swept", str(staging))
        if not journal:
            return
        transaction, summary = Transaction(self, journal), journal["summary"]
        has_payload = summary["kind"] == "uninstall" or not self.package.is_uninstaller
        is_ours = journal["metadata_sha256"] == self.package.metadata_sha256
        forward = summary["state"] == "running" and is_ours and has_payload
        direction = summary["recovery_direction"] = "forward" if forward else "rollback"
        self.log(
            "recovery_started",
            f"direction={direction} transaction={summary['id']} kind={summary['kind']}",
            **{"state": summary["state"], **self._versions(summary)},
        )
        transaction.sweep_temporary_files()
        try:
            transaction.execute() if forward else transaction.roll_back()
        except Failure as failure:
            if self.site.transaction:
                raise Failure("recovery_incomplete", str(failure)) from failure
            direction = "rollback"
        counts = {"reapplied": transaction.reapplied, "rolled_back": transaction.rolled_back}
        self.log("recovery_completed", f"direction={direction}", state=summary["state"], **counts)
        self.outcome["recovery"] = {"direction": direction} | {
            f"operations_{name}": count for name, count in counts.items()
        }

    @staticmethod
    def _versions(summary: Json) -> Json:
        return {"from": summary["from_version"] or "-", "to": summary["to_version"] or "-"}

    def _kind(self) -> str:
        summary = self.site.summary()
        if not summary or self.request.verb == "repair":
            return self.request.verb
        return "reinstall" if summary["version"] == self.package.version else "upgrade"

    def _install(self) -> None:
        package, site, kind, root = self.package, self.site, self._kind(), self._root()
        if self.request.install_root not in (None, root):
            raise Failure("install_root_conflict", f"{package.name} is installed in {root}.")
        if kind == "reinstall" and not self.request.options:
            self._succeed("installed", "already_installed", "is already installed")
            return
        options = resolve_options(package, site, self.request.options)
        self.log("options_resolved", **options)
        if "ignore-dependencies" not in package.defects:
            dependencies.satisfy(self, options)
        if package.metadata["legacy"] and "skip-legacy" not in package.defects:
            from .actions import uninstall_predecessor

            uninstall_predecessor(self)
        write_durably(site.state / "uninstall.exe", package.member("uninstall.exe"))
        self.log("uninstaller_written", str(site.state / "uninstall.exe"))

        wanted, actions = Wanted(package, site, root, options), package.selected("actions", options)
        resources, programs = wanted.resources(), wanted.stored_programs()
        plan = Plan(kind, site.installation["owned"] if site.installation else [], package.defects)
        plan.findings += wanted.findings
        plan.run(actions, "pre-install")
        plan.provide(resources)
        plan.retire(resources + programs)
        plan.provide(programs)
        plan.run(actions, "post-install")
        installation = {
            "summary": self._summary(root, sum(r["kind"] == "file" for r in resources)),
            "options": options,
            "owned": plan.owned,
            "registration_key": wanted.registration_key,
            "integrations": wanted.integrations,
            "actions": [action for action in actions if "uninstall" in action["run_on"]],
        }
        self._transact(plan, installation)
        for folder in site.state.glob("actions/*"):
            with suppress(OSError):  # Only a retired program's folder is empty.
                folder.rmdir()
        self._succeed("installed", "ok", f"{package.version} is installed")

    def _summary(self, root: Path, file_count: int) -> Json:
        previous = self.site.summary() or {}
        accepted = previous.get("accepted_license_sha256")
        if self.license_accepted:
            accepted = sha256(self.package.metadata["license"].encode())
        return {
            "id": previous.get("id") or _unique_id(),
            "product_id": self.package.id,
            "version": self.package.version,
            "scope": self.site.scope,
            "install_root": str(root),
            "state_db": str(self.site.database),
            "file_count": file_count,
            "committed_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "accepted_license_sha256": accepted,
        }

    def _uninstall(self) -> None:
        if installation := self.site.installation:
            plan = Plan("uninstall", installation["owned"], self.package.defects)
            plan.run(installation["actions"], "pre-uninstall")
            plan.retire([])
            plan.run(installation["actions"], "post-uninstall")
            self._transact(plan, None)
            self._succeed("uninstalled", "ok", "was uninstalled")
        else:
            self._succeed("not_installed", "not_installed", "is not installed")
        state = self.site.state
        if state.exists() and "leave-state" not in self.package.defects:
            if self.package.path.parent == state:
                # A running program can be moved but not deleted. The loader takes it from here.
                name = f"{self.package.id}-uninstall-{os.getpid()}.exe"
                self.package.path.replace(self._own_folder / name)
            remove_tree(state)
            with suppress(OSError):  # Other products keep their state there too.
                state.parent.rmdir()
            self.log("state_directory_removed", str(state))

    def _transact(self, plan: Plan, installation: Json | None) -> None:
        replaced = [step for step in plan.operations if step["before"] and step["kind"] == "file"]
        for step in replaced:
            try:
                if step["where"].endswith(".exe"):
                    Path(step["where"]).open("r+b").close()
            except PermissionError as error:
                raise Failure("package_in_use", f"{step['where']} is in use.") from error
        for finding in plan.findings:
            self.report(finding)
        summary = self.outcome["transaction"] = {
            "id": _unique_id(),
            "kind": plan.kind,
            "state": "running",
            "from_version": (self.site.summary() or {}).get("version"),
            "to_version": self.package.version if installation else None,
        }
        changes = [
            step for step in plan.operations if step["verb"] not in ("keep", "run", "remove")
        ]
        self.log("plan_completed", operations=len(plan.operations))
        self.log(
            "transaction_started",
            f"transaction={summary['id']} kind={plan.kind}",
            **self._versions(summary),
            operations=len(plan.operations),
            kept=sum(step["verb"] == "keep" for step in plan.operations),
            replaced=sum(step["before"] is not None for step in changes),
            added=sum(step["before"] is None for step in changes),
            removed=sum(step["verb"] == "remove" for step in plan.operations),
        )
        journal = {
            "summary": summary,
            "metadata_sha256": self.package.metadata_sha256,
            "operations": plan.operations,
            "installation": installation,
        }
        Transaction(self, journal).execute()

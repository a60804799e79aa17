"""Run one command between two snapshots, and tell how it ended."""

from collections.abc import Mapping, Sequence

from ..capabilities import Capability
from ..checks.commands import ended_well
from ..checks.conduct import needs_no_restart
from ..checks.core import Check, under, worst
from ..checks.excuses import fatal_to_uninstall
from ..evidence.base import Probe, collected
from ..evidence.commands import Command, Run
from ..evidence.files import Identify, Identity, ReadFile
from ..evidence.installation import Installation
from ..evidence.paths import leaf
from ..evidence.restart import restarted, untouched
from ..evidence.snapshot import Snapshot, TakeSnapshot
from ..installers.package import Package, log_path
from ..labs.contract import Conditions
from ..running.row import AS_IT_IS, Row
from . import blame
from .attempts import Attempt, References


class Observer:
    def __init__(self, row: Row, package: Package, references: References) -> None:
        self.row, self.package, self._references = row, package, references
        self.successes = package.matrix.installer.success_exit_codes
        self._queued: dict[str, Identity] = {}
        self.logs: dict[str, list[str]] = {}
        """By a command's name, the end of the log that it wrote in this row."""

    def observe(
        self,
        role: str,
        command: Run,
        setup: Sequence[Probe],
        over: Installation | None,
        folder: str | None = None,
        conditions: Conditions = AS_IT_IS,
    ) -> Attempt:
        """Run a command between two snapshots."""
        installer, residents = self.package.installer, self._references.residents
        hangs, kind = self._references.hangs, (role, over is None)
        if hang := hangs.certain(kind):
            ending = under(command.name, ended_well(hang, self.successes, role))
            self.require(ending, fatal_to_uninstall(hang.lacked))
        replies = self.package.matrix.installer.replies
        command = hangs.bounded(kind, command.but(residents=sorted(residents), replies=replies))
        before, after = TakeSnapshot(), TakeSnapshot()
        logged = role != "uninstaller" and installer.technology.log
        logs = [ReadFile(path=log_path(command.name), lines=1000)] if logged else []
        seen = self.row.job(
            command.name, *setup, before, command, after, *logs, conditions=conditions
        )
        outcome = collected(seen[command])
        hangs.note(
            kind,
            outcome,
            plain=role == "uninstaller" and not setup and self._references.is_plain(over),
        )
        if outcome.end == "left running":
            residents.update(map(leaf, outcome.running))
        lines = self.logs[command.name] = [x for log in logs for x in collected(seen[log]).lines]
        suspected = []
        if self.failed(outcome) and role != "uninstaller":
            reason = outcome.error or blame.reason_in_log(installer, lines)
            outcome = outcome.model_copy(update={"error": reason})
            suspected = blame.suspected(outcome, installer, lines)
            network = seen.environment.network
            if network and network.state == "offline" and not conditions.offline:
                suspected.append(Capability.INTERNET)
        first, last = (self.settled(collected(seen[at]), conditions) for at in (before, after))
        clean, root = (over.before, over.root) if over else (first, folder)
        left, start = Installation(clean, last, root), Installation(clean, first, root)
        return Attempt(outcome, left, start, role, suspected)

    def settled(self, snapshot: Snapshot, conditions: Conditions = AS_IT_IS) -> Snapshot:
        """Return a snapshot of the present machine as the next restart will leave it."""

        def look(paths: list[str]) -> Mapping[str, Identity]:
            # An earlier answer still holds, and a later step may have written there since.
            if new := [path for path in paths if path not in self._queued]:
                probe = Identify(paths=new)
                found = self.row.job("queued", probe, conditions=conditions)[probe].found
                self._queued |= untouched(found, snapshot)
            return {path: self._queued[path] for path in paths}

        return restarted(snapshot, look)

    @property
    def usual_seconds(self) -> float:
        """How long a plain install took."""
        return max((plain.command.seconds for plain in self._references.plain.values()), default=0)

    def failed(self, command: Command) -> bool:
        return command.end == "exited" and command.exit_code not in self.successes

    def ending(self, attempt: Attempt) -> list[Check]:
        command = attempt.command
        checks = ended_well(command, self.successes, attempt.role)
        if attempt.role == "installer" and attempt.on_clean_machine and worst(checks) != "FAIL":
            log = self.logs.get(command.name, [])
            checks.append(needs_no_restart("silent.restart", command, log))
        return under(command.name, checks)

    def require(self, checks: Sequence[Check], lacked: Sequence[str] = ()) -> None:
        """End the row if one of these fails: with no verdict, if something was `lacked`."""
        if worst(checks) == "FAIL":
            if lacked:
                blame.give_up(self.row, lacked, checks)
            self.row.add(checks)
            self.row.end()

"""The lab of one `AgentMachine`. It offers what the machine was seen to do, and nothing more."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from ...baselines import SERVER2019, WIN10, WIN11
from ...capabilities import Capability, Support
from ...errors import LabError
from ...evidence.snapshot import MakeReference
from ...locations import cache_root
from .. import proof
from ..contract import Conditions
from ..documents import Environment, OperatingSystem
from ..job_log import MachineInUse
from ..machine_lab import MachineLab
from ..windows_noise import QUIRKS
from .machine import AgentMachine
from .packing import agent_home

UNTRIED = "this lab's authors have not yet run it on Windows"
_KNOWN_SYSTEMS = {
    WIN11: ("Client", range(22000, 100_000)),
    WIN10: ("Client", range(10240, 22000)),
    SERVER2019: ("Server", range(17763, 17764)),
}


class AgentLab(MachineLab):
    """`where` names the machine for the user, and no two runs have the same one at a time.

    Snapshots do not look into the `skipped` folders.
    """

    idle_seconds = 5.0
    """How long a clean machine is watched, to learn what it changes by itself."""

    def __init__(
        self,
        name: str,
        where: str,
        baseline: str,
        machine: AgentMachine,
        announce: Callable[[str], None],
        *,
        restores: bool,
        skipped: Sequence[str] = (),
    ) -> None:
        self.machine, self._skipped = machine, [*skipped]
        self._agent = agent_home(announce)
        with ExitStack() as held:
            held.enter_context(_exclusive(where))
            held.callback(machine.discard)
            self._system = self._survey(baseline)
            self._untouched = True
            self._held = held.pop_all()
        can = machine.abilities
        offered = {
            Capability.SNAPSHOT: True,
            Capability.RESTORE: restores,
            Capability.INTERNET: can.online,
            Capability.STANDARD_USER: can.standard_user,
            Capability.ACL: can.standard_user,
            Capability.POWERSHELL: can.powershell,
        }
        self.lacks_platforms = frozenset(() if can.arm64 else {"ARM64"})
        system = f"{self._system.caption} (build {self._system.build})"
        super().__init__(
            name,
            f"{system}, {where}{'' if can.online else ', with no network'}; {UNTRIED}",
            {baseline: machine},
            {capability: Support.REAL for capability, has in offered.items() if has},
            quirks=QUIRKS,
            announce=announce,
        )

    def identity(self) -> str:
        parts = (self.description, self._system, self.machine.abilities, self._agent.name)
        source = Path(proof.__file__).read_bytes()
        return hashlib.sha256(ascii(parts).encode() + source).hexdigest()[:12]

    def start(self, baseline: str, conditions: Conditions) -> None:
        just_surveyed, self._untouched = self._untouched, False
        will_do = just_surveyed and not (conditions.offline or self.machine.reset_needs_proof)
        # Without a way back, the machine that was surveyed is the only one.
        if Capability.RESTORE in self.capabilities and not will_do:
            self.machine.restore(conditions)

    def prepare(self, machine: MachineInUse) -> None:
        super().prepare(machine)
        machine.observe(MakeReference(skipped=self._skipped, idle_seconds=self.idle_seconds))

    def release(self, machine: MachineInUse) -> None:
        self.machine.link.ask("custody.release")

    def close(self) -> None:
        with self._held:
            try:
                if Capability.RESTORE not in self.capabilities and self.machine.is_running:
                    # If this fails the marker stays, and the next run says so.
                    with suppress(LabError, OSError):
                        if self.leave_clean():
                            self.machine.mark(used=False)
            finally:
                super().close()

    def _survey(self, baseline: str) -> OperatingSystem:
        """Start the machine, and refuse one that rows cannot use as that baseline."""
        try:
            self.machine.restore(Conditions())
            system = Environment.model_validate(self.machine.adapt(Conditions())).os
        except OSError as error:
            raise LabError(f"The lab's machine did not start: {error}.") from None
        assert system
        can = self.machine.abilities
        kind, builds = _KNOWN_SYSTEMS.get(baseline, (system.installation_type, [system.build]))
        if not (can.own_rights.programs and can.own_rights.registry):
            refusal = (
                f"The account {can.user} may not write to Program Files and HKLM. "
                "Use an administrator's account, and an elevated prompt."
            )
        elif system.installation_type != kind or system.build not in builds:
            refusal = (
                f"The machine is {system.caption} (build {system.build}), so it cannot be the "
                f"baseline {baseline}. Leave --lab-baseline out, or give a name of your own."
            )
        else:
            return system
        self.machine.mark(used=False)
        raise LabError(refusal)


def _exclusive(where: str) -> ExitStack:
    file = cache_root() / "machines" / f"{hashlib.sha256(where.encode()).hexdigest()[:12]}.lock"
    file.parent.mkdir(parents=True, exist_ok=True)
    held = ExitStack()
    try:
        held.enter_context(FileLock(file, blocking=False, thread_local=False))
    except TimeoutError:
        raise LabError(f"Another run is using the machine ({where}). Wait for it to end.") from None
    return held

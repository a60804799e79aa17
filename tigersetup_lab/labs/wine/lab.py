"""The lab contract, served by Wine machines."""

import hashlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

from ... import seals
from ...baselines import BASELINES, WIN11
from ...capabilities import Capability, Support
from ...errors import LabError
from ...locations import cached
from .. import proof
from ..agent.windows_python import windows_python
from ..contract import Conditions, LabRun, Lease, RunStatus, Work
from ..documents import Handover, JobResult, Maintenance, SessionClose, VmState
from ..leases import Claims
from ..run_job import do
from .host import examine
from .image import Image
from .machine import Machine, Supplies
from .quirks import QUIRKS
from .scratch import Scratch, require_space

_REAL = (Capability.SNAPSHOT, Capability.PROFILE_NAME)
_SIMULATED = (
    Capability.STANDARD_USER,
    Capability.UAC,
    Capability.POWER_CUT,
    Capability.FIREWALL,
    Capability.RUNTIMES,
    Capability.LANGUAGE,
    Capability.THEME,
)


class WineLab:
    """Each instance has machines of its own, unless several are given the same `root`."""

    name = "wine"
    quirks = QUIRKS
    lacks_platforms = frozenset({"ARM64", "the .NET Framework"})

    def __init__(
        self,
        announce: Callable[[str], None] = lambda message: None,
        *,
        root: Path | None = None,
        unconfined: bool = False,
        internet: bool = False,
    ) -> None:
        self._scratch = Scratch()
        try:
            require_space(self._scratch.path)
            host = examine(self._scratch.path, unconfined=unconfined)
            python, image = windows_python(announce), Image(host, announce)
            self._supplies = Supplies(host, image, python, internet)
            self._fingerprints = {each: seals.fingerprint(each) for each in (image.folder, python)}
            cached(f"proof-{self._make_up()}", lambda _: self._prove(announce))
        except BaseException:
            self._scratch.close()
            raise
        version = host.wine_version.split()[0].removeprefix("wine-")
        self.description = f"Wine {version}, not Windows" + ("; no sandbox" if unconfined else "")
        self.capabilities: Mapping[Capability, Support] = {
            **dict.fromkeys(_REAL, Support.REAL),
            **dict.fromkeys(_SIMULATED, Support.SIMULATED),
            **({Capability.INTERNET: Support.REAL} if internet else {}),
        }
        root = root or self._scratch.path
        root.mkdir(parents=True, exist_ok=True)
        self._claims = {baseline: Claims(root, baseline) for baseline in BASELINES}
        self._sessions: set[str] = set()
        self._machines: dict[str, Machine] = {}
        self._spare: Machine | None = None
        self._wanted_next: str | None = None
        self._numbers = count()
        self._janitor = ThreadPoolExecutor(max_workers=1)
        self._normalizing: dict[str, Future[None]] = {}

    def _make_up(self) -> str:
        """Name all that a proof depends on."""
        host = self._supplies.host
        parts = (
            *map(seals.identity, self._fingerprints),
            *(host.wine_version, bool(host.bwrap), bool(host.overlay)),
            Path(proof.__file__).read_bytes(),
        )
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]

    def _prove(self, announce: Callable[[str], None]) -> None:
        announce("proving that the lab sees known changes (once)")
        machine = Machine(self._supplies, self._scratch.path / "proof", WIN11, Conditions())
        try:
            faults = proof.faults(machine.perform)
        finally:
            machine.discard()
        if faults:
            raise LabError(
                f"The lab refuses to judge installers on {self._supplies.host.wine_version}, "
                f"because it failed its own test: {'; '.join(faults)}. "
                "Use the Wine of Debian 12 or 13, and report this message."
            )

    def _require_sound_cache(self) -> None:
        """Machines read the cache as they run, so what they showed is void if it has changed."""
        for folder, fingerprint in self._fingerprints.items():
            if not folder.is_dir() or seals.fingerprint(folder) != fingerprint:
                raise LabError(f"{folder} changed during the run. Run again, which repairs it")

    def open_session(self, session: str) -> None:
        self._sessions.add(session)

    def close_session(self, session: str) -> SessionClose:
        self._sessions.discard(session)
        held = [baseline for baseline, claims in self._claims.items() if claims.session == session]
        for baseline in held:
            self._normalize(baseline)
        return SessionClose(
            resources=[Handover(name=baseline, state="Normalizing") for baseline in held],
            maintenance=Maintenance(started=bool(held)),
        )

    def vm_state(self, baseline: str) -> VmState:
        return self._claims[baseline].state()

    def anticipate(self, baseline: str | None) -> None:
        self._wanted_next = baseline
        # A spare that there is may be this row's, so it stays until the row has its machine.
        if not self._spare:
            self._renew_spare()

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        if lease.baseline not in self._claims:
            return _refusal("FAILED", 1, f"The Wine lab's baselines are {', '.join(BASELINES)}.")
        if lease.session not in self._sessions:
            return _refusal("FAILED", 1, f"The session {lease.session} is not open.")
        if normalizing := self._normalizing.pop(lease.baseline, None):
            normalizing.result()
        claims = self._claims[lease.baseline]
        continues = claims.session == lease.session and not lease.policy.restores
        if not claims.lease(lease.session):
            return _refusal("BUSY", 2, f"Another session holds {lease.baseline}.")
        try:
            machine = self._machine(lease, continues)
            document = do(work, machine, lease.conditions, output, self.description)
            self._require_sound_cache()
            run = LabRun("OK", document.message, 0, document)
        except TimeoutError as error:
            run = _refusal("TIMEOUT", 3, f"The Wine lab timed out: {error}.")
        except (LabError, OSError) as error:
            run = _refusal("FAILED", 1, f"The Wine lab failed: {error}.")
        if lease.policy.preserves and run.status == "OK":
            claims.preserve()
        else:
            self._normalize(lease.baseline).result()
        return run

    def close(self) -> None:
        for session in list(self._sessions):
            self.close_session(session)
        if self._spare:
            self._spare.discard()
        self._janitor.shutdown()
        self._scratch.close()

    def _machine(self, lease: Lease, continues: bool) -> Machine:
        if continues:
            return self._machines[lease.baseline]
        if earlier := self._machines.pop(lease.baseline, None):
            self._retire(earlier)
        if self._spare and self._spare.boots_as(lease.baseline, lease.conditions):
            machine, self._spare = self._spare, None
        else:
            machine = self._new_machine(lease.baseline, lease.conditions)
        self._machines[lease.baseline] = machine
        self._renew_spare()
        return machine

    def _renew_spare(self) -> None:
        if self._spare and self._wanted_next not in (None, self._spare.baseline):
            self._retire(self._spare)
            self._spare = None
        if self._wanted_next and not self._spare:
            self._spare = self._new_machine(self._wanted_next, Conditions())

    def _new_machine(self, baseline: str, conditions: Conditions) -> Machine:
        # Always from the caller's thread: a sandbox dies with the thread that started it.
        folder = self._scratch.path / f"machine-{next(self._numbers)}"
        return Machine(self._supplies, folder, baseline, conditions)

    def _retire(self, machine: Machine) -> None:
        # The next machine starts before this one is gone.
        machine.core.release()
        self._janitor.submit(machine.discard)

    def _normalize(self, baseline: str) -> Future[None]:
        claims = self._claims[baseline]
        # On a full disk the machine must go all the same; that is what frees it.
        with suppress(OSError):
            claims.normalize()
        if machine := self._machines.pop(baseline, None):
            self._retire(machine)
        self._normalizing[baseline] = self._janitor.submit(claims.release)
        return self._normalizing[baseline]


def _refusal(status: RunStatus, exit_code: int, message: str) -> LabRun:
    return LabRun(status, message, exit_code, JobResult(status=status, message=message))

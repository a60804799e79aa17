"""What every lab does, and the little that a machine must do for `MachineLab` to make one.

A baseline's machine has one holder at a time. Each `Lab.run` is one lease on it, and the lease's
policy is the whole lifecycle: nothing else starts, stops or resets a machine.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Literal, Protocol

from ..capabilities import Capability, Support
from ..evidence.base import Probe, Upload
from ..evidence.quirks import Quirks
from .documents import JobResult, LabState, SessionClose, VmState
from .jobs import Answer, Job
from .scenarios.specifications import Specification

Work = Job | Specification
RunStatus = Literal[
    "OK",
    "FAILED",
    "BUSY",
    "TIMEOUT",
    "OUTER_TIMEOUT",
    "NO_RESULT",
    "UNREADABLE_RESULT",
    "NOT_CLEAN",
    "UNABLE",
]
DECLINED = ("NOT_CLEAN", "UNABLE")
"""The lab could not make its machine clean again, or the machine cannot do what the step asks."""


class Unable(Exception):
    """A machine cannot do what a step asks. The message completes "the lab lacks ..."."""


class Policy(Enum):
    """The state a lease starts from, and what becomes of the machine afterwards."""

    FIRST_STEP = ("Baseline", "PreserveUntilSessionEndOrNextLease")
    LATER_STEP = ("DontCare", "PreserveUntilSessionEndOrNextLease")
    LAST_STEP = ("DontCare", "DontCare")
    ISOLATED = ("Baseline", "DontCare")
    """What a lab does when it is told nothing."""

    @property
    def restores(self) -> bool:
        return self in (Policy.FIRST_STEP, Policy.ISOLATED)

    @property
    def preserves(self) -> bool:
        return self in (Policy.FIRST_STEP, Policy.LATER_STEP)


@dataclass(frozen=True)
class Conditions:
    """The surroundings that a step asks for. None leaves a setting as the baseline has it."""

    offline: bool = False
    language: str | None = None
    scale_percent: int | None = None
    theme: Literal["light", "dark"] | None = None
    signed_in: Literal["standard", "administrator"] | None = None
    profile: str | None = None
    """The user's name; only a step that enters from the baseline can choose it."""

    @property
    def needs(self) -> frozenset[Capability]:
        wanted = {
            Capability.LANGUAGE: self.language not in (None, "en-US"),
            Capability.THEME: self.theme == "dark",
            Capability.PROFILE_NAME: self.profile,
        }
        return frozenset(capability for capability, asked in wanted.items() if asked)


@dataclass(frozen=True)
class Lease:
    session: str
    baseline: str
    policy: Policy
    conditions: Conditions = Conditions()


@dataclass(frozen=True)
class LabRun:
    status: RunStatus
    message: str
    exit_code: int | None
    document: JobResult | None


class Lab(Protocol):
    name: str
    """As in ``--lab``."""
    description: str
    capabilities: Mapping[Capability, Support]
    quirks: Quirks
    lacks_platforms: frozenset[str]
    """Values of `Installer.requires` that its machines cannot run."""

    def open_session(self, session: str) -> None:
        """Raise `LabError` if it cannot be opened."""

    def close_session(self, session: str) -> SessionClose:
        """Hand back whatever the session still holds, without waiting for it."""

    def vm_state(self, baseline: str) -> VmState: ...

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        """Do one job or scenario. Its artifacts arrive in a new folder below `output`."""

    def anticipate(self, baseline: str | None) -> None:
        """Learn which baseline the next row starts from, if any. A lab may ignore it."""

    def close(self) -> None:
        """Release everything that this process holds."""


class SharedLab(Lab, Protocol):
    """A lab whose sessions can outlast the run that opened them."""

    def state(self) -> LabState: ...

    def in_use(self, session: str) -> bool:
        """Whether a living run on this computer has the session."""

    def describe(self, session: str) -> str | None:
        """Return what this computer knows of the session."""


class Machine(Protocol):
    """One Windows machine. A method that cannot do its work raises `LabError`."""

    def restore(self, conditions: Conditions) -> None:
        """Start it from its clean state. Without `Capability.RESTORE`, this is called once."""

    def adapt(self, conditions: Conditions) -> dict[str, Any]:
        """Meet a step's conditions, and return its `Environment` as measured."""

    def put(self, upload: Upload) -> None:
        """Copy a file of the host's to it."""

    def perform(self, probe: Probe) -> Answer:
        """Return the probe's ``value`` or ``error``, and any ``artifacts``: Base64, by name."""

    def restart(self) -> None: ...

    def cut_power(self) -> None: ...

    def discard(self) -> None:
        """Let go of it, in whatever state it is. Only `restore` can follow."""

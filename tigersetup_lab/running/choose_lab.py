"""From the settings to a lab, among those that plugins offer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Protocol

from ..baselines import BASELINES, full_name
from ..checks.core import Check
from ..errors import InputError
from ..evidence.base import Probe
from ..labs.contract import Lab
from ..labs.documents import JobResult
from ..labs.jobs import Observations
from .settings import Settings

Announce = Callable[[str], None]
"""Tells the user of a wait."""


class Assumptions(Protocol):
    """What a lab takes for granted, as probes for one job of ``doctor`` and their checks."""

    probes: list[Probe]

    def checks(self, seen: Observations, document: JobResult) -> Iterable[Check]: ...


@dataclass(frozen=True)
class LabKind:
    """One value of ``--lab``: how to open that lab, and what is known of it before."""

    name: str
    open: Callable[[Settings, Announce], Lab]
    _: KW_ONLY
    baselines: Sequence[str] = BASELINES
    """The first is that of rows which name none."""
    one_machine: bool = False
    """Whether its only baseline takes the name that ``--lab-baseline`` gives."""
    has_other_baselines: bool = False
    """Whether only the lab itself can tell that a baseline does not exist."""
    parallel: bool = False
    """Whether several processes can each open it, as with ``-n``."""
    needs_named_product: bool = False
    """Whether it refuses the samples, because its runs are long and its verdicts official."""
    shared: bool = False
    """Whether it is a `SharedLab`."""
    preference: Callable[[Settings], int] = lambda settings: 0
    """Without ``--lab``, the highest is chosen. The built-in labs stay below 10."""
    assumptions: Callable[[Any], Assumptions] | None = None
    """Called with the open lab."""


def choose_lab(kinds: Sequence[LabKind], settings: Settings) -> LabKind:
    kind = _asked_for(kinds, settings)
    if kind.one_machine and settings.baseline:
        return replace(kind, baselines=[full_name(settings.baseline)])
    return kind


def _asked_for(kinds: Sequence[LabKind], settings: Settings) -> LabKind:
    """Of two with the same name or preference, the first is taken."""
    if not settings.lab:
        return max(kinds, key=lambda kind: kind.preference(settings))
    for kind in kinds:
        if kind.name == settings.lab:
            return kind
    choices = " or ".join(dict.fromkeys(f"--lab {kind.name}" for kind in kinds))
    raise InputError(f"There is no lab named {settings.lab!r}. Use {choices}.")

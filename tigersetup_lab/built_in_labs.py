"""The labs that come with the package, as a plugin. Each is imported only when it is chosen."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .errors import LabError
from .option import Option

if TYPE_CHECKING:
    from .labs.contract import Lab
    from .labs.tigerwinlab.lab import TigerWinLab
    from .running.choose_lab import Announce, Assumptions, LabKind
    from .running.settings import Settings


def pytest_tigersetup_options() -> Iterator[Option]:
    yield Option(
        "root", "DIR", "TigerWinLab's folder; with --lab wine, a folder of machine claims to share"
    )
    yield Option("internet", "", "give Wine machines this computer's network")
    yield Option("unconfined", "", "run Wine without the sandbox; only for throwaway containers")


def pytest_tigersetup_labs() -> Iterator[LabKind]:
    from .running.choose_lab import LabKind

    yield LabKind("wine", _wine, parallel=True, preference=lambda settings: 1)
    yield LabKind(
        "tigerwinlab",
        _tigerwinlab,
        has_other_baselines=True,
        needs_named_product=True,
        shared=True,
        preference=lambda settings: 3 if _has_tigerwinlab(settings) else 0,
        assumptions=_assumed_of_tigerwinlab,
    )


def _wine(settings: Settings, announce: Announce) -> Lab:
    if sys.platform != "linux":
        raise LabError(
            "The Wine lab runs only on Linux. Use WSL 2, a Linux virtual machine or a Linux CI "
            "job; or use --lab tigerwinlab."
        )
    from .labs.wine.lab import WineLab

    return WineLab(
        announce, root=settings.root, unconfined=settings.unconfined, internet=settings.internet
    )


def _has_tigerwinlab(settings: Settings) -> bool:
    return bool(settings.root or os.environ.get("TigerAiCoreConfig"))  # noqa: SIM112 - its name


def _tigerwinlab(settings: Settings, announce: Announce) -> Lab:
    from .labs.tigerwinlab.lab import TigerWinLab

    return TigerWinLab(announce, root=settings.root)


def _assumed_of_tigerwinlab(lab: TigerWinLab) -> Assumptions:
    from .labs.tigerwinlab.assumptions import Assumptions

    return Assumptions(lab)

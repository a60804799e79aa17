"""The labs that come with the package, as a plugin. Each is imported only when it is chosen."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from .baselines import full_name
from .errors import LabError
from .option import Option

if TYPE_CHECKING:
    from .labs.agent.lab import AgentLab
    from .labs.contract import Lab
    from .labs.tigerwinlab.lab import TigerWinLab
    from .running.choose_lab import Announce, Assumptions, LabKind
    from .running.settings import Settings

_OWN_BASELINE = "own-machine"


def pytest_tigersetup_options() -> Iterator[Option]:
    yield Option(
        "root", "DIR", "TigerWinLab's folder; with --lab wine, a folder of machine claims to share"
    )
    yield Option("internet", "", "give Wine and Sandbox machines this computer's network")
    yield Option("unconfined", "", "run Wine without the sandbox; only for throwaway containers")
    yield Option("host", "HOST", "with --lab ssh: the Windows machine, as ssh knows it")
    yield Option("reset", "COMMAND", "with --lab ssh: a command that puts the machine back")
    yield Option("disposable", "", "say that the machine of --lab windows or ssh is thrown away")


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
    for name, opener, preference in (
        ("windows", _windows, 0),
        ("ssh", _ssh, 0),
        ("sandbox", _sandbox, 2 if sys.platform == "win32" else 0),
    ):
        yield LabKind(
            name,
            opener,
            baselines=[_OWN_BASELINE],
            one_machine=True,
            preference=partial(_fixed, preference),
            assumptions=_assumed_of_windows,
        )


def _fixed(preference: int, settings: Settings) -> int:
    return preference


def _wine(settings: Settings, announce: Announce) -> Lab:
    if sys.platform != "linux":
        raise LabError(
            "The Wine lab runs only on Linux. Use WSL 2, a Linux virtual machine or a Linux CI "
            "job; or use --lab sandbox."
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


def _baseline(settings: Settings) -> str:
    return full_name(settings.baseline or _OWN_BASELINE)


def _windows(settings: Settings, announce: Announce) -> Lab:
    from .labs.windows.lab import open_lab

    results = settings.results.absolute()
    return open_lab(_baseline(settings), announce, disposable=settings.disposable, results=results)


def _ssh(settings: Settings, announce: Announce) -> Lab:
    from .labs.ssh.lab import open_lab

    return open_lab(
        _baseline(settings),
        announce,
        host=settings.host,
        reset=settings.reset,
        disposable=settings.disposable,
    )


def _sandbox(settings: Settings, announce: Announce) -> Lab:
    from .labs.sandbox.lab import open_lab

    return open_lab(_baseline(settings), announce, internet=settings.internet)


def _assumed_of_windows(lab: AgentLab) -> Assumptions:
    from .labs.agent.assumptions import Assumptions

    return Assumptions(lab)

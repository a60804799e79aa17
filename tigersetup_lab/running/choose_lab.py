"""From the settings to a lab. Each lab's code is imported only when it is chosen."""

import os
import sys
from collections.abc import Callable

from ..errors import InputError, LabError
from ..labs.contract import Lab
from .settings import Settings


def lab_name(settings: Settings) -> str:
    configured = settings.root or os.environ.get("TigerAiCoreConfig")  # noqa: SIM112 - its name
    name = settings.lab or ("tigerwinlab" if configured else "wine")
    if name not in ("wine", "tigerwinlab"):
        raise InputError(f"There is no lab named {name!r}. Use --lab wine or --lab tigerwinlab.")
    return name


def open_lab(settings: Settings, announce: Callable[[str], None]) -> Lab:
    if lab_name(settings) == "tigerwinlab":
        from ..labs.tigerwinlab.lab import TigerWinLab

        return TigerWinLab(announce, root=settings.root)
    if sys.platform != "linux":
        raise LabError(
            "The Wine lab runs only on Linux. Use WSL 2, a Linux virtual machine or a Linux CI "
            "job; or use --lab tigerwinlab."
        )
    from ..labs.wine.lab import WineLab

    return WineLab(
        announce, root=settings.root, unconfined=settings.unconfined, internet=settings.internet
    )

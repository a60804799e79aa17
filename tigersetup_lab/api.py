"""The public names: ``from tigersetup_lab import Inventory``.

What neither this list nor the manual names may change.
"""

from .baselines import SERVER2019, WIN10, WIN11
from .capabilities import Capability, Trait
from .checks.core import Check, Verdict, fault, holds, judge, judge_each
from .evidence.base import Missing, Observed
from .evidence.commands import Run
from .evidence.files import (
    HoldOpen,
    Inventory,
    ReadFile,
    ReadShortcut,
    ReadVersion,
    RemoveFile,
    WriteFile,
)
from .evidence.installation import Installation
from .evidence.registry import DeleteValue, ReadKey, ReadVariable, Scope, WriteValue
from .installers.package import Package
from .labs.contract import Conditions
from .lifecycle.steps import Lifecycle
from .plugin.declaring import case
from .running.row import Row, Step

__all__ = [
    "SERVER2019",
    "WIN10",
    "WIN11",
    "Capability",
    "Check",
    "Conditions",
    "DeleteValue",
    "HoldOpen",
    "Installation",
    "Inventory",
    "Lifecycle",
    "Missing",
    "Observed",
    "Package",
    "ReadFile",
    "ReadKey",
    "ReadShortcut",
    "ReadVariable",
    "ReadVersion",
    "RemoveFile",
    "Row",
    "Run",
    "Scope",
    "Step",
    "Trait",
    "Verdict",
    "WriteFile",
    "WriteValue",
    "case",
    "fault",
    "holds",
    "judge",
    "judge_each",
]

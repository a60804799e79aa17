"""The public names: ``from tigersetup_lab import Inventory``.

What neither this list nor the manual names may change.
"""

from .baselines import SERVER2019, WIN10, WIN11
from .capabilities import Capability, PackageTrait, Support, Trait
from .checks.commands import no_dialog
from .checks.core import Check, Verdict, fault, holds, judge, judge_each
from .checks.disturbance import (
    asked_about,
    cut_in_time,
    file_to_kill_at,
    files_spared,
    files_to_hold,
    replaced_or_refused,
    rolled_back,
    swept,
    unless_msi_recovers,
)
from .checks.maintenance import one_version, restored
from .checks.privilege import no_decoy_started
from .checks.registration import one_entry
from .checks.relocation import as_plain, default_unnamed, in_folder, profile_whole
from .checks.siblings import places_for_siblings, siblings_kept
from .errors import LabError
from .evidence.base import Missing, Observed, Probe, Upload
from .evidence.commands import Reply, Run, Until
from .evidence.decoys import PlantDecoys, ReadDecoys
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
from .evidence.paths import fold
from .evidence.programs import FindProgram, StartProgram, StopProgram
from .evidence.quirks import Quirks
from .evidence.registry import VARIABLES, DeleteValue, ReadKey, ReadVariable, Scope, WriteValue
from .installers.candidate import Candidate
from .installers.installer import Installer
from .installers.package import Package
from .installers.technology import Technology
from .installers.wording import Wording
from .labs.contract import Conditions, Machine, Unable
from .labs.machine_lab import MachineLab
from .lifecycle.attempts import Attempt
from .lifecycle.files import Files
from .lifecycle.product import Product
from .lifecycle.steps import Lifecycle
from .lifecycle.wizard_install import WizardInstall
from .option import Option
from .plugin.declaring import case
from .running.choose_lab import LabKind
from .running.row import Row, Step

__all__ = [
    "SERVER2019",
    "VARIABLES",
    "WIN10",
    "WIN11",
    "Attempt",
    "Candidate",
    "Capability",
    "Check",
    "Conditions",
    "DeleteValue",
    "Files",
    "FindProgram",
    "HoldOpen",
    "Installation",
    "Installer",
    "Inventory",
    "LabError",
    "LabKind",
    "Lifecycle",
    "Machine",
    "MachineLab",
    "Missing",
    "Observed",
    "Option",
    "Package",
    "PackageTrait",
    "PlantDecoys",
    "Probe",
    "Product",
    "Quirks",
    "ReadDecoys",
    "ReadFile",
    "ReadKey",
    "ReadShortcut",
    "ReadVariable",
    "ReadVersion",
    "RemoveFile",
    "Reply",
    "Row",
    "Run",
    "Scope",
    "StartProgram",
    "Step",
    "StopProgram",
    "Support",
    "Technology",
    "Trait",
    "Unable",
    "Until",
    "Upload",
    "Verdict",
    "WizardInstall",
    "Wording",
    "WriteFile",
    "WriteValue",
    "as_plain",
    "asked_about",
    "case",
    "cut_in_time",
    "default_unnamed",
    "fault",
    "file_to_kill_at",
    "files_spared",
    "files_to_hold",
    "fold",
    "holds",
    "in_folder",
    "judge",
    "judge_each",
    "no_decoy_started",
    "no_dialog",
    "one_entry",
    "one_version",
    "places_for_siblings",
    "profile_whole",
    "replaced_or_refused",
    "restored",
    "rolled_back",
    "siblings_kept",
    "swept",
    "unless_msi_recovers",
]

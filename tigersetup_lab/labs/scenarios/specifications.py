"""Scenario specifications, field for field as TigerWinLab takes them."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from ...capabilities import Capability
from ...evidence.base import Model
from ...evidence.registry import Scope
from ...evidence.wizard import AnswerPages

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,31}$")]

_AS_WINDOWS_SPELLS = {
    name.upper(): name for name in ("%ProgramFiles%", "%ProgramFiles(x86)%", "%ProgramData%")
}


class Section(Model):
    model_config = ConfigDict(extra="forbid")


class Specification(Section):
    name: Name

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset()

    def document(self) -> dict[str, Any]:
        """Return what is sent: an optional field that is not set is left out."""
        # The lab may expand a placeholder only in the case that Windows gives it.
        text = re.sub(
            r"%[\w()]+%",
            lambda name: _AS_WINDOWS_SPELLS.get(name[0].upper(), name[0]),
            json.dumps(self.model_dump(mode="json", exclude_none=True)),
        )
        return dict(json.loads(text))


class Product(Section):
    display_name: str
    app_id: str | None = None
    publisher: str | None = None
    install_root: str


class InstallCommand(Section):
    arguments: list[str]
    success_exit_codes: list[int] = [0]
    timeout_minutes: int = 20


class UninstallCommand(Section):
    source: Literal["registration"] = "registration"
    registration_value: str = "QuietUninstallString"
    success_exit_codes: list[int] = [0]
    timeout_minutes: int = 10


class Log(Section):
    argument_template: str


class InstallerFile(Section):
    kind: str
    path: str
    version: str
    install: InstallCommand
    uninstall: UninstallCommand = Field(default_factory=UninstallCommand)
    log: Log | None = None


class Registration(Section):
    key_name: str
    match_prefix: str


class ExpectedShortcut(Section):
    path: str
    target: str
    verify_parent_folder: bool = False


class Smoke(Section):
    name: str
    arguments: list[str]
    expected_exit_code: int
    expected_output_pattern: str


class ExpectedSmoke(Smoke):
    path: str


class ExpectedInstall(Section):
    files: list[str]
    minimum_file_count: int
    path_entries: list[str]
    shortcuts: list[ExpectedShortcut]
    smoke: list[ExpectedSmoke]
    version_file: str | None = None


class UpgradeFrom(Section):
    path: str
    version: str


class Wizard(Section):
    window_title_pattern: str
    advance_buttons: list[str]
    prefer_controls: list[str]
    max_steps: int

    def probe(self, timeout_seconds: float) -> AnswerPages:
        """Return the same answers for our own driver."""
        return AnswerPages(
            title=self.window_title_pattern,
            advance=self.advance_buttons,
            prefer=self.prefer_controls,
            max_pages=self.max_steps,
            timeout_seconds=timeout_seconds,
        )


class InteractivePhases(Section):
    enabled: Literal[True] = True
    arguments: list[str]
    install: Wizard
    uninstall: Wizard
    upgrade: Wizard | None = None


class InstallerSpecification(Specification):
    """Install, verify, smoke, reinstall, upgrade, uninstall."""

    schema_version: Literal[2] = 2
    scope: Scope
    product: Product
    installer: InstallerFile
    registration: Registration
    expected: ExpectedInstall
    upgrade_from: UpgradeFrom | None = None
    interactive: InteractivePhases | None = None
    staying: list[str] = Field(default=[], exclude=True)
    """What may outlast the uninstall. It is not sent: only the Wine lab sees the whole machine."""

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.STANDARD_USER} if self.scope == "user" else ())


class InterruptedInstaller(Section):
    kind: str
    path: str
    arguments: list[str]
    log_argument_template: str | None = None


class Trigger(Section):
    kind: Literal["signal"] = "signal"
    path: str
    timeout_seconds: int = 300


class Interruption(Section):
    method: Literal["process", "reboot", "powerOff"]
    after_seconds: int = Field(10, ge=1, le=600)
    process_names: list[str]
    trigger: Trigger | None = None


class State(Section):
    paths: list[str]
    registration_key_name: str


class Recovery(Section):
    command: Literal["installer", "path"] = "installer"
    path: str | None = None
    arguments: list[str]
    success_exit_codes: list[int] = [0]
    timeout_minutes: int = 10


class AfterRecovery(Section):
    install_root_exists: bool | None = None
    registration_present: bool | None = None
    minimum_file_count: int | None = None


class ExpectedRecovery(Section):
    after_recovery: AfterRecovery


class RecoverySpecification(Specification):
    """Start an installer, interrupt it, and run the recovery in whatever that left."""

    schema_version: Literal[1] = 1
    product: Product
    installer: InterruptedInstaller
    interruption: Interruption
    state: State
    recovery: Recovery
    expected: ExpectedRecovery

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.POWER_CUT} if self.interruption.method == "powerOff" else ())


class WinGetPackage(Section):
    identifier: str
    version: str
    product_code: str


class WinGetInstaller(Section):
    path: str
    type: str
    scope: Scope
    architecture: str = "x64"
    expected_url: str
    success_exit_codes: list[int] = [0]


class HashMismatchProbe(Section):
    enabled: bool = True
    expected_output_pattern: str = "(?i)hash"


class VendorInstaller(Section):
    url: str
    arguments: list[str]


class WinGetDependency(Section):
    package_identifier: str
    present_when_path_exists: str | None
    installer: VendorInstaller


class CommandSmoke(Smoke):
    command: str


class ExpectedWinGet(Section):
    install_root: str
    files: list[str]
    minimum_file_count: int
    version_file: str | None = None
    machine_path_entries: list[str]
    commands: list[str]
    dependencies: list[WinGetDependency]
    smoke: list[CommandSmoke]


class WinGetSpecification(Specification):
    """Validate the manifests, refuse a wrong hash, install, verify, smoke and uninstall."""

    schema_version: Literal[1] = 1
    package: WinGetPackage
    manifest_directory: str
    installer: WinGetInstaller
    hash_mismatch_probe: HashMismatchProbe = Field(default_factory=HashMismatchProbe)
    expected: ExpectedWinGet

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.WINGET})


RECOVERY_FOLDER = r"C:\TigerWinLab\recovery"
"""Where a recovery scenario leaves the installer and both logs for a following job."""
INTERRUPTED_LOG = rf"{RECOVERY_FOLDER}\interrupted-install.log"
RECOVERY_LOG = rf"{RECOVERY_FOLDER}\recovery-run.log"

UNSTATED_VERSION = "unstated"
"""Sent as the version of an installer that gives none."""

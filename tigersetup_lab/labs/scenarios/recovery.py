"""The recovery scenario: interrupt an installer, then recover in exactly what that left."""

from collections.abc import Iterator

from ...checks.commands import ended_well, landed
from ...checks.core import Check, Verdict, equal, holds, judge
from ...evidence.base import Observed
from ...evidence.commands import Run, Until
from ...evidence.files import Folder, Inventory, ReadFile
from ...evidence.registry import UNINSTALL, ReadKey
from ..job_log import JobLog
from .inputs import log_arguments, specified_installer
from .specifications import RECOVERY_FOLDER, RecoverySpecification

_SOFTWARE = (r"HKLM\Software", r"HKLM\Software\Wow6432Node", r"HKCU\Software")


def recover(specification: RecoverySpecification, log: JobLog) -> None:
    file, cut, recovery = (
        specification.installer,
        specification.interruption,
        specification.recovery,
    )
    installer = specified_installer(file.path, file.kind)
    uploads = installer.uploads(RECOVERY_FOLDER)

    def install(name: str, arguments: list[str], **fields: object) -> Run:
        logging = log_arguments(file.log_argument_template, f"{RECOVERY_FOLDER}\\{name}.log")
        return installer.technology.command(
            uploads[0].destination, [*arguments, *logging], name=name, uploads=uploads, **fields
        )

    # Wine ignores RegFlushKey, so its power cut would take what an installer has made durable.
    loses_registry = cut.method == "powerOff" and not installer.technology.flushes_registry
    if loses_registry and log.in_use.ran_programs:
        # Wine saves the registry only now and then; earlier steps' work must not be lost too.
        log.machine.restart()
    interrupted = install(
        "interrupted-install",
        file.arguments,
        until=Until(path=cut.trigger.path) if cut.trigger else Until(seconds=cut.after_seconds),
        timeout_seconds=cut.trigger.timeout_seconds if cut.trigger else cut.after_seconds + 60,
    )
    outcome = log.ask(interrupted)[interrupted]
    if loses_registry:
        log.machine.cut_power()
    elif cut.method != "process":
        log.machine.restart()
    log.ask(*(Inventory(path=path) for path in specification.state.paths))
    log.phase("interruption", [landed("landed", outcome)])

    seconds = recovery.timeout_minutes * 60
    rerun = (
        Run(
            name="recovery-run",
            executable=recovery.path or "",
            arguments=recovery.arguments,
            timeout_seconds=seconds,
        )
        if recovery.command == "path"
        else install("recovery-run", recovery.arguments, timeout_seconds=seconds)
    )
    logs = (ReadFile(path=f"{RECOVERY_FOLDER}\\{run.name}.log") for run in (interrupted, rerun))
    log.phase("rerun", ended_well(log.ask(rerun, *logs)[rerun], recovery.success_exit_codes))
    log.phase("after", _as_expected(specification, log))


def _as_expected(specification: RecoverySpecification, log: JobLog) -> Iterator[Check]:
    expected, name = (
        specification.expected.after_recovery,
        specification.state.registration_key_name,
    )
    root = Inventory(path=specification.product.install_root)
    keys = [ReadKey(key=rf"{software}\{UNINSTALL}\{name}") for software in _SOFTWARE]
    seen = log.ask(root, *keys)
    if expected.install_root_exists is not None:
        what = f"the existence of {root.path}"
        yield equal("root", lambda: seen[root].exists, expected.install_root_exists, what)
    if expected.registration_present is not None:
        yield equal(
            "registration",
            lambda: any(seen[key].exists for key in keys),
            expected.registration_present,
            f"the presence of the registration {name}",
        )
    if expected.minimum_file_count is not None:
        yield _holds_at_least("files.count", seen[root], expected.minimum_file_count)


@judge
def _holds_at_least(root: Observed[Folder], minimum: int) -> Verdict:
    count = len(root.files)
    return holds(count >= minimum, f"at least {minimum} files in {root.path}", str(count))

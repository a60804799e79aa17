"""What TigerSetup's engine says of a run and of an installation, and whether the machine agrees."""

from collections.abc import Collection, Iterator, Mapping
from typing import Protocol

from ..evidence.base import Answers, M, Missing, Observed, collected
from ..evidence.commands import Command
from ..evidence.files import Folder, TextFile
from ..evidence.registry import Key
from ..installers.tigersetup.json_output import Finding, Inspection, Outcome, Verification, events
from ..installers.tigersetup.package import State
from .commands import exited, how_it_ended
from .core import Check, Verdict, fault, holds, judge, judge_each, listed

_UNFINISHED_FILE = ".tigersetup-new"


class Seen(Protocol):
    """A step's observations."""

    def __getitem__(self, probe: Answers[M]) -> Observed[M]: ...


def ended(
    name: str,
    command: Observed[Command],
    exit_code: int = 0,
    code: str | None = None,
    outcome: str | None = None,
) -> list[Check]:
    """Return ``<name>.exit``, with ``.code`` and ``.outcome`` if given; or only ``<name>.ran``."""
    if isinstance(command, Missing):
        return [exited(f"{name}.ran", command)]
    checks = [exited(f"{name}.exit", command, [exit_code])]
    if code:
        checks.append(reports(f"{name}.code", command, code=code))
    if outcome:
        checks.append(reports(f"{name}.outcome", command, outcome=outcome))
    return checks


@judge
def reports(
    command: Observed[Command],
    *,
    exit_code: int | None = None,
    code: str | None = None,
    outcome: str | None = None,
) -> Verdict:
    """One check of whichever parts of a run's ending are given."""
    answer, command = Outcome.of(command), collected(command)
    parts = {
        "exit code": (exit_code, command.exit_code if command.end == "exited" else command.end),
        "code": (code, answer.code),
        "outcome": (outcome, answer.outcome),
    }
    asked = {part: pair for part, pair in parts.items() if pair[0] is not None}
    return holds(
        all(wanted == found for wanted, found in asked.values()),
        f"{command.name} to end with {', '.join(f'{p} {pair[0]}' for p, pair in asked.items())}",
        f'{", ".join(f"{p} {pair[1]}" for p, pair in parts.items())}: "{answer.message}"',
        subject=command.name,
    )


@judge
def has_finding(command: Observed[Command], code: str, path_end: str = "") -> Verdict:
    """The document of a run, or of verify, holds a finding whose path ends in `path_end`."""
    answer = Verification if "status" in (command.document or {}) else Outcome
    findings = answer.of(command).findings
    return holds(
        any(f.code == code and f.path.lower().endswith(path_end.lower()) for f in findings),
        f"{command.name} to report {code} {path_end}".strip(),
        _named(findings),
        subject=path_end or code,
    )


@judge
def log_has(log: Observed[TextFile], *either: str) -> Verdict:
    in_tail = any(event.name in either for event in events(log, tail=True))
    logged = dict.fromkeys(event.name for event in events(log, tail=in_tail))
    return holds(
        logged.keys() & set(either),
        f"{' or '.join(either)} in {log.path}",
        f"only {listed(logged, 12)}",
        subject=either[0],
    )


@judge
def log_lacks(log: Observed[TextFile], name: str) -> Verdict:
    found = [event.message for event in events(log, name)]
    return holds(not found, f"no {name} in {log.path}", listed(found, 2), subject=name)


def present(seen: Seen, state: State, versions: Collection[str]) -> list[Check]:
    """One of these versions is installed, whole and registered."""
    return [
        transaction_closed("transaction.closed", seen[state.inspect]),
        verifies("verify.ok", seen[state.verify]),
        installed_version("installation.version", seen[state.inspect], versions),
        registered("registration.present", seen[state.registration]),
    ]


def absent(seen: Seen, state: State) -> list[Check]:
    return [
        transaction_closed("transaction.closed", seen[state.inspect]),
        verifies("verify.absent", seen[state.verify], "not_installed"),
        no_key("registration.absent", seen[state.registration]),
        no_folder("root.absent", seen[state.root]),
    ]


@judge
def transaction_closed(inspect: Observed[Command]) -> Verdict:
    open_one = Inspection.of(inspect).transaction
    found = f"a {open_one.state} {open_one.kind}" if open_one else ""
    return holds(not open_one, "no open transaction", found, subject="transaction")


@judge
def verifies(verify: Observed[Command], status: str = "ok") -> Verdict:
    answer, exit_code = Verification.of(verify), int(status != "ok")
    return holds(
        (answer.status, verify.end, verify.exit_code) == (status, "exited", exit_code),
        f"verify to say {status} and exit with {exit_code}",
        f"{answer.status}, exit code {verify.exit_code}, findings: {_named(answer.findings)}",
        subject="verify",
    )


@judge
def inspected(inspect: Observed[Command]) -> Verdict:
    Inspection.of(inspect)
    succeeded = inspect.end == "exited" and inspect.exit_code == 0
    return holds(succeeded, "inspect to exit with 0", how_it_ended(collected(inspect)))


@judge
def installed_version(inspect: Observed[Command], versions: Collection[str]) -> Verdict:
    installation = Inspection.of(inspect).installation
    return holds(
        installation and installation.version in versions,
        f"version {' or '.join(versions)} installed",
        installation.version if installation else "no installation",
        subject="version",
    )


@judge
def option_recorded(inspect: Observed[Command], option: str, value: bool | str) -> Verdict:
    owned = Inspection.of(inspect).owned
    found = owned.options.get(option) if owned else None
    return holds(found == value, f"{option} recorded as {value!r}", repr(found), subject=option)


@judge
def transaction_kind(command: Observed[Command], kind: str) -> Verdict:
    transaction = Outcome.of(command).transaction
    found = transaction.kind if transaction else "no transaction"
    return holds(found == kind, f"a transaction of the kind {kind}", found, subject="transaction")


@judge
def converged(command: Observed[Command]) -> Verdict:
    answer = Outcome.of(command)
    found = _named(answer.findings) if answer.transaction else "no transaction"
    return holds(answer.transaction and not answer.findings, "a run without findings", found)


@judge
def owns_value(inspect: Observed[Command], value: str) -> Verdict:
    owned = Inspection.of(inspect).owned
    values = owned.registry_values if owned else []
    there = any(name.lower().endswith(value.lower()) for name in values)
    return holds(there, f"{value} among the owned values", listed(values), subject=value)


@judge
def no_installation(inspect: Observed[Command]) -> Verdict:
    installation = Inspection.of(inspect).installation
    found = f"{installation.version} in {installation.install_root}" if installation else ""
    return holds(not installation, "no installation", found, subject="installation")


@judge
def dependency_present(inspect: Observed[Command], dependency: str) -> Verdict:
    statuses = {each.id: each.status for each in Inspection.of(inspect).dependencies}
    found = statuses.get(dependency, "no word of it")
    return holds(found == "present", f"inspect to find {dependency}", found, subject=dependency)


@judge
def registered(key: Observed[Key]) -> Verdict:
    return holds(key.exists, f"the key {key.key}", "no such key", subject=key.key)


@judge
def no_key(key: Observed[Key]) -> Verdict:
    found = f"the key, with {listed(key.values)}"
    return holds(not key.exists, f"no key {key.key}", found, subject=key.key)


@judge
def no_folder(folder: Observed[Folder]) -> Verdict:
    found = f"the folder, with {listed([*folder.files, *folder.folders])} in it"
    return holds(not folder.exists, f"no {folder.path}", found, subject=folder.path)


@judge
def no_state(directory: Observed[Folder]) -> Verdict:
    """A run that installed nothing may leave its log, and nothing else."""
    left = [name for name in directory.files if not name.lower().startswith("logs\\")]
    return holds(not left, f"only logs in {directory.path}", listed(left), subject="state")


@judge_each("Each installed file is the one that the installer ships.")
def shipped_files(
    root: Observed[Folder], digests: Mapping[str, str], retired: Collection[str] = ()
) -> Iterator[Verdict]:
    """Judge the root without taking verify's word. `retired` names another version's files."""
    found = {name.lower(): file.sha256 for name, file in root.files.items()}
    wanted = {name.lower() for name in digests}
    unwanted = {name.lower() for name in retired} - wanted
    problems = {
        "missing": [name for name in digests if name.lower() not in found],
        "with other content": [n for n, sha in digests.items() if found.get(n.lower(), sha) != sha],
        "left over": [
            name
            for name in root.files
            if name.lower() in unwanted or name.endswith(_UNFINISHED_FILE)
        ],
    }
    for problem, names in problems.items():
        if names:
            yield fault(
                f"the {len(digests)} shipped files in {root.path}",
                f"{len(names)} {problem}: {listed(names)}",
                subject=f"%INSTALLROOT%\\{names[0]}",
            )


def _named(findings: list[Finding]) -> str:
    return listed(f"{finding.code} {finding.path}".strip() for finding in findings)

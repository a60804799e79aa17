"""Custom actions and embedded prerequisites: what the engine reports, and what they left."""

from collections.abc import Sequence

from ...checks.core import Verdict, holds, judge, listed, shortened
from ...evidence.base import Observed
from ...evidence.commands import Command
from ...evidence.files import Folder, TextFile
from ...installers.tigersetup.contents import Packaged
from ...installers.tigersetup.json_output import Outcome, events


@judge
def actions_ran(command: Observed[Command], expected: Sequence[tuple[str, str]]) -> Verdict:
    """Exactly these, by name and status, in this order."""
    ran = [(action.name, action.status) for action in Outcome.of(command).actions]
    wanted, found = (listed(f"{n} ({status})" for n, status in each) for each in (expected, ran))
    return holds(ran == list(expected), f"the actions {wanted}", found, subject="actions")


@judge
def actions_told(command: Observed[Command], operation: str) -> Verdict:
    told = {action.operation for action in Outcome.of(command).actions}
    return holds(told == {operation}, f"actions that ran for {operation}", listed(sorted(told)))


@judge
def action_failed(command: Observed[Command], name: str, exit_code: int | None) -> Verdict:
    """Without an `exit_code`, any but 0 will do."""
    ends = [(a.exit_code, a.code) for a in Outcome.of(command).actions if a.name == name]
    return holds(
        any(code == "action_failed" and e and exit_code in (None, e) for e, code in ends),
        f"{name} to end as action_failed, with exit code {exit_code or 'other than 0'}",
        listed(f"{code}, with exit code {ended}" for ended, code in ends),
        subject=name,
    )


@judge
def file_exists(file: Observed[TextFile], wanted: bool = True) -> Verdict:
    return holds(
        file.exists == wanted,
        file.path if wanted else f"no {file.path}",
        "the file" if file.exists else "no such file",
        subject=file.path,
    )


@judge
def starts_with_line(file: Observed[TextFile], line: str) -> Verdict:
    first = file.all_lines[0].strip() if file.lines else ""
    found = f'"{shortened(first)}"' if file.exists else "no such file"
    return holds(first == line, f'{file.path} to start with "{line}"', found, subject=file.path)


@judge
def recorded_runs(record: Observed[TextFile], count: int) -> Verdict:
    lines = [line for line in record.all_lines if line.strip()]
    expected = f"{count} new lines in {record.path}, one for each action that completed"
    return holds(len(lines) == count, expected, str(len(lines)), subject=record.path)


@judge
def stored(state: Observed[Folder], program: Packaged) -> Verdict:
    path = rf"actions\{program.sha256}\{program.file_name}"
    file = state.file(path)
    return holds(
        file and file.sha256 == program.sha256,
        f"the packaged program at {state.path}\\{path}",
        "other content" if file else "no such file",
        subject=program.file_name,
    )


def _sequence(log: Observed[TextFile], kind: str, target: str) -> int | None:
    for event in events(log, "operation_applied"):
        number = event.field("sequence") or ""
        if (event.field("kind"), event.field("target")) == (kind, target) and number.isdecimal():
            return int(number)
    return None


@judge
def runs_first(log: Observed[TextFile], action: str) -> Verdict:
    number = _sequence(log, "run_action", action)
    found = f"it as operation {number}" if number else f"no such operation in {log.path}"
    return holds(number == 1, f"{action} as operation 1", found, subject=action)


@judge
def runs_after_removal(log: Observed[TextFile], action: str) -> Verdict:
    number, root = _sequence(log, "run_action", action), _sequence(log, "remove_directory", "")
    return holds(
        number and root and number > root,
        f"{action} to follow the removal of the install root",
        f"it as operation {number or 'none'} and the removal as {root or 'none'}",
        subject=action,
    )


@judge
def installed_from_payload(command: Observed[Command], dependency: str) -> Verdict:
    states = [state for state in Outcome.of(command).dependencies if state.id == dependency]
    return holds(
        any(s.status == "installed" and (s.url or "").startswith("payload:") for s in states),
        f"{dependency} installed from the payload",
        listed(f"{state.status}, from {state.url or 'nowhere'}" for state in states),
        subject=dependency,
    )


@judge
def has_files(folder: Observed[Folder]) -> Verdict:
    return holds(folder.files, f"files in {folder.path}", "none", subject=folder.path)

"""What ``Setup.exe --json`` prints, and what it logs.

A key that TigerSetup always writes is required here, even if it may be null: a document without it
is unreadable evidence, and not a sign that something is absent.
"""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import ValidationError

from ...evidence.base import EvidenceMissing, Observed, collected
from ...evidence.commands import Command
from ...evidence.files import TextFile
from ..matrix import explain
from .contents import Document

_EVENT = re.compile(r"\S+ \[(\w+)\] ?(.*)")


class Answer(Document):
    @classmethod
    def of(cls, command: Observed[Command]) -> Self:
        """Read a command's output. Call it inside a judge: it raises `EvidenceMissing`."""
        command = collected(command)
        if command.document is None:
            ending = f"exit code {command.exit_code}" if command.end == "exited" else command.end
            raise EvidenceMissing(f"{command.name} printed no JSON document ({ending}).")
        try:
            return cls.model_validate(command.document)
        except ValidationError as error:
            raise EvidenceMissing(f"{command.name}'s document: {explain(error)}.") from None


class Installed(Document):
    version: str
    scope: str
    install_root: str
    file_count: int | None = None
    accepted_license_sha256: str | None = None


class Transaction(Document):
    kind: str
    state: str


class Finding(Document):
    code: str
    path: str = ""
    detail: str = ""


class DependencyState(Document):
    id: str
    status: str
    action: str | None = None
    version: str | None = None
    url: str | None = None


class ActionRun(Document):
    name: str
    phase: str
    operation: str
    status: str
    exit_code: int | None = None
    code: str | None = None


class Migration(Document):
    uninstalled: bool = False
    processes: int = 0
    location_remains: str | None = None


class Integration(Document):
    kind: str
    id: str
    enabled: bool
    values_total: int
    values_present: int
    values_owned: int


class Owned(Document):
    options: dict[str, bool | str] = {}
    registration_key: str | None = None
    registry_values: list[str] = []
    shortcuts: list[str] = []
    firewall_rules: list[str] = []


class Outcome(Answer):
    """Of install, repair and uninstall."""

    outcome: str
    code: str
    message: str = ""
    installation: Installed | None = None
    transaction: Transaction | None = None
    log: str | None = None
    findings: list[Finding] = []
    dependencies: list[DependencyState] = []
    dependency: str | None = None
    reason: str | None = None
    actions: list[ActionRun] = []
    legacy: Migration | None = None


class Verification(Answer):
    status: str
    findings: list[Finding]
    counts: dict[str, int] = {}


class Inspection(Answer):
    installation: Installed | None
    transaction: Transaction | None
    owned: Owned | None = None
    integrations: list[Integration] = []
    dependencies: list[DependencyState] = []


@dataclass(frozen=True)
class Event:
    name: str
    message: str

    def field(self, name: str) -> str | None:
        """Return the value after ``name=``. It is not quoted, and may hold spaces."""
        match = re.search(rf"(?:^| ){name}=(.*?)(?= [a-z_]+=|$)", self.message)
        return match[1] if match else None


def events(log: Observed[TextFile], name: str | None = None, *, tail: bool = False) -> list[Event]:
    """Return a log's events, or those of one name. Without any, the log is missing evidence.

    So is one that was cut, unless its `tail` is enough.
    """
    lines = log.lines if tail else log.all_lines
    found = [Event(*match.groups()) for line in lines if (match := _EVENT.match(line))]
    if not found:
        raise EvidenceMissing(f"{log.path} {'holds no event' if log.exists else 'does not exist'}.")
    return [event for event in found if name in (None, event.name)]

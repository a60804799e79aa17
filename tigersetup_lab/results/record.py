"""What is saved of a row. Stored results must open in every later release."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from ..checks.core import Check
from ..evidence.base import Model
from ..installers.matrix import FILE_NAME, Acceptance

RowStatus = Literal["PASS", "WARN", "FAIL", "ERROR", "SKIP"]
PLAIN_ROW = "clean"
"""It installs and uninstalls with nothing special, so it speaks for the product."""


class Counts(Model):
    checks: int = 0
    passed: int = Field(0, alias="pass")
    warn: int = 0
    fail: int = 0

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Counts":
        count = Counter(check.status for check in checks)
        return cls(checks=len(checks), passed=count["PASS"], warn=count["WARN"], fail=count["FAIL"])


class LabRecord(Model):
    name: str
    description: str
    lacks: list[str] | None = None
    """The capabilities and platforms that it has not. Early releases did not record them."""
    simulates: list[str] = []


class InstallerRecord(Model):
    file: str
    technology: str
    version: str | None
    sha256: str


class PackageRecord(Model):
    name: str
    installer: InstallerRecord
    previous: InstallerRecord | None = None
    accept: list[Acceptance] = []
    configuration: list[str] | None = None
    """The ``lab-matrix.json`` that was read, if any. Early releases did not record it."""

    @property
    def title(self) -> str:
        """The name and the version, unless the name has it: ``PuTTY release 0.68``."""
        version = self.installer.version or ""
        short = re.escape(re.sub(r"(\.0)+$", "", version))
        stated = re.search(rf"(?<![\d.]){short}(\.0)*(?![\d.])", self.name)
        return self.name if stated or not version else f"{self.name} {version}"

    @property
    def configured_by(self) -> str:
        if self.configuration is None:
            return "not recorded"
        return ", ".join(self.configuration) or f"no {FILE_NAME} was read"

    def __str__(self) -> str:
        new = self.installer
        text = f"{self.name}: {new.file} ({new.technology}, SHA-256 {new.sha256[:12]})"
        return text + (f", previous {self.previous.file}" if self.previous else "")


class StoredFile(Model):
    path: str
    """Relative to the run's folder, with forward slashes."""
    sha256: str


class StepRecord(Model):
    name: str
    kind: Literal["job", "scenario"]
    from_baseline: bool = False
    status: str
    started_at: datetime
    seconds: float
    document: str | None = None
    """The lab's whole result, relative to the run's folder."""
    specification: str | None = None
    artifacts: list[StoredFile] = []


class Skip(Model):
    reason: str
    lacking: Literal["lab", "package"]
    unjudged: bool = False
    """An install, upgrade or uninstall failed, perhaps through the lab's lack. The run fails."""


class Error(Model):
    message: str
    at: str | None = None
    statement: str | None = None
    stack: list[str] = []


class RowRecord(Model):
    """``<row>.json``. It is rewritten after every step, as an ERROR until it is `finished`."""

    schema_version: Literal[1] = 1
    row: str
    status: RowStatus = "ERROR"
    finished: bool = False
    family: str
    baseline: str
    purpose: str = ""
    whole_run: bool = False
    """Whether the run left none of the collected rows out."""
    lab: LabRecord
    package: PackageRecord | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    seconds: float = 0
    counts: Counts = Field(default_factory=Counts)
    jobs: int = 0
    installed: bool | None = None
    """Whether it saw the product install; None if the row does not use `lifecycle`."""
    blocked_by: str | None = None
    """The row whose failure this one took over, in place of running into it again."""
    skip: Skip | None = None
    error: Error | None = None
    simulated: list[str] = []
    untested: list[str] = []
    environment: dict[str, Any] | None = None
    checks: list[Check] = []
    steps: list[StepRecord] = []
    changes: str | None = None
    """The file that holds the row's `MachineChanges`, relative to the run's folder."""
    evidence: dict[str, Any] = {}
    """By step, the probes' answers. Snapshots are only in the step's document."""


class SummaryLine(Model):
    row: str
    status: RowStatus
    finished: bool
    family: str
    baseline: str
    passed: int = Field(alias="pass")
    warn: int
    fail: int
    jobs: int
    seconds: float
    minutes: float
    skip: str | None = None
    error: str | None = None

    @classmethod
    def of(cls, record: RowRecord) -> "SummaryLine":
        return cls(
            **record.model_dump(
                include={"row", "status", "finished", "family", "baseline", "jobs"}
            ),
            passed=record.counts.passed,
            warn=record.counts.warn,
            fail=record.counts.fail or int(record.status == "ERROR"),
            seconds=record.seconds,
            minutes=round(record.seconds / 60, 1),
            skip=record.skip.reason if record.skip else None,
            error=record.error.message if record.error else None,
        )


@dataclass(slots=True)
class ChangeRecord:
    """A file, folder, key or value that differs."""

    # Not a model: a large product's run holds half a million, and models took twice the memory.
    what: Literal["file", "folder", "key", "value"]
    subject: str
    before: str | None = None
    after: str | None = None
    ignored: str | None = None
    """Why the checks took it for noise, if they did."""

    @property
    def sign(self) -> str:
        return "+" if self.before is None else "-" if self.after is None else "~"


MachineChanges = dict[str, list[ChangeRecord]]
"""By command: what an install changed, and what is still different after an uninstall."""

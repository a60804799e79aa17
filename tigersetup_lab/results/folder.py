"""A run's folder. Each file is replaced in one step, so a kill never leaves half of one."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from ..errors import InputError, ResultsError
from .masking import Secrets
from .record import RowRecord, StoredFile, SummaryLine
from .schemas import validator

SUMMARY = "summary.json"
REPORT = "report.html"


class RunFolder:
    """Nothing that it writes holds one of `secrets`."""

    def __init__(self, path: Path, secrets: Secrets | None = None) -> None:
        self.path = path
        self.secrets = Secrets() if secrets is None else secrets
        self._home = path.resolve()

    def refuse_existing(self) -> None:
        if self.path.exists():
            raise InputError(
                f"{self.path} already exists, and results are never overwritten. "
                "Choose another --lab-run, or remove that folder."
            )

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True)
        except OSError as error:
            self.refuse_existing()
            raise InputError(
                f"Cannot create {self.path}: {error.strerror}. Choose another --lab-results."
            ) from None

    def write(self, name: str, content: bytes) -> str:
        target = self.path / name
        draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(target)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise ResultsError(
                f"Cannot write {target}: {error.strerror}. "
                "Free some space, or choose another --lab-results."
            ) from None
        return name

    def write_json(self, name: str, document: Any, *, indent: int | None = 2) -> str:
        return self.write(name, self.as_json(document, indent=indent) + b"\n")

    def as_json(self, document: Any, *, indent: int | None = 2) -> bytes:
        if self.secrets:
            document = self.secrets.document(json.loads(to_json(document)))
        return to_json(document, indent=indent)

    @contextmanager
    def lent(self, name: str) -> Iterator[Path]:
        """Yield where a lab may write, and bring its files into this subfolder however it ends.

        With secrets that is another place, so that not even a kill leaves one among the results.
        """
        if not self.secrets:
            yield self.path / name
            return
        with TemporaryDirectory(prefix="tigersetup-step-", ignore_cleanup_errors=True) as place:
            outside = RunFolder(Path(place).resolve())
            try:
                yield outside.path
            finally:
                for file in filter(None, map(outside.file, outside.path.rglob("*"))):
                    masked = self.secrets.file(file.name, file.read_bytes())
                    self.write(f"{name}/{outside.relative(file)}", masked)

    def write_record(self, record: RowRecord) -> None:
        try:
            content = self.as_json(record)
        except PydanticSerializationError as error:
            record.evidence = {"unserializable": ascii(str(error))}
            content = self.as_json(record)
        self.write(f"{record.row}.json", content + b"\n")
        if record.finished:
            validator("row").validate(json.loads(content))

    def write_summary(self, records: Iterable[RowRecord]) -> None:
        self.write_json(SUMMARY, [SummaryLine.of(record) for record in records])

    def read_record(self, row: str) -> RowRecord | None:
        file = self.path / f"{row}.json"
        return RowRecord.model_validate_json(file.read_bytes()) if file.exists() else None

    def file(self, name: str | Path | None) -> Path | None:
        """Return a file of this folder. A name or link that leads outside is not ours to read."""
        try:
            resolved = (self.path / (name or "")).resolve()
            return resolved if resolved.is_relative_to(self._home) and resolved.is_file() else None
        except (OSError, RuntimeError, ValueError):  # too long, a loop of links, a NUL
            return None

    def relative(self, file: Path) -> str:
        return file.relative_to(self._home).as_posix()

    def stored(self, file: Path) -> StoredFile | None:
        if (own := self.file(file.absolute())) is None:
            return None
        with own.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        return StoredFile(path=self.relative(own), sha256=digest)

"""``tiger-setup``, the builder: it runs on the host and reads installers without running them."""

import hashlib
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from ... import unreadable
from ...errors import InputError
from .contents import Contents, Document, Selection

_TIMEOUT_SECONDS = 300


class _Problem(Document):
    code: str
    message: str


class _Verification(Document):
    problems: list[_Problem]


class _Verified(Document):
    verification: _Verification


@dataclass(frozen=True)
class Builder:
    path: Path

    @property
    def is_script(self) -> bool:
        return self.path.suffix == ".py"

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        interpreter = [sys.executable] if self.is_script else []
        try:
            return subprocess.run(
                [*interpreter, self.path.absolute(), *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(
                f"The builder {self.path} did not run: {error}. "
                "Give --lab-builder a tiger-setup that runs on this computer."
            ) from None


@dataclass(frozen=True)
class Release:
    """One installer, and what its builder says of it."""

    path: Path
    builder: Builder

    @cached_property
    def contents(self) -> Contents:
        inspection = self._inspect()
        try:
            contents = Contents.model_validate_json(inspection)
        except ValidationError as error:
            kept = unreadable.keep("inspection.json", inspection.encode())
            why = unreadable.described(error, "`inspect --json` prints its schema 1", kept)
            raise InputError(
                f"{self.builder.path} gave an unreadable inspection of {self.path}: {why} "
                "Give --lab-builder the tiger-setup that built it."
            ) from None
        if contents.role != "installer":
            raise InputError(f"{self.path} is an {contents.role}. Give the product's Setup.exe.")
        return contents

    @property
    def version(self) -> str:
        return self.contents.package.version

    def digests(self, options: Selection | None = None) -> dict[str, str]:
        """Return the SHA-256 of each file that these options install, by path below the root."""
        files = self.contents.selected(options).files
        return {file.windows_path: self._entry_digests[file.entry] for file in files}

    def read(self, entry: str) -> bytes:
        """Return a shipped file: ``release.read("help/Help.md")``."""
        with self._payload() as payload:
            return payload.read(entry)

    def refuse_stale(self) -> list[str]:
        """Compare its engine and loader with the builder's. Return what could not be compared."""
        engine = self.contents.package.engine
        # The stand-in's builder has no binaries of its own; it leaves them beside its output.
        folder = (self.path if self.builder.is_script else self.builder.path).parent
        uncompared = []
        for part, name, embedded in (
            ("engine", "tigersetup-setup.exe", engine.engine_sha256.lower()),
            ("loader", "tigersetup-loader.exe", engine.loader_sha256.lower()),
        ):
            file = folder / name
            if not embedded or not file.is_file():
                why = f"there is no {name} to compare with" if embedded else "it states no hash"
                uncompared.append(f"whether the installer's {part} is current, since {why}")
            elif (built := hashlib.sha256(file.read_bytes()).hexdigest()) != embedded:
                raise InputError(
                    f"{self.path} carries a stale {part}: its SHA-256 is {embedded}, and that of "
                    f"{file} is {built}. Build the installer again, after the engine; or give "
                    "--lab-builder the tiger-setup that built it."
                )
        return uncompared

    @cached_property
    def _entry_digests(self) -> dict[str, str]:
        with self._payload() as payload:
            return {n: hashlib.sha256(payload.read(n)).hexdigest() for n in payload.namelist()}

    @contextmanager
    def _payload(self) -> Iterator[zipfile.ZipFile]:
        with TemporaryDirectory() as folder:
            self._inspect("--output-zip", export := Path(folder, "payload.zip"))
            with zipfile.ZipFile(export) as payload:
                yield payload

    def _inspect(self, *switches: str | Path) -> str:
        done = self.builder.run("inspect", self.path, "--json", *switches)
        if done.returncode == 0:
            return done.stdout
        try:
            problems = _Verified.model_validate_json(done.stdout).verification.problems
            cause = "; ".join(f"{problem.code}: {problem.message}" for problem in problems[:3])
        except ValidationError:
            cause = done.stderr.strip()[-500:]
        raise InputError(
            f"{self.builder.path} does not accept {self.path} (exit code {done.returncode}): "
            f"{cause}. Build the installer again, or give --lab-builder the one that built it."
        )

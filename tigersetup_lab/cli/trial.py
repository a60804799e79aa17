"""One install outside a run, for the commands that only look: ``inspect`` and ``shell``."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..checks.core import under
from ..errors import InputError, LabError
from ..evidence.base import EvidenceMissing
from ..evidence.registry import Scope
from ..lifecycle.attempts import Attempt, References
from ..lifecycle.steps import Lifecycle
from ..plugin import hooks, options
from ..results.folder import RunFolder
from ..results.masking import Secrets
from ..results.record import PLAIN_ROW, RowRecord
from ..results.text import plain
from ..running.choose_lab import choose_lab
from ..running.choose_package import Packages
from ..running.lab_checks import wanted_internet
from ..running.plan import Declaration
from ..running.row import Row, RowEnded
from ..running.secret_arguments import learn_arguments, learn_package, words_of
from ..running.sessions import Sessions

_OPTIONS = ("lab", "matrix", "argument", "prerequisite", "switch", "secret")


class Trial:
    """Reads the installer and the options that say how to install it."""

    def __init__(self, parser: argparse.ArgumentParser, arguments: list[str]) -> None:
        parser.add_argument("file", type=Path, metavar="INSTALLER")
        parser.add_argument(
            "--scope", choices=("machine", "user"), help="install for all users, or for one"
        )
        self._plugins = hooks.installed()
        settings, self.given = options.parse_settings(parser, arguments, self._plugins, *_OPTIONS)
        self._settings = replace(settings, installer=self.given.file.expanduser().absolute())
        self.secrets = Secrets()
        for secret in settings.secret:
            self.secrets.add(secret)
        for command in settings.prerequisite:
            learn_arguments(self.secrets, words_of(command))
        technologies = hooks.gathered(self._plugins.pytest_tigersetup_technologies)
        try:
            self.package = Packages(self._settings, self.announce, technologies).for_row(())
        except InputError as error:
            raise InputError(self.secrets.text(str(error))) from None
        learn_package(self.secrets, self.package)
        self._scope: Scope | None = self.given.scope
        if self._scope and self._scope not in self.package.installer.technology.scopes:
            raise InputError(
                f"No switch is known that gives this installer the scope {self._scope}. "
                f"Name one with --lab-switch {self._scope}=SWITCH."
            )

    def shown(self, text: str) -> str:
        return plain(self.secrets.text(text))

    def announce(self, message: str) -> None:
        print(self.shown(message), file=sys.stderr, flush=True)

    @contextmanager
    def machine(self) -> Iterator[Lifecycle]:
        """Yield the steps on a machine, which goes afterwards together with its records."""
        kind = choose_lab(hooks.gathered(self._plugins.pytest_tigersetup_labs), self._settings)
        declared = Declaration(PLAIN_ROW, "lifecycle", kind.baselines[0])
        with ExitStack() as held:
            place = held.enter_context(TemporaryDirectory(prefix="tigersetup-trial-"))
            lab = held.enter_context(closing(kind.open(self._settings, self.announce)))
            name = f"tigersetup-trial-{os.urandom(3).hex()}"
            sessions = held.enter_context(closing(Sessions(lab, name, self.announce)))
            record = declared.record(lab, self.package)
            record.skip = declared.obstacle(lab, self.package)
            folder = RunFolder(Path(place), self.secrets)
            row = Row(record, folder, sessions, technology=self.package.installer.technology)
            yield Lifecycle(row, self.package, References())

    def install(self, lifecycle: Lifecycle) -> Attempt:
        """Run the installer, and note how it ended. Raise `LabError` if it could not be run."""
        row = lifecycle.row
        self.announce(
            f"installing {self.package.installer.path.name} on {row.record.lab.description}"
        )
        try:
            attempt = lifecycle.attempt("install", scope=self._scope)
        except (RowEnded, EvidenceMissing):
            raise LabError(self.shown(f"It was not installed: {obstacle(row.record)}")) from None
        row.add(
            lifecycle.observer.ending(attempt), under("install", wanted_internet(attempt.command))
        )
        return attempt


def obstacle(record: RowRecord) -> str:
    """Say what ended a row."""
    failures = [check.message for check in record.checks if check.status == "FAIL"]
    return (
        f"{record.skip.reason}." if record.skip else "".join(failures[-1:]) or "no evidence came."
    )


def problems(record: RowRecord, start: int = 0) -> list[str]:
    """Return what the checks from `start` on have found, each as a sentence."""
    return [check.message for check in record.checks[start:] if check.status != "PASS"]

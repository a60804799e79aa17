"""The installed program at work: started from its shortcuts, and running during maintenance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..checks import conduct, imports, in_use, starting
from ..checks.core import Check, listed, worst
from ..checks.excuses import fatal
from ..evidence.base import collected
from ..evidence.binaries import ReadBinaries
from ..evidence.commands import Command, Reply, Run, Until
from ..evidence.files import Shortcut
from ..evidence.installation import Installation
from ..evidence.paths import fold, inside, leaf, parent
from ..evidence.programs import FindProgram, Program, ReadProgram, StartProgram, StopProgram
from ..installers.installer import Installer
from .attempts import Attempt
from .files import supplies_of
from .steps import Lifecycle

_STARTED_AT_MOST = 8
# A program holds its files from its first moment, so it need not have come up in full.
_BRIEFLY = Until(window_seconds=0.5, seconds=5, leave_running=True)
_PAST_A_REPLY = Until(window_seconds=3, seconds=15, leave_running=True)
_EXITS_AT_ONCE = "the program does not stay running"
_LEAST_PATIENCE_SECONDS, _TIMES_A_PLAIN_INSTALL = 90, 10


@dataclass(frozen=True)
class Entrance:
    """A shortcut, and the program that it leads to."""

    link: Shortcut
    program: Program
    home: str
    """Where the product's processes run from."""

    def start(self, name: str) -> StartProgram:
        return StartProgram(
            name=name,
            executable=self.program.path,
            verbatim=self.link.arguments or "",
            working_directory=self.link.working_directory or parent(self.program.path),
        )


class Product:
    """Steps with the program that an install's shortcuts lead to.

    Making one skips the row if there is no such shortcut, and may start over.
    """

    def __init__(self, lifecycle: Lifecycle) -> None:
        self._lifecycle, self._row = lifecycle, lifecycle.row
        self._fresh = lifecycle.reference()
        if any(link.target is None and not link.url for link in self._fresh.shortcuts):
            self._row.untested("starting the shortcuts that name no file, such as advertised ones")
        if not starting.shortcuts_to_start(self._fresh):
            self._row.skip("no shortcut leads to an installed program")

    def start_each(self, install: Attempt) -> None:
        """Start what each shortcut leads to, and check that it shows a window or exits cleanly."""
        installed, brief = install.installation, []
        entrances = self._entrances(installed)
        if rest := entrances[_STARTED_AT_MOST:]:
            self._row.untested(f"starting {listed(leaf(each.link.path) for each in rest)}")
        for number, entrance in enumerate(entrances[:_STARTED_AT_MOST], 1):
            start = entrance.start(f"start-{number}")
            outcome, responds = self._try(entrance, start)
            brief.append(
                outcome.end == "exited" and outcome.exit_code == 0 and not outcome.launched
            )
            box = outcome.window
            # Only what follows a message tells a greeting from an apology.
            if (
                box
                and box.buttons
                and box.is_message
                and (len(box.buttons) == 1 or starting.complains(box))
            ):
                reply = Reply(text=box.text, press=box.buttons[-1])
                again = start.but(name=f"{start.name}-again", replies=[reply], until=_PAST_A_REPLY)
                outcome, responds = self._try(entrance, again)
            check = starting.started(entrance.program, outcome, responds, installed)
            self._row.add(self._named(check, install) if check.rule == "program.library" else check)
        if all(brief):
            self._lifecycle.references.never_running = _EXITS_AT_ONCE

    def _named(self, unloaded: Check, install: Attempt) -> list[Check]:
        """Tell a program that Windows could not load by the libraries that it lacks."""
        installed, read = install.installation, ReadBinaries.among(install.installation.written)
        binaries = self._row.job("imports", read)[read]
        supplies = supplies_of(self._lifecycle.package, fatal(install.command.lacked))
        missing = imports.programs_load("import.missing", binaries, installed, supplies)
        if worst(missing) != "PASS":
            return missing
        if installed.quirks.lacks_system_programs:
            why = "the product's imports are whole, and the lab lacks some of Windows' libraries"
            return [starting.not_proved(why, unloaded, unloaded.subject or "")]
        return [unloaded]

    def not_elevated_by(self, install: Attempt) -> list[Check]:
        """Check with whose rights a silent install has started the program, if it has."""
        lifecycle, command, installed = self._lifecycle, install.command, install.installation
        launched = [launch for launch in command.launched if launch.exit_code is None]
        if not always_elevates(lifecycle.package.installer):
            log = lifecycle.observer.logs[command.name] if installed.scope == "machine" else []
            chosen = conduct.run_with_setups_rights(log)
            launched = [launch for launch in launched if fold(launch.path) in chosen]
        if not launched:
            return []
        programs = ordinary_programs(lifecycle, installed)
        return conduct.rights_kept(
            "program.elevated", launched, command.lacked, programs, installed
        )

    def uninstall_while_running(self) -> None:
        """Install, start the program and uninstall."""
        lifecycle = self._lifecycle
        self._skip_if_never_running()
        installed = lifecycle.install()
        files = in_use.payload(installed, lifecycle.incidental(installed))

        def left_by(removal: Attempt) -> list[str]:
            untouched = in_use.alike(files, installed, removal.start)
            return [path for path in untouched if removal.installation.exists(path)]

        def plainly() -> Attempt:
            return lifecycle.remove(lifecycle.install("plain-install"), "plain-uninstall")

        command = lifecycle.uninstall_command(installed, "uninstall")
        self._while_running("uninstaller", command, installed, left_by, plainly)

    def upgrade_while_running(self) -> None:
        """Install the older version, start its program and upgrade."""
        lifecycle, fresh = self._lifecycle, self._fresh
        self._skip_if_never_running()
        old = lifecycle.install_previous()
        files = in_use.payload(fresh, lifecycle.incidental(fresh))

        def left_by(upgrade: Attempt) -> list[str]:
            return in_use.not_upgraded(files, upgrade.start, fresh, upgrade.installation)

        def plainly() -> Attempt:
            return lifecycle.attempt("plain-upgrade", over=lifecycle.install_previous())

        command = lifecycle.package.install(name="upgrade")
        self._while_running("installer", command, old, left_by, plainly)

    def _while_running(
        self,
        role: str,
        command: Run,
        installed: Installation,
        left_by: Callable[[Attempt], list[str]],
        plainly: Callable[[], Attempt],
    ) -> None:
        """Judge only what goes otherwise than it does `plainly`, with no program running."""
        lifecycle, job = self._lifecycle, command.name
        subject = installed.folders.portable(self._keep_running(installed))
        usual = lifecycle.observer.usual_seconds
        patience = max(_LEAST_PATIENCE_SECONDS, _TIMES_A_PLAIN_INSTALL * usual)
        command = command.but(timeout_seconds=min(command.timeout_seconds, patience))
        attempt = lifecycle.observer.observe(role, command, (), installed)
        outcome = attempt.command
        self._row.show_changes(job, attempt.changes)
        if not attempt.finished:
            checks = [c for c in lifecycle.observer.ending(attempt) if c.status == "FAIL"]
        elif lifecycle.observer.failed(outcome):
            files = in_use.payload(installed, lifecycle.incidental(installed))
            states = (attempt.start, attempt.installation)
            there = [path for path in files if attempt.start.exists(path)]
            whole = in_use.refused_whole("running.whole", outcome, job, there, states, subject)
            checks = [whole.under(job)]
        else:
            if undone := left_by(attempt):
                regardless = set(left_by(plainly()))
                undone = [path for path in undone if path not in regardless]
            checks = [in_use.done_in_full(f"running.{job}", outcome, job, undone, subject)]
        self._row.add(in_use.as_far_as_proved(checks, outcome, lifecycle.successes, installed))

    def _keep_running(self, installed: Installation) -> str:
        """Return a program that now runs, or else skip the row."""
        failures: list[Check] = []
        for entrance in self._entrances(installed)[:_STARTED_AT_MOST]:
            start = entrance.start("start").but(until=_BRIEFLY)
            found = FindProgram(path=entrance.home)
            seen = self._row.job("start", start, found)
            if running := collected(seen[found]).running:
                path = entrance.program.path
                return path if fold(path) in map(fold, running) else running[0]
            failures += [
                starting.started(entrance.program, collected(seen[start]), True, installed)
            ]
        if any(check.about == "lab" for check in failures):
            self._row.skip("the lab cannot run the program", lacking="lab")
        if worst(failures) == "FAIL":
            self._row.skip("the program does not start")
        self._row.skip(_EXITS_AT_ONCE)

    def _skip_if_never_running(self) -> None:
        if reason := self._lifecycle.references.never_running:
            self._row.skip(reason)

    def _try(self, entrance: Entrance, start: StartProgram) -> tuple[Command, bool]:
        found = FindProgram(path=entrance.home)
        seen = self._row.job(start.name, start, found, StopProgram(path=entrance.home))
        return collected(seen[start]), collected(seen[found]).responds

    def _entrances(self, installed: Installation) -> list[Entrance]:
        if not (entrances := [*_entrances(self._lifecycle, installed)]):
            targets = (leaf(link.target or "") for link in starting.shortcuts_to_start(installed))
            reason = f"what the shortcuts lead to is no Windows program: {listed(targets)}"
            if self._lifecycle.references.previous is not installed:
                self._lifecycle.references.never_running = reason
            self._row.skip(reason)
        return entrances


def _entrances(lifecycle: Lifecycle, installed: Installation) -> Iterator[Entrance]:
    links = starting.shortcuts_to_start(installed)
    if not links:
        return
    headers = [ReadProgram(path=link.target or "") for link in links]
    seen = lifecycle.row.job("programs", *headers)
    root, system = installed.root, installed.folders.paths["SYSTEMROOT"]
    for link, header in zip(links, headers, strict=True):
        if (program := collected(seen[header])).interface:
            own = root and inside(program.path, root) and not inside(system, root)
            yield Entrance(link, program, root if root and own else program.path)


def always_elevates(installer: Installer) -> bool:
    """Whether it never has the user's own rights.

    The lab starts every installer elevated. One that would have elevated itself hands its rights
    on here, although at a user's desk it would start a program from its first, ordinary process.
    """
    by_manifest = installer.execution_level not in (None, "asInvoker")
    return by_manifest and not installer.technology.is_windows_installer


def ordinary_programs(lifecycle: Lifecycle, installed: Installation) -> list[str]:
    """Return the shortcuts' programs that a user would run without elevation."""
    programs = (entrance.program for entrance in _entrances(lifecycle, installed))
    return [program.path for program in programs if not program.wants_administrator]

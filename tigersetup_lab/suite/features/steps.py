"""A chain of changes to one installation, with the same evidence read after each.

The chain keeps the selection that the engine should have recorded. Every expectation follows from
that selection and from the package, so a row states only what it does and how that must end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...checks import tigersetup
from ...checks.core import Check
from ...checks.tigersetup import no_folder, no_installation, shipped_files, verifies
from ...evidence.base import Missing, Observed, Probe
from ...evidence.commands import Command, Run, RunAs
from ...evidence.files import Inventory, ReadFile, RemoveFile, WriteFile
from ...evidence.paths import leaf
from ...evidence.registry import VARIABLES, DeleteValue, Scope, WriteValue
from ...guest.context import HOME
from ...installers.tigersetup.contents import Action, Selection
from ...installers.tigersetup.package import TigerSetup, log_of
from ...running.row import Row, Step
from ..common.batch import Batch, Part
from . import action_checks
from .resource_checks import Survey, follow_selection, none_yet, resolves
from .resource_probes import RemoveFirewallRules, ResolveName
from .resources import APP_PATHS, dotted, resources

_ELSEWHERE = r"C:\Elsewhere"
# Its file has another name, so that nothing but its App Paths entry can lead there.
_CONTROL, _DECOY = "tigersetup-lab-control.exe", rf"{HOME}\work\not-a-program.exe"


@dataclass(frozen=True)
class Ending:
    exit_code: int = 0
    code: str | None = None
    outcome: str | None = None


INSTALLED, UNCHANGED = Ending(0, "ok", "installed"), Ending(0, "already_installed")


@dataclass
class Transition(Part):
    command: Run
    log: ReadFile
    actions: list[Action]
    """Those that it must run."""


class Features:
    def __init__(self, row: Row, package: TigerSetup, scope: Scope, run_as: RunAs) -> None:
        contents = package.contents
        sources = {d.acquisition and d.acquisition.source for d in contents.dependencies}
        if sources != {"embedded"} or not contents.options:
            row.skip("the package lacks options, or has a dependency that is not embedded")
        if any(verb.extensions for verb in contents.context_menu_verbs):
            row.untested("the verbs that are limited to some file types")
        if any(each.detect.kind != "directory-version" for each in contents.dependencies):
            row.untested("the presence of dependencies that are not detected by a folder")
        self.package, self.scope, self.run_as = package, scope, run_as
        self.site = package.site(scope)
        self._row, self._batch = row, Batch(row)
        self._selection: Selection | None = None
        self._previous = True
        self._cached_version: str | None = None
        self._before = Survey(
            self.site, [*self._survey(True).resources, *self._survey(False).resources]
        )
        # An elevated process ignores per-user App Paths.
        asks_shell = scope == "machine" or run_as == "interactiveUser"
        self._control = self._resolve(_CONTROL) if asks_shell else None
        if not package.matrix.actions:
            row.untested("what the actions write, since lab-matrix.json has no actions")

    def seed(self) -> None:
        """Give each variable another value, which must come back; then look at the machine."""
        seeds: list[Probe] = [
            WriteValue(key=VARIABLES[self.scope], value=variable.name, data=_ELSEWHERE)
            for variable in self.package.contents.environment_variables
        ]
        if self._control:
            key = rf"{self.site.software}\{APP_PATHS}\{self._control.name}"
            decoy = WriteFile(path=_DECOY, text="Not a program.")
            seeds += [decoy, WriteValue(key=key, value="", data=_DECOY), self._control]
        part = self._batch.part("seed", *seeds, *self._before)
        part.expect(lambda seen: none_yet("clean", seen, self._before))

    def install(
        self,
        name: str,
        operation: str | None,
        options: Selection | None = None,
        *,
        ends: Ending = INSTALLED,
        faults: Sequence[str] = (),
        failing: Action | None = None,
    ) -> Transition:
        """Run the older installer for an ``install``, else the newer. None is no operation."""
        previous = operation == "install"
        contents = self.package.release(previous).contents
        known = contents.selection()
        recorded, options = (
            {option: value for option, value in (stated or {}).items() if option in known}
            for stated in (self._selection, options)
        )
        if operation == "reinstall" and not options:
            # With no option named, a run of the same version would do nothing.
            options = recorded
        command = self.package.install(
            self.scope,
            previous=previous,
            name=name,
            options=options,
            faults=faults,
            run_as=self.run_as,
        )
        tried = contents.selection(recorded, options)
        if ends.exit_code == 0:
            self._selection, self._previous = tried, previous
        return self._change(command, operation, ends, tried, previous, failing)

    def repair(self, *first: Probe) -> Transition:
        command = self.package.repair(self.scope, run_as=self.run_as)
        change = self._change(command, "repair", Ending(0, "ok"), self._selection)
        change.probes[:0] = first
        return change

    def uninstall(self) -> Transition:
        command = self.package.uninstall(self.scope, run_as=self.run_as)
        recorded, self._selection = self._selection, None
        return self._change(command, "uninstall", Ending(0, None, "uninstalled"), recorded)

    def damage(self) -> dict[str, Probe]:
        """Return ways to destroy what is owned, by the finding that verify must give for each."""
        owned, site = self.package.contents.selected(self._selection), self.site
        damage: dict[str, Probe] = {}
        for variable in owned.environment_variables[:1]:
            loss = DeleteValue(key=VARIABLES[self.scope], value=variable.name)
            damage["environment_variable_missing"] = loss
        for protocol in owned.url_protocols[:1]:
            command = rf"{site.software}\Classes\{protocol.scheme}\shell\open\command"
            damage["registry_value_missing"] = DeleteValue(key=command, value="")
        for rule in owned.firewall_rules[:1]:
            damage["firewall_rule_missing"] = RemoveFirewallRules(name=rule.name)
        links = sorted(owned.shortcuts, key=lambda link: link.kind != "url")
        if file := next(filter(None, map(site.link, links)), None):
            damage["shortcut_missing"] = RemoveFile(path=file)
        return damage

    def run(self) -> None:
        self._batch.run()

    def _survey(self, previous: bool) -> Survey:
        release = self.package.release(previous)
        site = self.package.site(self.scope, previous=previous)
        return Survey(site, resources(release, site, elevated=self.run_as != "interactiveUser"))

    def _resolve(self, program: str) -> ResolveName:
        return ResolveName(name=leaf(program), run_as=self.run_as)

    def _change(
        self,
        command: Run,
        operation: str | None,
        ends: Ending,
        tried: Selection | None,
        previous: bool = False,
        failing: Action | None = None,
    ) -> Transition:
        release = self.package.release(previous)
        due = release.contents.selected(tried).actions_on(operation)
        if failing:
            due = due[: due.index(failing) + 1]
        change = Transition(command.name, [command], [], command, log_of(command), due)
        self._batch.add(change)
        change.expect(lambda seen: _ended(seen[command], command.name, ends))
        ran = [(action.name, "failed" if action == failing else "completed") for action in due]
        change.expect(lambda seen: action_checks.actions_ran("actions.run", seen[command], ran))
        if operation:
            change.probes.append(change.log)
            code = f"transaction.{operation}"
            change.expect(lambda seen: tigersetup.transaction_kind(code, seen[command], operation))
        if operation and due:
            change.expect(
                lambda seen: action_checks.actions_told(
                    "actions.operation", seen[command], operation
                )
            )
        self._read_effects(change, dict(ran), release.version)
        self._read_installation(change)
        self._read_resources(change)
        return change

    def _read_effects(self, change: Transition, ran: dict[str, str], version: str) -> None:
        """What an action should write is removed first: an earlier run's would pass for it."""
        if not (effects := self.package.matrix.actions):
            return

        def watch(path: str, *, anew: bool = True) -> ReadFile:
            change.probes[:0] = [RemoveFile(path=path, missing_ok=True)] * anew
            change.probes.append(file := ReadFile(path=path))
            return file

        markers = {action: watch(path) for action, path in effects.markers.items()}
        change.expect(lambda seen: _markers(seen, markers, ran))
        if effects.record:
            record, count = watch(effects.record), list(ran.values()).count("completed")
            change.expect(
                lambda seen: action_checks.recorded_runs("actions.record", seen[record], count)
            )
        if cache := effects.cache:
            if cache.built_by in ran:
                self._cached_version = version
            file = watch(cache.path, anew=cache.built_by in ran)
            line = cache.first_line.replace("{version}", self._cached_version or version)
            change.expect(
                (lambda seen: action_checks.file_exists("actions.cache.absent", seen[file], False))
                if self._selection is None
                else (
                    lambda seen: action_checks.starts_with_line("actions.cache", seen[file], line)
                )
            )

    def _read_installation(self, change: Transition) -> None:
        selection, release = self._selection, self.package.release(self._previous)
        other = self.package.release(not self._previous)
        state = self.package.state(
            self.scope, previous=self._previous, run_as=self.run_as, suffix=f"-{change.name}"
        )
        programs = Inventory(path=self.site.state, hashes=True)
        wanted = release.contents.selected(selection)
        detected = (dependency.detect for dependency in wanted.dependencies)
        kept = [Inventory(path=rule.path) for rule in detected if rule.kind == "directory-version"]
        change.probes += [state.verify, state.inspect, state.root, programs, *kept]

        def removed(seen: Step) -> Iterator[Check]:
            yield verifies("verify.absent", seen[state.verify], "not_installed")
            yield no_installation("inspect.absent", seen[state.inspect])
            yield no_folder("root.removed", seen[state.root])
            yield no_folder("state.removed", seen[programs])
            yield from (action_checks.has_files("prereq.kept", seen[folder]) for folder in kept)

        def installed(seen: Step) -> Iterator[Check]:
            inspect = seen[state.inspect]
            yield verifies("verify.ok", seen[state.verify])
            yield tigersetup.installed_version("inspect.version", inspect, [release.version])
            yield tigersetup.transaction_closed("inspect.transaction", inspect)
            for option, value in (selection or {}).items():
                yield tigersetup.option_recorded(f"option.{option}", inspect, option, value)
            retired = [f.windows_path for each in (release, other) for f in each.contents.files]
            yield from shipped_files("files", seen[state.root], release.digests(selection), retired)
            yield from (action_checks.has_files("prereq.present", seen[folder]) for folder in kept)
            for action in wanted.actions_on("uninstall"):
                if action.packaged:
                    code = f"actions.stored.{action.name}"
                    yield action_checks.stored(code, seen[programs], action.packaged)

        change.expect(removed if selection is None else installed)

    def _read_resources(self, change: Transition) -> None:
        selection, survey, control = self._selection, self._survey(self._previous), self._control
        change.probes += survey
        change.expect(lambda seen: follow_selection(seen, survey, self._before, selection))
        if control is None:
            return
        code = "removed.apppaths.resolves" if selection is None else "apppaths.resolves"
        asked = [
            (entry, self._resolve(entry.executable)) for entry in survey.site.contents.app_paths
        ]
        change.probes += [probe for _, probe in asked]

        def resolved(seen: Step) -> Iterator[Check]:
            for entry, probe in asked:
                wanted = selection is not None and entry.wanted(selection)
                yield resolves(
                    code, seen[probe], seen[control], entry.executable if wanted else None
                )

        change.expect(resolved)


def _ended(command: Observed[Command], name: str, ends: Ending) -> Check:
    code = f"{name}.ran" if isinstance(command, Missing) else f"{name}.exit"
    return tigersetup.reports(code, command, **vars(ends))


def _markers(seen: Step, markers: dict[str, ReadFile], ran: dict[str, str]) -> Iterator[Check]:
    for action, file in markers.items():
        code = f"actions.{'marker' if action in ran else 'nomarker'}"
        name = dotted(leaf(file.path))
        yield action_checks.file_exists(f"{code}.{name}", seen[file], action in ran)

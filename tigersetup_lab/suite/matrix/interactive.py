"""The wizard phases of an installer scenario, and the job in which a wizard acquires runtimes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...checks import wizard
from ...evidence.base import Probe
from ...evidence.registry import Scope
from ...evidence.wizard import AnswerPages, EndWizard, StartWizard
from ...installers.package import Package
from ...installers.tigersetup.contents import Selection
from ...installers.tigersetup.package import TigerSetup
from ...installers.wizards import start_wizard
from ...installers.wording import Wording
from ...labs.contract import Conditions
from ...labs.scenarios import specifications as spec
from ...lifecycle.steps import Lifecycle
from ...running.row import Step
from ..common.runtime_checks import still_there
from ..common.runtimes import Runtimes

_INSTALL_PAGES, _UNINSTALL_PAGES = 12, 6
_INSTALL_SECONDS = 1200


@dataclass(frozen=True)
class Script:
    """What a person does in a package's wizard, for one scope and language."""

    package: Package
    scope: Scope
    language: str
    clear_path: bool = False

    @property
    def options(self) -> Selection:
        """The options that the answers change."""
        package = self.package
        offered = package.contents.options if isinstance(package, TigerSetup) else []
        return {
            o.name: False for o in offered if self.clear_path and o.kind == "path" and o.default
        }

    @property
    def _words(self) -> Wording:
        if not (words := self.package.installer.technology.wizard_words.get(self.language)):
            raise LookupError(f"the wizard's {self.language} words are unknown")
        return words

    @property
    def _scope_switches(self) -> Sequence[str]:
        technology = self.package.installer.technology
        return () if technology.wizard_asks_scope else technology.scopes[self.scope]

    def _install(self, *, again: bool = False) -> spec.Wizard:
        words = self._words
        preferred = (
            words.all_users if self.scope == "machine" else "",
            # An upgrade remembers the cleared box, and a click would tick it again.
            words.path if self.options and not again else "",
            words.accept,
            words.launch,
        )
        return spec.Wizard(
            window_title_pattern=words.title(self.package.name),
            advance_buttons=[f"^{label}$" for label in words.advance],
            prefer_controls=[*filter(None, preferred)],
            max_steps=_INSTALL_PAGES,
        )

    def phases(self, *, upgrade: bool) -> spec.InteractivePhases:
        install, package = self._install(), self.package
        return spec.InteractivePhases(
            arguments=[
                *package.installer.technology.language_arguments(self.language),
                *self._scope_switches,
                *package.matrix.installer.arguments,
            ],
            install=install,
            # Without the same choice of scope, the upgrade would install a second copy.
            upgrade=self._install(again=True) if upgrade else None,
            uninstall=spec.Wizard(
                window_title_pattern=self._words.title(package.name, "uninstall"),
                advance_buttons=install.advance_buttons,
                prefer_controls=[],
                max_steps=_UNINSTALL_PAGES,
            ),
        )

    def probes(self) -> tuple[StartWizard, AnswerPages]:
        """Return the install phase as probes of a plain job."""
        switches, elevated = self._scope_switches, self.scope == "machine"
        start = start_wizard(self.package, *switches, language=self.language, elevated=elevated)
        return start, self._install().probe(_INSTALL_SECONDS)


def acquire_by_wizard(
    lifecycle: Lifecycle,
    runtimes: Runtimes,
    conditions: Conditions,
    start: StartWizard,
    walk: AnswerPages,
    *readings: Probe,
) -> Step:
    """Run the job ``wizard`` on the row's premise, and check that the missing runtimes arrived."""
    row, package = lifecycle.row, lifecycle.package
    end = EndWizard()
    wanted = [runtime for runtime in runtimes.detections() if runtime.name in runtimes.missing]
    seen = runtimes.job("wizard", start, walk, end, *wanted, *readings, conditions=conditions)
    if not row.add(
        wizard.completed("pages", seen[walk], package.installer.technology.least_pages),
        wizard.unobstructed("unobstructed", seen[walk]),
        under="wizard",
    ):
        row.end()
    declared = package.contents.dependencies if isinstance(package, TigerSetup) else []
    names = [each.display_name or each.id for each in declared if each.id in runtimes.missing]
    row.add(
        wizard.closed("exit", seen[end], lifecycle.successes),
        [still_there("dependency.acquired", seen[runtime]) for runtime in wanted],
        [wizard.announced("dependency.progress", seen[walk], name) for name in names],
        under="wizard",
    )
    return seen

"""Options, the resources that they gate, an embedded prerequisite and custom actions.

After every step the same evidence is read, and each resource must follow the selection. An option
is known by what it gates, never by its name.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import pytest

from tigersetup_lab import WIN10, Capability, Check, Row, Scope, Step, Trait, case
from tigersetup_lab.checks.tigersetup import has_finding, log_has, log_lacks, verifies
from tigersetup_lab.evidence.commands import RunAs
from tigersetup_lab.installers.tigersetup.contents import Gated, Selection
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.suite.features import action_checks
from tigersetup_lab.suite.features.steps import UNCHANGED, Ending, Features, Transition
from tigersetup_lab.suite.traits import SuiteTrait

NEEDS = (SuiteTrait.OPTIONAL_RESOURCES, Trait.PREVIOUS, Capability.FIREWALL)
AS_USER = (*NEEDS, Trait.USER_SCOPE)
FAIL_BEFORE_COMMIT = ["before_commit:fail"]


class Gates:
    """The package's optional things by their kind, and the options that switch them."""

    def __init__(self, package: TigerSetup) -> None:
        self._contents = contents = package.contents
        self.path, self.firewall = contents.path_entries, contents.firewall_rules
        self.association, self.protocol = contents.file_associations, contents.url_protocols
        self.verbs, self.variables = contents.context_menu_verbs, contents.environment_variables
        on_path = contents.favouring(self.path)
        self.extras = [f for f in contents.files if f.when and f.when.option not in on_path]
        self.startup, self.send_to, self.desktop = (
            [link for link in contents.shortcuts if link.location == location]
            for location in ("startup", "send-to", "desktop")
        )
        self.preflight, self.failing = (
            [action for action in contents.actions if action.when and action.phase == phase]
            for phase in ("pre-install", "post-install")
        )

    def switch(self, on: Iterable[Gated] = (), off: Iterable[Gated] = ()) -> Selection:
        return self._contents.favouring(on) | self._contents.favouring(off, wanted=False)


@pytest.mark.lab_row(id="lifecycle-user", needs=AS_USER)
def test_lifecycle(row: Row, package: TigerSetup) -> None:
    """Resources follow the options through upgrade, change, rollback, repair and uninstall."""
    steps, its = Features(row, package, "user", "job"), Gates(package)
    change = its.switch(
        on=chain(its.extras, its.send_to, its.path),
        off=chain(its.startup, its.association, its.firewall),
    )
    change_back = its.switch(on=chain(its.firewall, its.startup), off=chain(its.extras, its.path))
    the_rest = [*its.protocol, *its.verbs, *its.variables]

    install(steps, its.switch(on=its.preflight))
    roll_back(steps, "failed-upgrade", "upgrade", change)
    upgrade(steps)
    steps.install("change", "reinstall", change)
    roll_back(steps, "failed-change", "reinstall", change_back)
    if its.failing:
        fail_an_action(steps, its)
    else:
        row.untested("a failing action, since no post-install action is optional")
    steps.install("commit-change", "reinstall", change_back)
    steps.install("reinstall", None, ends=UNCHANGED)
    damage_and_repair(steps)
    steps.install("change-rest", "reinstall", its.switch(on=its.desktop, off=the_rest))
    # An uninstall proves the removal only of what is there.
    everything = chain(the_rest, its.association, its.extras, its.path)
    steps.install("everything", "reinstall", its.switch(on=everything))
    uninstall(steps)
    steps.run()


@pytest.mark.parametrize(
    ("scope", "run_as"),
    [
        case("standard-user", "user", "interactiveUser", needs=AS_USER),
        case("machine", "machine", "job", needs=[*NEEDS, Trait.MACHINE_SCOPE]),
        case("win10", "user", "job", needs=AS_USER, baseline=WIN10),
    ],
)
def test_short_lifecycle(row: Row, package: TigerSetup, scope: Scope, run_as: RunAs) -> None:
    """Resources come with the install, stay through the upgrade and go with the uninstall."""
    steps, its = Features(row, package, scope, run_as), Gates(package)
    if scope == "machine" and its.send_to:
        install(steps, its.switch(on=its.send_to), "shortcut_location_unavailable")
    elif run_as == "interactiveUser":
        install(steps, {}, "firewall_rule_skipped_unelevated")
    else:
        install(steps, {})
    upgrade(steps)
    uninstall(steps)
    steps.run()


def install(steps: Features, options: Selection, finding: str | None = None) -> None:
    steps.seed()
    step = steps.install("install", "install", options)

    def prerequisite_came_from_the_payload(seen: Step) -> Iterator[Check]:
        for event in ("dependency_extracted", "dependency_installed", "dependency_verified"):
            yield log_has(f"log.{event}", seen[step.log], event)
        yield log_lacks("log.no_download", seen[step.log], "dependency_downloading")
        first = steps.package.contents.dependencies[0].id
        yield action_checks.installed_from_payload(
            "dependency.installed", seen[step.command], first
        )

    step.expect(prerequisite_came_from_the_payload)
    if any(action.packaged for action in steps.package.contents.actions_on("uninstall")):
        stored = "action_program_stored"
        step.expect(lambda seen: log_has(f"log.{stored}", seen[step.log], stored))
    if finding:
        step.expect(lambda seen: has_finding(f"finding.{finding}", seen[step.command], finding))


def upgrade(steps: Features) -> None:
    log = (step := steps.install("upgrade", "upgrade")).log
    step.expect(
        lambda seen: log_has("log.dependency_detected", seen[log], "dependency_detected"),
        lambda seen: log_lacks("log.dependency_detected", seen[log], "dependency_extracted"),
    )


def roll_back(steps: Features, name: str, operation: str, options: Selection) -> None:
    ends = Ending(1, None, "rolled_back")
    expect_rollback(steps.install(name, operation, options, ends=ends, faults=FAIL_BEFORE_COMMIT))


def fail_an_action(steps: Features, its: Gates) -> None:
    action, effects = its.failing[0], steps.package.matrix.actions
    exit_code = effects.failure_exit_code if effects else None
    options, ends = its.switch([action], its.extras), Ending(1, "action_failed", "rolled_back")
    step = steps.install("failed-action", "reinstall", options, ends=ends, failing=action)
    expect_rollback(step)
    step.expect(
        lambda seen: log_has("log.rolled_back", seen[step.log], "action_failed"),
        lambda seen: action_checks.action_failed(
            "actions.failed.exit", seen[step.command], action.name, exit_code
        ),
    )


def expect_rollback(step: Transition) -> None:
    kept = "action_not_reverted"
    step.expect(lambda seen: log_has("log.rolled_back", seen[step.log], "transaction_rolled_back"))
    if step.actions:
        step.expect(lambda seen: has_finding(f"finding.{kept}", seen[step.command], kept))


def damage_and_repair(steps: Features) -> None:
    damage = steps.damage()
    verify = steps.package.verify(steps.scope, name="verify-damaged", run_as=steps.run_as)
    steps.repair(*damage.values(), verify).expect(
        lambda seen: verifies("verify.damaged", seen[verify], "failed"),
        lambda seen: [has_finding(f"verify.{loss}", seen[verify], loss) for loss in damage],
    )


def uninstall(steps: Features) -> None:
    step = steps.uninstall()
    before = [action.name for action in step.actions if action.phase == "pre-uninstall"]
    after = [action.name for action in step.actions if action.phase == "post-uninstall"]
    step.expect(
        lambda seen: [
            action_checks.runs_first("actions.order.pre", seen[step.log], n) for n in before[:1]
        ],
        lambda seen: [
            action_checks.runs_after_removal("actions.order.post", seen[step.log], n) for n in after
        ],
    )

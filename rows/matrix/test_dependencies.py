"""Runtimes that cannot be had, or fail to install: the product must not arrive half-way."""

import pytest

from tigersetup_lab import SERVER2019, WIN10, WIN11, Conditions, Lifecycle, Row, Trait, case
from tigersetup_lab.checks import tigersetup as engine
from tigersetup_lab.installers.tigersetup.package import TigerSetup, log_of
from tigersetup_lab.suite.common.faults import Fault
from tigersetup_lab.suite.common.runtime_checks import acquired, stopped_at
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes

pytestmark = pytest.mark.lab_row(needs=[Trait.TIGERSETUP, Trait.RUNTIMES, Trait.MACHINE_SCOPE])


@pytest.mark.parametrize(
    "premise",
    [
        case("M4", Premise.WEBVIEW2, baseline=WIN11),
        case("W3", Premise.WEBVIEW2, baseline=WIN10),
        case("S2", Premise.NEITHER, baseline=SERVER2019),
        case("S4", Premise.DOTNET, baseline=SERVER2019),
    ],
)
def test_offline_failure(
    row: Row, package: TigerSetup, lifecycle: Lifecycle, premise: Premise
) -> None:
    """Offline and without a runtime, the install names what is missing and leaves nothing."""
    runtimes = Runtimes(lifecycle, premise)
    runtimes.need_missing()
    install, state = package.install("machine"), package.state("machine")
    reading = (log_of(install), state.root, state.directory, state.registration)
    seen = runtimes.job("offline", install, *reading, conditions=Conditions(offline=True))
    row.add(
        engine.ended("install", seen[install], 3, "dependency_unacquirable"),
        stopped_at("dependency.named", seen[install], runtimes.missing),
        engine.no_folder("root.absent", seen[state.root]),
        engine.no_state("state.absent", seen[state.directory]),
        engine.no_key("registration.absent", seen[state.registration]),
        under="offline",
    )


@pytest.mark.lab_row(id="M11", baseline=WIN11)
def test_failure_keeps_the_runtime(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """A runtime that fails installs nothing; a product that fails rolls back and keeps it."""
    runtimes, contents = Runtimes(lifecycle, Premise.WEBVIEW2), package.contents
    runtimes.need_missing()
    declared = enumerate(contents.dependencies, start=1)
    position = next((number for number, each in declared if each.id in runtimes.missing), None)
    largest = max(contents.selected().files, key=lambda file: file.size)
    in_runtime = Fault("before_dependency_install", position)
    in_product = Fault.at_file("after_applied", largest, contents)
    first = package.install("machine", name="dependency-fail", faults=[in_runtime.failing])
    between = package.inspect("machine", name="inspect-1")
    second = package.install("machine", name="product-fail", faults=[in_product.failing])
    state, detections = package.state("machine"), runtimes.detections()
    logs = log_of(first), log_of(second)
    seen = runtimes.job("faults", first, between, second, *state, *detections, *logs)
    row.add(
        engine.ended(first.name, seen[first], 3, "dependency_install_failed"),
        engine.no_installation("dependency.nothing_installed", seen[between]),
        engine.ended(second.name, seen[second], 1, "fault_injected"),
        engine.reports("product.rolled_back", seen[second], outcome="rolled_back"),
        [acquired("dependency.acquired", seen[second], runtime) for runtime in runtimes.missing],
        runtimes.kept(seen, detections),
        engine.absent(seen, state),
        under="faults",
    )

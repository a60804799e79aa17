"""The public fixtures. A test that uses `row`, directly or not, is a row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..installers.package import Package
    from ..lifecycle.steps import Lifecycle
    from ..running.row import Row
    from ..running.sessions import Sessions
    from ..running.settings import Settings
    from .runner import Runner


def _runner(request: pytest.FixtureRequest) -> "Runner":
    from .runner import Runner

    return Runner.of(request.config)


@pytest.fixture(scope="session")
def lab_settings(request: pytest.FixtureRequest) -> "Settings":
    """The run's ``--lab-*`` options."""
    return _runner(request).settings


@pytest.fixture(scope="session")
def lab_sessions(request: pytest.FixtureRequest) -> "Iterator[Sessions]":
    """Holds one lab session per baseline, and closes the last when the run ends."""
    sessions = _runner(request).new_sessions()
    yield sessions
    sessions.close()


@pytest.fixture
def row(request: pytest.FixtureRequest, lab_sessions: "Sessions") -> "Row":
    """This test's chain of steps on a clean machine, and its checks."""
    return _runner(request).start(request.node, lab_sessions)


@pytest.fixture
def package(request: pytest.FixtureRequest, row: "Row") -> "Package":
    """The product under test."""
    return _runner(request).package_of(request.node)


@pytest.fixture
def lifecycle(request: pytest.FixtureRequest, row: "Row") -> "Lifecycle":
    """Install, verify and uninstall, judged by whole-machine snapshots."""
    from ..lifecycle.attempts import References
    from ..lifecycle.steps import Lifecycle

    package = _runner(request).package_of(request.node)
    key = (id(package), row.record.baseline)
    shared = _runner(request).references.setdefault(key, References())
    return Lifecycle(row, package, shared)

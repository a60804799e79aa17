"""The pytest plugin. Until a row is collected it only adds options, markers and fixtures."""

from collections.abc import Generator
from functools import cached_property
from typing import Any

import pytest

from . import options
from .declaring import FAMILIES, is_row
from .fixtures import lab_sessions, lab_settings, lifecycle, package, row

__all__ = ["lab_sessions", "lab_settings", "lifecycle", "package", "row"]


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if hasattr(config, "workerinput") or not options.misled_pytest(config):
        return None
    given = config.invocation_params
    return pytest.main(options.joined(given.args), given.plugins)


def pytest_configure(config: pytest.Config) -> None:
    markers = {
        "lab_row(id=None, baseline=None, needs=())": "declare an installer acceptance row",
        "checkpoint": "the few acceptance rows to run between changes",
        **{family: f"the acceptance rows of rows/{family}" for family in FAMILIES},
    }
    for marker, meaning in markers.items():
        config.addinivalue_line("markers", f"{marker}: {meaning}")
    config.pluginmanager.register(_Activation(config))


class _Activation:
    """Loads the rest of the plugin at the first sign of a row."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def pytest_sessionstart(self) -> None:
        if options.names_an_input(self._config) and not hasattr(self._config, "workerinput"):
            from .runner import Runner

            Runner.of(self._config).examine_inputs()

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        if not any(map(is_row, items)) and not options.given(self._config, "rows"):
            return (yield)
        from .runner import Runner

        return (yield from Runner.of(self._config).choose(items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["lab_run"] = options.run_id(self._config)
        node.workerinput["lab_run_existed"] = self._run_existed
        if not node.gateway.spec.popen or node.gateway.spec.chdir:
            from .runner import Runner

            node.workerinput["lab_package"] = Runner.of(self._config).packed_package

    @cached_property
    def _run_existed(self) -> bool:
        """Asked once: a worker that replaces a crashed one finds this run's own folder."""
        return options.run_folder(self._config).exists()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # An xdist controller collects nothing, and learns of the rows from its workers.
        if plan := getattr(report, "lab_plan", None):
            from .recorder import Recorder

            if not hasattr(self._config, "workerinput"):
                Recorder.of(self._config).receive_plan(plan)

"""What xdist's controller does for rows. It collects nothing, and learns of them from workers."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import pytest

from . import options
from .cancelling import WORKER_PIDS, Cancelling
from .declaring import REFUSAL


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["lab_run"] = options.run_id(self._config)
        node.workerinput["lab_run_existed"] = not self._folder_is_ours
        node.workerinput["lab_dist"] = self._config.getoption("dist")
        if node.gateway.spec.popen and not node.gateway.spec.via:
            asked = node.gateway.remote_exec("import os; channel.send(os.getpid())")
            self._config.stash.setdefault(WORKER_PIDS, {})[node] = asked.receive()
            asked.waitclose()
        if options.names_an_input(self._config):
            Cancelling.of(self._config)
        if not node.gateway.spec.popen or node.gateway.spec.chdir:
            from .runner import Runner

            node.workerinput["lab_package"] = Runner.of(self._config).packed_package

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._config.stash.get(WORKER_PIDS, {}).pop(node, None)

    @cached_property
    def _folder_is_ours(self) -> bool:
        """Claim a folder that was named, before another run can. Any other name is unique."""
        if not options.given(self._config, "run"):
            return True
        folder = options.run_folder(self._config)
        try:
            folder.mkdir(parents=True)
        except OSError:
            return not folder.exists()

        def remove_if_unused() -> None:
            with suppress(OSError):
                folder.rmdir()

        self._config.add_cleanup(remove_if_unused)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.nodeid == REFUSAL:
            raise pytest.UsageError(report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if plan := getattr(report, "lab_plan", None):
            from .recorder import Recorder

            # Every worker sends the same plan.
            if not Recorder.is_made(self._config):
                Cancelling.of(self._config)
                (recorder := Recorder.of(self._config)).begin(plan)
                # It was registered too late for this call of the hook.
                recorder.pytest_runtest_logreport(report)

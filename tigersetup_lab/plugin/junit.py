"""What ``--junitxml`` cannot learn from pytest: the lab, the package, and which pass is a WARN."""

from collections.abc import Mapping, Sequence
from typing import Any

import pytest

from ..results import text
from ..results.record import RowRecord


def _writers(config: pytest.Config) -> list[Any]:
    plugins = config.pluginmanager.get_plugins() if config.getoption("xmlpath", None) else ()
    return [plugin for plugin in plugins if hasattr(plugin, "add_global_property")]


def count_unfinished(config: pytest.Config, tests: Mapping[str, pytest.TestReport | None]) -> None:
    """Make an error of each row without an outcome, or a cancelled run would look green."""
    for writer in _writers(config):
        for test, setup in tests.items():
            why = f"The run was cut short, and the row did not {'finish' if setup else 'start'}."
            # The writer files an xdist test under its worker.
            extra: dict[str, Any] = {"node": getattr(setup, "node", None)}
            place = (test, None, test)
            for report in (
                pytest.TestReport(test, place, {}, "failed", why, "setup", **extra),
                pytest.TestReport(test, place, {}, "passed", None, "teardown", **extra),
            ):
                writer.pytest_runtest_logreport(report)


def describe(config: pytest.Config, records: Sequence[RowRecord]) -> None:
    """Add properties to the suite; the xunit2 schema allows none on a test."""
    for writer in _writers(config):
        properties = [
            *(("lab", record.lab.description) for record in records),
            *(("package", str(record.package)) for record in records),
            *(("configuration", r.package.configured_by) for r in records if r.package),
            *((f"row.{r.row}", " ".join([r.status, *text.codes(r)])) for r in records),
        ]
        for name, value in dict.fromkeys(properties):
            writer.add_global_property(name, text.plain(value))

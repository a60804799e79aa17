"""What ``--junitxml`` cannot learn from pytest: the lab, the package, and which pass is a WARN."""

from collections.abc import Sequence

import pytest

from ..results import text
from ..results.record import RowRecord


def describe(config: pytest.Config, records: Sequence[RowRecord]) -> None:
    """Add properties to the suite; the xunit2 schema allows none on a test."""
    plugins = config.pluginmanager.get_plugins() if config.getoption("xmlpath", None) else ()
    for writer in (plugin for plugin in plugins if hasattr(plugin, "add_global_property")):
        properties = [
            *(("lab", record.lab.description) for record in records),
            *(("package", str(record.package)) for record in records),
            *(("configuration", r.package.configured_by) for r in records if r.package),
            *((f"row.{r.row}", " ".join([r.status, *text.codes(r)])) for r in records),
        ]
        for name, value in dict.fromkeys(properties):
            writer.add_global_property(name, text.plain(value))

"""What a user's own ``--html`` report learns from us, through pytest-html's hooks."""

import os
from pathlib import Path

import pytest

from ..results import page
from ..results.saved import SavedRun

# pytest-html filters its table by the text of this cell, and drops a row whose word it does not
# know. So its own word stays, in a hidden cell.
_WARN = ' hidden>Passed</td><td class="col-result" style="color: darkorange">WARN</td>'


class UsersReport:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.run: SavedRun | None = None
        """Known once the last row has ended."""

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        """pytest has no word for WARN, and calls such a row passed."""
        if report.passed and getattr(report, "lab_status", None) == "WARN":
            cells[:] = [cell.replace(">Passed</td>", _WARN) for cell in cells]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str]) -> None:
        if self.run:
            prefix.append(page.body(self.run, self._way_to(self.run.folder.path)))

    def _way_to(self, folder: Path) -> str:
        named = Path(os.path.expandvars(self._config.getoption("htmlpath"))).expanduser()
        try:
            way = Path(os.path.relpath(folder, (self._config.invocation_params.dir / named).parent))
        except ValueError:  # on another drive
            way = folder.absolute()
        return "" if way == Path() else f"{way.as_posix()}/"

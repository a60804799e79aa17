"""What ``tigersetup-lab check`` adds to pytest, in xdist's workers too."""

import pytest

from ..locations import ROWS
from .console import Console
from .declaring import DECISIVE_ROW, REFUSAL

# What these ask for is pytest's own output.
_OF_PYTEST = ("collectonly", "setupplan", "setupshow", "usepdb", "trace", "durations")


# After pytest has made its reporter, and before xdist looks for it.
@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.args_source is pytest.Config.ArgsSource.ARGS:
        from .masking import typed_secrets

        stray = typed_secrets(config.invocation_params.args).text(config.args[0])
        raise pytest.UsageError(
            f"check takes one installer, and {stray} was given too. Use "
            "--lab-previous for an older version, and --lab-argument for the installer's own."
        )
    config.args = [str(ROWS / "lifecycle")]
    config.stash[DECISIVE_ROW] = "clean"
    asked = any(config.getoption(name, None) for name in _OF_PYTEST) or config.get_verbosity() > 0
    if not (asked or hasattr(config, "workerinput")):
        Console.of(config).take_over()
        config.pluginmanager.register(_Mishaps(Console.of(config)))


class _Mishaps:
    """Tells what only pytest's reporter would have told."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def pytest_internalerror(self, excrepr: object) -> None:
        self._console.line(f"tigersetup-lab itself failed. Please report this:\n{excrepr}")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and report.nodeid != REFUSAL:
            self._console.line(f"The rows could not be loaded:\n{report.longreprtext}", red=True)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._console.line(f"The run was stopped: {str(excinfo.value) or 'interrupted'}", red=True)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            self._console.line("No row was selected. `tigersetup-lab check --help` lists them.")

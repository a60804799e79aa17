"""Where the plugin's own lines go: among pytest's, or for ``check`` in their place."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import pytest

from ..results.text import plain
from .single import SinglePlugin

_REPORTER = "terminalreporter"


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    """Let progress through while a test's output is being captured."""
    capture = config.pluginmanager.get_plugin("capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


class Console(SinglePlugin):
    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self._reporter: pytest.TerminalReporter | None = config.pluginmanager.get_plugin(_REPORTER)
        self.is_ours = False
        """Whether pytest itself says nothing."""
        self._mid_line = False

    def take_over(self) -> None:
        """Give pytest and its other plugins a reporter that writes nowhere."""
        plugins, nowhere = self._config.pluginmanager, Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
        self._config.add_cleanup(nowhere.close)
        plugins.unregister(name=_REPORTER)
        plugins.register(pytest.TerminalReporter(self._config, nowhere), _REPORTER)
        self.is_ours = True

    def write(self, words: str, **markup: bool) -> None:
        """Add to the present line."""
        if self._reporter:
            with uncaptured(self._config):
                self._reporter.write(words, flush=True, **markup)
        self._mid_line = self.is_ours

    def end_line(self) -> None:
        if self._mid_line:
            self.write("\n")
            self._mid_line = False

    def line(self, line: str = "", **markup: bool) -> None:
        self.end_line()
        if self._reporter:
            with uncaptured(self._config):
                self._reporter.write_line(line, **markup)
                self._reporter.flush()

    def section(self, title: str) -> None:
        if self._reporter and not self.is_ours:
            self._reporter.section(title)

    def announce(self, message: str) -> None:
        """Tell the user of a wait, even from an xdist worker, whose output nobody reads."""
        if worker := getattr(self._config, "workerinput", {}).get("workerid"):
            with uncaptured(self._config):
                print(f"{worker}: {plain(message)}", file=sys.__stderr__, flush=True)
        else:
            self.line(plain(message))

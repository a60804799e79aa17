"""The pytest plugin. Until a row is collected it only adds options, markers and fixtures."""

from collections.abc import Generator

import pytest

from .. import built_in_labs
from ..installers import built_in as built_in_technologies
from . import hooks, options
from .controller import Controller
from .declaring import is_row, mark_family
from .fixtures import lab_sessions, lab_settings, lifecycle, package, row

__all__ = ["lab_sessions", "lab_settings", "lifecycle", "package", "row"]


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks.Hooks)
    pluginmanager.register(built_in_labs)
    pluginmanager.register(built_in_technologies)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(options.Adding(parser, pluginmanager.hook))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if hasattr(config, "workerinput") or not options.misled_pytest(config):
        return None
    given = config.invocation_params
    return pytest.main(options.joined(given.args, options.declared(config.hook)), given.plugins)


def pytest_configure(config: pytest.Config) -> None:
    markers = {
        "lab_row(id=None, baseline=None, needs=())": "declare an installer acceptance row",
        "checkpoint": "the few acceptance rows to run between changes",
        "lifecycle": "the acceptance rows of rows/lifecycle",
    }
    for marker, meaning in markers.items():
        config.addinivalue_line("markers", f"{marker}: {meaning}")
    config.pluginmanager.register(_Activation(config))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config))


def pytest_itemcollected(item: pytest.Item) -> None:
    mark_family(item, ["lifecycle"])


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
        expected = options.given(self._config, "rows") or options.typed_a_product(self._config)
        if not (expected or any(map(is_row, items))):
            return (yield)
        from .runner import Runner

        return (yield from Runner.of(self._config).choose(items))

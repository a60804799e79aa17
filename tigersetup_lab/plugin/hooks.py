"""The hooks through which a pytest plugin adds labs, installer technologies and options.

The built-in ones use them too. pytest loads every installed plugin in every run, so an
implementation should import what is heavy inside the hook.
"""

import os
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pluggy
import pytest

from ..option import Option

__all__ = ["SUITE_PLUGIN", "Hooks", "Option", "gathered", "installed"]

SUITE_PLUGIN = "tigersetup_suite"
"""The entry point of TigerSetup's own rows. The commands have no use for it."""


class Hooks:
    """Each implementation returns or yields any number of its kind."""

    @pytest.hookspec
    def pytest_tigersetup_labs(self) -> Iterable[Any]:
        """Offer a `LabKind` for each ``--lab NAME``. Called only once a lab is needed."""
        return ()

    @pytest.hookspec
    def pytest_tigersetup_technologies(self) -> Iterable[Any]:
        """Offer installer technologies. Called only once an installer is to be read."""
        return ()

    @pytest.hookspec
    def pytest_tigersetup_options(self) -> Iterable[Option]:
        """Declare further ``--lab-*`` options. Called at the start of every pytest run."""
        return ()


def gathered(hook: pluggy.HookCaller) -> list[Any]:
    """Return what all plugins offer, with that of the plugin loaded last in front.

    ``gathered(config.hook.pytest_tigersetup_labs)``
    """
    return list(chain.from_iterable(hook()))


def installed() -> pluggy.HookRelay:
    """Return the hooks of the installed plugins, for a command that starts no pytest session."""
    plugins = pytest.PytestPluginManager()
    plugins.set_blocked(SUITE_PLUGIN)
    plugins.import_plugin("tigersetup_lab", consider_entry_points=True)
    if not os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        plugins.load_setuptools_entrypoints("pytest11")
    for name in filter(None, os.environ.get("PYTEST_PLUGINS", "").split(",")):
        plugins.import_plugin(name)
    plugins.hook.pytest_addhooks.call_historic(kwargs={"pluginmanager": plugins})
    return plugins.hook

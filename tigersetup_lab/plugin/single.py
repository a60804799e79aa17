"""Plugin objects that a run makes when it first needs them."""

from typing import Self

import pytest


class SinglePlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @classmethod
    def is_made(cls, config: pytest.Config) -> bool:
        return config.pluginmanager.has_plugin(cls.__module__ + ".instance")

    @classmethod
    def of(cls, config: pytest.Config) -> Self:
        """Return the run's one instance, whose hooks are called from now on."""
        plugin: Self | None = config.pluginmanager.get_plugin(cls.__module__ + ".instance")
        if plugin is None:
            config.pluginmanager.register(plugin := cls(config), cls.__module__ + ".instance")
        return plugin

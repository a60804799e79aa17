"""Acceptance tests for Windows installers, as pytest rows.

`api` lists the public names. They are imported on first use, so that the plugin costs nothing in
a project that has no rows.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name != "__all__" and (name.startswith("_") or find_spec(f".{name}", __name__)):
            raise AttributeError(name)
        return getattr(import_module(".api", __name__), name)

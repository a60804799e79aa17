"""Each test here holds the client to something that TigerSetup's own source says or does."""

import ctypes
import importlib
import sys
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import pytest

from tigersetup_lab.locations import GUEST


@pytest.fixture
def guest(monkeypatch):
    """``guest("extra.presence")`` is that module of the agent, with Win32 mocked out."""
    for module in ("winreg", "msvcrt", "_winapi"):
        monkeypatch.setitem(sys.modules, module, MagicMock())
    monkeypatch.setattr(ctypes, "WinDLL", lambda name, **options: MagicMock(), raising=False)
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    package = ModuleType(name := "mocked_guest")
    package.__path__ = [str(GUEST)]
    monkeypatch.setitem(sys.modules, name, package)
    yield lambda module: importlib.import_module(f"{name}.{module}")
    for module in [module for module in sys.modules if module.startswith(f"{name}.")]:
        del sys.modules[module]


@pytest.fixture
def context(tmp_path):
    """What the agent's actions need of their context."""
    return SimpleNamespace(
        work=tmp_path, artifacts={}, kept={}, relay=None, expand=str, path=tmp_path.joinpath
    )

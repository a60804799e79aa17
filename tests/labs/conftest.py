"""The machines behind the labs on real Windows. Their modules are for Linux, so they load late."""

import os

import pytest

from tigersetup_lab.labs.agent.lab import AgentLab


@pytest.fixture
def no_idling(monkeypatch):
    monkeypatch.setattr(AgentLab, "idle_seconds", 0)


@pytest.fixture
def ssh_machine(monkeypatch, no_idling):
    from labs.ssh.server import served

    with served(monkeypatch) as machine:
        # No two runs may use one host, and a host is proved only once.
        machine.host = f"vm-{os.environ.get('PYTEST_XDIST_WORKER', 'main')}"
        yield machine


@pytest.fixture
def wsb(monkeypatch, no_idling):
    from labs.sandbox.wsb_double import installed

    with installed(monkeypatch) as double:
        yield double


@pytest.fixture
def windows_host():
    from labs.windows.host import windows_host

    with windows_host() as host:
        yield host

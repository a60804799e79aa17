"""What makes machines quick: a core each, and the next one booted in advance."""

import os

import pytest
from support import guest_python

from tigersetup_lab.baselines import WIN11
from tigersetup_lab.labs.wine import cores
from tigersetup_lab.labs.wine.scratch import lock


@pytest.fixture
def unshared_cores(monkeypatch, tmp_path):
    """Other tests' machines hold the computer's real locks."""

    def own_lock(path):
        (tmp_path / path.name).touch()
        return lock(tmp_path / path.name)

    monkeypatch.setattr(cores, "lock", own_lock)


def test_no_two_machines_get_the_same_core(unshared_cores):
    allowed = os.sched_getaffinity(0)
    *held, extra = [cores.Core() for _ in range(len(allowed) + 1)]
    assert ({core.number for core in held}, extra.number) == (allowed, None)
    held[0].release()
    assert cores.Core().number == held[0].number


@pytest.mark.wine
def test_the_server_and_the_programs_share_their_machines_core(unshared_cores, wine_lab, ask):
    ask(guest_python("pass"), clean=True)
    machine = wine_lab.machines[WIN11].instance
    places = {
        process.name()[:10]: process.cpu_affinity() for process in machine._sandbox.processes()
    }
    assert places["wineserver"] == places["python.exe"] == [machine.core.number]


@pytest.mark.wine
def test_a_machine_stays_ready_until_the_last_row(wine_lab, ask):
    wine_lab.anticipate(WIN11)
    for _ in range(2):
        spare = wine_lab.pool.spare
        ask(clean=True)
        assert wine_lab.machines[WIN11].instance is spare
    wine_lab.anticipate(None)
    ask(clean=True)
    assert wine_lab.pool.spare is None

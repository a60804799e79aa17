import pytest

from tigersetup_lab.baselines import WIN11
from tigersetup_lab.labs.contract import Conditions, Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.wine.lab import WineLab


@pytest.fixture(scope="module")
def wine_lab():
    lab = WineLab()
    lab.open_session("tests")
    yield lab
    lab.close()


@pytest.fixture
def ask(wine_lab, tmp_path):
    """``ask(*probes)`` runs a job, on the module's machine unless it asks for a `clean` one."""

    def job(*probes, clean=False, baseline=WIN11, **conditions):
        policy = Policy.FIRST_STEP if clean else Policy.LATER_STEP
        lease = Lease("tests", baseline, policy, Conditions(**conditions))
        run = wine_lab.run(Job("test", probes), lease, tmp_path)
        assert run.status == "OK", run.message
        seen = Observations(probes, run.document.result.answers, wine_lab.quirks)
        seen.document = run.document
        return seen

    return job

"""Each test here runs on every lab, and has the lab's name as its id."""

import pytest

from tigersetup_lab import built_in_labs
from tigersetup_lab.labs.contract import Conditions, Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.running.settings import Settings


class Holder:
    """One session on a lab's first baseline."""

    def __init__(self, lab, baseline, session, output):
        self.lab, self.baseline, self.session, self.output = lab, baseline, session, output
        lab.open_session(session)

    def attempt(self, *probes, policy=Policy.LATER_STEP):
        lease = Lease(self.session, self.baseline, policy, Conditions())
        return self.lab.run(Job("contract", probes), lease, self.output)

    def job(self, *probes, policy=Policy.LATER_STEP):
        run = self.attempt(*probes, policy=policy)
        assert run.status == "OK", run.message
        seen = Observations(probes, run.document.result.answers, self.lab.quirks)
        seen.document = run.document
        return seen

    def another(self, session):
        return Holder(self.lab, self.baseline, session, self.output)


def _wine(request):
    return {}


def _tigerwinlab(request):
    request.getfixturevalue("wine_double")
    return {}


_OPTIONS = {"wine": _wine, "tigerwinlab": _tigerwinlab}


@pytest.fixture(params=_OPTIONS)
def holder(request, tmp_path):
    [kind] = (k for k in built_in_labs.pytest_tigersetup_labs() if k.name == request.param)
    given = _OPTIONS[kind.name](request)
    lab = kind.open(Settings.read(given, [*built_in_labs.pytest_tigersetup_options()]), print)
    yield Holder(lab, kind.baselines[0], "first", tmp_path / "output")
    lab.close()

"""A built-in lab, opened as the plugin opens it, with one session."""

from contextlib import contextmanager

from tigersetup_lab import built_in_labs
from tigersetup_lab.labs.contract import Conditions, Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.running.choose_lab import choose_lab
from tigersetup_lab.running.settings import Settings


class Holder:
    """One session on a lab's first baseline."""

    def __init__(self, lab, baseline, session, output):
        self.lab, self.baseline, self.session, self.output = lab, baseline, session, output
        lab.open_session(session)

    def attempt(self, *probes, policy=Policy.LATER_STEP, **conditions):
        lease = Lease(self.session, self.baseline, policy, Conditions(**conditions))
        return self.lab.run(Job("test", probes), lease, self.output)

    def job(self, *probes, **terms):
        run = self.attempt(*probes, **terms)
        assert run.status == "OK", run.message
        seen = Observations(probes, run.document.result.answers, self.lab.quirks)
        seen.document = run.document
        return seen

    def another(self, session):
        return Holder(self.lab, self.baseline, session, self.output)


def chosen(**options):
    settings = Settings.read(options, [*built_in_labs.pytest_tigersetup_options()])
    return choose_lab([*built_in_labs.pytest_tigersetup_labs()], settings), settings


@contextmanager
def opened(output, **options):
    kind, settings = chosen(**options)
    lab = kind.open(settings, print)
    try:
        yield Holder(lab, kind.baselines[0], "first", output)
    finally:
        lab.close()

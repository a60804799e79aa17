import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import check, run_rows

pytestmark = [pytest.mark.wine, pytest.mark.slow]


@pytest.fixture
def busy_computer():
    with ExitStack() as spinners:
        for _ in range(os.cpu_count()):
            spinner = spinners.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"]))
            spinners.callback(spinner.kill)
        yield


def verdicts(outcome):
    return [
        (row, status, *sorted(outcome.codes(row, "FAIL") | outcome.codes(row, "WARN")))
        for row, status in outcome.statuses.items()
    ]


@pytest.mark.parametrize("command", ["checkpoint", "check"])
def test_twenty_runs_on_a_busy_computer_agree(tmp_path, nsis_sample, busy_computer, command):
    def run():
        if command == "checkpoint":
            return run_rows(tmp_path, "-m", "checkpoint")
        return check(tmp_path, nsis_sample[1], "--lab-previous", nsis_sample[0])

    first = run()
    assert first.exit_code == 0
    for _ in range(19):
        assert verdicts(run()) == verdicts(first)

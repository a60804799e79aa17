"""Whatever ends a run, its files are valid, finished rows stay, and nothing needs cleaning."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT, Outcome, eventually, guest_processes, leftovers, makensis

from tigersetup_lab.results import schemas

pytestmark = pytest.mark.wine

ROWS = """
import os, pytest
from tigersetup_lab import Run

def sleep(seconds):
    python = r"C:\\TigerSetupLab\\python\\pythonw.exe"
    source = f"import time; time.sleep({seconds})"
    return Run(name="sleep", executable=python, arguments=["-c", source])

def test_first(row):
    row.job("quick")
    row.check("fine", True, "All is well.")

@pytest.mark.timeout(float(os.environ.get("ROW_TIMEOUT", 0)), func_only=True)
def test_stuck(row):
    command = sleep(300)
    row.check("exit", row.job("wait", command)[command].exit_code == 0, "It exits.")

def test_last(row):
    row.job("quick")
    row.check("fine", True, "All is well.")
"""


class Started:
    """A pytest process with a temporary folder of its own."""

    def __init__(self, folder, *arguments, cwd=None, run="run", **env):
        self.temporary, self.results = folder / "temp", folder / "results" / run
        self.temporary.mkdir(exist_ok=True)
        (folder / "test_rows.py").write_text(ROWS)
        options = ["-pno:cacheprovider", f"--lab-results={self.results.parent}", f"--lab-run={run}"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "pytest", *options, *arguments],
            cwd=cwd or folder,
            env={**os.environ, "TMPDIR": str(self.temporary), **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell's background job hands down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def guest(self, name):
        """Wait for a guest process of that name."""

        def find():
            with suppress(psutil.Error):
                return next(
                    (p for p in guest_processes(self.temporary) if p.name().startswith(name)), None
                )

        return eventually(find)

    def end(self):
        output = self.process.communicate(timeout=120)[0]
        print(output)
        eventually(lambda: not guest_processes(self.temporary), 30)
        for file in self.results.rglob("*.json"):
            document = json.loads(file.read_bytes())
            if file.parent == self.results:
                schemas.validator("summary" if file.stem == "summary" else "row").validate(document)
        return Outcome(self.process.returncode, output, self.results)


def assert_cut_short(outcome):
    assert outcome.statuses == {"first": "PASS", "stuck": "ERROR", "last": "ERROR"}
    stuck = outcome.record("stuck")
    assert (stuck["finished"], stuck["steps"][-1]["status"]) == (False, "RUNNING")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_cleanly(tmp_path, ending):
    run = Started(tmp_path)
    run.guest("pythonw")
    os.killpg(run.process.pid, ending)
    outcome = run.end()
    assert outcome.exit_code == pytest.ExitCode.INTERRUPTED
    assert_cut_short(outcome)
    assert leftovers(run.temporary) == []


def test_after_a_kill_the_next_run_clears_up(tmp_path):
    run = Started(tmp_path)
    run.guest("pythonw")
    run.process.kill()
    assert_cut_short(run.end())
    assert Started(tmp_path, "--lab-rows=first", run="next").end().exit_code == 0
    assert leftovers(run.temporary) == []


def test_a_kill_while_clearing_up_is_cleared_up_too(tmp_path):
    def python(source):
        source = f"import os; from tigersetup_lab.labs.wine import scratch; {source}"
        environment = {**os.environ, "TMPDIR": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", source], env=environment).returncode

    assert python("scratch.Scratch()") == 0
    assert python("scratch.remove = lambda folder: os._exit(9); scratch.Scratch()") == 9
    assert python("scratch.Scratch().close()") == 0
    assert leftovers(tmp_path) == []


def test_pytest_timeouts_signal_costs_one_row(tmp_path):
    outcome = Started(tmp_path, "--timeout-method=signal", ROW_TIMEOUT="2").end()
    assert outcome.statuses == {"first": "PASS", "stuck": "ERROR", "last": "PASS"}
    assert "Timeout" in outcome.record("stuck")["error"]["message"]


def test_pytest_timeouts_thread_keeps_the_finished_rows(tmp_path):
    assert_cut_short(Started(tmp_path, "--timeout-method=thread", ROW_TIMEOUT="2").end())


def test_a_crashed_worker_costs_one_row(tmp_path):
    run = Started(tmp_path, "-n1")
    sleeper = run.guest("pythonw")
    next(p for p in sleeper.parents() if p.ppid() == run.process.pid).kill()
    outcome = run.end()
    assert outcome.statuses == {"first": "PASS", "stuck": "ERROR", "last": "PASS"}
    assert (outcome.exit_code, outcome.record("stuck")["finished"]) == (1, False)
    assert leftovers(run.temporary) == []


@pytest.mark.parametrize("victim", ["python.exe", "wineserver"])
def test_a_machine_that_dies_is_the_labs_fault(tmp_path, victim):
    run = Started(tmp_path, "--lab-rows=stuck,last")
    machine = Path(f"/proc/{run.guest('pythonw').pid}/ns/pid").readlink()
    for process in guest_processes(run.temporary):
        # The spare machine's short-lived processes come and go meanwhile.
        with suppress(psutil.Error, OSError):
            namespace = Path(f"/proc/{process.pid}/ns/pid").readlink()
            if process.name().startswith(victim) and namespace == machine:
                process.kill()
    outcome = run.end()
    assert outcome.statuses == {"stuck": "FAIL", "last": "PASS"}
    assert [(c["code"], c["about"]) for c in outcome.checks("stuck")] == [
        ("wait.lab.status", "lab")
    ]


def on_a_small_disk(folder, size, *command):
    """Run a shell command with a tmpfs on `folder`, in a mount namespace that goes with it."""
    folder.mkdir()
    script = f'mount -t tmpfs -o size={size} small {folder} && exec "$@"'
    namespace = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    done = subprocess.run(
        [*namespace, *map(str, command)],
        cwd=folder.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )
    print(done.stdout)
    return done


HUNGRY = """
    Section
      FileOpen $0 $TEMP\\big w
      System::Alloc 1048576
      Pop $1
      ${For} $2 1 400
        System::Call "kernel32::WriteFile(p r0, p r1, i 1048576, *i, p 0) i .r3"
      ${Next}
      FileClose $0
      Delete $TEMP\\big
      SetErrorLevel 1
    SectionEnd
"""


@pytest.mark.parametrize("size", ["4k", "300m"])
def test_a_full_scratch_disk_is_never_the_installers_fault(tmp_path, size):
    installer = makensis(tmp_path, "hungry.exe", f"!include LogicLib.nsh\n{HUNGRY}")
    check = [sys.executable, "-m", "tigersetup_lab", "check", installer, "--lab-rows=clean"]
    done = on_a_small_disk(tmp_path / "small", size, "env", f"TMPDIR={tmp_path}/small", *check)
    assert done.returncode != 0
    assert "TMPDIR" in done.stdout
    assert "To accept" not in done.stdout
    assert "Traceback" not in done.stdout


def test_a_full_results_disk_stops_the_run_with_valid_files(tmp_path, nsis_sample):
    check = f"{sys.executable} -m tigersetup_lab check {nsis_sample[1]}"
    script = f"{check} --lab-results=small --lab-run=run; code=$?; cp -r small results; exit $code"
    done = on_a_small_disk(tmp_path / "small", "200k", "sh", "-c", script)
    outcome = Outcome(done.returncode, done.stdout, tmp_path / "results/run")
    assert outcome.exit_code != 0
    assert "No space left on device" in outcome.output
    assert "INTERNALERROR" not in outcome.output
    assert outcome.record("clean")["status"] == "PASS"
    assert all(json.loads(file.read_bytes()) for file in outcome.folder.rglob("*.json"))
    assert "FAIL" not in outcome.statuses.values()


@pytest.mark.slow
def test_a_kill_at_random_moments(tmp_path):
    seeded, expected = random.Random(7), {"M1": "PASS", "M2": "WARN", "M5a": "WARN", "W1": "PASS"}
    started = time.monotonic()
    assert Started(tmp_path, "-mcheckpoint", cwd=ROOT).end().statuses == expected
    whole = time.monotonic() - started
    for number in range(24):
        run = Started(tmp_path, "-mcheckpoint", cwd=ROOT, run=f"killed-{number}")
        time.sleep(seeded.uniform(0, whole))
        run.process.kill()
        outcome = run.end()
        for row in (row for row in expected if (outcome.folder / f"{row}.json").exists()):
            record = outcome.record(row)
            assert record["status"] == (expected[row] if record["finished"] else "ERROR")
    assert Started(tmp_path, "-mcheckpoint", cwd=ROOT, run="after").end().statuses == expected
    assert leftovers(run.temporary) == []


@pytest.mark.slow
def test_a_kill_during_the_first_set_up(tmp_path):
    cache = {"TIGERSETUP_LAB_CACHE": str(tmp_path / "cache")}
    for draft in (
        "samples/*.draft",
        "python-*.draft",
        "image-*.draft/prefix/drive_c/windows/win.ini",
    ):
        run = Started(tmp_path, "test_rows.py::test_first", run=draft[:5], **cache)
        eventually(lambda draft=draft: any((tmp_path / "cache").glob(draft)))
        run.process.kill()
        run.end()
    after = Started(tmp_path, "test_rows.py::test_first", **cache).end()
    assert after.statuses == {"first": "PASS"}
    assert not list((tmp_path / "cache").rglob("*.draft"))
    shutil.rmtree(tmp_path / "cache")

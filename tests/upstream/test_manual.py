"""The commands of the TigerWinLab pages, run in a likeness of TigerSetup's checkout."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import pytest
from double import command as answer_to_command
from loading import packages
from standin import BUILDER
from support import ROOT, Outcome, commit_all

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

SAMPLES = {
    "TigerMarkView": "viewer",
    "test-app": "app",
    "tigersetup": "self",
    "test-launch": "launch",
    "test-explicit-registry": "explicit-registry",
}


def commands(page):
    """Return each line of code and each code span that calls this project, as PowerShell would."""
    text = (ROOT / "docs/tigersetup" / page).read_text(encoding="utf-8")
    variables = dict(re.findall(r'^\$(\w+) = "(.*)"$', text, re.MULTILINE))
    lines = re.findall(r"(?:^|`)((?:pytest|tigersetup-lab) [^`\n]+)", text, re.MULTILINE)
    return [Template(line).substitute(variables) for line in lines]


ON_THE_LAB, DRIVERS = commands("tigerwinlab.md"), commands("from-powershell.md")
FIRST_RUN, OTHERS = ON_THE_LAB[:2], list(dict.fromkeys(ON_THE_LAB[2:] + DRIVERS))


@pytest.fixture
def checkout(tmp_path):
    """The stand-in's installers and builder lie where TigerSetup's build leaves its own."""
    (tmp_path / "tigersetup-lab").symlink_to(ROOT)
    folder = shutil.copytree(
        ROOT / "packages/standin-self/docs", tmp_path / "TigerSetup/docs"
    ).parent
    commit_all(folder)
    for name, sample in SAMPLES.items():
        built = packages(package=f"standin-{sample}").named.installer.path.parent
        shutil.copytree(built, folder / "artifacts" / name)
    shutil.copy(next(folder.glob("artifacts/test-launch/*-Setup.exe")), folder / "Setup.exe")
    (own := folder / "packages/TigerMarkView").mkdir(parents=True)
    shutil.copy(ROOT / "packages/standin-viewer/lab-matrix.json", own)
    builder = folder / "target/x86_64-pc-windows-msvc/release/tiger-setup.exe"
    builder.parent.mkdir(parents=True)
    builder.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(BUILDER)])} "$@"\n')
    builder.chmod(0o755)
    return folder


def run(command, checkout):
    program, *arguments = shlex.split(command)
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=checkout,
        capture_output=True,
        encoding="utf-8",
    )
    print(command, done.stdout, done.stderr)
    summary = max(
        checkout.glob("results/*/summary.json"), key=lambda f: f.stat().st_mtime, default=None
    )
    return Outcome(done.returncode, done.stdout, summary and summary.parent)


@pytest.mark.wine
def test_upstream_the_first_run_passes_as_documented(wine_double, checkout):
    # Wine's only account is an administrator.
    wine_double.answer("account.of_session", {"elevated": False}, run_as="interactiveUser")

    outcomes = [run(command, checkout) for command in FIRST_RUN]

    assert [outcome.exit_code for outcome in outcomes] == [0] * len(FIRST_RUN)
    assert outcomes[-1].statuses == dict.fromkeys(["M1", "M2", "M5a", "W1"], "PASS")
    assert all(
        call.specification["expected"]["smoke"] for call in wine_double.calls_of("Installer")
    )
    assert wine_double.leases.open_sessions == []


@pytest.mark.parametrize("command", OTHERS, ids=lambda command: Path(command.split()[1]).name)
def test_upstream_each_other_command_brings_all_its_rows_to_the_lab(double, checkout, command):
    """The machines are faulted, so each row ends at its first step."""
    for vm in double.leases.vms.values():
        vm.state = "Faulted"
    if "--close" in command:
        double.leases.open(command.split()[-1])

    outcome = run(command, checkout)

    assert double.calls
    assert double.leases.open_sessions == []
    if command.startswith("pytest"):
        assert set(outcome.statuses.values()) == {"FAIL"}
        for row in outcome.statuses:
            assert "is Faulted" in json.dumps(outcome.checks(row)), row
    elif " check " in command:
        assert outcome.exit_code == 1
        assert "is Faulted" in json.dumps(outcome.checks("clean"))
    else:
        assert outcome.exit_code == 0


COUNTING = """
import pytest

from tigersetup_lab import Row
from tigersetup_lab.labs.documents import JobResult
from tigersetup_lab.results.record import StepRecord
from tigersetup_lab.suite.common.runtimes import Runtimes


def counted(row, name, work, conditions):
    row.record.jobs += 1
    step = {"name": name, "kind": "job", "from_baseline": False, "status": "OK", "seconds": 0}
    row.record.steps.append(StepRecord(**step, started_at=row.record.started_at))
    return JobResult()


@pytest.fixture(autouse=True)
def every_step_goes_well(monkeypatch):
    add = Row.add
    monkeypatch.setattr(Row, "_step", counted)
    monkeypatch.setattr(Row, "add", lambda *given, **named: add(*given, **named) or True)
    monkeypatch.setattr(Runtimes, "_require_names", lambda *given: None)
"""


def test_upstream_the_75_rows_take_at_most_120_jobs(double, checkout, monkeypatch):
    """No step runs and none ends its row, with a package that downloads from its vendors."""
    (checkout / "counting.py").write_text(COUNTING)
    monkeypatch.setenv("PYTHONPATH", str(checkout))
    matrix = checkout / "packages/TigerMarkView/lab-matrix.json"
    matrix.write_text(matrix.read_text().replace("%TIGERSETUP_LAB_FIXTURES%", "https://v.invalid"))
    # The lease rows alone reach the lab.
    double.answer("commands.run", answer_to_command())
    nothing = {"exists": False, "files": {}, "folders": [], "values": {}}
    double.answer("files.inventory", lambda asked: nothing | {"path": asked["path"]})
    double.answer("registry.read", lambda asked: nothing | {"key": asked["key"]})
    jobs, cut_short = {}, []

    for command in DRIVERS:
        if command.startswith("pytest") and "--lab-rows" not in command:
            whole = re.sub(r"--lab-combinations \S+", "", command)
            outcome = run(f"{whole} -p counting --tb=no", checkout)
            for row, status in outcome.statuses.items():
                if status in ("SKIP", "ERROR") or "lab.evidence" in outcome.codes(row):
                    cut_short.append(row)
                jobs[row] = outcome.record(row)["jobs"]

    print(jobs)
    assert cut_short == []
    assert (len(jobs), jobs["M1"], jobs["M5b"]) == (75, 3, 3)
    assert sum(jobs.values()) <= 120

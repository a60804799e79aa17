"""Whole runs on TigerWinLab's double, found through the resolver."""

import json
import signal
import subprocess
import sys
import time

import pytest
from double import command
from support import ROOT, run_rows

from tigersetup_lab import WIN11

SAMPLE, VIEWER = "--lab-package=sample-nsis", "--lab-package=standin-viewer"


def _verdicts(outcome, row):
    checks = outcome.record(row)["checks"]
    return [
        (check["code"], check["status"]) for check in checks if check["code"] != "lab.simulated"
    ]


def _slow(name, *selection):
    return pytest.param(selection, id=name, marks=pytest.mark.slow)


@pytest.mark.wine
@pytest.mark.parametrize(
    "selection",
    [
        pytest.param(("rows/matrix", "-m", "checkpoint", SAMPLE), id="checkpoint"),
        _slow("lease", "rows/lease", SAMPLE),
        _slow("stand-in", "rows/matrix", "--lab-rows=M1,M2,M5a,W1", VIEWER),
        _slow("standard user", "rows/matrix", "--lab-rows=M12,S5", VIEWER),
    ],
)
def test_the_double_gives_the_wine_labs_codes_and_verdicts(wine_double, tmp_path, selection):
    direct = run_rows(tmp_path / "direct", "--lab=wine", *selection)

    relayed = wine_double.run_rows(*selection)

    assert len(direct.statuses) >= 2
    assert relayed.statuses == dict.fromkeys(direct.statuses, "PASS")
    for row in direct.statuses:
        assert _verdicts(relayed, row) == _verdicts(direct, row)
        assert relayed.record(row)["lab"]["name"] == "tigerwinlab"
    assert wine_double.leases.open_sessions == []


@pytest.mark.wine
def test_the_wine_lab_keeps_the_promises_of_a_lease(family_run):
    rows = ("lease-default", "lease-preserve", "lease-end")

    assert family_run("lease").statuses == dict.fromkeys(rows, "PASS")


def _machine_that(double, *, holds_product):
    """Script a machine on which the product is present in the steps that `holds_product` names."""

    def root(asked):
        files = {"app.exe": {"bytes": 1, "sha256": None}} if asked.step in holds_product else {}
        return {"path": asked["path"], "exists": bool(files), "files": files, "folders": []}

    def key(asked):
        return {"key": asked["key"], "exists": asked.step in holds_product, "values": {}}

    double.answer("commands.run", command())
    double.answer("files.inventory", root)
    double.answer("registry.read", key)


def test_the_lease_rows_catch_a_lab_that_breaks_its_promises(double, monkeypatch):
    _machine_that(double, holds_product={"a-install", "b-read"})
    monkeypatch.setattr(double.leases, "refusal", lambda session, baseline: None)

    outcome = double.run_rows("rows/lease", SAMPLE, "--lab-rows=lease-preserve")

    assert outcome.codes("lease-preserve") == {
        "b-refused.busy",
        "still-preserved.lab.state",
        "still-preserved.lab.powerState",
        "a-continue.installRoot.present",
        "a-continue.registration.present",
        "b-read.installRoot.absent",
        "b-read.registration.absent",
    }
    assert {check["about"] for check in outcome.checks("lease-preserve")} == {"lab"}
    assert double.leases.open_sessions == []


def test_maintenance_that_is_owed_or_unrecorded_fails_the_end_row(double, monkeypatch):
    _machine_that(double, holds_product={"a-install"})
    double.leases.maintenance_starts = False
    double.leases.vms[WIN11].normalized_at = "2026-09-20T19:26:52.0501767+01:00"
    monkeypatch.setattr("double.leases.now", lambda: "2026-09-20T19:26:52.0501767+01:00")

    outcome = double.run_rows("rows/lease", SAMPLE, "--lab-rows=lease-end")

    assert outcome.codes("lease-end") == {
        "end.session.maintenanceStarted",
        "normalized.lab.recorded",
    }
    assert "OWED: " in outcome.output


def test_a_run_keeps_one_session_a_baseline_and_judges_what_the_lab_says(double):
    checks = [{"Name": "Smoke: version ran!", "Status": "PASS"}, {"name": "no status"}]
    double.scenario("Installer", checks)
    double.spoil("Installer", lambda call: call.report["environment"].update(baseline="Another"))

    outcome = double.run_rows("rows/matrix", SAMPLE, "--lab-rows=M1,W1,M2", "--lab-session=Mine")

    assert outcome.statuses == {"M1": "FAIL", "M2": "WARN", "W1": "WARN"}
    assert outcome.codes("M1") == {"scenario.env.baseline"}
    assert "scenario.smoke.version.ran" in outcome.codes("W1", "PASS")
    assert outcome.codes("W1", "WARN") == {"scenario.no.status"}
    calls = [(call.script, call.parameters["SessionId"]) for call in double.calls]
    assert calls == [
        *((script, "mine-win11-clean") for script in ("Open", "Installer", "Installer", "Close")),
        *((script, "mine-win10-clean") for script in ("Open", "Installer", "Close")),
    ]
    saved = outcome.folder / outcome.record("W1")["steps"][0]["specification"]
    assert json.loads(saved.read_bytes()) == double.calls_of("Installer")[-1].specification


@pytest.mark.parametrize("cancel", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl+C", "SIGTERM"])
def test_a_cancelled_run_closes_its_session(double, tmp_path, cancel):
    double.scenario("Installer", [])
    double.spoil("Installer", hangs=True)
    arguments = ["rows/matrix", SAMPLE, "--lab-rows=M1", f"--lab-results={tmp_path}"]

    with subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments],
        cwd=ROOT,
        # A job that a shell started in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not double.calls_of("Installer") and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(cancel)

    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert [call.script for call in double.calls] == ["Open", "Installer", "Close"]
    assert double.leases.open_sessions == []

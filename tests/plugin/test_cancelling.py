"""A cancelled run still reports, and does not look green."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from small_installers import nsis
from support import eventually

CONFTEST = """
from fake_lab import FakeLab

pytest_tigersetup_labs = FakeLab().pytest_tigersetup_labs
"""
ROWS = """
import pathlib, time, pytest

def test_first(row):
    row.check("fine", True, "Holds")

@pytest.mark.parametrize("number", range(4))
def test_stuck(row, number):
    try:
        pathlib.Path(f"{number}.started").touch()
        time.sleep(100)
    finally:
        time.sleep(0.3)
        pathlib.Path(f"{number}.tidied").touch()
"""


def test_a_run_cancelled_while_the_lab_opens_has_an_error(suite, fake_lab, pytester):
    def interrupt(baseline):
        raise KeyboardInterrupt

    fake_lab.anticipate = interrupt
    assert suite(ROWS, "--junitxml=j.xml").exit_code == pytest.ExitCode.INTERRUPTED
    assert ElementTree.parse(pytester.path / "j.xml").find("testsuite").get("errors") == "1"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize(("workers", "send"), [(0, "kill"), (2, "kill"), (2, "killpg")])
def test_sigterm(tmp_path, workers, send):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_rows.py").write_text(ROWS)
    options = [
        f"-n{workers}",
        "--lab-run=1",
        "--junitxml=j.xml",
        f"--lab-installer={nsis(tmp_path)}",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
        start_new_session=True,
    )
    summary = tmp_path / "results" / "1" / "summary.json"
    eventually(lambda: len(list(tmp_path.glob("*.started"))) == (workers or 1))
    eventually(lambda: summary.exists() and "PASS" in summary.read_text())
    getattr(os, send)(process.pid, signal.SIGTERM)
    assert process.wait(60) == pytest.ExitCode.INTERRUPTED
    assert len(list(tmp_path.glob("*.tidied"))) == (workers or 1)
    assert "<b>4</b> did not finish" in summary.with_name("report.html").read_text("utf-8")
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("errors")) == ("5", "4")
    assert [bool(case.get("name")) for case in suite.iter("testcase")] == [True] * 5

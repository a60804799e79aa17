"""The scripts of the GitHub action, with the variables that a runner gives them."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from saved_runs import failed, record
from small_installers import nsis
from support import ROOT

from tigersetup_lab.results.job_summary import job_summary

CHECK, INSTALL = ROOT / "action/check.py", ROOT / "action/install.sh"


class Runner:
    def __init__(self, folder):
        self.folder, self.summary = folder, folder / "summary.md"
        self._outputs = folder / "outputs"

    def step(self, *command, **variables):
        given = {
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": self.folder,
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_OUTPUT": self._outputs,
            "GITHUB_STEP_SUMMARY": self.summary,
        }
        environment = {**os.environ, **{k: str(v) for k, v in (given | variables).items()}}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8"
        )
        print(done.stdout, done.stderr)
        return done

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in self._outputs.read_text().splitlines())


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


@pytest.mark.wine
def test_a_failed_check_gives_a_summary_a_report_and_its_exit_code(runner):
    installer = nsis(runner.folder, delete="").rename(runner.folder / "My App $(id) 2.0.exe")
    done = runner.step(
        sys.executable, CHECK, LAB_INSTALLER=installer.name, LAB_ARGUMENTS="--lab-rows\r\nclean\n\n"
    )
    assert done.returncode == 1
    assert re.fullmatch(r"::stop-commands::(\w+)\n.*\n::\1::\n", done.stdout, re.DOTALL)
    assert "<h3>1. Error: The uninstaller leaves files behind</h3>" in runner.summary.read_text()
    results = runner.folder / runner.outputs["results"]
    assert {"report.html", "junit.xml"} <= {file.name for file in results.iterdir()}


def test_bad_input_fails_the_step_and_says_so_in_the_summary(runner):
    assert runner.step(sys.executable, CHECK, LAB_INSTALLER="Gone.exe").returncode == 4
    assert "The installer was not checked" in runner.summary.read_text()


def test_windows_uses_the_runner_itself_without_vouching_for_it(monkeypatch):
    for name, value in (("RUNNER_OS", "Windows"), ("LAB_INSTALLER", "a"), ("LAB_PREVIOUS", "b")):
        monkeypatch.setenv(name, value)
    words = runpy.run_path(str(CHECK))["arguments"](Path("results/run"))
    assert words[:3] == ["a", "--lab=windows", "--lab-previous=b"]
    assert "--lab-disposable" not in words


def test_a_system_with_an_untested_wine_is_refused(runner):
    (release := runner.folder / "os-release").write_text('ID=ubuntu\nVERSION_ID="24.04"')
    done = runner.step("bash", INSTALL, LAB_OS_RELEASE=release)
    assert done.returncode == 1
    assert re.search(r'runs on ubuntu 24.04\. Add .*image: "debian:13"', done.stdout)


@pytest.mark.slow
@pytest.mark.wine
def test_what_the_first_step_installs_can_check(runner):
    assert runner.step("bash", INSTALL, LAB_PYTHON=sys.executable).returncode == 0
    assert re.fullmatch("tigersetup-lab-Linux-[0-9a-f]{16}", runner.outputs["key"])
    inputs = {"LAB_INSTALLER": nsis(runner.folder), "LAB_ARGUMENTS": "--lab-rows=clean"}
    assert runner.step(runner.outputs["python"], CHECK, **inputs).returncode == 0
    assert runner.summary.read_text().startswith("<h2>Passed")


def test_the_guests_text_stays_text():
    hostile = "</pre>\n\n# [a](b) <img src=x> @someone"
    page = job_summary([record("clean", failed("<b>", hostile, hostile))], passed=False)
    assert set(re.findall(r"</?(\w+)", page)) == {"h2", "h3", "pre"}
    assert "someone" not in re.sub("<pre>.*?</pre>", "", page, flags=re.DOTALL)


def test_the_summary_keeps_within_githubs_limit():
    checks = [failed(f"code{number}", "ë" * 5000 + str(number)) for number in range(200)]
    page = job_summary([record("clean", *checks)], passed=False)
    assert len(page.encode()) < 1024 * 1024
    assert page.endswith("<p>The report has the rest.</p>\n")

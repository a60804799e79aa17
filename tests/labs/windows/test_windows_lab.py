"""`--lab windows`: its guards, and a whole run under Windows Python in Wine."""

import json
import shutil
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest
from labs.holder import opened
from small_installers import nsis

from tigersetup_lab import LabError
from tigersetup_lab.errors import InputError
from tigersetup_lab.labs.windows import lab

PROFILE = {"USERPROFILE": r"C:\Users\Me", "RUNNER_TEMP": r"D:\a\_temp", "RUNNER_WORKSPACE": "C:\\"}


@pytest.mark.parametrize(
    ("variables", "hosted"),
    [
        ({"RUNNER_ENVIRONMENT": "github-hosted"}, True),
        ({"TF_BUILD": "True", "AGENT_ISSELFHOSTED": "0"}, True),
        ({"USERNAME": "WDAGUtilityAccount"}, True),
        ({"RUNNER_ENVIRONMENT": "self-hosted", "GITHUB_ACTIONS": "true", "CI": "true"}, False),
        ({"TF_BUILD": "True"}, False),
        ({"CI_DISPOSABLE_ENVIRONMENT": "true"}, False),
    ],
)
def test_only_a_runner_that_says_so_is_hosted(variables, hosted):
    assert lab.says_it_is_hosted(variables) is hosted


def test_it_refuses_another_system_and_a_machine_that_is_not_disposable(tmp_path, monkeypatch):
    with pytest.raises(LabError, match="is not Windows"), opened(tmp_path, lab="windows"):
        pass
    monkeypatch.setattr(lab, "says_it_is_hosted", lambda variables: False)
    monkeypatch.setattr(lab, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(InputError, match="--lab-disposable"):
        lab.open_lab("own", print, disposable=False, results=tmp_path)


def test_no_folder_is_left_out_in_which_damage_could_hide():
    skipped = [*lab.own_folders(PureWindowsPath(r"C:\Users\Me\app\results"), PROFILE)]
    assert {r"C:\Users\Me\app\results", r"D:\a\_temp"} <= {*skipped}
    assert "C:\\" not in skipped
    with pytest.raises(InputError, match="Set --lab-results to a folder of its own"):
        [*lab.own_folders(PureWindowsPath(r"C:\Users\Me\Documents"), PROFILE)]


@pytest.mark.wine
@pytest.mark.slow
def test_a_run_finds_the_fault_hides_its_secrets_and_fails_once_it_cannot_go_on(
    windows_host, tmp_path
):
    careless = r"""
    ReadEnvStr $0 DEPLOY_TOKEN
    FileOpen $1 "$INSTDIR\saw-[$0].txt" w
    FileClose $1
    Delete "$PROFILE\Documents\Letter.txt"
    """
    shutil.copy(nsis(tmp_path, install=careless), windows_host.work / "Setup.exe")
    exit_code, output = windows_host.pytest(
        *(r"C:\host\rows\lifecycle", "-p", "tigersetup_lab.plugin", "--lab=windows"),
        *("--lab-installer=Setup.exe", "--lab-rows=clean,reinstall", "--lab-run=r"),
        RUNNER_ENVIRONMENT="github-hosted",
        DEPLOY_TOKEN="hunter2",
    )
    clean, reinstall = (
        json.loads((windows_host.work / f"results/r/{row}.json").read_bytes())
        for row in ("clean", "reinstall")
    )
    failed = " ".join(c["message"] for c in clean["checks"] if c["status"] == "FAIL")
    assert (exit_code, "Letter.txt" in failed, "saw-[].txt" in failed) == (1, True, True)
    assert (reinstall["status"], reinstall["skip"]["unjudged"]) == ("SKIP", True)
    assert "not Windows" in clean["lab"]["description"]
    assert "have not yet run it on Windows" in output
    assert not windows_host.machine.programs("agent.zip")

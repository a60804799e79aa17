"""An installer gets its arguments whole, and an uninstaller's exit code is its real one."""

import pytest
from small_installers import inno, nsis, write_matrix
from support import check

pytestmark = pytest.mark.wine

CLEAN = "--lab-rows=clean"


def test_an_nsis_uninstaller_that_aborts_in_its_temporary_copy_fails(tmp_path):
    outcome = check(tmp_path, nsis(tmp_path, uninstall="SetErrorLevel 7"), CLEAN)
    assert outcome.codes("clean") == {"uninstall.exit"}


@pytest.mark.slow
def test_inno_setup_selects_the_tasks_that_are_given_in_quotes(tmp_path):
    sections = """
[Tasks]
Name: first; Description: First; Flags: unchecked
Name: last; Description: Last; Flags: unchecked
[Files]
Source: "app.ini"; DestDir: "{app}"; DestName: "both.ini"; Tasks: first and last
"""
    arguments = ['/TASKS="first,last"']
    write_matrix(tmp_path, installer={"arguments": arguments}, expected={"files": ["both.ini"]})
    outcome = check(tmp_path, inno(tmp_path, sections=sections), "--lab-rows=clean,spaced-folder")
    assert outcome.statuses == {"clean": "PASS", "spaced-folder": "PASS"}


@pytest.mark.slow
def test_names_that_windows_forbids_just_work(tmp_path):
    old = nsis(tmp_path, "1.0").rename(tmp_path / "old%TEMP%<1>%s.exe")
    new = nsis(tmp_path).rename(tmp_path / 'new|"50%".exe?dl=1')
    needed = tmp_path / "needed"
    needed.mkdir()
    runtime = nsis(needed, root=r"$PROGRAMFILES\Runtime", per_user=True)
    runtime = runtime.rename(needed / "run*time%OS%.exe")
    options = ["--lab-previous", old, "--lab-prerequisite", runtime, "--lab-rows=upgrade"]
    assert check(tmp_path, new, *options).statuses == {"upgrade": "PASS"}

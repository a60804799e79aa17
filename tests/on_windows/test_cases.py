"""What the workflow expects on Windows is what the labs find here, in front of Wine."""

import json
import re
import subprocess
import sys

import pytest
from labs.ssh.server import served
from on_windows.build import CASES, build
from on_windows.compare import differences

pytestmark = [pytest.mark.wine, pytest.mark.slow]


@pytest.mark.parametrize("name", CASES)
def test_the_wine_lab_finds_what_is_expected(tmp_path, name):
    assert [*differences(build(tmp_path, name), "--lab=wine")] == []


def test_doctor_and_a_case_pass_on_a_machine_that_cannot_be_restored(tmp_path, monkeypatch):
    folder = build(tmp_path, "nsis-leftovers")
    case = json.loads((folder / "case.json").read_text())
    (folder / "case.json").write_text(json.dumps(case | {"rows": "clean,reinstall"}))
    options = ["--lab=ssh", "--lab-host=vm-cases", "--lab-disposable"]
    with served(monkeypatch) as machine:
        machine.boot()
        doctor = [sys.executable, "-m", "tigersetup_lab", "doctor", *options]
        said = subprocess.run(doctor, stdout=subprocess.PIPE, text=True).stdout
        print(said)
        assert said.endswith("Ready.\n")
        # Wine lets a standard user write anywhere, and has no PowerShell.
        assert re.search("WARN user.standard.*programs=True", said)
        assert "WARN powershell" in said
        assert [*differences(folder, *options)] == []

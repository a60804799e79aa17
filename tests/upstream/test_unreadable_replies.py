"""A first real run will meet surprises: each is kept whole, and says what it broke."""

import json
import re
from pathlib import Path

import pytest

from tigersetup_lab.errors import InputError, LabError
from tigersetup_lab.installers.tigersetup.builder import Builder, Release
from tigersetup_lab.labs.tigerwinlab.entry_points import outcome
from tigersetup_lab.labs.tigerwinlab.lab import TigerWinLab
from tigersetup_lab.labs.tigerwinlab.powershell import Ended


def kept(message):
    assert "That breaks the assumption that " in message
    return Path(re.search(r"kept whole in (.+?\.json)\.", message)[1]).read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"environment": {"os": {"build": "22H2"}}}, "field environment.os.build holds '22H2'"),
        ({"artifacts": [{"name": "job.log"}]}, "no field artifacts.0.path"),
        ({"result": {"steps": []}}, "field result.phases holds no check"),
        (
            {"result": {"phases": [{"checks": [{"status": "SKIPPED"}]}]}},
            "field result.phases.0.checks.0.status holds 'SKIPPED'",
        ),
    ],
)
def test_upstream_an_unreadable_result(tmp_path, fields, named):
    (result := tmp_path / "result.json").write_text(text := json.dumps({"status": "OK"} | fields))

    run = outcome("Invoke-TigerWinLabInstallerScenario.ps1", Ended(0, "", ""), result)

    assert run.status == "UNREADABLE_RESULT"
    assert named in run.message
    assert kept(run.message) == text


def test_upstream_an_unreadable_session_document(double):
    double.spoil("Get", document=(reply := {"resources": [{"status": "Available"}]}))

    with pytest.raises(LabError, match=r"no field resources\.0\.state") as raised:
        TigerWinLab(root=double.root).state()

    assert json.loads(kept(str(raised.value))) == reply


def test_upstream_an_unreadable_inspection(tmp_path):
    (builder := tmp_path / "builder.py").write_text("print('{\"role\": 7}', end='')")

    with pytest.raises(InputError, match="field") as raised:
        _ = Release(tmp_path / "Setup.exe", Builder(builder)).contents

    assert kept(str(raised.value)) == '{"role": 7}'

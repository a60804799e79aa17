"""What a row may rely on, whichever lab it has."""

from pathlib import Path

import pytest

from tigersetup_lab import (
    Capability,
    Inventory,
    Missing,
    ReadFile,
    ReadKey,
    RemoveFile,
    Run,
    Upload,
    WriteFile,
    WriteValue,
)
from tigersetup_lab.evidence.snapshot import TakeSnapshot
from tigersetup_lab.labs.contract import Policy

pytestmark = [pytest.mark.wine, pytest.mark.timeout(600)]


def test_a_job_stages_runs_observes_and_brings_files_back(holder, tmp_path):
    (tmp_path / "script.cmd").write_bytes(b"@echo staged>C:\\staged\\log.txt\r\n@exit 1223\r\n")
    upload = Upload(tmp_path / "script.cmd", r"C:\staged\script.cmd")
    run = Run(
        name="run", executable="cmd.exe", arguments=["/c", upload.destination], uploads=(upload,)
    )
    broken, log = RemoveFile(path=r"C:\staged\absent"), ReadFile(path=r"C:\staged\log.txt")
    seen = holder.job(run, broken, log, policy=Policy.ISOLATED)

    assert (seen[run].exit_code, seen[log].lines) == (1223, ["staged"])
    assert isinstance(seen[broken], Missing)
    document = seen.document
    [kept] = (each.path for each in document.artifacts if each.path.endswith("log.txt"))
    assert Path(document.output_path, kept).read_bytes() == b"staged\r\n"
    assert document.environment.baseline == holder.baseline
    assert document.environment.os.build > 7600


@pytest.mark.slow
def test_a_chain_keeps_its_machine_from_other_sessions_and_the_next_starts_clean(holder):
    folder, key = Inventory(path=r"C:\kept"), ReadKey(key=r"HKCU\Software\Kept")
    changes = WriteFile(path=r"C:\kept\a", text=""), WriteValue(key=key.key, value="a", data="")
    first = [TakeSnapshot()] if Capability.SNAPSHOT in holder.lab.capabilities else []
    holder.job(*first, *changes, policy=Policy.FIRST_STEP)
    state = holder.lab.vm_state(holder.baseline)
    assert (state.state, state.preserved.session_id) == ("Preserved", holder.session)

    if Capability.SNAPSHOT in holder.lab.capabilities:
        snapshot = TakeSnapshot()
        now = holder.job(snapshot)[snapshot].now
        assert (r"C:\kept\a" in now.files, key.key in now.keys) == (True, True)

    other = holder.another("second")
    refused = other.attempt(folder)
    assert (refused.status, refused.exit_code) == ("BUSY", 2)
    later = holder.job(folder, key)
    assert (later[folder].exists, later[key].exists) == (True, True)

    closed = holder.lab.close_session(holder.session)
    assert (len(closed.resources), closed.owed) == (1, False)
    clean = other.job(folder, key, policy=Policy.ISOLATED)
    assert (clean[folder].exists, clean[key].exists) == (False, False)

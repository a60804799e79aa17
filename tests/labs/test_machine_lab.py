"""`MachineLab` on a machine that neither restores nor comes lived in."""

import pytest

from tigersetup_lab import WIN11, Capability, MachineLab, RemoveFile, Support, Upload, WriteFile
from tigersetup_lab.evidence.snapshot import TakeSnapshot
from tigersetup_lab.labs import seed
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.wine.lab import WineLab


@pytest.mark.wine
def test_without_restore_a_start_over_needs_the_first_snapshot_again(tmp_path):
    wine = WineLab()
    offered = {Capability.SNAPSHOT: Support.REAL}
    machine = wine.machines[WIN11]
    lab = MachineLab("once", "one clean state", {"ci": machine}, offered, quirks=wine.quirks)
    lab.open_session("s")

    def run(policy, *probes):
        return lab.run(Job("job", probes), Lease("s", "ci", policy), tmp_path)

    try:
        booted, snapshot = machine.instance, TakeSnapshot()
        answers = run(Policy.FIRST_STEP, snapshot).document.result.answers
        seeded = Observations([snapshot], answers)[snapshot]
        # Wine's image holds the same seed, so the probes only lengthen its PATH.
        assert not [path for path in seeded.now.files if "Neighbour" in path]
        [variables] = (values for key, values in seeded.now.keys.items() if "PATH" in values)
        assert variables["PATH"].entries[-2:] == [seed.EDITOR] * 2

        upload = Upload(tmp_path / "setup.exe", r"C:\setup.exe")
        upload.source.touch()
        write = WriteFile(path=r"C:\left.txt", text="", uploads=(upload,))
        run(Policy.LATER_STEP, write, RemoveFile(path=write.path))
        assert run(Policy.FIRST_STEP, write).status == "OK"
        assert machine.instance is booted

        refused = run(Policy.FIRST_STEP)
        assert refused.status == "NOT_CLEAN"
        assert refused.message.endswith(r"earlier steps changed C:\left.txt")
    finally:
        lab.close()
        wine.close()

"""The lab judges only on a Wine and a cache that it has reason to trust."""

import re
import shutil

import pytest
from support import check, guest_python, makensis

from tigersetup_lab.baselines import WIN11
from tigersetup_lab.errors import LabError
from tigersetup_lab.evidence.registry import ReadKey
from tigersetup_lab.evidence.snapshot import Contents, TakeSnapshot
from tigersetup_lab.labs import proof
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.wine import fonts, lab
from tigersetup_lab.labs.wine.snapshots import Snapshots
from tigersetup_lab.locations import cache_root

pytestmark = pytest.mark.wine


@pytest.fixture(scope="module")
def answers(wine_lab, tmp_path_factory):
    """What a real machine answered during its proof."""
    lease, kept = Lease("tests", WIN11, Policy.FIRST_STEP), []
    wine_lab.run(Job("boot", []), lease, tmp_path_factory.mktemp("proof"))

    def perform(probe):
        answer = wine_lab.machines[WIN11].perform(probe)
        kept.append({"label": probe.label, "kind": probe.kind, **answer})
        return kept[-1]

    assert proof.faults(perform) == []
    return kept


def faults_if(answers, spoil):
    """Replay the proof, with ``spoil(snapshot, number)`` in place of each snapshot."""
    snapshots = [answer for answer in answers if answer["kind"] == TakeSnapshot.kind]
    others = [answer for answer in answers if answer["kind"] != TakeSnapshot.kind]
    numbers = iter(range(len(snapshots)))

    def perform(probe):
        if isinstance(probe, TakeSnapshot):
            number = next(numbers)
            return {"value": spoil(snapshots[number]["value"].model_copy(deep=True), number)}
        same = [answer for answer in others if answer["label"] == probe.label]
        return same[0] if same else {"value": {"found": {}}}

    return proof.faults(perform)


@pytest.mark.parametrize(
    ("unseen", "what"),
    [
        (r"Proof\.txt", "a new file"),
        (r"win\.ini", "a deleted file"),
        (r"HKLM.Software.Tiger", "a new key of the machine's"),
        (r"HKCU", "a new key of the user's"),
        (r"Wow6432Node", "a 32-bit program's new key"),
        (r"Environment", "a change to PATH"),
        (r"Services", "a new service"),
        (r"Session Manager$", "a deletion queued for the next restart"),
    ],
)
def test_each_blind_spot_fails_the_proof(answers, unseen, what):
    def blind(snapshot, number):
        for side in (snapshot.was, snapshot.now):
            for part in (side.files, side.keys):
                for name in [name for name in part if re.search(unseen, name)]:
                    del part[name]
        return snapshot

    assert faults_if(answers, blind)[0] == f"it did not see {what}"


def test_an_invented_change_fails_the_proof(answers):
    def restless(snapshot, number):
        snapshot.now.files[r"C:\windows\restless.log"] = str(number)
        return snapshot

    [fault] = faults_if(answers, restless)
    assert fault == r"it still saw changes after a clean undo, in C:\windows\restless.log"


def test_a_step_that_does_not_work_fails_the_proof():
    [fault] = proof.faults(lambda probe: {"error": "the agent is gone"})
    assert "the agent is gone" in fault


def test_a_blind_lab_refuses_each_time_and_a_proved_one_is_not_tried_again(
    wine_lab, tmp_path, monkeypatch
):
    monkeypatch.setattr(Snapshots, "files", lambda *_: (Contents(), Contents()))
    lab.WineLab().close()
    monkeypatch.setattr(lab.WineLab, "identity", lambda self: "of-a-blind-lab")
    with pytest.raises(LabError, match=r"refuses to judge .* did not see a new file"):
        lab.WineLab()
    assert not (cache_root() / "proof-of-a-blind-lab").exists()


def test_a_step_is_void_if_the_cache_changed_under_it(wine_lab, tmp_path, monkeypatch):
    watched = tmp_path / "entry"
    watched.mkdir()
    monkeypatch.setitem(wine_lab._fingerprints, watched, lab.seals.fingerprint(watched))
    (watched / "added").touch()
    run = wine_lab.run(Job("test", []), Lease("tests", WIN11, Policy.ISOLATED), tmp_path)
    assert run.status == "FAILED"
    assert "changed during the run" in run.message


@pytest.mark.slow
def test_an_image_without_documents_is_rebuilt_and_their_loss_is_still_seen(tmp_path):
    script = "Unicode true\nSection\nRMDir /r $DOCUMENTS\nSectionEnd"
    arguments = makensis(tmp_path, "careless.exe", script), "--lab-rows=clean"
    env = {"TIGERSETUP_LAB_CACHE": str(tmp_path / "cache")}
    check(tmp_path, *arguments, env=env)
    [documents] = tmp_path.glob("cache/image-*/prefix/drive_c/users/LabUser/Documents")
    shutil.rmtree(documents)
    outcome = check(tmp_path, *arguments, env=env)
    shutil.rmtree(tmp_path / "cache")
    assert "building the clean Wine machine" in outcome.output
    assert "Letter.txt" in (outcome.folder / "changes/clean.json").read_text()


def test_the_computers_fonts_do_not_reach_the_machine(wine_lab, ask):
    registered = ReadKey(key=r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\Fonts")
    list_them = guest_python("import os; print(*os.listdir(r'C:\\windows\\Fonts'))")
    seen = ask(registered, list_them, clean=True)
    files = [value.text for value in seen[registered].values.values()]
    assert files
    assert [file for file in files if r"\share\fonts" in file] == []
    assert {*seen[list_them].stdout.split()} == {*fonts.sources(wine_lab._supplies.host.wine)}

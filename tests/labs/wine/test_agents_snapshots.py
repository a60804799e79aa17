"""The agent's own snapshots, which the labs on real Windows use, tried on a Wine machine."""

import json

import pytest
from support import guest_python

from tigersetup_lab import WIN11, Inventory, Missing, WriteValue
from tigersetup_lab.evidence.base import Answers, Probe
from tigersetup_lab.evidence.noise import significant
from tigersetup_lab.evidence.snapshot import MakeReference, Snapshot, TakeSnapshot

pytestmark = pytest.mark.wine


class AskTheAgent(Probe, Answers[Snapshot]):
    """The Wine lab answers `TakeSnapshot` itself, and hands any other probe to its agent."""

    kind = TakeSnapshot.kind
    timeout_seconds: float = 60


AWKWARD = r"""
    import os, shutil, winreg
    deep = "\\\\?\\C:\\App" + ("\\" + "d" * 100) * 3
    os.makedirs(deep)
    open(deep + "\\zażółć.txt", "w").write("deep")
    open(r"C:\App\big.bin", "wb").write(b"x" * 3_000_000)
    shutil.move(r"C:\Program Files\Neighbour Editor", r"C:\Program Files\Moved", shutil.copyfile)
    letter = os.path.expanduser(r"~\Documents\Letter.txt")
    was = os.stat(letter)
    open(letter, "r+").write("B")
    os.utime(letter, ns=(was.st_atime_ns, was.st_mtime_ns))
    same = os.path.expanduser(r"~\Desktop\Reminder.txt")
    content = open(same, "rb").read()
    os.remove(same)
    open(same, "wb").write(content)
    winreg.DeleteKey(winreg.HKEY_LOCAL_MACHINE, r"Software\Neighbour Software\Editor")
    winreg.SetValue(winreg.HKEY_CURRENT_USER, r"Software\Classes\.app", 1, "App.File")
"""


def told(before, after):
    return sorted(map(repr, significant(before, after)))


def test_it_sees_what_the_wine_lab_sees_even_after_a_restart(ask, wine_lab):
    early, reference = AskTheAgent(), MakeReference(idle_seconds=0)
    before, after = ((TakeSnapshot(), AskTheAgent()) for _ in range(2))
    queue = WriteValue(key="HKCU", value="List", type="REG_MULTI_SZ", data=["a", "", "b", ""])
    changing, listed = guest_python(AWKWARD), Inventory(path=r"C:\App", hashes=True)
    first = ask(early, reference, *before, changing, queue, listed, clean=True)
    # The Wine lab restarts the machine for a new theme.
    second = ask(*after, theme="dark")

    assert isinstance(first[early], Missing)
    assert "no reference" in first[early].reason
    assert first[changing].exit_code == 0, first[changing].stderr
    assert not first[reference].journal
    for seen, probes in ((first, before), (second, after)):
        for probe in probes:
            seen[probe].quirks = wine_lab.quirks
    fast, own = (told(first[b], second[a]) for b, a in zip(before, after, strict=True))
    assert own == fast
    for expected in ("zażółć", "big.bin", "Moved", "Letter.txt", "Editor'", ".app", "'List'"):
        assert any(expected in change for change in own), expected
    assert not any("Reminder" in change for change in own)
    hashed = {rf"C:\App\{name}": file.sha256 for name, file in first[listed].files.items()}
    assert len(hashed) == 2
    assert hashed.items() <= second[after[0]].now.files.items()


def test_a_hive_that_cannot_be_saved_is_walked_with_the_same_result(ask):
    both_ways = guest_python(
        r"""
        import sys, winreg
        from pathlib import Path
        sys.path.insert(0, r"C:\TigerSetupLab\agent")
        from guest.backup import as_backup
        from guest.snapshots import hives, saving

        def save(name):
            with as_backup(), winreg.OpenKey(winreg.HKEY_CURRENT_USER, "Software") as key:
                saving.save(key, Path(name + ".saved"))
                saving.save(key, Path(name + ".walked"), like=Path("form"))

        Path("form").write_bytes(hives.WALKED)
        save("old")
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\New\Ünï") as key:
            winreg.SetValueEx(key, "list", 0, winreg.REG_MULTI_SZ, ["a", "", "b"])
            winreg.SetValueEx(key, "big", 0, winreg.REG_BINARY, bytes(100_000))
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, r"Software\Neighbour Software\Notes")
        save("new")
        saved, walked = (
            [*hives.compare(Path("old" + form), Path("new" + form))]
            for form in (".saved", ".walked")
        )
        print(saved == walked, *(key for key, _, _ in walked), sep="|")
        """
    )
    ran = ask(both_ways, clean=True)[both_ways]
    assert ran.stdout.strip() == r"True|Neighbour Software\Notes|New|New\Ünï", ran.stderr


def test_it_survives_a_locked_file_and_a_link_that_loops(ask, wine_lab):
    machine = wine_lab.machines[WIN11]
    ask(MakeReference(idle_seconds=0), clean=True)
    (machine.instance._sandbox.prefix / "drive_c/loop").symlink_to(".")
    locked = guest_python(
        r"""
        import json, sys
        sys.path.insert(0, r"C:\TigerSetupLab\agent")
        from guest import context, files, lab, win32

        open(r"C:\locked", "w").write("four")
        win32.kernel32.CreateFileW(r"C:\locked", 0x80000000, 0, None, 3, 0, None)
        here = context.Context(None)
        print(json.dumps(lab.snapshot(here, timeout_seconds=60)["now"]["files"]))
        """
    )
    ran = ask(locked)[locked]
    assert json.loads(ran.stdout or "null") == {
        r"C:\loop": "link or device",
        r"C:\locked": "4 bytes that cannot be read",
    }, ran.stderr

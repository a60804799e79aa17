import hashlib
import json

import pytest
from support import guest_python, makensis

from tigersetup_lab import (
    Inventory,
    ReadFile,
    ReadKey,
    ReadShortcut,
    ReadVariable,
    ReadVersion,
    WriteFile,
    WriteValue,
)
from tigersetup_lab.evidence.noise import significant
from tigersetup_lab.evidence.snapshot import Contents, Snapshot, TakeSnapshot, changes
from tigersetup_lab.installers.package import Package, staged
from tigersetup_lab.installers.recognise import recognise

pytestmark = pytest.mark.wine

# Run in the guest: everything below a few roots, by the agent's plain readers.
PLAIN_WALK = r"""
    import json, sys
    sys.path.insert(0, r"C:\TigerSetupLab\agent")
    from guest import context, files, registry, wire
    here, seen = context.Context(None), {"files": {}, "keys": {}}
    for root in (r"C:\users", r"C:\ProgramData", r"C:\Program Files\Neighbour Editor"):
        found = files.inventory(here, path=root, hashes=True)
        seen["files"] |= {root + "\\" + name: "folder" for name in found["folders"]}
        seen["files"] |= {root + "\\" + name: f["sha256"] for name, f in found["files"].items()}
    keys = ["HKCU\\Software", "HKCU\\Environment", "HKLM\\Software\\Neighbour Software"]
    for key in keys:
        found = registry.read(here, key=key)
        seen["keys"][key] = found["values"]
        keys += [key + "\\" + name for name in found["subkeys"]]
    sys.stdout.buffer.write(wire.encode(seen))
"""
MISCHIEF = r"""
    import os, shutil, winreg as r
    home = os.environ["USERPROFILE"]
    letter = home + r"\Documents\Letter.txt"
    before = os.stat(letter)
    with open(letter, "r+b") as file:
        file.write(b"B")
    os.utime(letter, ns=(before.st_atime_ns, before.st_mtime_ns))
    os.utime(home + r"\Downloads\Manual.txt")
    shutil.rmtree(home + r"\Documents\Projects")
    open(home + r"\Documents\Projects", "w").close()
    os.rename(r"C:\Program Files\Neighbour Editor\editor.cmd", r"C:\ProgramData\ż😀.cmd")
    r.DeleteKey(r.HKEY_LOCAL_MACHINE, r"Software\Neighbour Software\Editor")
    key = r.CreateKey(r.HKEY_CURRENT_USER, "Software\\Odd ]ż😀\\\"\\Deep\ud800")
    for name, kind, data in [
        ("", r.REG_SZ, "default"), ("a\"\\\n=", r.REG_SZ, "ż1\x01 7\ud800\\"),
        ("e", r.REG_EXPAND_SZ, "%a%"), ("d", r.REG_DWORD, 2**32 - 1),
        ("q", r.REG_QWORD, 2**40), ("b", r.REG_BINARY, bytes(range(200))),
        ("m", r.REG_MULTI_SZ, ["a", "", "b"]), ("n", r.REG_NONE, None), ("empty", r.REG_SZ, ""),
    ]:
        r.SetValueEx(key, name, 0, kind, data)
"""


def test_the_fast_snapshot_sees_what_a_plain_walk_sees(ask):
    walks, snapshots = [guest_python(PLAIN_WALK) for _ in "12"], [TakeSnapshot(), TakeSnapshot()]
    mischief = guest_python(MISCHIEF)
    seen = ask(walks[0], snapshots[0], mischief, snapshots[1], walks[1], clean=True)
    assert seen[mischief].exit_code == 0, seen[mischief].stderr
    folders = seen[snapshots[0]].folders
    plain = [Snapshot(now=Contents(**json.loads(seen[w].stdout)), folders=folders) for w in walks]
    fast = changes(seen[snapshots[0]], seen[snapshots[1]])
    assert sorted(fast, key=repr) == sorted(changes(*plain), key=repr)
    assert len(fast) == 20
    assert [c.how for c in fast if c.path.endswith("Letter.txt")] == ["changed"]


def test_an_idle_machine_and_its_restart_change_nothing_that_counts(ask):
    before, after = TakeSnapshot(), TakeSnapshot()
    earlier = ask(before, clean=True)[before]
    ask(scale_percent=125)
    later = ask(guest_python("pass"), after, scale_percent=100)[after]
    assert [c.subject for c in significant(earlier, later)] == [
        r"HKCU\Control Panel\Desktop\LogPixels"
    ]


def test_an_install_is_read_back(ask, nsis_sample):
    root = r"%ProgramFiles%\Lab Sample"
    files, path = Inventory(path=root, hashes=True), ReadVariable(variable="PATH")
    version, absent = ReadVersion(path=rf"{root}\sample.exe"), Inventory(path=r"C:\nothing")
    seen = ask(
        Package(recognise(nsis_sample[1])).install(), files, path, version, absent, clean=True
    )
    changes_file = seen[files].file("DATA/changes-1.1.0.txt")
    assert changes_file.sha256 == hashlib.sha256(b"Changes in 1.1.0.\n").hexdigest()
    assert seen[version].product_version == "1.1.0"
    assert not seen[absent].exists
    assert seen[path].machine.type == "REG_EXPAND_SZ"
    entries = seen[path].machine.entries
    assert (entries[0], entries[-1]) == (r"%SystemRoot%\system32", r"C:\Program Files\Lab Sample")
    assert seen[path].user.entries[-1] == r"%USERPROFILE%\AppData\Local\Microsoft\WindowsApps"


def test_both_registry_views_are_read_with_their_types(ask):
    write = WriteValue(key=r"HKLM\Software\Wow6432Node\Only32", value="n", type="REG_DWORD", data=7)
    wide, narrow = (ReadKey(key=r"HKLM\Software\Only32", view=view) for view in (64, 32))
    seen = ask(write, wide, narrow)
    assert not seen[wide].exists
    assert str(seen[narrow].value("N")) == "REG_DWORD 7"


def test_a_shortcut_keeps_letters_outside_the_code_page(ask, tmp_path):
    script = r"""
        Unicode true
        Section
          SetOutPath "C:\Żółw Ωμέγα"
          CreateShortcut "C:\good.lnk" "C:\Żółw Ωμέγα" "--name ż"
          CreateShortcut "C:\dangling.lnk" "C:\Żółw Ωμέγα\gone.exe"
        SectionEnd
    """
    install = staged(
        recognise(makensis(tmp_path, "links.exe", script)), "new", ["/S"], name="links"
    )
    good, dangling = ReadShortcut(path=r"C:\good.lnk"), ReadShortcut(path=r"C:\dangling.lnk")
    seen = ask(install, good, dangling)
    assert (seen[good].target, seen[good].arguments) == (r"C:\Żółw Ωμέγα", "--name ż")
    assert (seen[good].target_exists, seen[dangling].target_exists) == (True, False)


def test_a_log_comes_back_as_lines_and_as_a_file_in_the_jobs_folder(ask, tmp_path):
    write, log = (
        WriteFile(path=r"C:\a b.log", text="1\r\n2\r\n3"),
        ReadFile(path=r"C:\a b.log", lines=2),
    )
    seen = ask(write, log)
    assert seen[log].lines == ["2", "3"]
    [kept] = tmp_path.glob("*/*")
    assert (kept.name, kept.read_bytes()) == ("a-b.log", b"1\r\n2\r\n3")


def test_a_log_past_the_limit_keeps_its_end(ask, tmp_path):
    source = r"open('C:/big.log', 'w', encoding='utf-16').write('line\n' * 2_000_000 + 'żółw')"
    log = ReadFile(path=r"C:\big.log", lines=2)
    seen = ask(guest_python(source), log)[log]
    assert (seen.lines, seen.left_out_bytes) == (["line", "żółw"], 24_000_010 - 16 * 2**20)
    assert next(tmp_path.glob("*/big.log")).stat().st_size == 16 * 2**20

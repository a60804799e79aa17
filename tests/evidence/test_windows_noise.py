"""What counts on real Windows, what is noise, and what only warns."""

import pytest
from machines import ENTRY, FOLDERS, PROFILE, ROOT, machine

from tigersetup_lab.checks.unexplained import all_explained
from tigersetup_lab.evidence.files import Identity
from tigersetup_lab.evidence.noise import ignored, significant, unexplained
from tigersetup_lab.evidence.registry import Value
from tigersetup_lab.evidence.restart import awaits_restart, restarted
from tigersetup_lab.evidence.snapshot import FOLDER, changes
from tigersetup_lab.guest.snapshots import products, tree
from tigersetup_lab.labs.windows_noise import QUIRKS

WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"
NT = r"Software\Microsoft\Windows NT\CurrentVersion"
CONTROL_SET = r"HKLM\System\CurrentControlSet"
CLEAN = machine(quirks=QUIRKS)


def with_added(subject, data="x"):
    key, _, name = subject.rpartition("\\")
    contents = {"keys": {key: {name: data}}} if key.startswith("HK") else {"files": {subject: "x"}}
    return machine(**contents, quirks=QUIRKS).model_copy(update={"products": ["Tidy", ROOT]})


@pytest.mark.parametrize(
    ("verdict", "subject", "data"),
    [
        ("noise", r"C:\Windows\Prefetch\TIDY.EXE-1A2B3C4D.pf", ""),
        ("noise", r"D:\pagefile.sys", ""),
        ("noise", rf"{PROFILE}\NTUSER.DAT.LOG1", ""),
        ("noise", rf"{CONTROL_SET}\Services\CDPUserSvc_3fa21\ImagePath", "svchost.exe"),
        ("noise", rf"HKCU\{NT}\AppCompatFlags\Compatibility Assistant\Store\x", ROOT),
        ("noise", rf"HKLM\{NT}\Schedule\TaskCache\Tasks\{{1}}\DynamicInfo", ""),
        ("warns", r"C:\ProgramData\Microsoft\Novel\state.db", ""),
        ("warns", r"C:\ProgramData\Microsoft\Untidy\state.db", ""),
        ("warns", rf"HKCU\{WINDOWS}\Novel\Count", "1"),
        ("counts", r"C:\ProgramData\Microsoft\Novel\tidy.db", ""),
        ("counts", rf"HKCU\{WINDOWS}\Novel\Handler", rf"{ROOT}\a.dll"),
        ("counts", r"C:\Windows\System32\nameless.dll", ""),
        ("counts", r"C:\Windows\System32\Tasks\Updater", ""),
        ("counts", r"C:\Windows\System32\drivers\etc\hosts", ""),
        ("counts", r"C:\ProgramData\Microsoft\Windows\Start Menu\Programs\a.lnk", ""),
        ("counts", r"C:\ProgramData\Vendor\a.txt", ""),
        ("counts", rf"{CONTROL_SET}\Services\my_agent\ImagePath", "agent.sys"),
        ("counts", rf"HKCU\{WINDOWS}\Run\Nameless", "a.exe"),
        ("counts", rf"HKLM\{NT}\AppCompatFlags\Layers\a.exe", "RUNASADMIN"),
        ("counts", r"HKLM\Software\Microsoft\Windows Defender\Exclusions\Paths\x", "0"),
        ("counts", r"HKLM\Software\Microsoft\SystemCertificates\ROOT\Certificates\AB\Blob", "00"),
    ],
)
def test_each_change_has_one_fate(verdict, subject, data):
    after = with_added(subject, data)
    counted, doubtful = significant(CLEAN, after), unexplained(CLEAN, after)
    assert ("counts" if counted else "warns" if doubtful else "noise") == verdict
    assert not (counted and doubtful)
    assert len(counted) + len(ignored(CLEAN, after)) == len(changes(CLEAN, after))
    statuses = [check.status for check in all_explained(CLEAN, after, FOLDERS)]
    assert statuses == ["WARN" if doubtful else "PASS"]


def test_a_service_counts_with_all_its_values_and_subkeys():
    service = rf"{CONTROL_SET}\Services\x"
    keys = {service: {"ImagePath": "x.sys", "Start": "2"}, rf"{service}\Parameters": {"a": "b"}}
    after = machine(keys=keys, quirks=QUIRKS)
    assert significant(CLEAN, after) == changes(CLEAN, after)


def test_what_changed_while_idle_is_ignored_but_not_what_is_below_it_nor_path():
    log, path = r"C:\Agent\heartbeat.log", r"HKCU\Environment\Path"
    files = {r"C:\Agent": FOLDER, log: "1", r"C:\Agent\tidy.dll": "2"}
    after = machine(files, {r"HKCU\Environment": {"Path": "a"}}, quirks=QUIRKS)
    after.restless = [r"C:\Agent", log, path]
    subjects = {change.subject for change in significant(CLEAN, after)}
    assert subjects == {r"C:\Agent\tidy.dll", r"HKCU\Environment", path}
    assert all("idle" in change.document()["ignored"] for change in ignored(CLEAN, after))


def test_a_file_that_may_have_kept_its_content_only_warns():
    after = machine({r"C:\Other\large.dll": "hash"}, quirks=QUIRKS)
    after.was.files = {r"C:\Other\large.dll": tree.UNREAD}
    assert (significant(CLEAN, after), len(unexplained(CLEAN, after))) == ([], 1)


def test_a_products_names_come_from_its_new_entry_and_folder():
    entry = {"DisplayName": {"data": "Tidy Notes 2.1 (x64)"}}
    edge = ENTRY.replace("App", "Microsoft Edge")
    now = {"keys": {f"{ENTRY}X_is1": entry, edge: entry}, "files": {ROOT: FOLDER}}
    found = products.names({"keys": {edge: {}}, "files": {}}, now, FOLDERS.paths)
    assert found == {"AppX", "Tidy Notes", ROOT}


def test_the_restart_queue_is_read_with_its_marks_and_without_windows_own_entries():
    def queues(*lists):
        names = ("PendingFileRenameOperations", "PendingFileRenameOperations2")
        values = (Value(type="REG_MULTI_SZ", data=entries) for entries in lists)
        return {rf"{CONTROL_SET}\Control\Session Manager": dict(zip(names, values, strict=False))}

    own = [r"*1\??\C:\Spooler\old.dll", ""]
    added = [r"*2\??\C:\App\new.tmp", r"*1!\??\C:\App\app.exe"]
    after = machine({rf"C:\App\{name}": name for name in ("new.tmp", "app.exe", "gone")})
    after.was.keys, after.now.keys = queues(own), queues(own + added, [r"\??\C:\App\gone", ""])
    later = restarted(after, lambda paths: {p: Identity(path=p, content="x") for p in paths})

    assert later.now.files == {r"C:\App\app.exe": "new.tmp"}
    assert not awaits_restart(later, r"C:\Spooler\old.dll")

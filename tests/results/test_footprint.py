"""What an install put on the machine, by heading."""

from saved_runs import added, passed, record, save, step

from tigersetup_lab.results import footprint
from tigersetup_lab.results.footprint import Item
from tigersetup_lab.results.saved import SavedRun

LINK = r"C:\users\Public\Desktop\App.lnk"
RUN = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run\App"
SERVICE = r"HKLM\System\CurrentControlSet\Services\App\Start"
RULE = r"HKLM\System\CurrentControlSet\Services\SharedAccess\FirewallPolicy\FirewallRules\1"
ROOT = r"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates\5E\Blob"
INSTALL = [
    added(RULE, "value", 'REG_SZ "Name=App"'),
    added(ROOT, "value", 'REG_BINARY "0300"'),
    added(r"C:\App", "folder", "folder"),
    added(r"C:\App\app.exe"),
    added(r"C:\App\empty", "folder", "folder"),
    added(LINK),
    added(r"HKCU\Software\App", "key", "key"),
    added(r"HKCU\Software\App\text/html", "value", 'REG_SZ "a b"'),
    added(RUN, "value", r'REG_SZ ""C:\App\app.exe""'),
    added(SERVICE, "value", "REG_DWORD 2"),
    added(r"HKCU\Environment\Path", "value", r'REG_SZ "C:\Kept;C:\App"')
    | {"before": r'REG_SZ "C:\Kept;C:\Lost"'},
]


def test_each_change_is_told_once_under_its_heading(tmp_path):
    link = {"path": LINK, "exists": True, "target": r"C:\App\app.exe", "arguments": "--new"}
    snapshot = {"kind": "lab.snapshot", "value": {"shortcuts": {LINK: link}}}
    files = {
        "other.json": {"install": [added(r"C:\Elsewhere\app.exe")]},
        "changes.json": {"install": INSTALL, "uninstall": []},
        "step.json": {"status": "OK", "result": {"answers": [snapshot]}},
    }
    steps = [step("install", document="step.json")]
    rows = record("long-path", changes="other.json"), record("clean", changes="changes.json")
    rows[1].steps = steps

    found = footprint.of_run(SavedRun(save(tmp_path, *rows, files=files)))

    assert found.sections == {
        "Files": [Item("+", r"C:\App\app.exe"), Item("+", "C:\\App\\empty\\")],
        "Shortcuts": [Item("+", LINK, r"C:\App\app.exe --new")],
        "Starts by itself": [Item("+", RUN, r'"C:\App\app.exe"')],
        "Firewall rules": [Item("+", RULE, "Name=App")],
        "Certificates": [Item("+", ROOT)],
        "Services": [Item("+", SERVICE, "2")],
        "PATH": [Item("+", r"C:\App", "for the user"), Item("-", r"C:\Lost", "for the user")],
        "Registry": [Item("+", r"HKCU\Software\App\text/html", "a b")],
    }


def test_an_upgrade_or_a_failed_install_is_not_taken_for_the_product(tmp_path):
    files = {"u.json": {"previous": INSTALL, "install": INSTALL}, "c.json": {"install": INSTALL}}
    upgrade = record("upgrade", passed("x"), changes="u.json")
    failed = record("clean", changes="c.json", installed=False)
    assert footprint.of_run(SavedRun(save(tmp_path, upgrade, failed, files=files))) is None

"""The readers of what a product adds to Windows, on a real Wine machine."""

import pytest
from loading import packages
from support import guest_python

from tigersetup_lab import Missing, ReadFile, WriteFile, WriteValue
from tigersetup_lab.evidence.commands import Until
from tigersetup_lab.evidence.files import AwaitGone
from tigersetup_lab.evidence.folders import ReadFolders
from tigersetup_lab.suite.features.resource_probes import (
    ReadFirewallRules,
    RemoveFirewallRules,
    ResolveName,
)
from tigersetup_lab.suite.self_installer.shipped import Menu
from tigersetup_lab.suite.self_installer.start_menu_checks import Questions, shell_checks
from tigersetup_lab.suite.self_installer.start_menu_probes import (
    ReadRequests,
    ServeRelease,
    UseShell,
)

pytestmark = pytest.mark.wine
RULES = (
    r"HKLM\System\CurrentControlSet\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
)
APP_PATHS = r"HKLM\Software\Microsoft\Windows\CurrentVersion\App Paths"


def test_firewall_rules_are_found_by_name_and_removed(ask):
    stored = [
        r"v2.30|Action=Allow|Active=TRUE|Dir=In|Protocol=17|LPort=53|LPort2_10=5000-5020|"
        r"App=%SystemRoot%\a.exe|Name=Listener|EmbedCtxt=Group|",
        "v2.30|Action=Block|Active=FALSE|Dir=Out|Name=listener|",
        "v2.30|Action=Allow|Active=TRUE|Dir=In|Name=Listener 2|",
    ]
    seeds = [WriteValue(key=RULES, value=str(n), data=rule) for n, rule in enumerate(stored)]
    before, after, other = (ReadFirewallRules(name=f"Listener{n}") for n in ("", "", " 2"))
    remove, again = (RemoveFirewallRules(name="Listener") for _ in range(2))

    seen = ask(*seeds, before, remove, again, after, other)

    assert [tuple(dict(rule).values()) for rule in seen[before].rules] == [
        (True, "in", "allow", r"C:\windows\a.exe", "udp", "53,5000-5020", "Group"),
        (False, "out", "block", "", "any", "", ""),
    ]
    assert (len(seen[after].rules), len(seen[other].rules)) == (0, 1)
    assert isinstance(seen[again], Missing)


def test_a_name_resolves_through_app_paths_and_not_through_path(ask):
    on_path = WriteFile(path=r"C:\Program Files\Neighbour Editor\on-path.exe", text="no program")
    entries = [
        WriteValue(key=rf"{APP_PATHS}\broken.exe", value="", data=on_path.path),
        WriteValue(key=rf"{APP_PATHS}\editor.exe", value="", data=r"C:\windows\notepad.exe"),
    ]
    bare, broken, editor = (ResolveName(name=f"{n}.exe") for n in ("on-path", "broken", "editor"))

    seen = ask(on_path, *entries, bare, broken, editor)

    assert seen[bare].error == 2
    assert seen[broken].error in (11, 193, 216)
    assert seen[editor].started.endswith("notepad.exe")


def test_the_wait_for_paths_sees_empty_folders_and_keys_and_outlasts_a_helper(ask):
    folder, key = r"C:\windows\Temp\Loader-1", r"HKLM\Software\Neighbour Software"
    helper = guest_python(
        "import os, sys, time; os.mkdir(sys.argv[1])\n"
        "while not os.path.exists('C:/go'): time.sleep(0.05)\n"
        "time.sleep(0.5); os.rmdir(sys.argv[1])",
        folder,
        until=Until(path=folder, leave_running=True),
    )
    pattern = r"%SystemRoot%\Temp\Loader-*"
    now = AwaitGone(paths=[pattern, key, rf"{key}\None", r"C:\none\*"])
    later = AwaitGone(paths=[pattern], timeout_seconds=120)

    seen = ask(helper, now, WriteFile(path=r"C:\go", text=""), later)

    assert seen[now].remaining == [folder, key]
    assert seen[later].remaining == []


def test_a_release_is_served_at_the_url_that_its_manifest_gains(ask):
    text = (
        "Installers:\r\n- InstallerUrl: https://example.invalid/a.exe\r\n  InstallerSha256: AB\r\n"
    )
    manifest = WriteFile(path=r"C:\manifests\A.installer.yaml", text=text)
    release = WriteFile(path=r"C:\release\A 1.exe", text="the installer")
    serve = ServeRelease(path=release.path, manifests=r"C:\manifests")
    download = guest_python(
        "import sys, urllib.request\n"
        "opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))\n"
        "print(opener.open(open(sys.argv[1]).read().split()[3]).read().decode())",
        manifest.path,
    )
    rewritten, requests = ReadFile(path=manifest.path), ReadRequests()

    seen = ask(manifest, release, serve, download, rewritten, requests)

    assert seen[download].stdout.strip() == "the installer"
    assert seen[serve].path.startswith("http://127.0.0.1:")
    wanted = text.replace("https://example.invalid/a.exe", seen[serve].path)
    assert seen[rewritten].lines == wanted.splitlines()
    assert [dict(r) for r in seen[requests].requests] == [{"method": "GET", "status": 200}]


def test_a_shell_is_opened_read_typed_into_and_closed(ask):
    package = packages(package="standin-self").named
    menu, folders = Menu.of(package.site("user")), ReadFolders()
    typed = list(Questions(menu.command))
    shell = UseShell(path=menu.file(menu.shell), title=menu.shell.name, commands=typed)

    seen = ask(package.install("user", options={"path": False}), folders, shell, clean=True)

    checks = list(shell_checks(seen[shell], seen[folders], menu))
    assert len(checks) == 16
    # Wine 8's where.exe prints nothing.
    assert {check.code for check in checks if check.status != "PASS"} <= {"shell.resolves"}
    assert "shell.png" in [artifact.path for artifact in seen.document.artifacts]

"""Life after the first install, and the product's neighbours: each fault beside its correction."""

import pytest
from small_installers import findings, inno, msi, nsis
from support import check

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

REMEMBERS = 'AllowSkipFiles off\nInstallDirRegKey HKLM "${ENTRY}" UninstallString'
ROWS = "--lab-rows=chosen-folder,downgrade,repair,siblings"


def test_an_installer_that_takes_no_care_of_later_life(tmp_path):
    parts = {
        "root": r"$PROGRAMFILES\Vendor\App",
        "first": 'ReadRegStr $0 SHCTX "${ENTRY}" DisplayVersion\nStrCmp $0 2.0 0 +2\nReturn',
        "uninstall": r'RMDir /r "$PROGRAMFILES\Vendor"',
    }
    old = nsis(tmp_path, "1.0", root=parts["root"], copy="File app.exe", delete="")
    found = findings(check(tmp_path, nsis(tmp_path, **parts), f"--lab-previous={old}", ROWS))
    assert found == {
        r"folder.kept  %PROGRAMFILES(X86)%\Vendor\App\app.exe": {"chosen-folder"},
        r"repair.restored  %INSTALLROOT%\app.exe": {"repair"},
        r"sibling.lost  %PROGRAMFILES(X86)%\Vendor": {"siblings"},
    }


@slow
@pytest.mark.parametrize(
    "build",
    [
        lambda folder, version: nsis(
            folder, version, head=REMEMBERS, root=r"$PROGRAMFILES\Vendor\App"
        ),
        inno,
    ],
    ids=["nsis", "inno"],
)
def test_one_that_does(tmp_path, build):
    old, new = (build(tmp_path, version) for version in ("1.0", "2.0"))
    outcome = check(tmp_path, new, f"--lab-previous={old}", ROWS)
    assert {outcome.statuses[row] for row in ("chosen-folder", "downgrade", "repair")} == {"PASS"}
    assert outcome.exit_code == 0


@slow
def test_an_msi_refuses_a_downgrade_and_repairs_but_forgets_its_folder(tmp_path):
    old, new = (msi(tmp_path, version) for version in ("1.0", "2.0"))
    assert check(tmp_path, new, f"--lab-previous={old}", ROWS).statuses == {
        "chosen-folder": "FAIL",
        "downgrade": "PASS",
        "repair": "PASS",
        "siblings": "PASS",
    }


def test_a_downgrade_mixes_the_versions(tmp_path):
    old = nsis(tmp_path, "1.0", first="SetOverwrite off")
    outcome = check(tmp_path, nsis(tmp_path), f"--lab-previous={old}", "--lab-rows=downgrade")
    assert findings(outcome) == {"downgrade.whole  App 1.0": {"downgrade"}}


def test_a_root_that_moves_is_one_finding(tmp_path):
    deeper = 'IfFileExists "$INSTDIR\\app.exe" 0 +2\nStrCpy $INSTDIR "$INSTDIR\\App"'
    outcome = check(tmp_path, nsis(tmp_path, first=deeper), "--lab-rows=reinstall")
    assert findings(outcome) == {r"folder.moved  %INSTALLROOT%\App\app.exe": {"reinstall"}}


@slow
def test_an_upgrade_may_stay_in_the_old_versions_folder(tmp_path):
    old, new = (
        nsis(tmp_path, version, head=REMEMBERS, root=rf"$PROGRAMFILES\App {version}")
        for version in ("1.0", "2.0")
    )
    assert not findings(check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=upgrade"))


@slow
def test_the_scope_that_is_not_the_default_is_tried_too(tmp_path):
    link = '[Icons]\nName: "{userdesktop}\\App"; Filename: "{app}\\app.exe"'
    installer = inno(tmp_path, setup="PrivilegesRequired=lowest", sections=link)
    assert findings(check(tmp_path, installer, "--lab-rows=clean,per-machine"), "WARN") == {
        r"scope.personal  %USERPROFILE%\Desktop\App.lnk": {"per-machine"}
    }

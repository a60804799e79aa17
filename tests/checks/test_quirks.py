"""With no quirks, everything is judged as it was observed, and nothing is predicted."""

from dataclasses import replace

import pytest
from machines import ENTRY, PROFILE, ROOT, installed

from tigersetup_lab import Quirks
from tigersetup_lab.checks.core import worst
from tigersetup_lab.checks.installed_files import shortcuts_resolve
from tigersetup_lab.checks.verify import Promise, verify_install, verify_removal
from tigersetup_lab.evidence.files import Shortcut
from tigersetup_lab.installers.msi import MSI
from tigersetup_lab.installers.sweeps import Sweep
from tigersetup_lab.labs.wine.quirks import QUIRKS

BY_MSI = {ENTRY: {"DisplayName": "App", "WindowsInstaller": "1"}}
on_each_lab = pytest.mark.parametrize(
    ("quirks", "judged"), [(Quirks(), True), (QUIRKS, False)], ids=["windows", "wine"]
)


def removal(quirks, files=(), keys=(), technology=MSI):
    product = installed({rf"{ROOT}\app.exe": "1"}, BY_MSI, quirks=quirks)
    return worst(
        verify_removal(installed(files, keys, quirks=quirks), product, Promise(technology))
    )


@on_each_lab
def test_an_msi_leaves_an_empty_folder(quirks, judged):
    assert (removal(quirks, {ROOT: "folder"}) != "PASS") == judged


@on_each_lab
def test_a_key_is_left_where_wine_keeps_its_settings(quirks, judged):
    assert (removal(quirks, keys={r"HKCU\Software\Wine": {"a": "b"}}) != "PASS") == judged


@on_each_lab
def test_a_file_is_left_that_a_wildcard_should_have_removed(quirks, judged):
    sweeping = replace(MSI, sweeps=[Sweep("%INSTALLROOT%", "*.cache", False, True)])
    assert (removal(quirks, {rf"{ROOT}\a.cache": "1"}, technology=sweeping) != "PASS") == judged


@on_each_lab
def test_a_shortcut_leads_to_a_missing_file_of_windows(quirks, judged):
    target = {"target": r"C:\Windows\nosuch.exe", "target_exists": False}
    link = Shortcut(path=rf"{PROFILE}\Desktop\App.lnk", exists=True, **target)
    [check] = shortcuts_resolve("shortcut.target", installed(shortcuts=[link], quirks=quirks))
    assert (check.status == "FAIL") == judged


@on_each_lab
def test_an_msi_leaves_a_service_unquoted(quirks, judged):
    service = {r"HKLM\System\CurrentControlSet\Services\App": {"ImagePath": rf"{ROOT}\app.exe"}}
    product = installed({rf"{ROOT}\app.exe": "1"}, BY_MSI | service, quirks=quirks)
    failed = [c.rule for c in verify_install(product, Promise(MSI)) if c.status == "FAIL"]
    assert failed == ["service.quoted"] * judged

"""`check` on the agent's own snapshots, as the labs on real Windows run it.

The machines here are Wine's, so this shows that the two ways agree, and nothing about Windows.
"""

import pytest
from small_installers import insert, msi, nsis
from support import check

pytestmark = [pytest.mark.wine, pytest.mark.slow]

# The Wine lab, but its agent takes the snapshots, and Windows' quirks join Wine's.
PLUGIN = """
from dataclasses import replace

from tigersetup_lab.evidence.snapshot import MakeReference, TakeSnapshot
from tigersetup_lab.labs.windows_noise import QUIRKS as WINDOWS
from tigersetup_lab.labs.wine import instance, lab

lab.QUIRKS = replace(
    lab.QUIRKS,
    restless={**lab.QUIRKS.restless, **WINDOWS.restless},
    watched=WINDOWS.watched,
    own_places=WINDOWS.own_places,
    installers_places=WINDOWS.installers_places,
)
adapt, perform = instance.Instance.adapt, instance.Instance.perform


def with_reference(self, conditions):
    adapt(self, conditions)
    if not hasattr(self, "reference"):
        self.reference = perform(self, MakeReference(idle_seconds=0))["value"]


def by_agent(self, probe):
    if not isinstance(probe, TakeSnapshot):
        return perform(self, probe)
    open("agent-was-asked", "w").close()
    return self._agent.exchange(probe.request())


instance.Instance.adapt, instance.Instance.perform = with_reference, by_agent
"""
WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"
FAULTS = {
    "install": rf"""
    WriteRegStr HKLM "{WINDOWS}\Run" Updater "$INSTDIR\app.exe"
    WriteRegStr HKLM "{WINDOWS}\Novel" Handler "$INSTDIR\app.exe"
    WriteRegStr HKCU "Software\Classes\.neighbour-note" "" Taken
    CopyFiles /SILENT "$INSTDIR\app.exe" "$SYSDIR\nameless.dll"
    CreateShortcut "$DESKTOP\Broken.lnk" "$INSTDIR\absent.exe"
    """,
    "uninstall": r"""
    RMDir /r "$PROFILE\Documents\Projects"
    Delete "$WINDIR\temp\Neighbour Editor recovery.txt"
    Delete "$EXEDIR\..\..\TigerSetupLab\stage\new\Earlier download.txt"
    WriteINIStr "$WINDIR\win.ini" App Was Here
    """,
}
NOISE = r"""
SetRegView 64
CreateDirectory "$WINDIR\Prefetch"
WriteINIStr "$WINDIR\Prefetch\APP.EXE-1A2B3C4D.pf" a b "$INSTDIR"
CreateDirectory "$WINDIR\Logs\CBS"
WriteINIStr "$WINDIR\Logs\CBS\CBS.log" a b c
WriteRegStr HKLM "System\CurrentControlSet\Services\bam\State" "$INSTDIR\app.exe" 1
WriteRegStr HKLM "System\CurrentControlSet\Services\CDPUserSvc_3fa21" ImagePath svchost.exe
WriteRegStr HKCU "Software\Classes\Local Settings\MuiCache" "$INSTDIR\app.exe" App
WriteRegStr HKCU "Software\Microsoft\RestartManager\Session0000" Owner 1
WriteRegStr HKLM "Software\Microsoft\Windows Defender\Scan" LastScanRun 1
SetRegView lastused
"""


def found(outcome):
    assert outcome.record("clean")["checks"], outcome.output
    checks = (*outcome.checks("clean"), *outcome.checks("clean", "WARN"))
    return {(each["status"], each["code"], each.get("subject")) for each in checks}


def on_wine(folder, installer):
    return found(check(folder, installer, "--lab-rows=clean"))


def by_agent(folder, installer):
    (folder / "by_agent.py").write_text(PLUGIN)
    env = {"PYTEST_PLUGINS": "by_agent", "PYTHONPATH": str(folder)}
    outcome = check(folder, installer, "--lab-rows=clean", env=env)
    assert (folder / "agent-was-asked").exists()
    return found(outcome)


def test_both_snapshots_find_the_same_faults(tmp_path):
    installer = nsis(tmp_path, **FAULTS)
    expected = on_wine(tmp_path, installer)
    assert len([each for each in expected if each[0] == "FAIL"]) >= 8
    assert by_agent(tmp_path, installer) == expected


def test_both_snapshots_find_the_same_in_an_msi(tmp_path):
    cells = {"Root": 2, "Key": r"Software\Vendor", "Name": "a", "Value": "b"}
    installer = msi(tmp_path, sql=[insert("Registry", Registry="r", Component_="app.exe", **cells)])
    assert by_agent(tmp_path, installer) == on_wine(tmp_path, installer)


def test_noise_changes_no_verdict_and_what_is_not_known_as_noise_only_warns(tmp_path):
    quiet = on_wine(tmp_path, nsis(tmp_path))
    assert by_agent(tmp_path, nsis(tmp_path, install=NOISE, uninstall=NOISE)) == quiet
    novel = nsis(tmp_path, install=rf'WriteRegStr HKCU "{WINDOWS}\Novel" Count 1')
    assert by_agent(tmp_path, novel) == {*quiet, ("WARN", "uninstall.change.unexplained", None)}


def test_tigerwinlab_runs_the_lifecycle_on_a_seeded_machine(wine_double, tmp_path):
    careless = nsis(tmp_path, uninstall=r'RMDir /r "$PROFILE\Documents\Projects"')
    arguments = careless, "--lab=tigerwinlab", "--lab-rows=clean"
    outcome = check(tmp_path, *arguments, env=wine_double.environment)

    assert {(code, subject) for status, code, subject in found(outcome) if status == "FAIL"} == {
        ("uninstall.damage.lost", r"%USERPROFILE%\Documents\Projects\Plan.txt")
    }
    jobs = [call.parameters["Name"] for call in wine_double.calls_of("Job")]
    assert jobs[:4] == ["seed", "proof", "proof", "proof"]
    assert wine_double.leases.open_sessions == []

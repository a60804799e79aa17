"""Scheduled tasks, firewall rules and certificates: left, repeated, or rightly handled."""

import subprocess

import pytest
from small_installers import findings, insert, msi, nsis, scheduled
from support import check

pytestmark = pytest.mark.wine

FIREWALL = r"$SYSDIR\netsh.exe advfirewall firewall"
TASKS, CERTUTIL = r"$SYSDIR\schtasks.exe", r"$SYSDIR\certutil.exe"
NEW_ID = "System::Call 'ole32::CoCreateGuid(g .r0)'"
ADD_BY_API = """
System::Call 'crypt32::CryptQueryObject(i 1, w "$TEMP\\publisher.cer", i 2, i 14, i 0, \
p 0, p 0, p 0, p 0, p 0, *p .r1)'
System::Call 'crypt32::CertOpenStore(p 10, i 0, p 0, i 0x20000, w "TrustedPublisher") p .r2'
System::Call 'crypt32::CertAddCertificateContextToStore(p r2, p r1, i 3, p 0)'
System::Call 'crypt32::CertCloseStore(p r2, i 0)'
"""


@pytest.fixture
def certificates(tmp_path):
    """Return the instructions that unpack two certificates."""
    for name, form in (("root", "PEM"), ("publisher", "DER")):
        request = "openssl req -x509 -newkey ed25519 -nodes -keyout unused.key -outform"
        subject = ["-subj", f"/O=Tests/CN=App {name}", "-out", f"{name}.cer"]
        subprocess.run([*request.split(), form, *subject], cwd=tmp_path, check=True)
    return "File /oname=$TEMP\\root.cer root.cer\nFile /oname=$TEMP\\publisher.cer publisher.cer"


def test_each_is_named_when_it_is_left_or_made_again(tmp_path, certificates):
    install = rf"""
    {certificates}
    {ADD_BY_API}
    ExecWait '{CERTUTIL} -addstore -f Root "$TEMP\root.cer"'
    ExecWait '{FIREWALL} add rule name="App server" dir=in action=allow protocol=TCP localport=80'
    {NEW_ID}
    ExecWait '{TASKS} /create /tn "Vendor\Update $0" /sc daily /tr app.exe'
    """
    # It has the name wrong.
    uninstall = f"ExecWait '{FIREWALL} delete rule name=App'"
    installer = nsis(tmp_path, install=install, uninstall=uninstall)
    checks = check(tmp_path, installer, "--lab-rows=reinstall").record("reinstall")["checks"]
    assert {(c["rule"], c["subject"]) for c in checks if c["status"] == "FAIL"} == {
        ("leftover.certificate", "App root"),
        ("leftover.certificate", "App publisher"),
        *((f"{fault}.firewall", "App server") for fault in ("leftover", "duplicate")),
        *((f"{fault}.task", r"Vendor\Update {*}") for fault in ("leftover", "duplicate")),
    }


def test_those_that_are_replaced_and_removed_pass_whatever_their_ids(tmp_path, certificates):
    remove = rf"""
    ExecWait '{FIREWALL} delete rule name=all program="$INSTDIR\app.exe" dir=out'
    ExecWait '{TASKS} /delete /f /tn "Vendor\Update *"'
    """
    install = rf"""
    {certificates}
    {ADD_BY_API}
    {remove}
    ExecWait '{CERTUTIL} -enterprise -addstore Root "$TEMP\root.cer"'
    ExecWait '{FIREWALL} add rule name=App dir=out action=allow program="$INSTDIR\app.exe"'
    ExecWait '{FIREWALL} show rule name=Server' $0
    StrCmp $0 0 +2
    ExecWait '{FIREWALL} add rule name=Server dir=in action=allow protocol=UDP localport=53'
    ExecWait '$SYSDIR\netsh.exe firewall add allowedprogram "$INSTDIR\old.exe" Old ENABLE'
    {NEW_ID}
    ExecWait '{TASKS} /create /ru SYSTEM /tn "Vendor\Update $0" /sc daily /tr "$INSTDIR\app.exe"'
    """
    uninstall = rf"""
    {remove}
    ExecWait '{FIREWALL} delete rule name=server'
    ExecWait '$SYSDIR\netsh.exe firewall delete allowedprogram program="$INSTDIR\old.exe"'
    ExecWait '{CERTUTIL} -enterprise -delstore Root "App root"'
    ExecWait '{CERTUTIL} -delstore TrustedPublisher "App publisher"'
    """
    installer = nsis(tmp_path, install=install, uninstall=uninstall)
    outcome = check(tmp_path, installer, "--lab-rows=reinstall")
    assert not findings(outcome)
    assert not [
        heading for heading in findings(outcome, "WARN") if heading.startswith(("lab", "le"))
    ]


@pytest.mark.slow
def test_an_msis_custom_action_is_seen_too(tmp_path):
    command = '"[SystemFolder]schtasks.exe" /create /tn AppCheck /sc onlogon /tr app.exe'
    action = insert("CustomAction", Action="Task", Type=3106, Source="TARGETDIR", Target=command)
    package = msi(tmp_path, sql=[action, scheduled("Task", 6500, "NOT REMOVE")])
    assert set(findings(check(tmp_path, package, "--lab-rows=clean"))) == {
        "leftover.task  AppCheck"
    }

"""The row ``files``, on a machine: with every fault that it looks for, and with none."""

import pytest
from binaries import build, signer
from small_installers import nsis
from support import check

pytestmark = pytest.mark.wine

BY_RIGHTS = r"""
UserInfo::GetAccountType
Pop $0
${If} $0 != Admin
  SetShellVarContext current
  StrCpy $INSTDIR "$LOCALAPPDATA\App"
${EndIf}
"""


def told(outcome):
    checks = outcome.record("files")["checks"]
    return {
        c["code"]: (c["status"], c["subject"])
        for c in checks
        if c["status"] != "PASS" and not c["rule"].startswith("lab.")
    }


def test_the_faults_are_found(tmp_path):
    program = signer(tmp_path)(build(tmp_path / "tool.exe", "vcruntime140.dll"))
    program.write_bytes(program.read_bytes().replace(b"DOS mode", b"DOS made"))
    head = "RequestExecutionLevel user"
    installer = nsis(tmp_path, head=head, install="File tool.exe")

    assert told(check(tmp_path, installer, "--lab-rows=files")) == {
        "import.missing": ("FAIL", "vcruntime140.dll"),
        "signature.broken": ("FAIL", r"%INSTALLROOT%\tool.exe"),
        "rights.missing": ("FAIL", "the installer"),
        "signature.missing": ("WARN", "the installer"),
        "version.resource": ("WARN", "the installer"),
        "registration.publisher": ("WARN", "Publisher"),
    }


def test_a_signed_installer_that_adapts_to_its_rights_lacks_only_a_signed_uninstaller(tmp_path):
    head = "RequestExecutionLevel user\nVIProductVersion 2.0.0.0\nVIAddVersionKey FileVersion 2.0"
    publisher = 'WriteRegStr SHCTX "${ENTRY}" Publisher Tests'
    installer = signer(tmp_path)(nsis(tmp_path, head=head, first=BY_RIGHTS, install=publisher))

    outcome = check(tmp_path, installer, "--lab-rows=files")

    assert told(outcome) == {"signature.missing": ("WARN", r"%INSTALLROOT%\uninstall.exe")}
    assert outcome.record("files")["steps"][-1]["name"] == "standard-user"


@pytest.mark.slow
def test_a_per_user_installer_needs_no_administrator(tmp_path):
    installer = nsis(tmp_path, per_user=True, head="RequestExecutionLevel admin")

    found = told(check(tmp_path, installer, "--lab-rows=files"))

    assert found["rights.needless"] == ("WARN", "the installer")

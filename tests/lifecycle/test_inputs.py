"""What a user can tell ``check``: switches, arguments, prerequisites and accepted findings."""

import json
import re

import pytest
from small_installers import findings, msi, nsis, program, write_matrix
from support import check

pytestmark = pytest.mark.wine

CLEAN = "--lab-rows=clean"


def test_the_printed_entries_accept_a_whole_folder_and_a_stale_one_is_reported(tmp_path):
    files = ["app.exe", *(f"part-{number}.dat" for number in range(40))]
    key = r"WriteRegStr HKLM Software\App Colour red"
    installer = nsis(tmp_path, files=files, install=key, delete="")
    failed = check(tmp_path, installer, CLEAN)
    assert set(findings(failed)) == {
        "leftover.file  %INSTALLROOT%  (41 findings)",
        r"leftover.key  HKLM\Software\Wow6432Node\App",
    }
    printed = re.findall("To accept: (.*)", failed.output)
    entries = [json.loads(entry) | {"reason": "on purpose"} for entry in printed]
    stale = {
        "code": "leftover.service",
        "subject": "*Gone",
        "rows": ["clean"],
        "reason": "no longer",
    }
    write_matrix(tmp_path, accept=[*entries, stale])
    accepted = check(tmp_path, installer, CLEAN, "--lab-strict")
    assert (accepted.exit_code, accepted.statuses) == (0, {"clean": "PASS"})
    (reported,) = re.findall("matched nothing in this run: (.*)", accepted.output)
    assert json.loads(reported) == stale


def of_no_known_make(folder):
    """NSIS finds its data on any 512-byte boundary; the lab looks only right after the program."""
    silent_only = "${GetOptions} $CMDLINE /quiet $0\nIfErrors 0 +2\nAbort\nSetSilent silent"
    installer = nsis(
        folder,
        head=f"CRCCheck off\n!include FileFunc.nsh\nFunction .onInit\n{silent_only}\nFunctionEnd",
    )
    content = installer.read_bytes()
    header = content.index(b"\xef\xbe\xad\xdeNullsoftInst") - 4
    installer.write_bytes(content[:header] + bytes(8192) + content[header:])
    return installer


def test_an_unknown_installer_is_refused_until_its_switches_are_given(tmp_path):
    installer = of_no_known_make(tmp_path)
    refused = check(tmp_path, installer, CLEAN)
    assert refused.exit_code == pytest.ExitCode.USAGE_ERROR
    assert "--lab-switch silent=" in refused.output
    switches = ["--lab-switch=silent=/quiet", "--lab-switch=uninstall=/S"]
    assert check(tmp_path, installer, CLEAN, *switches).statuses == {"clean": "PASS"}


@pytest.mark.slow
def test_prerequisites_run_first_and_are_no_leftovers(tmp_path):
    runtime = tmp_path / "runtime"
    runtime.mkdir()
    program(runtime, "Key Setup.exe", r"WriteRegStr HKLM Software\Runtime Present yes")
    demand = r"""
    ReadRegStr $0 HKLM Software\Runtime Present
    ${GetOptions} $CMDLINE /KEY= $1
    ${IfNot} ${FileExists} "$PROGRAMFILES\Vendor\App\bin\app.exe"
    ${OrIf} "$0 $1" != "yes a b"
      Abort
    ${EndIf}
    """
    installer = nsis(tmp_path, head="!include FileFunc.nsh", first=demand)
    assert check(tmp_path, installer, CLEAN).statuses == {"clean": "FAIL"}
    write_matrix(tmp_path, installer={"prerequisites": [{"path": f"runtime/{msi(runtime).name}"}]})
    options = ["--lab-prerequisite", "runtime/Key Setup.exe /S", "--lab-argument", "/KEY=a b"]
    outcome = check(tmp_path, installer, "--lab-rows=clean,reinstall,unicode-profile", *options)
    assert set(outcome.statuses.values()) == {"PASS"}

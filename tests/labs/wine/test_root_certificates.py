import hashlib

import pytest
from support import guest_python

from tigersetup_lab.evidence.noise import significant
from tigersetup_lab.evidence.snapshot import TakeSnapshot

pytestmark = pytest.mark.wine

STORE = r"Software\Microsoft\SystemCertificates\Root\Certificates"


def test_only_the_roots_that_a_program_adds_are_its_changes(ask):
    certificate = b"A vendor's own root certificate"
    key = rf"{STORE}\{hashlib.sha1(certificate).hexdigest()}"
    blob = bytes.fromhex("2000000001000000") + len(certificate).to_bytes(4, "little") + certificate
    program = guest_python(
        f"""
        import ctypes, winreg
        key = winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, {key!r})
        winreg.SetValueEx(key, "Blob", 0, winreg.REG_BINARY, {blob!r})
        ctypes.windll.crypt32.CertOpenSystemStoreW(0, "ROOT")
        """
    )
    before, after = TakeSnapshot(), TakeSnapshot()
    seen = ask(before, program, after, clean=True)
    found = significant(seen[before], seen[after])
    assert [change.path for change in found if change.what == "value"] == [rf"HKLM\{key}"]

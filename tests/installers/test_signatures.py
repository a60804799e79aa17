"""Signatures that osslsigncode made, whole and broken."""

import pytest
from binaries import as_installed, build, signer
from small_installers import msi, nsis

from tigersetup_lab.checks.identity import all_signed, signatures_whole
from tigersetup_lab.installers.recognise import recognise
from tigersetup_lab.installers.signatures import Signature, signature_of


def told(path):
    return str(signature_of(recognise(path)))


def change(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))
    return path


@pytest.mark.parametrize(
    ("make", "key", "options"),
    [
        (nsis, "rsa:2048", ["-h", "sha1"]),
        (nsis, "ec", ["-h", "sha384"]),
        (msi, "rsa:2048", []),
        (msi, "rsa:2048", ["-add-msi-dse"]),
    ],
)
def test_an_installer_is_unsigned_signed_or_changed(tmp_path, make, key, options):
    installer = make(tmp_path)
    assert told(installer) == "None"

    assert told(signer(tmp_path, key)(installer, *options)) == "signed by Tests"

    change(installer, *((b"Vendor", b"Vandal") if make is msi else (b"DOS mode", b"DOS made")))
    assert told(installer) == "broken: the file was changed after it was signed"


def test_a_signature_that_was_itself_changed_is_broken(tmp_path):
    installer = signer(tmp_path)(nsis(tmp_path), "-n", "The description")

    change(installer, b"The description", b"Our description")

    assert told(installer) == "broken: the signature was not made with its certificate's key"


def test_installed_programs_must_be_signed_and_libraries_only_whole(tmp_path):
    sign, root = signer(tmp_path), tmp_path / "root"
    sign(build(root / "app.exe"))
    build(root / "plain.dll")
    own = Signature("Tests")
    assert all_signed("signature.missing", own, *as_installed(root)).status == "PASS"
    assert all_signed("signature.missing", None, *as_installed(root)).subject == "the installer"

    change(sign(build(root / "patched.dll")), b"DOS mode", b"DOS made")
    # As in an NSIS uninstaller, which has the signed installer's header and not its signature.
    (root / "uninstall.exe").write_bytes((root / "app.exe").read_bytes()[:-100])

    missing = all_signed("signature.missing", own, *as_installed(root))
    [broken] = signatures_whole("signature.broken", own, *as_installed(root))
    assert (missing.status, missing.subject) == ("WARN", r"%INSTALLROOT%\uninstall.exe")
    assert (broken.status, broken.subject) == ("FAIL", r"%INSTALLROOT%\patched.dll")

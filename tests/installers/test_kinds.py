"""Templates, and the kinds of installer that the lab knows from their documentation.

The files of those kinds are made up from the marks that their formats have. They show that each is
told from the others and how its switches are written, and not that a real one obeys them.
"""

import hashlib
import zipfile

import pytest
from binaries import build
from small_installers import nsis

from tigersetup_lab import Package, fault
from tigersetup_lab.checks.advice import advised
from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.package import log_path
from tigersetup_lab.installers.recognise import recognise

PYNSIST_MARKS = 'DetailPrint "Byte-compiling Python modules..."\nDetailPrint "/INSTDIR="'


@pytest.mark.parametrize("unicode", ["true", "false"])
@pytest.mark.parametrize(
    "packing",
    ["Compress off", *(f"Compressor {s}{c}" for s in ("", "/SOLID ") for c in ("zlib", "lzma"))],
)
def test_a_template_is_known_however_the_script_is_packed(tmp_path, packing, unicode):
    built = nsis(tmp_path, head=f"Set{packing}", unicode=unicode, install=PYNSIST_MARKS)

    technology = recognise(built).technology

    assert (technology.title, technology.folder) == ("NSIS from pynsist", ["/INSTDIR={path}"])


@pytest.mark.parametrize(
    ("parts", "elevates"),
    [
        ({"install": 'ExecShell "runas" $EXEPATH'}, True),
        ({"install": "DetailPrint RUNASADMIN"}, False),
        ({"head": "SetCompressor bzip2"}, None),
    ],
)
def test_whether_a_script_elevates_itself(tmp_path, parts, elevates):
    installer = recognise(nsis(tmp_path, **parts))

    assert (installer.technology.title, installer.may_elevate_itself) == ("NSIS", elevates)


def test_a_finding_names_the_template_only_as_the_cause_of_its_own(tmp_path):
    technology = recognise(nsis(tmp_path, install=PYNSIST_MARKS)).technology

    def remedy(code):
        return advised(fault("a", "b", subject="x").coded(code), technology).remedy

    assert remedy("converge.different").startswith("pynsist's template keeps a file")
    assert remedy("dialog").endswith("which `nsi_template` names in `[Build]`.")
    assert "pynsist's template" not in remedy("dialog")


@pytest.mark.parametrize(
    ("inside", "after", "title", "line"),
    [
        ({b".edata\0\0": b".wixburn"}, b"", "WiX Burn", "/quiet /norestart /log LOG"),
        (
            {b"a" * 40: hashlib.sha256(b"squirrel bundle").digest() + b"Velopack"},
            b"PK",
            "Velopack",
            r"--silent --installto C:\A b --log LOG",
        ),
        (
            {},
            b"ISSetupStream\0",
            "InstallShield",
            r'/s /v"/qn /norestart INSTALLDIR=\"C:\A b\" /l*v LOG"',
        ),
        (
            {},
            b"ADVINSTSFX\0",
            "Advanced Installer",
            r'/exenoui /qn /norestart APPDIR="C:\A b" /l*v LOG',
        ),
    ],
)
def test_a_kind_is_known_by_its_mark(tmp_path, inside, after, title, line):
    content = (path := build(tmp_path / "setup.exe", exports="a" * 40)).read_bytes()
    assert recognise(path).technology.kind == "other"
    for old, new in inside.items():
        content = content.replace(old, new, 1)
    path.write_bytes(content + after)

    installer = recognise(path)
    package = installer.technology.extend(Package(installer))

    run = package.install(folder=r"C:\A b")
    assert installer.technology.title == title
    assert (run.verbatim or " ".join(run.arguments)) == line.replace("LOG", log_path("install"))
    assert "documentation alone" in package.caveats[0]


def test_an_msix_is_refused_with_the_reason(tmp_path):
    with zipfile.ZipFile(tmp_path / "App.msix", "w") as archive:
        archive.writestr("AppxManifest.xml", "<Package/>")

    with pytest.raises(InputError, match=r"is an MSIX package.*App Certification Kit"):
        recognise(tmp_path / "App.msix")

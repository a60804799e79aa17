"""Small Windows programs and libraries, built and signed for tests."""

import shutil
import subprocess

import pytest

from tigersetup_lab.evidence.binaries import Binaries, ReadBinaries
from tigersetup_lab.evidence.files import Shortcut
from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.installation import Installation
from tigersetup_lab.evidence.snapshot import Contents, Snapshot
from tigersetup_lab.guest import binaries

ROOT = r"C:\Program Files\App"
FOLDERS = Folders(
    paths={
        "PROGRAMFILES": r"C:\Program Files",
        "SYSTEMROOT": r"C:\Windows",
        "USERPROFILE": r"C:\Users\Me",
        "TEMP": r"C:\Users\Me\Temp",
    }
)


def _run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)


def build(path, *imports, exports="work", bits=64):
    """Build a program or library that imports ``work`` from each of these alone."""
    tools = "x86_64-w64-mingw32" if bits == 64 else "i686-w64-mingw32"
    path.parent.mkdir(parents=True, exist_ok=True)
    stubs, calls = [], []
    for number, library in enumerate(imports):
        stub = path.with_name(f"{path.stem}{number}.a")
        definition = stub.with_suffix(".def")
        definition.write_text(f'LIBRARY "{library}"\nEXPORTS\nf{number} == work\n')
        _run(f"{tools}-dlltool", "-d", definition.name, "-l", stub.name, cwd=path.parent)
        definition.unlink()
        stubs.append(stub)
        calls.append(f"extern void f{number}(void); f{number}();")
    source = f"__declspec(dllexport) void {exports}(void) {{ {' '.join(calls)} }}"
    kind = [] if path.suffix == ".exe" else ["-shared"]
    entry = f"-Wl,-e{'_' * (bits == 32)}{exports}"
    command = [
        f"{tools}-gcc",
        "-s",
        "-nostdlib",
        *kind,
        entry,
        "-o",
        path,
        "-xc",
        "-",
        "-xnone",
        *stubs,
    ]
    _run(*command, input=source.encode())
    for stub in stubs:
        stub.unlink()
    return path


def signer(folder, key="rsa:2048"):
    """Return a function that signs a file in place, with a key that is made for the test."""
    curve = ["-pkeyopt", "ec_paramgen_curve:P-256"] if key == "ec" else []
    files = ["-keyout", folder / "key.pem", "-out", folder / "cert.pem"]
    _run("openssl", "req", "-x509", "-newkey", key, *curve, "-nodes", "-subj", "/CN=Tests", *files)

    def sign(path, *options):
        signed = path.with_name(f"signed-{path.name}")
        keys = ["-certs", folder / "cert.pem", "-key", folder / "key.pem"]
        _run("osslsigncode", "sign", *keys, *options, "-in", path, "-out", signed)
        return signed.replace(path)

    return sign


def as_installed(folder, *shortcuts, keys=None):
    """Return what a lab would see, had an installer copied this folder: with the guest's reader."""
    files = {
        str(file): "\\".join([ROOT, *file.relative_to(folder).parts])
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }
    read = binaries.read(None, **ReadBinaries.among(files).request()["parameters"])["found"]
    links = {
        rf"C:\Menu\{n}.lnk": Shortcut(path="", exists=True, target=rf"{ROOT}\{target}")
        for n, target in enumerate(shortcuts)
    }
    now = Contents(files=dict.fromkeys([*files.values(), *links], "0" * 64), keys=keys or {})
    after = Snapshot(now=now, shortcuts=links, folders=FOLDERS)
    found = Binaries(found={files[path]: binary for path, binary in read.items()})
    return found, Installation(Snapshot(folders=FOLDERS), after, ROOT)

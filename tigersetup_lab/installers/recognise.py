"""Tell what made an installer from the file's content."""

from pathlib import Path

from ..errors import InputError
from .installer import Installer

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_OTHER_FILES = {
    b"PK\x03\x04": "a ZIP archive (an MSIX or a downloaded artifact?); unpack the installer first",
    b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


def recognise(path: Path) -> Installer:
    """Return the installer at `path`; an executable of no known make has technology `UNKNOWN`."""
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise InputError(
            f"Cannot read the installer {path}: {error.strerror}. "
            "Give the path of a built .exe or .msi file."
        ) from None
    if start.startswith(_COMPOUND_FILE):
        from .msi import read_msi

        return read_msi(path.absolute())
    if start.startswith(b"MZ"):
        from .executable import read_executable

        return read_executable(path.absolute())
    found = next((what for magic, what in _OTHER_FILES.items() if start.startswith(magic)), None)
    raise InputError(
        f"{path} is not an installer: it is {found}."
        if found
        else f"{path} is not an installer: it is "
        f"{'neither a Windows executable nor an MSI package' if start else 'empty'}. "
        "Give the path of a built .exe or .msi file."
    )

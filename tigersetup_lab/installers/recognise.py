"""Tell what made an installer from the file's content."""

import re
from pathlib import Path

from ..errors import InputError
from .file_names import require_text
from .installer import Installer

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
# A path keeps one of the two slashes, and may have been made absolute.
_URL = re.compile(r"(?:^|[/\\])([a-z][a-z\d+]+):[/\\]", re.IGNORECASE)
_OTHER_FILES = {
    b"PK\x03\x04": "a ZIP archive (an MSIX or a downloaded artifact?); unpack the installer first",
    b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


def recognise(path: Path) -> Installer:
    """Return the installer at `path`; an executable of no known make has technology `UNKNOWN`."""
    require_text(path.absolute())
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        # The address is not repeated, since it may hold a password or a token.
        if url := _URL.search(str(path)):
            raise InputError(
                f"An installer was given as a URL ({url[1]}://...), and the lab downloads none. "
                "Download it first, and give the path of the file."
            ) from None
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

"""Tell what made an installer from the file's content."""

import mmap
import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from . import built_in
from .candidate import Candidate
from .file_names import require_text
from .installer import Installer
from .technology import UNKNOWN, Technology

# A path keeps one of the two slashes, and may have been made absolute.
_URL = re.compile(r"(?:^|[/\\])([a-z][a-z\d+]+):[/\\]", re.IGNORECASE)
_OTHER_FILES = {
    b"PK\x03\x04": "a ZIP archive (a downloaded artifact?); unpack the installer first",
    b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


def recognise(path: Path, technologies: Sequence[Technology] = ()) -> Installer:
    """Ask these technologies in turn, or else the built-in ones.

    An executable that none of them made has the technology `UNKNOWN`.
    """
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
    if start:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
            candidate = Candidate(path.absolute(), whole)
            for technology in technologies or built_in.pytest_tigersetup_technologies():
                if technology.recognises(candidate):
                    return technology.read(candidate)
            if candidate.program:
                return UNKNOWN.read(candidate)
    found = next((what for magic, what in _OTHER_FILES.items() if start.startswith(magic)), None)
    raise InputError(
        f"{path} is not an installer: it is {found}."
        if found
        else f"{path} is not an installer: it is "
        f"{'neither a Windows executable nor an MSI package' if start else 'empty'}. "
        "Give the path of a built .exe or .msi file."
    )

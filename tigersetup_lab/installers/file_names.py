"""Names of files as the host has them, and as Windows can take them."""

import os
import re
from pathlib import Path

from ..errors import InputError

# Windows allows %, but the lab would read a placeholder in it, and so would a batch file.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*%]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


def windows_name(name: str) -> str:
    """Return the name with ``_`` for whatever Windows would refuse or read differently."""
    return ("_" if _DEVICE.match(name) else "") + _UNSAFE.sub("_", name)


def require_text(path: Path) -> Path:
    """Refuse a path that neither Windows nor a result file could spell."""
    shown = os.fsencode(path).decode(errors="backslashreplace")
    if shown != str(path):
        raise InputError(
            f"The path {shown} holds bytes that are not UTF-8. Rename the file or its folder."
        )
    return path

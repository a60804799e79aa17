"""Shell links and Internet shortcuts."""

import ctypes
import struct
from pathlib import Path
from typing import Any

from . import shell_link
from .context import Context
from .win32 import kernel32


def read(context: Context, *, path: str) -> dict[str, Any]:
    file = context.path(path)
    record: dict[str, Any] = {"path": str(file), "exists": file.is_file()}
    if not record["exists"]:
        return record
    if file.suffix.lower() == ".url":
        url = ctypes.create_unicode_buffer(4096)
        kernel32.GetPrivateProfileStringW("InternetShortcut", "URL", "", url, len(url), str(file))
        return record | {"url": url.value}
    try:
        link = shell_link.parse(file.read_bytes())
    except (ValueError, struct.error):
        return record | {"target": "", "target_exists": False}
    if link["target"] is not None:
        target = context.expand(link["target"])
        record["target_exists"] = bool(target) and Path(target).exists()
    return record | link

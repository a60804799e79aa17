"""Fetch a runtime's installer, and look for the runtime."""

import re
import time
from typing import Any

from .. import registry
from ..context import Context
from ..win32 import library

# INET_E_RESOURCE_NOT_FOUND: name resolution can lag a boot by a minute.
_HOST_NOT_FOUND = 0x800C0005
_RETRY_SECONDS = 3


def download(context: Context, *, url: str, path: str, timeout_seconds: float) -> dict[str, Any]:
    """Windows does the transfer, since the agent's Python has no TLS of its own."""
    target, deadline = context.path(path), time.monotonic() + timeout_seconds
    target.parent.mkdir(parents=True, exist_ok=True)
    url, fetch = context.expand(url), library("urlmon").URLDownloadToFileW
    while result := fetch(None, url, str(target), 0, None) & 0xFFFFFFFF:
        if result != _HOST_NOT_FOUND or time.monotonic() > deadline:
            raise OSError(f"{url} could not be downloaded (0x{result:08X})")
        time.sleep(_RETRY_SECONDS)
    return {"path": str(target)}


def detect(
    context: Context, *, name: str, path: str | None, pattern: str, keys: list[str], value: str
) -> dict[str, Any]:
    """Return the versions that name a folder with something in it, or that a key records."""
    folders = context.path(path).glob(pattern) if path else ()
    filled = [folder.name for folder in folders if folder.is_file() or any(folder.iterdir())]
    recorded = (str(registry.data(context, key, value) or "") for key in keys)
    # An uninstalled WebView2 leaves 0.0.0.0 behind.
    return {"name": name, "versions": filled + [v for v in recorded if re.search("[1-9]", v)]}

"""Fetch a runtime's installer, and look for the runtime."""

import re
import socket
from contextlib import suppress
from fnmatch import translate
from typing import Any
from urllib.parse import urlsplit

from .. import registry
from ..context import Context
from ..waiting import until
from ..win32 import library


def await_name(context: Context, *, url: str, timeout_seconds: float) -> dict[str, Any]:
    """Name resolution can lag a boot by a minute, while the lab calls the machine online."""
    host = urlsplit(context.expand(url)).hostname

    def resolves() -> bool:
        with suppress(socket.gaierror):
            return bool(socket.getaddrinfo(host, None))
        return False

    if not until(resolves, timeout_seconds):
        raise OSError(f"the lab's machine could not resolve {host} in {timeout_seconds:.0f} s")
    return {"path": url}


def download(context: Context, *, url: str, path: str, timeout_seconds: float) -> dict[str, Any]:
    """Windows does the transfer, since the agent's Python has no TLS of its own."""
    await_name(context, url=url, timeout_seconds=timeout_seconds)
    url, target = context.expand(url), context.path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    if context.relay:
        # This is known to work in session 0, and the shell's own download is not.
        context.relay("Invoke-WebRequest", Uri=url, OutFile=str(target), UseBasicParsing=True)
    elif result := library("urlmon").URLDownloadToFileW(None, url, str(target), 0, None):
        raise OSError(f"{url} could not be downloaded (0x{result & 0xFFFFFFFF:08X})")
    return {"path": str(target)}


def detect(
    context: Context,
    *,
    name: str,
    path: str | None,
    pattern: str,
    is_expression: bool,
    keys: list[str],
    value: str,
) -> dict[str, Any]:
    """Return the versions that name a folder with something in it, or that a key records."""
    wanted = re.compile(pattern if is_expression else translate(pattern), re.IGNORECASE)
    folders = (
        f for f in (context.path(path).glob("*") if path else ()) if wanted.fullmatch(f.name)
    )
    filled = [folder.name for folder in folders if folder.is_file() or any(folder.iterdir())]
    recorded = (str(registry.data(context, key, value) or "") for key in keys)
    # An uninstalled WebView2 leaves 0.0.0.0 behind.
    return {"name": name, "versions": filled + [v for v in recorded if re.search("[1-9]", v)]}

"""The root certificates that Wine itself adds when a program first opens that store.

They are those built into its crypt32, and those of this computer if the machine can read them.
Some Wines save them in the registry, where they would look like the program's leftovers.
"""

import base64
import re
from functools import cached_property
from pathlib import Path

from ...evidence.paths import inside
from ...guest import certificate
from .hives import Values

_STORE = r"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates"
_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")


class RootCertificates:
    def __init__(self, prefix: Path, *, sees_host: bool) -> None:
        self._library = prefix / "drive_c/windows/system32/crypt32.dll"
        self._sees_host = sees_host

    @cached_property
    def _known(self) -> bytes:
        bundle = _BUNDLE.read_bytes() if self._sees_host and _BUNDLE.exists() else b""
        encoded = re.findall(rb"-----BEGIN CERTIFICATE-----([^-]+)", bundle)
        return b"".join([self._library.read_bytes(), *map(base64.b64decode, encoded)])

    def added_by_wine(self, key: str, values: Values) -> bool:
        blob = values.get("Blob")
        if not (blob and blob.type == "REG_BINARY" and inside(key, _STORE)):
            return False
        held = certificate.in_blob(bytes.fromhex(blob.text))
        return bool(held and key.upper().endswith(held.thumbprint) and held.encoded in self._known)

"""``certutil``, for adding a certificate to a store and deleting it."""

import re
import winreg
from binascii import a2b_base64
from contextlib import suppress
from pathlib import Path

from .. import certificate
from ..certificate import Certificate
from . import Unsupported, say

_NOT_FOUND = 0x80090011 - 2**32
_NO_FILE = 0x80070002 - 2**32
_PLACES = {
    "enterprise": r"Microsoft\EnterpriseCertificates",
    "grouppolicy": r"Policies\Microsoft\SystemCertificates",
}
_VERBS = {"addstore", "delstore", "store", "verifystore"}
_IDLE = {"f", "v", "silent"}
# Windows shares the stores between the two views, and Wine 8 does not.
_VIEWS = ("Software", r"Software\Wow6432Node")


def certutil(arguments: list[str]) -> int:
    switches = {word[1:].lower() for word in arguments if word.startswith(("-", "/"))}
    words = [word for word in arguments if not word.startswith(("-", "/"))]
    verbs = switches & _VERBS
    if len(verbs) != 1 or len(words) != 2 or switches - {*verbs, *_IDLE, *_PLACES, "user"}:
        raise Unsupported
    hive = winreg.HKEY_CURRENT_USER if "user" in switches else winreg.HKEY_LOCAL_MACHINE
    place = next((_PLACES[s] for s in switches & _PLACES.keys()), r"Microsoft\SystemCertificates")
    stores = [rf"{view}\{place}\{words[0]}\Certificates" for view in _VIEWS]
    if "addstore" in verbs:
        return _add(hive, stores[0], Path(words[1]))
    found = False
    for store in stores:
        for key, held in _held(hive, store).items():
            if _is_meant(held, words[1]):
                found = True
                say(f"Subject: CN={held.name}\r\nCert Hash(sha1): {held.thumbprint.lower()}")
                if "delstore" in verbs:
                    winreg.DeleteKey(hive, key)
    return 0 if found or "delstore" in verbs else _NOT_FOUND


def _add(hive: int, store: str, file: Path) -> int:
    if not file.is_file():
        return _NO_FILE
    content = file.read_bytes()
    if text := re.search(rb"-----BEGIN CERTIFICATE-----([^-]+)", content):
        with suppress(ValueError):
            content = a2b_base64(text[1])
    if not (added := certificate.decoded(content)):
        raise Unsupported
    with winreg.CreateKey(hive, rf"{store}\{added.thumbprint}") as key:
        winreg.SetValueEx(key, "Blob", 0, winreg.REG_BINARY, added.blob)
    return 0


def _held(hive: int, store: str) -> dict[str, Certificate]:
    found = {}
    with suppress(FileNotFoundError), winreg.OpenKey(hive, store) as keys:
        for name in [winreg.EnumKey(keys, n) for n in range(winreg.QueryInfoKey(keys)[0])]:
            with suppress(FileNotFoundError), winreg.OpenKey(keys, name) as key:
                if held := certificate.in_blob(winreg.QueryValueEx(key, "Blob")[0]):
                    found[rf"{store}\{name}"] = held
    return found


def _is_meant(held: Certificate, token: str) -> bool:
    digits = token.replace(" ", "").lower().lstrip("0")
    numbers = (held.thumbprint.lower().lstrip("0"), held.serial_number.lstrip("0"))
    return digits in numbers or token.lower() == held.name.lower()

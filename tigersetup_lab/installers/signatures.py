"""Authenticode signatures: whether one is whole, and who made it.

Whether Windows trusts the signer is not judged. That takes its roots and revocation lists.
"""

import hashlib
import mmap
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import olefile
from asn1crypto import algos, cms, core
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

from ..guest.portable_executable import Image, digest_algorithm
from .installer import Installer

_STREAM, _METADATA_STREAM = "\x05DigitalSignature", "\x05MsiDigitalSignatureEx"


@dataclass(frozen=True)
class Signature:
    signer: str
    fault: str | None = None
    """Why it is broken, if it is."""

    def __str__(self) -> str:
        return f"broken: {self.fault}" if self.fault else f"signed by {self.signer}"


def signature_of(installer: Installer) -> Signature | None:
    """Return None for an installer that is not signed."""
    path = installer.path
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if installer.technology.is_windows_installer:
            return _of_package(olefile.OleFileIO(file))
        if content[:2] != b"MZ" or (signature := (image := Image(content)).signature()) is None:
            return None
        return verified(signature, image.digest(digest_algorithm(signature)))


def verified(signature: bytes, digest: bytes) -> Signature:
    """Judge a signature against the digest of the file that holds it."""
    signer = "an unknown signer"
    try:
        signed = cms.ContentInfo.load(signature)["content"]
        info = signed["signer_infos"][0]
        certificate = _certificate(signed, info["sid"].chosen)
        signer = str(certificate.subject.native.get("common_name", signer))
        content = signed["encap_content_info"]["content"].parse(core.Sequence)
        if algos.DigestInfo.load(content[1].dump())["digest"].native != digest:
            return Signature(signer, "the file was changed after it was signed")
        algorithm = info["digest_algorithm"]["algorithm"].native
        attributes = {each["type"].native: each["values"] for each in info["signed_attrs"]}
        if (
            attributes["message_digest"][0].native
            != hashlib.new(algorithm, content.contents).digest()
        ):
            raise InvalidSignature
        _require_signed(info, certificate.public_key.dump(), getattr(hashes, algorithm.upper())())
    except InvalidSignature:
        return Signature(signer, "the signature was not made with its certificate's key")
    except (ValueError, TypeError, LookupError, AttributeError, UnsupportedAlgorithm):
        return Signature(signer, "the signature cannot be read")
    return Signature(signer)


def _certificate(signed: Any, sought: Any) -> Any:
    for each in signed["certificates"]:
        if each.name == "certificate":
            named = (each.chosen.issuer, each.chosen.serial_number)
            if named == (sought["issuer"], sought["serial_number"].native):
                return each.chosen
    raise LookupError


def _require_signed(info: Any, public_key: bytes, algorithm: hashes.HashAlgorithm) -> None:
    key = serialization.load_der_public_key(public_key)
    # They are stored under a tag of their own, and were signed as a plain set.
    signature, attributes = info["signature"].native, b"\x31" + info["signed_attrs"].dump()[1:]
    if isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(signature, attributes, ec.ECDSA(algorithm))
    elif isinstance(key, rsa.RSAPublicKey):
        key.verify(signature, attributes, padding.PKCS1v15(), algorithm)
    else:
        raise UnsupportedAlgorithm(type(key).__name__)


def _of_package(package: Any) -> Signature | None:
    if not package.exists(_STREAM):
        return None
    signature = package.openstream(_STREAM).read()
    algorithm = digest_algorithm(signature)
    digest = hashlib.new(algorithm)
    if package.exists(_METADATA_STREAM):
        digest.update(package.openstream(_METADATA_STREAM).read())
    for part in _covered(package.root, [], lambda path: package.openstream(path).read()):
        digest.update(part)
    return verified(signature, digest.digest())


def _covered(storage: Any, path: list[str], read: Callable[[list[str]], bytes]) -> Iterator[bytes]:
    """Yield the streams in the order of their names' bytes, and then the storage's class."""
    for entry in sorted(storage.kids, key=lambda entry: entry.name_utf16):
        if entry.entry_type == olefile.STGTY_STORAGE:
            yield from _covered(entry, [*path, entry.name], read)
        elif path or entry.name not in (_STREAM, _METADATA_STREAM):
            yield read([*path, entry.name])
    yield uuid.UUID(storage.clsid).bytes_le if storage.clsid else bytes(16)

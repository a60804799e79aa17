"""Joins an executable, the runtime's sources and some data into one program file."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

from . import pe

Json = dict[str, Any]

MARKER = b"TigerSetup stand-in"
RUNTIME = Path(__file__).parent.parent / "standin_runtime"


def archive(members: dict[str, bytes], comment: bytes = b"") -> bytes:
    """An uncompressed ZIP that depends on nothing but its members."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as target:
        target.comment = comment
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            target.writestr(member, data)
    return buffer.getvalue()


def version_strings(product: Json, file_name: str) -> dict[str, str]:
    return {
        "FileDescription": f"{product['name']} (TigerSetup stand-in)",
        "ProductName": product["name"],
        "ProductVersion": product["version"],
        "FileVersion": product["version"] + ".0",
        "CompanyName": product["publisher"],
        "LegalCopyright": f"Copyright {product['publisher']}",
        "OriginalFilename": file_name,
        "InternalName": file_name.removesuffix(".exe"),
    }


def program(
    module: str, product: Json, file_name: str, members: dict[str, bytes], console: bool = False
) -> bytes:
    sources = {
        path.relative_to(RUNTIME.parent).as_posix(): path.read_text("utf-8").encode()
        for path in RUNTIME.rglob("*.py")
    }
    image = pe.executable(module, version_strings(product, file_name), console)
    return image + archive(dict(sorted(sources.items())) | members, MARKER)


def sample(name: str, product: Json, file_name: str, settings: Json) -> bytes:
    """One of `standin_runtime.samples`, which finds its settings inside its own file."""
    members = {"settings.json": json.dumps(product | settings).encode()}
    return program(
        f"samples.{name}", product, file_name, members, console=name in ("console", "toolkit")
    )

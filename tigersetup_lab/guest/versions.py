"""The VERSIONINFO resource of an executable."""

import ctypes
import struct
from ctypes import wintypes
from typing import Any

from .context import Context
from .win32 import library


def read(context: Context, *, path: str) -> dict[str, Any]:
    target, version = context.path(path), library("version")
    record = {"path": str(target), "exists": target.is_file()}
    size = version.GetFileVersionInfoSizeW(str(target), None)
    block = ctypes.create_string_buffer(size)
    if not size or not version.GetFileVersionInfoW(str(target), 0, size, block):
        return record

    def find(name: str) -> int | None:
        address, length = ctypes.c_void_p(), wintypes.UINT()
        version.VerQueryValueW(block, name, ctypes.byref(address), ctypes.byref(length))
        return address.value if length.value else None

    if not (translation := find(r"\VarFileInfo\Translation")):
        return record
    table = "{:04x}{:04x}".format(*struct.unpack("<HH", ctypes.string_at(translation, 4)))

    def text(name: str) -> str | None:
        address = find(rf"\StringFileInfo\{table}\{name}")
        return ctypes.wstring_at(address) if address else None

    return record | {
        "product_name": text("ProductName"),
        "product_version": text("ProductVersion"),
        "file_version": text("FileVersion"),
    }

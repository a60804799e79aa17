"""What a Windows executable's headers and resources say."""

import mmap
import re
from typing import get_args

import pefile

from .installer import ExecutionLevel

# Visual Studio's template lists every level in a comment.
_COMMENT_OR_LEVEL = re.compile(
    rb"""<!--.*?(?:-->|\Z)|requestedExecutionLevel\s[^<>]{,200}?\blevel\s*=\s*["'](\w+)""",
    re.DOTALL,
)


class Program:
    def __init__(self, content: mmap.mmap) -> None:
        """Raise `ValueError`, with the reason, if it is damaged."""
        try:
            image = pefile.PE(data=content, fast_load=True)
        except pefile.PEFormatError as error:
            raise ValueError(f"its header cannot be read ({error.value})") from None
        ends = (section.PointerToRawData + section.SizeOfRawData for section in image.sections)
        self.end: int = max(ends, default=0)
        """Where the program ends in the file, and an installer's data usually starts."""
        if self.end > len(content):
            raise ValueError("it is cut short")
        image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_RESOURCE"]])
        image.parse_data_directories(
            [pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True
        )
        imported = getattr(image, "DIRECTORY_ENTRY_IMPORT", [])
        self.imports: list[str] = [entry.dll.decode("latin-1").lower() for entry in imported]
        self.strings = _version_strings(image)
        """Those of its version resource, such as ``ProductName``."""
        self.has_version = hasattr(image, "VS_FIXEDFILEINFO")
        self.sections = [s.Name.rstrip(b"\0").decode("latin-1") for s in image.sections]
        self.execution_level = _execution_level(image)
        self.required_platform = _required_platform(image)


def _version_strings(image: pefile.PE) -> dict[str, str]:
    return {
        name.decode(errors="replace"): value.decode(errors="replace").strip()
        for blocks in getattr(image, "FileInfo", [])
        for block in blocks
        for table in getattr(block, "StringTable", [])
        for name, value in table.entries.items()
    }


def _execution_level(image: pefile.PE) -> ExecutionLevel | None:
    manifests = (
        image.get_data(language.data.struct.OffsetToData, language.data.struct.Size)
        for kind in _entries(getattr(image, "DIRECTORY_ENTRY_RESOURCE", None))
        if kind.id == pefile.RESOURCE_TYPE["RT_MANIFEST"]
        for name in _entries(getattr(kind, "directory", None))
        for language in _entries(getattr(name, "directory", None))
        if hasattr(language, "data")
    )
    asked = {level.decode().lower() for m in manifests for level in _COMMENT_OR_LEVEL.findall(m)}
    return next((level for level in get_args(ExecutionLevel) if level.lower() in asked), None)


def _entries(directory: pefile.ResourceDirData | None) -> list[pefile.ResourceDirEntryData]:
    return list(directory.entries) if directory else []


def _required_platform(image: pefile.PE) -> str | None:
    if image.FILE_HEADER.Machine == pefile.MACHINE_TYPE["IMAGE_FILE_MACHINE_ARM64"]:
        return "ARM64"
    managed = any(
        directory.name == "IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR" and directory.VirtualAddress
        for directory in image.OPTIONAL_HEADER.DATA_DIRECTORY
    )
    return "the .NET Framework" if managed else None

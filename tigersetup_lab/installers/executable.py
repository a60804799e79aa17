"""Facts from a setup executable: NSIS, Inno Setup, TigerSetup or unknown."""

import glob
import mmap
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pefile

from ..errors import InputError
from .file_names import require_text, windows_name
from .installer import ExecutionLevel, Installer
from .technologies import INNO, NSIS, TIGERSETUP, UNKNOWN, Technology

_NSIS_SIGNATURE = b"\xef\xbe\xad\xdeNullsoftInst"
_INNO_SIGNATURE = b"Inno Setup Setup Data ("
_TIGERSETUP_NAMES = (b"TigerSetup", "TigerSetup".encode("utf-16-le"))
_STAND_IN_SIGNATURE = b"TigerSetup stand-in"
_STAND_IN = replace(TIGERSETUP, title="TigerSetup stand-in", is_stand_in=True)
# Visual Studio's template lists every level in a comment.
_COMMENT_OR_LEVEL = re.compile(
    rb"""<!--.*?(?:-->|\Z)|requestedExecutionLevel\s[^<>]{,200}?\blevel\s*=\s*["'](\w+)""",
    re.DOTALL,
)


def read_executable(path: Path) -> Installer:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        try:
            image = pefile.PE(data=content, fast_load=True)
        except pefile.PEFormatError as error:
            raise _damaged(path, f"its header cannot be read ({error.value})") from None
        program_end = max((s.PointerToRawData + s.SizeOfRawData for s in image.sections), default=0)
        if program_end > len(content):
            raise _damaged(path, "it is cut short")
        technology = _technology(path, content, program_end)
        image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_RESOURCE"]])
        strings, level = _version_strings(image), _execution_level(image)
    slices = path.parent.glob(f"{glob.escape(path.stem)}-*.bin") if technology is INNO else ()
    return Installer(
        path,
        technology,
        name=strings.get("ProductName") or None,
        version=strings.get("ProductVersion") or None,
        companions={require_text(file): windows_name(file.name) for file in sorted(slices)},
        requires=_required_platform(image),
        # Inno Setup elevates itself, whatever its manifest says.
        execution_level=None if technology is INNO else level,
    )


def _technology(path: Path, content: mmap.mmap, program_end: int) -> Technology:
    """Look only at the program and the start of its data: the payload may hold anything."""
    if _STAND_IN_SIGNATURE in content[-4096:]:
        return _STAND_IN
    # The NSIS header starts on a 512-byte boundary, with four bytes of flags.
    signature = content.find(_NSIS_SIGNATURE, program_end, program_end + 4096)
    if signature % 512 == 4:
        lengths = content[signature + len(_NSIS_SIGNATURE) : signature + len(_NSIS_SIGNATURE) + 8]
        if len(lengths) < 8 or signature - 4 + struct.unpack("<4xI", lengths)[0] > len(content):
            raise _damaged(path, "it is cut short")
        return NSIS
    if content.find(_INNO_SIGNATURE, 0, program_end) >= 0:
        return INNO
    named = any(content.find(name, 0, program_end) >= 0 for name in _TIGERSETUP_NAMES)
    return TIGERSETUP if named and len(content) > program_end else UNKNOWN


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


def _damaged(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is not a whole installer: {reason}. Build or download it again.")

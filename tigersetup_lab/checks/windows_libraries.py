"""Which libraries a clean Windows has, and where some that it lacks come from.

The lab's own machine is never asked: Wine has libraries that Windows lacks, and so has a CI runner.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# The loader maps API sets to Windows' own libraries. The runtimes of Visual C++ 2005 and 2008 are
# in its side-by-side store.
_NOT_IN_SYSTEM32 = re.compile(r"(?:api|ext)-ms-.*|msvc[mpr][89]0\.dll")


@dataclass(frozen=True)
class Source:
    title: str
    libraries: str
    """A pattern for their names, without ``.dll``."""
    installer: str | None = None
    """A pattern for the name of its installer, or of its entry in Add/Remove Programs."""
    comes_with_hardware: bool = False


_SOURCES = (
    Source(
        "a debug build of the Visual C++ runtime, which may not be shipped: build for release",
        r"(?:vcruntime|msvc[pr]|concrt|vcomp|mfc)\d+(?:_\d|u)?d(?:_\w+)?|ucrtbased",
    ),
    Source(
        "part of the Visual C++ Redistributable",
        r"(?:vcruntime|msvc[pr]|concrt|vcomp|vcamp|vccorlib|mfcm?|atl)\d+u?(?:_\w+)?",
        r"vc.?redist|visual c\+\+",
    ),
    Source("part of the .NET runtime", "hostfxr", r"dotnet|windows.?desktop|\.net (?!framework)"),
    Source(
        "part of the DirectX End-User Runtime",
        r"d3dx\d+_\d+|d3dcompiler_\d+|xinput1_\d|(?:xaudio|x3daudio|xapofx|xactengine)\d_\d",
        r"directx|dx(?:web)?setup",
    ),
    Source(
        "part of a device's driver",
        r"vulkan-1|opencl|nv(?:cuda|cuvid|ml|api(?:64)?|encodeapi(?:64)?)|amdhip64\w*|wintab32",
        comes_with_hardware=True,
    ),
)


def windows_has(library: str) -> bool:
    return library in _system32() or bool(_NOT_IN_SYSTEM32.fullmatch(library))


def source_of(library: str) -> Source | None:
    return next((s for s in _SOURCES if re.fullmatch(rf"(?:{s.libraries})\.dll", library)), None)


@cache
def _system32() -> frozenset[str]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    names = (name for line in lines if not line.startswith("#") for name in line.split())
    return frozenset(
        name if name.endswith((".drv", ".cpl", ".ocx")) else f"{name}.dll" for name in names
    )

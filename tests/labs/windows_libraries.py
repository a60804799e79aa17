"""What the project's host side needs in order to run on the agent's Python, in Wine."""

import hashlib
import struct
import subprocess
import sys
import tomllib

from support import ROOT

from tigersetup_lab.locations import cached

# The agent's trimmed Python lacks this module, and the tests' installers are packed with zlib.
_NO_LZMA = """
class LZMAError(Exception): pass
FORMAT_XZ = FORMAT_AUTO = _encode_filter_properties = _decode_filter_properties = None
"""


def windows_libraries():
    """Return a folder with the project's dependencies, built for Windows."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # pip reads a requirement's markers for this platform, so it would leave colorama out.
    wanted = [*project["dependencies"], "colorama"]

    def install(folder):
        platform = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, f"--target={folder}", *platform, *wanted], check=True)
        (folder / "_lzma.py").write_text(_NO_LZMA)

    recipe = hashlib.sha256(repr((wanted, _NO_LZMA)).encode()).hexdigest()[:12]
    return cached(f"windows-libraries-{recipe}", install)


def random_numbers_library():
    """``bcryptprimitives.dll``, which pydantic's Rust needs and Wine 8 lacks: one forwarder."""
    rva = 0x1000
    name, forwarder = b"ProcessPrng\0", b"advapi32.SystemFunction036\0"
    tables = struct.pack("<IIH", rva + 50 + len(name), rva + 50, 0)
    directory = struct.pack("<12x7I", rva + 50, 1, 1, 1, rva + 40, rva + 44, rva + 48)
    exports = directory + tables + name + forwarder
    headers = b"".join((
        struct.pack("<2s58xI4s", b"MZ", 64, b"PE"),
        struct.pack("<2H12x2H", 0x8664, 1, 240, 0x2022),
        struct.pack("<H22xQ2I6H", 0x20B, 0x1_8000_0000, 0x1000, 0x200, 6, 0, 0, 0, 6, 0),
        struct.pack("<4I2H32x2I", 0, 0x2000, 0x200, 0, 3, 0x140, 0, 16),
        struct.pack("<2I120x", rva, len(exports)),
        struct.pack("<8s4I12xI", b".edata", len(exports), rva, 0x200, 0x200, 0x40000040),
    ))  # fmt: skip
    return headers.ljust(0x200, b"\0") + exports.ljust(0x200, b"\0")

"""Put programs with the names of Windows' own in a folder, and tell which of them ran."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .context import HOME, Context
from .win32 import kernel32

_DECOY, _NOTES = HOME / "work" / "decoy.exe", HOME / "work" / "decoys"
_PLACES = ("System32", "", r"System32\wbem", r"System32\WindowsPowerShell\v1.0")


def plant(context: Context, *, beside: list[str]) -> dict[str, Any]:
    """All are one file: a launcher, followed by a Python and an archive for it to run."""
    from zipfile import ZipFile

    with _DECOY.open("ab") as file:
        file.write(f'#!"{sys.executable}" -I -S -B\r\n'.encode())
        home = str(Path(__file__).parent.parent)
        source = f"import sys; sys.path[0] = {home!r}\nimport guest.decoys as d\nsys.exit(d.run())"
        with ZipFile(archive := _DECOY.with_suffix(".zip"), "w") as packed:
            packed.writestr("__main__.py", source)
        file.write(archive.read_bytes())
    folder = context.path(beside[0]).parent
    for each in (folder, _NOTES):
        each.mkdir(parents=True, exist_ok=True)
    names = {path.name.lower() for place in _windows_folders() for path in place.glob("*.exe")}
    for name in names - {Path(path).name.lower() for path in beside}:
        os.link(_DECOY, folder / name)
    return {"path": str(folder)}


def started(context: Context) -> dict[str, Any]:
    return {"commands": {note.stem: note.read_text("utf-8") for note in sorted(_NOTES.iterdir())}}


def run() -> int:
    """Run as a decoy."""
    name = Path(sys.argv[0]).name.lower()
    kernel32.GetCommandLineW.restype = ctypes.c_wchar_p
    arguments = kernel32.GetCommandLineW().partition(sys.argv[0])[2].removeprefix('"').strip()
    if not (note := _NOTES / f"{name}.txt").exists():
        note.write_text(f"{name} {arguments}", "utf-8", "replace")
    real = next(place / name for place in _windows_folders() if (place / name).exists())
    return subprocess.call(f'"{real}" {arguments}', close_fds=False)


def _windows_folders() -> list[Path]:
    return [Path(os.environ["SYSTEMROOT"], place) for place in _PLACES]

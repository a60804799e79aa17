"""Put the lab's own programs where Wine's only pretend, or where it has none.

Each is distlib's launcher, which hands its command line to ``guest.substitutes``.
"""

import io
import re
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from ...guest.context import HOME
from .hives import blocks

_SYSTEM_FOLDERS = ("system32", "syswow64")
_FRAMEWORKS = ("Microsoft.NET/Framework/v4.0.30319", "Microsoft.NET/Framework64/v4.0.30319")
NET_TOOLS = (
    *("aspnet_regiis", "caspol", "csc", "installutil", "msbuild", "ngen", "regasm", "regsvcs"),
    *("servicemodelreg", "vbc"),
)
# Wine's do part of the job, a different part in each version, and say little of the rest.
_PARTIAL = (
    *("cacls", "certutil", "findstr", "icacls", "lodctr", "net", "netsh", "schtasks", "taskkill"),
    *("tasklist", "unlodctr", "wmic"),
)
_STILL_USED = ("net.exe", "wbem/wmic.exe")
# Windows has these too. A Wine that has a working one keeps it.
_WINDOWS_TOOLS = (
    *("auditpol", "bcdedit", "bitsadmin", "checknetisolation", "choice", "cmdkey", "compact"),
    *("curl", "fltmc", "forfiles", "gpupdate", "ie4uinit", "logman", "pnputil", "powercfg"),
    *("sort", "takeown", "tar", "timeout", "wsl"),
)
# Their callers want an answer or a file, so these fail. The others report success.
_FAILING = {
    *("arp", "bitsadmin", "choice", "csc", "curl", "fc", "findstr", "forfiles", "msbuild"),
    *("robocopy", "sort", "systeminfo", "tar", "taskkill", "tasklist", "vbc", "where"),
    *("wmic", "wsl"),
}
_FAILURE = 16  # To robocopy's callers, anything below 8 is success.
# What a program imports in order to start and to write to Wine's log.
_IDLE_IMPORTS = re.compile(
    rb"Get(CommandLine|ModuleHandle|StartupInfo)[AW]|GetProcAddress|GetTickCount|Heap\w+"
    rb"|IsBadStringPtr[AW]|__\w+|_(configure|get_initial|initialize|set_app)_\w+|_?(str|wcs|mem)\w+"
    rb"|_vsnprintf|exit|f(gets|ree|write)|getenv|is[a-z]+"
)


def install(drive: Path) -> None:
    windows = drive / "windows"
    places = {path for path in windows.rglob("*.exe") if path.stem in _PARTIAL or _is_idle(path)}
    (aside := windows / "system32/wine").mkdir()
    for name in _STILL_USED:
        (windows / "system32" / name).rename(aside / Path(name).name)
    for folder in _SYSTEM_FOLDERS:
        tools = (windows / folder / f"{name}.exe" for name in _WINDOWS_TOOLS)
        places.update(path for path in tools if not path.exists())
    for folder in _FRAMEWORKS:
        places.update(windows / folder / f"{name}.exe" for name in NET_TOOLS)
    launcher = (files("distlib") / "t64.exe").read_bytes()
    for path in places:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(launcher + _script(path.stem))
    # In the system folder, Wine would still prefer its own.
    order = dict.fromkeys(sorted(path.name for path in places), "native,builtin")
    with (drive.parent / "user.reg").open("a") as hive:
        hive.write(blocks({r"Software\Wine\DllOverrides": order}))


def _is_idle(program: Path) -> bool:
    """Whether it can do nothing, for it calls nothing that could: so any Wine's stubs are found."""
    import pefile

    try:
        image = pefile.PE(data=program.read_bytes(), fast_load=True)
    except pefile.PEFormatError:
        return False
    image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    libraries = getattr(image, "DIRECTORY_ENTRY_IMPORT", ())
    names = [function.name or b"" for library in libraries for function in library.imports]
    return bool(names) and all(map(_IDLE_IMPORTS.fullmatch, names))


def _script(name: str) -> bytes:
    agent = rf"{HOME}\agent"
    source = (
        f"import sys; sys.path[0] = {agent!r}\n"
        "from guest.substitutes import main\n"
        f"sys.exit(main({name!r}, {_FAILURE if name in _FAILING else 0}))\n"
    )
    archive = io.BytesIO()
    with ZipFile(archive, "w") as packed:
        packed.writestr(ZipInfo("__main__.py"), source)
    return rf"#!{HOME}\python\python.exe -I -S -B".encode() + b"\r\n" + archive.getvalue()

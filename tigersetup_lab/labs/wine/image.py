"""The clean disk that every machine starts from, built once per Wine version."""

import hashlib
import json
import stat
import subprocess
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from ...errors import LabError
from ...evidence.snapshot import FOLDER
from ...guest.context import HOME_NAME
from ...locations import cached
from . import access_calls, disk, fonts, seed, windows_defaults, workarounds
from .hives import Hive, blocks
from .host import INSTALL_COMMAND, Host
from .sandbox import Sandbox

HIVE_FILES = {"HKLM": "system.reg", "HKCU": "user.reg", r"HKU\.Default": "userdef.reg"}
SHARES = ("python", "agent/guest", "fixtures", "inbox")
CONTROL_SET = r"HKLM\System\CurrentControlSet"
SHAPED_BY = (
    *("disk", "fonts", "hives", "image", "sandbox", "seed", "windows_defaults", "workarounds"),
    *("access_calls", "reaper", "registrations", "substitutes", "../seed"),
)
"""The modules and packages beside this one whose change calls for a new image."""
_BUILD_SECONDS = 900
# Each boot would look for USB and game devices, which takes a tenth of its time, and would try to
# start the disabled menu builder.
_TRIM = r"""
start_wine
"$WINE" reg delete 'HKLM\System\CurrentControlSet\Enum\ROOT\WINE' /f
"$WINE" reg delete 'HKLM\Software\Microsoft\Windows\CurrentVersion\RunServices' \
    /v winemenubuilder /f
"""
# The script host registers its type library on first use, which would look like a leftover.
_FIRST_USES = r"""
: >"$WINEPREFIX/drive_c/first.vbs"
"$WINE" 'C:\windows\system32\cscript.exe' 'C:\first.vbs'
"$WINE" 'C:\windows\syswow64\cscript.exe' 'C:\first.vbs'
rm "$WINEPREFIX/drive_c/first.vbs"
"""


class Image:
    def __init__(self, host: Host, announce: Callable[[str], None]) -> None:
        self.folder = cached(f"image-{_recipe(host)}", lambda draft: _build(draft, host, announce))
        self.prefix = self.folder / "prefix"

    @cached_property
    def files(self) -> dict[str, tuple[int, int, str]]:
        """Each path's size, time in whole seconds (archives keep no more), and content."""
        return json.loads((self.folder / "files.json").read_bytes())  # type: ignore[no-any-return]

    @cached_property
    def hives(self) -> dict[str, Hive]:
        return {hive: Hive((self.prefix / name).read_bytes()) for hive, name in HIVE_FILES.items()}

    @cached_property
    def control_set(self) -> str:
        """Where the hives keep `CONTROL_SET`, which in later Wines is a link, as on Windows."""
        target = self.hives["HKLM"].link_target(CONTROL_SET.removeprefix("HKLM\\"))
        return "HKLM\\" + target.split("\\", 3)[3] if target else CONTROL_SET


def _recipe(host: Host) -> str:
    here = Path(__file__).parent
    sources = [
        path
        for name in SHAPED_BY
        for path in (here / f"{name}.py", *sorted((here / name).rglob("*")))
        if path.is_file() and "__pycache__" not in path.parts
    ]
    digest = hashlib.sha256(host.wine_version.encode())
    for source in (*sources, *fonts.sources(host.wine).values()):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def _build(folder: Path, host: Host, announce: Callable[[str], None]) -> None:
    announce("building the clean Wine machine (about 20 s and 1.3 GB, once)")
    prefix = folder / "prefix"
    prefix.mkdir()
    _create_prefix(folder, host)
    drive = prefix / "drive_c"
    # Wine links Documents, Desktop and others to the real home folder.
    for link in [path for path in drive.rglob("*") if path.is_symlink()]:
        link.unlink()
        link.mkdir()
    seed.move_in(drive)
    windows_defaults.complete(drive)
    workarounds.allow_user_programs(drive)
    workarounds.quote_pipe_files(drive)
    access_calls.record(drive)
    fonts.install(host.wine, drive)
    (drive / HOME_NAME / "agent").mkdir()
    for share in SHARES:
        (drive / HOME_NAME / share).symlink_to(f"/lab/shares/{share}")
    machine_keys = {**seed.MACHINE_KEYS, **windows_defaults.MACHINE_KEYS}
    user_keys = {**seed.USER_KEYS, **windows_defaults.USER_KEYS, **workarounds.USER_KEYS}
    for name, keys in (("system.reg", machine_keys), ("user.reg", user_keys)):
        with (prefix / name).open("a") as hive:
            hive.write(blocks(keys))
    (prefix / ".update-timestamp").write_text("disable\n")
    (prefix / "wineserver").unlink(missing_ok=True)
    # One more boot has Wine merge the additions into its own form of the hives.
    _run(folder, host, _TRIM + _FIRST_USES)
    (prefix / "wineserver").unlink(missing_ok=True)
    files = {
        entry[0]: (
            entry[1].st_size,
            int(entry[1].st_mtime),
            FOLDER if stat.S_ISDIR(entry[1].st_mode) else disk.sha256(entry),
        )
        for entry in disk.walk(prefix)
    }
    (folder / "files.json").write_text(json.dumps(files))


def _create_prefix(folder: Path, host: Host) -> None:
    # Given its drives, Wine adds no Z: that leads to the root folder.
    for name in ("drive_c", "dosdevices"):
        (folder / "prefix" / name).mkdir()
    (folder / "prefix/dosdevices/c:").symlink_to("../drive_c")
    log = _run(folder, host, 'start_wine; "$WINE" wineboot --init')
    windows = folder / "prefix/drive_c/windows"
    if not all((windows / part / "msiexec.exe").exists() for part in ("system32", "syswow64")):
        raise LabError(
            "Wine could not make a machine that runs both 32-bit and 64-bit programs. "
            f"On Debian or Ubuntu:\n  {INSTALL_COMMAND}\nWine said:\n{log[-1000:]}"
        )


def _run(folder: Path, host: Host, script: str) -> str:
    # Not to a pipe: without a sandbox, a process that outlives the script would keep that open.
    logged = f'exec </dev/null >"$WINEPREFIX/build.log" 2>&1\n{script}'
    log = folder / "prefix/build.log"
    sandbox = Sandbox(host, folder, logged, shares={}, user=seed.USER)
    try:
        sandbox.process.wait(_BUILD_SECONDS)
        # If the sandbox did not start, the reason is in its own output.
        said = log.read_bytes() if log.exists() else sandbox.process.communicate()[1]
        return said.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise LabError(
            f"Wine did not finish setting up in {_BUILD_SECONDS} s. Run again on a less busy "
            "computer, and see whether `wineboot` works by itself."
        ) from None
    finally:
        sandbox.kill()
        log.unlink(missing_ok=True)

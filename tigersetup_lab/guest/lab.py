"""Make the machine's reference, and tell how the machine differs from it.

The reference is kept in files, so it outlasts the agent and the boot.
"""

import marshal
import os
import subprocess
import time
import winreg
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import files, machine, registry, shortcuts
from .backup import as_backup
from .context import HOME, Context, long_path
from .snapshots import disk, hives, journal, products, saving, tree
from .snapshots.values import Difference, Values

_KEPT = HOME / "reference"
_SETTINGS, _FILES, _DIGESTS = (_KEPT / name for name in ("settings", "files", "digests"))
# HKLM itself cannot be saved, and the user's classes are a hive of their own.
_HIVES = (r"HKLM\Software", r"HKLM\System", r"HKU\.Default", "HKCU", r"HKCU\Software\Classes")
# Of the lab's own folders only the installers' are walked: they stand for the user's downloads.
_ONLY = {str(HOME).lower(): {"stage"}, str(HOME / "stage").lower(): {"new", "previous"}}
_SKIPPED = (r"C:\TigerWinLab",)


class _Disk:
    """The disk without what the lab put there."""

    digest = staticmethod(disk.digest)

    def __init__(self, skipped: Iterable[str]) -> None:
        self._skipped: dict[str, set[str]] = {}
        for path in skipped:
            folder, _, name = path.lower().rpartition("\\")
            self._skipped.setdefault(folder, set()).add(name)

    def listing(self, folder: str) -> tree.Listing | None:
        found = disk.listing(folder)
        only, skipped = _ONLY.get(folder.lower()), self._skipped.get(folder.lower(), ())
        if not (found and (only or skipped)):
            return found
        return {
            name: entry
            for name, entry in found.items()
            if name.lower() not in skipped and (not only or name.lower() in only)
        }


def reference(
    context: Context, *, skipped: list[str], idle_seconds: float, timeout_seconds: float
) -> dict[str, Any]:
    """Record the machine, and then what it changes while nothing is asked of it."""
    _KEPT.mkdir(exist_ok=True)
    for file in _KEPT.iterdir():
        file.unlink()
    unwatched = [*_SKIPPED, *(long_path(str(context.path(path))).rstrip("\\") for path in skipped)]
    others = set(disk.fixed_drives()) - {HOME.drive, *map(str.upper, unwatched)}
    settings: dict[str, Any] = {"skipped": unwatched, "products": []}
    with as_backup():
        settings["journal"] = journal.start(disk.volume_control(HOME.drive))
        view = _Disk([*unwatched, *files.staged(context)])
        _store(_FILES, vars(tree.record(view, [HOME.drive, *sorted(others)])))
        # A hive's first save is its reference.
        _keys(context)
    _store(_DIGESTS, {})
    time.sleep(idle_seconds)
    nothing = [context.expand(r"%SystemRoot%\System32\cmd.exe"), "/c", "exit"]
    subprocess.run(nothing, input=b"", capture_output=True, check=True)
    settings["restless"] = sorted(_subjects(*_differences(context, settings)))
    _store(_SETTINGS, settings)
    return {"restless": settings["restless"], "journal": _touched(settings) is not None}


def snapshot(context: Context, *, timeout_seconds: float) -> dict[str, Any]:
    if not _SETTINGS.exists():
        # With one made now, every check that nothing has changed would pass.
        raise FileNotFoundError(f"the machine has no reference in {_KEPT} to compare with")
    settings = _load(_SETTINGS)
    was, now = _differences(context, settings)
    folders = machine.folders(context)
    # An uninstall removes the entry that tells whose its leftovers are.
    if new := products.names(was, now, folders["paths"]) - set(settings["products"]):
        settings["products"] += sorted(new)
        _store(_SETTINGS, settings)
    links = {
        path: shortcuts.read(context, path=path)
        for path, content in now["files"].items()
        if path.lower().endswith((".lnk", ".url")) and content != tree.FOLDER
    }
    return {
        "was": was,
        "now": now,
        "shortcuts": links,
        "folders": folders,
        "products": settings["products"],
        "restless": settings["restless"],
    }


def _differences(context: Context, settings: dict[str, Any]) -> tuple[Any, Any]:
    with as_backup():
        compared = tree.Comparison(
            _Disk([*settings["skipped"], *files.staged(context)]),
            tree.Reference(**_load(_FILES)),
            _load(_DIGESTS),
            _touched(settings),
            context.variables["SYSTEMROOT"],
        )
        was, now = _keys(context)
    _store(_DIGESTS, compared.digests)
    return {"files": compared.was, "keys": was}, {"files": compared.now, "keys": now}


def _touched(settings: dict[str, Any]) -> set[int] | None:
    if not settings["journal"]:
        return None
    canary = _KEPT / f"canary-{os.urandom(8).hex()}"
    canary.touch()
    canary.unlink()
    folder = (disk.listing(str(HOME)) or {})[_KEPT.name][1]
    control = disk.volume_control(HOME.drive)
    return journal.touched(control, settings["journal"], (folder, canary.name))


def _keys(context: Context) -> tuple[dict[str, Values], dict[str, Values]]:
    was: dict[str, Values] = {}
    now: dict[str, Values] = {}
    # A saved hive has the control sets by number, and not the link to the one in use.
    in_use = registry.data(context, r"HKLM\System\Select", "Current") or 1
    control_set = f"HKLM\\System\\ControlSet{in_use:03}\\"
    for hive in _HIVES:
        for key, before, after in _hive_differences(context, hive):
            name = f"{hive}\\{key}\\" if key else f"{hive}\\"
            name = name.replace(control_set, "HKLM\\System\\CurrentControlSet\\")
            name = name.replace("\\WOW6432Node\\", "\\Wow6432Node\\")
            for side, values in ((was, before), (now, after)):
                if values is not None:
                    side[name[:-1]] = values
    return was, now


def _hive_differences(context: Context, hive: str) -> Iterator[Difference]:
    first = _KEPT / hive.replace("HKCU", context.user_hive).replace("\\", "-")
    latest = _KEPT / "latest"
    try:
        key = winreg.OpenKey(*registry.locate(context, hive))
    except FileNotFoundError:
        # Wine keeps the user's classes in the user's hive, where they may be absent.
        if hive != _HIVES[-1]:
            raise
        return
    with key:
        saving.save(key, latest, first if first.exists() else None)
    if first.exists():
        yield from hives.compare(first, latest)
        latest.unlink()
    else:
        files.flush(latest)
        latest.rename(first)


def _subjects(was: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    yield from was["files"].keys() | now["files"].keys()
    yield from was["keys"].keys() ^ now["keys"].keys()
    for key in was["keys"].keys() | now["keys"].keys():
        before, after = was["keys"].get(key, {}), now["keys"].get(key, {})
        for name in before.keys() | after.keys():
            if before.get(name) != after.get(name):
                yield f"{key}\\{name or '(default)'}"


def _store(file: Path, content: Any) -> None:
    draft = file.with_suffix(".draft")
    draft.write_bytes(marshal.dumps(content))
    files.flush(draft)
    draft.replace(file)


def _load(file: Path) -> Any:
    return marshal.loads(file.read_bytes())

"""``build.py FOLDER``: build installers on Linux for `compare.py` to check on Windows."""

import json
import sys
from pathlib import Path

from small_installers import msi, nsis

_RUN = r'WriteRegStr HKLM Software\Microsoft\Windows\CurrentVersion\Run App "$INSTDIR\app.exe"'
_APPEND = r"""
ReadRegStr $0 HKCU Environment Path
WriteRegExpandStr HKCU Environment Path "$0;$INSTDIR"
"""
_TAKE_OUT = r"""
ReadRegStr $0 HKCU Environment Path
${WordReplace} $0 ";$INSTDIR" "" "+" $0
WriteRegExpandStr HKCU Environment Path $0
"""
# By name: the technology, what differs from its correct installer, the rows, the rules that fail.
CASES = {
    "nsis-correct": (nsis, {}, "clean,reinstall,user-files,long-path,spaced-folder", []),
    "nsis-per-user-correct": (nsis, {"per_user": True}, "clean,reinstall", []),
    "msi-correct": (msi, {}, "clean,reinstall,user-files", []),
    "nsis-leftovers": (
        nsis,
        {"install": r'CopyFiles /SILENT "$INSTDIR\app.exe" "$INSTDIR\left.exe"' + f"\n{_RUN}"},
        "clean",
        ["leftover.file", "leftover.autostart"],
    ),
    "nsis-deletes-a-document": (
        nsis,
        {"uninstall": r'Delete "$PROFILE\Documents\Letter.txt"'},
        "clean",
        ["damage.lost"],
    ),
    "nsis-cuts-path": (
        nsis,
        {"install": _APPEND, "uninstall": _TAKE_OUT},
        "long-path",
        ["path.kept"],
    ),
}


def build(folder, name):
    technology, parts, rows, rules = CASES[name]
    (folder := folder / name).mkdir(parents=True)
    case = {"installer": technology(folder, **parts).name, "rows": rows, "failing": rules}
    (folder / "case.json").write_text(json.dumps(case))
    return folder


if __name__ == "__main__":
    for name in CASES:
        build(Path(sys.argv[1]), name)
    print(f"cases={json.dumps([*CASES])}")

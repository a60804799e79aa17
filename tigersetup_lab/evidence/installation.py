"""What an install did, learnt from the snapshots before and after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .files import Shortcut
from .folders import Folders
from .noise import is_temporary, significant
from .paths import common_parent, fold, inside, joined, parent, split
from .quirks import Quirks
from .registry import VARIABLES, Key, Scope, Value
from .snapshot import FOLDER, Change, Snapshot

_REGISTRATION = re.compile(
    r"HK(LM|CU)\\Software\\(Wow6432Node\\)?Microsoft\\Windows\\CurrentVersion\\Uninstall\\[^\\]+",
    re.IGNORECASE,
)
_SHORT_NAME = re.compile(r"[^\\. ]{1,6}~\w{1,3}(?:\.\w{1,3})?")
_UNINSTALLER = re.compile(r"unins.*\.exe|.*uninstall.*\.exe", re.IGNORECASE)


def path_scope(change: Change) -> Scope | None:
    """Return the scope whose PATH this change is to, if it is one."""
    if change.what == "value" and change.name.lower() == "path":
        return next((s for s, key in VARIABLES.items() if key.lower() == change.path.lower()), None)
    return None


@dataclass(frozen=True)
class Installation:
    before: Snapshot
    after: Snapshot
    chosen_root: str | None = None
    """The folder that the installer was told to use, or is known to use."""
    planted: Sequence[str] = ()
    """Files that the row put there since `before`."""

    @property
    def quirks(self) -> Quirks:
        return self.after.quirks

    @cached_property
    def changes(self) -> list[Change]:
        return significant(self.before, self.after)

    @cached_property
    def written(self) -> list[str]:
        """The files that it added or replaced, in the order of writing."""
        files = (change.path for change in self.changes if change.what == "file" and change.after)
        return [path for path in files if path not in self.planted]

    @cached_property
    def registrations(self) -> list[Key]:
        """The entries that it shows in Add/Remove Programs; the product's own comes first."""
        touched = {change.path.lower() for change in self.changes if change.what != "file"}
        keys = [
            Key(key=key, exists=True, values=values)
            for key, values in self.after.now.keys.items()
            if _REGISTRATION.fullmatch(key) and key.lower() in touched
        ]
        shown = [k for k in keys if k.text("DisplayName") and k.text("SystemComponent") != "1"]
        home = (self._busiest_folder or "").lower()
        return sorted(
            shown, key=lambda k: not any(home in str(v).lower() for v in k.values.values())
        )

    @property
    def registration(self) -> Key | None:
        return self.registrations[0] if self.registrations else None

    @property
    def hive(self) -> str | None:
        """Where it is registered: ``HKLM`` or ``HKCU``."""
        return self.registration.key[:4] if self.registration else None

    @property
    def by_windows_installer(self) -> bool:
        """Whether an MSI package did some of it, perhaps from inside another installer."""
        return any(c.name == "WindowsInstaller" and c.after for c in self.changes)

    @cached_property
    def root(self) -> str | None:
        """The install root: the first stated folder that received a file, else the busiest."""
        stated = self.registration.text("InstallLocation") if self.registration else ""
        for candidate in filter(None, (stated, self.chosen_root)):
            folder = joined(self.after.folders.expand(candidate.strip('"')))
            if any(inside(path, folder) for path in self.written):
                return folder
        return self._busiest_folder

    @cached_property
    def folders(self) -> Folders:
        return self.after.folders.with_root(self.root)

    @property
    def scope(self) -> Scope:
        profile = self.after.folders.paths["USERPROFILE"]
        if self.root:
            return "user" if inside(self.root, profile) else "machine"
        return "user" if self.hive == "HKCU" else "machine"

    @cached_property
    def files(self) -> list[str]:
        """The files that it wrote below the root, relative to it."""
        if not self.root:
            return []
        below = self.root.rstrip("\\").lower() + "\\"
        return [path[len(below) :] for path in self.written if path.lower().startswith(below)]

    @property
    def shortcuts(self) -> list[Shortcut]:
        return [self.after.shortcuts[path] for path in self.written if path in self.after.shortcuts]

    @property
    def uninstaller(self) -> str | None:
        """A program in the root that is named like an uninstaller."""
        named = (name for name in self.files if "\\" not in name and _UNINSTALLER.fullmatch(name))
        return next((f"{self.root}\\{name}" for name in named), None)

    def path_entries(self, scope: Scope) -> list[str]:
        """Return the entries that it added to that scope's PATH."""
        for change in self.changes:
            if path_scope(change) == scope and isinstance(change.after, Value):
                earlier = change.before.entries if isinstance(change.before, Value) else []
                return [entry for entry in change.after.entries if entry and entry not in earlier]
        return []

    def exists(self, path: str) -> bool:
        """Whether a file that was not part of the clean machine is there now."""
        return fold(self.folders.expand(path)) in self.contents

    def provides(self, path: str) -> bool:
        """Whether that is such a file, and one that will stay. Its path may have short names."""
        if is_temporary(path, self.folders):
            return False
        folded = fold(self.folders.expand(path))
        if folded in self.contents or not _SHORT_NAME.search(folded):
            return self.contents.get(folded, FOLDER) != FOLDER
        # Only its first letter is sure to be the long name's.
        spelt = r"\\".join(
            rf"{part[0] if part[0].isalnum() else ''}[^\\]+"
            if _SHORT_NAME.fullmatch(part)
            else re.escape(part)
            for part in folded.split("\\")
        )
        matches = filter(re.compile(spelt).fullmatch, self.contents)
        return any(self.contents[match] != FOLDER for match in matches)

    @cached_property
    def contents(self) -> dict[str, str]:
        """By path in lower case, the hash of each file that the clean machine did not have."""
        return {path.lower(): content for path, content in self.after.now.files.items()}

    @cached_property
    def root_contents(self) -> dict[str, str]:
        """The same for its `files`, by their paths below the root."""
        root = (self.root or "").rstrip("\\").lower()
        return {name: self.contents[rf"{root}\{name}"] for name in map(str.lower, self.files)}

    @cached_property
    def _busiest_folder(self) -> str | None:
        """The folder of its programs, or else of most files; shortcuts and Windows aside."""
        system = self.after.folders.paths["SYSTEMROOT"]
        new = {c.path for c in self.changes if c.after == FOLDER}
        names: dict[str, list[str]] = {}
        for path in self.written:
            if path not in self.after.shortcuts:
                folder, name = split(path)
                names.setdefault(folder, []).append(name)
        trees: dict[str, list[str]] = {}
        for folder in names:
            if not inside(folder, system):
                top = folder
                while (above := parent(top)) in new:
                    top = above
                trees.setdefault(top, []).append(folder)
        if not trees:
            return None
        tree = max(trees.values(), key=lambda tree: _weight([n for f in tree for n in names[f]]))
        folder = common_parent(tree)
        above, name = split(folder)
        return above if name.lower() == "bin" and above in new else folder


def _weight(names: list[str]) -> tuple[bool, bool, int]:
    programs = [name for name in names if name.lower().endswith(".exe")]
    return not all(map(_UNINSTALLER.fullmatch, programs)), bool(programs), len(names)

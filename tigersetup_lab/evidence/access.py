"""Access lists of files and folders."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from .base import Answers, Model, Probe

_ORDINARY = {
    "S-1-1-0": "Everyone",
    "S-1-5-4": "INTERACTIVE",
    "S-1-5-11": "Authenticated Users",
    "S-1-5-32-545": "Users",
}
_INHERIT_ONLY, _INHERITED = 0x8, 0x10
_GENERIC = {0x10000000: 0x1F01FF, 0x40000000: 0x120116}
# Write data or add a file, delete a child, delete, change the list, take ownership.
ALTER = 0x2 | 0x40 | 0x10000 | 0x40000 | 0x80000
ADD_FOLDER = 0x4


class Entry(Model):
    account: str
    mask: int
    flags: int
    allows: bool

    @property
    def group(self) -> str | None:
        """Its account's name, if every ordinary user is a member."""
        return _ORDINARY.get(self.account)

    @property
    def is_inherited(self) -> bool:
        return bool(self.flags & _INHERITED)

    @property
    def rights(self) -> int:
        rights = self.mask
        for generic, specific in _GENERIC.items():
            rights |= specific if self.mask & generic else 0
        return rights


class Access(Model):
    lists: dict[str, list[Entry]]
    """Of those paths that exist."""

    def grant(self, path: str, rights: int) -> Entry | None:
        """Return an entry that gives ordinary users one of these rights there."""
        for entry in self.lists.get(path, ()):
            if entry.group and not entry.flags & _INHERIT_ONLY:
                if not entry.allows:
                    rights &= ~entry.rights
                elif entry.rights & rights:
                    return entry
        return None

    def source(self, upwards: Sequence[str], rights: int) -> str | None:
        """Of a path and the folders above it, return the one on which such a grant was made."""

        def grants(path: str) -> bool:
            own = (entry for entry in self.lists[path] if not entry.is_inherited)
            return any(entry.group and entry.allows and entry.rights & rights for entry in own)

        # A tool can repeat one grant on everything below a folder.
        run = [*takewhile(grants, dropwhile(lambda path: not grants(path), upwards))]
        return run[-1] if run else None


class ReadAccess(Probe, Answers[Access]):
    kind = "access.read"
    paths: list[str]

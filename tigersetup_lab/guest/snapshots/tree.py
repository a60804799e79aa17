"""How the files of a machine differ from a reference, learnt from folder listings.

A file is read only when its id, size or change time is not the reference's. The reference cannot
hold the hash of every file, so it has those of the small ones that are newest or nearest to a
drive's root. Of any other file that differs, only the former size is known.
"""

import heapq
import marshal
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from .. import limits

FOLDER, LINK, UNLISTABLE = "folder", "link or device", "a folder that cannot be listed"
UNREAD = "not read"
"""The former content of a file that was touched and kept its size, so it may be the same."""

IS_FILE, IS_FOLDER, IS_LINK = range(3)
Entry = tuple[int, int, int, int, int]
"""Its kind, id, size, change time and write time. A folder's last three are zero."""
Listing = dict[str, Entry]

_HASHED_FILES, _HASHED_BYTES = 1000, 256 * 1024


class Disk(Protocol):
    def listing(self, folder: str) -> Listing | None:
        """Return what is in a folder: nothing if it is gone, and None if that is denied."""

    def digest(self, file: str) -> str | None:
        """Return a file's SHA-256, or None if it is locked, denied or gone."""


@dataclass
class Reference:
    roots: list[str]
    folders: dict[str, bytes] = field(default_factory=dict)
    """Each listing, marshalled: as objects, a million entries would take five times the memory."""
    paths: dict[int, str] = field(default_factory=dict)
    """The folders of the first root, by id."""
    digests: dict[str, str] = field(default_factory=dict)

    def listing(self, folder: str) -> Listing | None:
        return marshal.loads(self.folders[folder])  # type: ignore[no-any-return]


def record(disk: Disk, roots: list[str]) -> Reference:
    reference = Reference(roots)
    newest: list[tuple[int, str]] = []
    nearest: list[tuple[int, str]] = []
    waiting, seen = [*roots], 0
    while waiting:
        folder = waiting.pop()
        listing, depth = disk.listing(folder), folder.count("\\")
        reference.folders[folder] = marshal.dumps(listing)
        if (seen := seen + len(listing or ())) > limits.MACHINE_FILES:
            raise ValueError(f"the machine holds more than {limits.MACHINE_FILES} files, the limit")
        for name, (kind, number, size, changed, _) in (listing or {}).items():
            path = f"{folder}\\{name}"
            if kind == IS_FOLDER:
                waiting.append(path)
                if path.startswith(roots[0]):
                    reference.paths[number] = path
            elif kind == IS_FILE and size <= _HASHED_BYTES:
                _keep_greatest(newest, (changed, path))
                _keep_greatest(nearest, (-depth, path))
    chosen = {path for _, path in (*newest, *nearest)}
    reference.digests = {path: digest for path in chosen if (digest := disk.digest(path))}
    return reference


def _keep_greatest(heap: list[tuple[int, str]], item: tuple[int, str]) -> None:
    (heapq.heappush if len(heap) < _HASHED_FILES else heapq.heappushpop)(heap, item)


class Comparison:
    """`was` and `now` have the content of each path that differs, `now` in the order of writing.

    `digests` is what an earlier comparison hashed. If `touched` is given, it has the ids of all
    the first root's folders in which anything has happened, and no others are listed again.
    Below `system`, where Windows keeps attaching its own records to files, a new change time alone
    does not count for a file that was not hashed.
    """

    def __init__(
        self,
        disk: Disk,
        reference: Reference,
        digests: dict[str, tuple[Entry, str]],
        touched: Collection[int] | None = None,
        system: str = "",
    ) -> None:
        self._disk, self._reference, self._earlier = disk, reference, digests
        self._system = f"{system.lower()}\\"
        self.digests: dict[str, tuple[Entry, str]] = {}
        self.was: dict[str, str] = {}
        self._now: dict[str, tuple[int, int, str]] = {}
        self._waiting: list[tuple[str | None, str | None, bool]] = [
            (root, root, touched is not None and root == reference.roots[0])
            for root in reference.roots
        ]
        self._touched = {reference.paths[n] for n in touched or () if n in reference.paths}
        self._leading = set(_with_ancestors(self._touched))
        while self._waiting:
            self._folder(*self._waiting.pop())
            if len(self._now) + len(self.was) > 2 * limits.FILES:
                raise ValueError(f"more than {limits.FILES} files have changed, the limit")
        self.now = {
            path: self._now[path][2] for path in sorted(self._now, key=self._now.__getitem__)
        }

    def _folder(self, old: str | None, new: str | None, hinted: bool) -> None:
        """Either path is None where the folder is absent. They can differ in case."""
        before = self._reference.listing(old) if old else {}
        if before is None:
            return  # Nothing is known of what it held.
        untouched = hinted and old not in self._touched and old not in self._reference.roots
        after = before if untouched else self._disk.listing(new) if new else {}
        if after is None:
            self._now[new or ""] = 0, 0, UNLISTABLE
            self.was |= {old: FOLDER} if old else {}
        elif before == after:
            for name, entry in after.items():
                if entry[0] == IS_FOLDER:
                    self._descend(f"{old}\\{name}", f"{new}\\{name}", hinted)
        else:
            renamed = {name.lower(): name for name in before.keys() - after.keys()}
            for name, entry in after.items():
                former = name if name in before else renamed.pop(name.lower(), name)
                paths = f"{old}\\{former}", f"{new}\\{name}"
                self._entry(*paths, before.pop(former, None), entry, hinted)
            for name, entry in before.items():
                self._gone(f"{old}\\{name}", entry)

    def _descend(self, old: str, new: str, hinted: bool) -> None:
        if not hinted or old in self._leading:
            self._waiting.append((old, new, hinted))

    def _entry(self, old: str, new: str, before: Entry | None, after: Entry, hinted: bool) -> None:
        if before is None or before[0] != after[0]:
            if before:
                self._gone(old, before)
            self._found(new, after, self._content(new, after))
            if after[0] == IS_FOLDER:
                self._waiting.append((None, new, False))
        elif after[0] == IS_FOLDER:
            # A folder that was moved here brings files of which the journal says nothing.
            self._descend(old, new, hinted and before == after)
        elif after[0] == IS_FILE and before != after:
            self._file(old, new, before, after)

    def _file(self, old: str, new: str, before: Entry, after: Entry) -> None:
        original = self._reference.digests.get(old)
        only_restamped = before[:3] + before[4:] == after[:3] + after[4:]
        if only_restamped and not original and old.lower().startswith(self._system):
            return
        content = self._content(new, after)
        if content != original:
            undecided = before[2] == after[2] and not (original and new in self.digests)
            self.was[old] = UNREAD if undecided else self._former(old, before)
            self._found(new, after, content)

    def _gone(self, path: str, entry: Entry) -> None:
        self.was[path] = self._former(path, entry)
        if entry[0] == IS_FOLDER:
            self._waiting.append((path, None, False))

    def _found(self, path: str, entry: Entry, content: str) -> None:
        self._now[path] = entry[3], entry[1], content

    def _former(self, path: str, entry: Entry) -> str:
        if entry[0] != IS_FILE:
            return FOLDER if entry[0] == IS_FOLDER else LINK
        return self._reference.digests.get(path) or f"{entry[2]} bytes"

    def _content(self, path: str, entry: Entry) -> str:
        if entry[0] != IS_FILE:
            return FOLDER if entry[0] == IS_FOLDER else LINK
        version, known = self._earlier.get(path, (None, None))
        if not (digest := known if version == entry else self._disk.digest(path)):
            return f"{entry[2]} bytes that cannot be read"
        self.digests[path] = entry, digest
        return digest


def _with_ancestors(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        while path:
            yield path
            path = path.rpartition("\\")[0]

"""The machine as its next restart will leave it.

Windows then works through a queue of files to delete, move or replace. What a program put in the
queue counts as done, for better or worse, so no judge needs to know of it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest

from .files import Identity
from .noise import is_temporary
from .paths import fold, inside, joined, parent
from .snapshot import FOLDER, Contents, Snapshot

_SESSION_MANAGER = r"hklm\system\currentcontrolset\control\session manager"
_QUEUES = ("PendingFileRenameOperations", "PendingFileRenameOperations2")
_Queued = tuple[str, str, bool]
"""A source, its target or none to delete it, and whether it may replace that."""
Look = Callable[[list[str]], Mapping[str, Identity]]
"""Tells what is at paths that a snapshot does not mention: an untouched file, or nothing."""


class Restarted(Snapshot):
    by_restart: frozenset[str] = frozenset()
    """The paths, in lower case, that only the restart will change."""


def awaits_restart(snapshot: Snapshot, path: str) -> bool:
    return isinstance(snapshot, Restarted) and path.lower() in snapshot.by_restart


def restarted(snapshot: Snapshot, look: Look) -> Snapshot:
    if isinstance(snapshot, Restarted) or not (queue := _queue(snapshot)):
        return snapshot
    mentioned = _mentioned(snapshot)
    named = dict.fromkeys(path for source, target, _ in queue for path in (source, target) if path)
    unknown = [path for path in named if path.lower() not in mentioned]
    found = untouched(look(unknown), snapshot) if unknown else {}
    disk = _Disk(snapshot, {at.path: at.content for at in found.values() if at.content})
    for *paths, replacing in queue:
        source, target = (found[path].path if path in found else path for path in paths)
        if target:
            disk.move(source, target, replacing)
        else:
            disk.delete(source)
    return disk.snapshot()


def untouched(found: Mapping[str, Identity], snapshot: Snapshot) -> dict[str, Identity]:
    """Keep only the clean machine's contents: a short name may lead to a file of the install's."""
    mentioned = _mentioned(snapshot)
    return {
        asked: Identity(path=at.path, content=None) if fold(at.path) in mentioned else at
        for asked, at in found.items()
    }


def _mentioned(snapshot: Snapshot) -> set[str]:
    return {path.lower() for side in (snapshot.was, snapshot.now) for path in side.files}


def _queue(snapshot: Snapshot) -> list[_Queued]:
    """Return what has been queued since the reference, which may hold entries of Windows' own."""
    earlier = Counter(_entries(snapshot.was))
    added = []
    for entry in _entries(snapshot.now):
        earlier[entry] -= 1
        source, target, _ = entry
        # Nearly every uninstaller queues its temporary copy.
        if earlier[entry] < 0 and (target or not is_temporary(source, snapshot.folders)):
            added.append(entry)
    return added


def _entries(side: Contents) -> Iterator[_Queued]:
    values = next((v for key, v in side.keys.items() if key.lower() == _SESSION_MANAGER), {})
    for queue in filter(None, map(values.get, _QUEUES)):
        # Current Windows puts a mark such as ``*1`` before some entries.
        stored = queue.data if isinstance(queue.data, list) else []
        names = [re.sub(r"^\*\d*", "", name) for name in stored]
        for source, target in zip_longest(names[::2], names[1::2], fillvalue=""):
            yield _path(source), _path(target), target.startswith("!")


def _path(queued: str) -> str:
    return queued and joined(queued.removeprefix("!").removeprefix("\\??\\"))


class _Disk:
    def __init__(self, start: Snapshot, untouched: dict[str, str]) -> None:
        self._start, self._was = start, untouched | start.was.files
        self._old = {path.lower() for path in self._was}
        self._files = {p.lower(): (p, held) for p, held in (untouched | start.now.files).items()}
        self._children = Counter(map(parent, self._files))
        self._links, self._changed = dict(start.shortcuts), set[str]()

    def delete(self, path: str) -> None:
        folded = path.lower()
        if folded not in self._files:
            return
        # Only an empty folder goes, and one that was there before is taken to hold files.
        stays = self._children[folded] or folded in self._old
        if self._files[folded][1] != FOLDER or not stays:
            self._links.pop(self._take(folded)[0], None)

    def move(self, source: str, target: str, replacing: bool) -> None:
        moved = [source.lower()]
        if moved[0] not in self._files or (target.lower() in self._files and not replacing):
            return
        if self._children[moved[0]]:
            moved = [folded for folded in self._files if inside(folded, source)]
        for path, content in map(self._take, moved):
            new = target + path[len(source) :]
            self._children[parent(new.lower())] += new.lower() not in self._files
            self._files[new.lower()] = new, content
            self._changed.add(new.lower())
            if link := self._links.pop(path, None):
                self._links[new] = link.model_copy(update={"path": new})

    def _take(self, folded: str) -> tuple[str, str]:
        self._children[parent(folded)] -= 1
        self._changed.add(folded)
        return self._files.pop(folded)

    def snapshot(self) -> Restarted:
        links = dict(self._links)
        for path, link in self._links.items():
            if (target := fold(link.target or "")) in self._changed:
                links[path] = link.model_copy(update={"target_exists": target in self._files})
        return Restarted(
            was=Contents(files=self._was, keys=self._start.was.keys),
            now=Contents(files=dict(self._files.values()), keys=self._start.now.keys),
            shortcuts=links,
            folders=self._start.folders,
            restless=self._start.restless,
            products=self._start.products,
            quirks=self._start.quirks,
            by_restart=frozenset(self._changed),
        )

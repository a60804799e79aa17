"""Whole-machine snapshots, taken from the host: only what differs from the image is read."""

import stat
import time
from collections.abc import Iterable
from pathlib import Path

from ...evidence.paths import inside
from ...evidence.snapshot import FOLDER, Contents
from ...guest.context import HOME
from . import disk
from .hives import Hive, Values, compare
from .image import CONTROL_SET, Image
from .registrations import Claims
from .root_certificates import RootCertificates

Keys = dict[str, Values]


class Snapshots:
    def __init__(self, image: Image, *, sees_host: bool) -> None:
        self._roots = RootCertificates(image.prefix, sees_host=sees_host)
        self._image = image
        self._claims = Claims(image.prefix)
        # No program can set a file's change time back, so an older one proves it untouched.
        self._restored_at = time.time_ns()
        self._hashes: dict[tuple[int, int, int], str] = {}

    def keys(self, prefix: Path, saved_hives: dict[str, str]) -> tuple[Keys, Keys]:
        """Return the image's version of each key that differs, and the machine's."""
        was: Keys = {}
        now: Keys = {}
        for name, reference in self._image.hives.items():
            hive = Hive(disk.read(prefix, saved_hives[name]))
            for key, before, after in compare(reference, hive):
                if after and not before and self._roots.added_by_wine(f"{name}\\{key}", after):
                    continue
                if before and after:
                    after = self._claims.undone(f"{name}\\{key}", before, after)
                for side, values in ((was, before), (now, after)):
                    if values is not None:
                        side[self._usual_name(f"{name}\\{key}" if key else name)] = values
        return was, now

    def _usual_name(self, key: str) -> str:
        stored = self._image.control_set
        return CONTROL_SET + key[len(stored) :] if inside(key, stored) else key

    def files(self, prefix: Path, staged: Iterable[str]) -> tuple[Contents, Contents]:
        """Return the image's version of each file that differs, and the machine's."""
        labs_own = {path for path in staged if inside(path, str(HOME))}
        unseen, differing = dict(self._image.files), []
        for entry in disk.walk(prefix):
            path, status = entry[:2]
            if path in labs_own:
                continue
            size, modified, original = unseen.get(path, (None, None, None))
            untouched = status.st_ctime_ns <= self._restored_at
            if stat.S_ISDIR(status.st_mode):
                content: str | None = FOLDER
            elif untouched and (size, modified) == (status.st_size, int(status.st_mtime)):
                content = original
            else:
                content = self._content(entry)
            if content == original:
                unseen.pop(path, None)
            elif content:
                differing.append((status.st_ctime_ns, status.st_ino, path, content))
        return (
            Contents(files={path: content for path, (_, _, content) in unseen.items()}),
            Contents(files={path: content for _, _, path, content in sorted(differing)}),
        )

    def _content(self, entry: disk.Entry) -> str | None:
        version = (entry[1].st_ino, entry[1].st_ctime_ns, entry[1].st_size)
        if version not in self._hashes and (digest := disk.sha256(entry)):
            self._hashes[version] = digest
        return self._hashes.get(version)

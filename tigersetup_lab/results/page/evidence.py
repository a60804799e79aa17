"""The files beside the report: links to them, the ends of logs, and copies of pictures."""

import re
from base64 import b64encode
from codecs import BOM_UTF16_LE
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from ..record import StepRecord
from ..saved import SavedRun

_PICTURE_BYTES = 14_000_000
_THUMBNAIL = (1280, 1024)
_LARGEST_PICTURE = 8192 * 8192
_SMALL_BYTES, _SMALL_PIXELS = 32_000, 1_000_000
_PNG = re.compile(rb"\x89PNG\r\n\x1a\n....IHDR(....)(....).*IEND....", re.DOTALL)
_PAGE = re.compile(r"-page-\d+\.png$")
_TAIL_BYTES = 16_384


@dataclass(frozen=True)
class Thumbnail:
    source: Markup
    width: int
    height: int
    """Both are the original's, which is how large the page shows it."""


def pictures_of(step: StepRecord) -> list[str]:
    """Page 2 comes before page 10, and a wizard's pages stay together."""
    paths = [each.path for each in step.artifacts if each.path.lower().endswith(".png")]
    walks = {walk: at for at, walk in enumerate(dict.fromkeys(_PAGE.sub("", p) for p in paths))}
    return sorted(paths, key=lambda path: (walks[_PAGE.sub("", path)], len(path), path))


class Files:
    """Takes the paths that records state, and has nothing for one that leads outside the run."""

    def __init__(self, run: SavedRun, base: str) -> None:
        self._folder, self._base = run.folder, base
        self._file = cache(run.folder.file)
        self._copies: dict[str, Thumbnail | None] = {}
        self.picture_bytes = 0
        """What `picture` has handed out."""

    def picture(self, path: str) -> Thumbnail | None:
        """Return a copy to embed, while the page has room: first come, first served."""
        if (copy := self._copy(path)) is None:
            return None
        self.picture_bytes += len(copy.source)
        return copy

    def size(self, path: str) -> tuple[int, int] | None:
        copy = self._copy(path)
        return (copy.width, copy.height) if copy else None

    def _copy(self, path: str) -> Thumbnail | None:
        if self.picture_bytes >= _PICTURE_BYTES:
            return None
        if path not in self._copies:
            file = self._file(path)
            self._copies[path] = _thumbnail(file) if file else None
        return self._copies[path]

    def link(self, path: str | None) -> str | None:
        if (file := self._file(path)) is None:
            return None
        return quote(self._base + self._folder.relative(file), errors="surrogateescape")

    def tail(self, path: str) -> list[str]:
        """Return the last lines of a log, without reading all of it."""
        if not path.lower().endswith((".log", ".txt")) or not (file := self._file(path)):
            return []
        try:
            with file.open("rb") as log:
                encoding = "utf-16-le" if log.read(2) == BOM_UTF16_LE else "utf-8"
                start = log.seek(max(file.stat().st_size - _TAIL_BYTES, 0) // 2 * 2)
                content = log.read(_TAIL_BYTES + 1).decode(encoding, "backslashreplace")
        except OSError:
            return []
        lines = content.removeprefix("\ufeff").splitlines()
        return lines[1:] if start and len(lines) > 1 else lines


def _thumbnail(file: Path) -> Thumbnail | None:
    try:
        return _as_it_is(file) or _scaled(file)
    except OSError:
        return None


def _as_it_is(file: Path) -> Thumbnail | None:
    """A wizard's page is small as it is, and a run with only those need not load Pillow."""
    content = file.read_bytes() if file.stat().st_size <= _SMALL_BYTES else b""
    if not (whole := _PNG.fullmatch(content)):
        return None
    width, height = map(int.from_bytes, whole.groups())
    return _embedded("png", content, width, height) if width * height <= _SMALL_PIXELS else None


def _scaled(file: Path) -> Thumbnail | None:
    from PIL import Image

    try:
        with Image.open(file, formats=["PNG"]) as picture:
            if picture.width * picture.height > _LARGEST_PICTURE:
                return None
            small = picture.convert("RGB")
    except (SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    size = small.size
    small.thumbnail(_THUMBNAIL)
    small.save(encoded := BytesIO(), "WEBP", quality=70, method=2)
    return _embedded("webp", encoded.getvalue(), *size)


def _embedded(kind: str, content: bytes, width: int, height: int) -> Thumbnail:
    return Thumbnail(
        Markup(f"data:image/{kind};base64,{b64encode(content).decode()}"), width, height
    )

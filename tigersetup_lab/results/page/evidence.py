"""The files beside the report: links to them, the ends of logs, and small copies of pictures."""

import re
from base64 import b64encode
from codecs import BOM_UTF16_LE
from collections import Counter
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from ..saved import SavedRun

_PICTURE_BYTES = 14_000_000
_THUMBNAIL = (720, 540)
_LARGEST_PICTURE = 8192 * 8192
_SMALL_BYTES, _SMALL_PIXELS = 32_000, 1_000_000
_PNG = re.compile(rb"\x89PNG\r\n\x1a\n....IHDR(....)(....).*IEND....", re.DOTALL)
_TAIL_BYTES = 16_384


@dataclass(frozen=True)
class Thumbnail:
    source: Markup
    width: int
    height: int


class Files:
    """Takes the paths that records state, and has nothing for one that leads outside the run."""

    def __init__(self, run: SavedRun, base: str) -> None:
        self._folder, self._base = run.folder, base
        self._file = cache(run.folder.file)
        self.pictures: dict[str, Thumbnail] = {}
        self.picture_bytes = 0
        for path, copies in _wanted(run).items():
            if (file := self._file(path)) and (thumbnail := _thumbnail(file)):
                size = len(thumbnail.source) * copies
                if self.picture_bytes + size > _PICTURE_BYTES:
                    break
                self.picture_bytes += size
                self.pictures[path] = thumbnail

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


def _wanted(run: SavedRun) -> Counter[str]:
    """Count how often the page shows each picture: failed rows' first, then the contact sheet's."""
    copies: Counter[str] = Counter()
    for record in sorted(run.records, key=lambda r: (r.status != "FAIL", r.family != "ui")):
        for path in (artifact.path for step in record.steps for artifact in step.artifacts):
            if path.lower().endswith(".png"):
                copies[path] += 2 if record.family == "ui" else 1
    return copies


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
    small.thumbnail(_THUMBNAIL)
    small.save(encoded := BytesIO(), "WEBP", quality=70, method=2)
    return _embedded("webp", encoded.getvalue(), small.width, small.height)


def _embedded(kind: str, content: bytes, width: int, height: int) -> Thumbnail:
    return Thumbnail(
        Markup(f"data:image/{kind};base64,{b64encode(content).decode()}"), width, height
    )

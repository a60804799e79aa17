"""What installed programs and libraries import, and their signatures."""

import mmap
import struct
from binascii import b2a_base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .context import Context
from .portable_executable import Image, digest_algorithm

_MOST_NAMES = 5


def read(context: Context, *, paths: list[str], most_signatures: int) -> dict[str, Any]:
    """Describe each file that is a whole program or library, and leave the others out."""
    exports = cache(_exports)
    found: dict[str, Any] = {}
    for path in paths:
        try:
            with _opened(Path(path)) as image:
                imports, signature = image.imports(), image.signature()
                absent = {}
                for library, names in imports.items():
                    if offered := exports(Path(path).parent / Path(library).name, image.machine):
                        lacking = [n for n in image.imported_names(names) if n not in offered]
                        absent[library] = lacking[:_MOST_NAMES]
                found[path] = {
                    "machine": image.machine,
                    "is_library": image.is_library,
                    "imports": list(imports),
                    "delayed": image.delayed(),
                    "absent": {library: names for library, names in absent.items() if names},
                    "has_version": image.has_version(),
                    "is_signed": signature is not None,
                }
                if signature is not None and most_signatures:
                    most_signatures -= 1
                    found[path]["signature"] = b2a_base64(signature, newline=False).decode()
                    found[path]["digest"] = image.digest(digest_algorithm(signature)).hex()
        except (ValueError, struct.error, FileNotFoundError):
            continue
    return {"found": found}


def _exports(library: Path, machine: int) -> set[str] | None:
    try:
        with _opened(library) as image:
            return image.exported_names() if image.machine == machine else None
    except (ValueError, struct.error, OSError):
        return None


@contextmanager
def _opened(path: Path) -> Iterator[Image]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield Image(content)

"""Take a package to a worker on another host, and a row's files back."""

import io
import pickle
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import LabError
from ..installers.package import Package
from ..results.folder import RunFolder

Files = dict[str, bytes]
"""By relative path, with forward slashes."""


def pack(package: Package | None) -> tuple[bytes, Files]:
    """Return the package without its paths, and the files that they name."""
    files: Files = {}
    parents: dict[Path, int] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, item: Any) -> str | None:
            if not isinstance(item, Path):
                return None
            # Files that lie side by side must do so there too.
            folder = parents.setdefault(item.parent, len(parents))
            for file in item.rglob("*") if item.is_dir() else [item]:
                name = f"{folder}/{file.relative_to(item.parent).as_posix()}"
                if name not in files and file.is_file():
                    files[name] = file.read_bytes()
            return f"{folder}/{item.name}"

    packed = io.BytesIO()
    Packer(packed).dump(package)
    return packed.getvalue(), files


def unpack(packed: bytes, files: Files, folder: Path) -> Package | None:
    """Only for what the controller sent, which already runs its own code on a worker."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Path:
            return folder / name

    store(files, RunFolder(folder))
    package: Package | None = Unpacker(io.BytesIO(packed)).load()
    return package


def collect(folder: RunFolder) -> Files:
    """Return everything in a worker's own run folder, and empty it."""
    files = {}
    for file in [path for path in folder.path.rglob("*") if path.is_file()]:
        files[file.relative_to(folder.path).as_posix()] = file.read_bytes()
        file.unlink()
    return files


def store(files: Files, folder: RunFolder) -> None:
    for name, content in files.items():
        if name.startswith("/") or ".." in PurePosixPath(name).parts or {"\\", ":"} & set(name):
            raise LabError(f"Refused a file named {name!r}, which may lead out of its folder.")
        folder.write(name, content)

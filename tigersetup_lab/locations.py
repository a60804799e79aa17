"""Where the shipped rows and samples are, and where built things are kept."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import seals
from .errors import LabError

_PACKAGE = Path(__file__).parent
# A wheel carries the repository's top-level folders inside the package.
_SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

ROWS = _SHIPPED / "rows"
PACKAGES = _SHIPPED / "packages"
GUEST = _PACKAGE / "guest"


def cache_root() -> Path:
    if chosen := os.environ.get("TIGERSETUP_LAB_CACHE"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("tigersetup-lab", appauthor=False)


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache's folder of that name, having `build` fill it if it is absent or changed.

    It appears whole or not at all, whoever else is building it and whenever a build is killed.
    """
    folder = cache_root() / name
    if seals.is_sound(folder):
        return folder
    from filelock import FileLock

    draft = Path(f"{folder}.draft")
    with _writing():
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock").acquire()
    with lock:
        if not seals.is_sound(folder):
            with _writing():
                _discard(draft)
                draft.mkdir()
            try:
                build(draft)
                with _writing():
                    seals.seal(draft, folder)
                    _discard(folder)
                    draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _discard(folder: Path) -> None:
    """Moving it aside frees the name even if something inside cannot be deleted."""
    if os.path.lexists(folder):
        shutil.rmtree(folder.rename(f"{folder}.{os.urandom(4).hex()}.old"), ignore_errors=True)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LabError(
            f"The cache {cache_root()} cannot be written: {error.strerror}. "
            "Set TIGERSETUP_LAB_CACHE to a folder that you can write to, with 2 GB free."
        ) from None

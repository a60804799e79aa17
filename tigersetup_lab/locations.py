"""Where the shipped rows and samples are, and where built things are kept."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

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
    """Return the cache's folder of that name, having `build` fill it on first use.

    It appears whole or not at all, whoever else is building it and whenever a build is killed.
    """
    folder = cache_root() / name
    if not folder.is_dir():
        from filelock import FileLock

        draft = folder.with_name(f"{folder.name}.draft")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                build(draft)
                draft.rename(folder)
    return folder

"""Which ``lab-matrix.json`` belongs to an installer, when none was named."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..installers.installer import Installer
from ..installers.matrix import FILE_NAME, Matrix
from ..installers.package import Package
from ..installers.samples import RECIPE
from ..locations import PACKAGES

_SAYS_NOTHING = re.compile(r"setup|install(?:er)?|windows|win(?:32|64)|x86|x64|amd64|arm64")


def matrix_near(installer: Path, announce: Callable[[str], None]) -> Path | None:
    """Return the file beside the installer, or else the one in the current folder."""
    places = (installer.parent / FILE_NAME, Path(FILE_NAME).absolute())
    found = [place for place in places if os.path.exists(place)]  # noqa: PTH110 - Path.exists can raise
    if len(found) > 1 and not found[0].samefile(found[1]):
        announce(f"{found[1]} is not read, because {found[0]} lies beside the installer")
    return next(iter(found), None)


def matrix_of_package(package: Package) -> Path | None:
    """Return ``packages/<its name>/lab-matrix.json``, below the current folder or as shipped."""
    names = {name.casefold() for name in (package.name, package.installer.name) if name}
    own = sorted(Path("packages").absolute().glob(f"*/{FILE_NAME}"))
    # A sample's file describes that sample alone.
    shipped = [f for f in PACKAGES.glob(f"*/{FILE_NAME}") if not f.with_name(RECIPE).exists()]
    return next((file for file in (*own, *shipped) if file.parent.name.casefold() in names), None)


def refuse_foreign(matrix: Matrix, installer: Installer) -> None:
    """A file that was merely lying there must not excuse another product's faults."""
    stated, own = _words(matrix.package or ""), _words(installer.name or "", installer.path.stem)
    if not (stated and own):
        return
    if any(word in "".join(own) for word in stated) or any(word in "".join(stated) for word in own):
        return
    raise InputError(
        f'{matrix.source} describes "{matrix.package}", and {installer.path.name} seems to be '
        f"another product. If it is the right file, name it with --lab-matrix; otherwise put "
        f"this installer's own {FILE_NAME} beside it, which may be just {{}}."
    )


def _words(*names: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", _SAYS_NOTHING.sub(" ", " ".join(names).casefold()))

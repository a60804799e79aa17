"""The private Windows Python that the agent runs on: pinned, trimmed and cached."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from ...errors import LabError
from ...locations import cached

# conda-forge's win-64 builds, with their SHA-256. Windows itself supplies the C runtime.
_PACKAGES = {
    "python-3.12.14-hb12b558_0_cpython": (
        "0911d8c3e93d5746e7cb1d8f76ba680aa7cbdf90a68dcd697e641e9f761642af"
    ),
    "libffi-3.7.0-h3d046cb_1": ("613e8077c5cca5df7fe84ade7d5050301bee3c6c4c450ffe61d34a349ab4f11c"),
    "libzlib-1.3.2-hfd05255_3": (
        "0629c2cc0404d3bb29d6baa7b4ba62da80797015e86de050db81ea5a07050527"
    ),
    "vc14_runtime-14.51.36247-habf1de7_41": (
        "4e4cb599cdc41bf2109d1464c127b5bcbddf548ce3e322e612afb691338b48f8"
    ),
}
_PROGRAM = (
    "LICENSE_PYTHON.txt",
    "python.exe",
    "pythonw.exe",
    "python3.dll",
    "python312.dll",
    "vcruntime140.dll",
    "vcruntime140_1.dll",
    "Library/bin/ffi-8.dll",
    "Library/bin/zlib.dll",
)
# Not _wmi: it crashes Wine 8 as soon as `platform` is used.
_EXTENSIONS = (
    "_asyncio",
    "_ctypes",
    "_decimal",
    "_overlapped",
    "_queue",
    "_socket",
    "_uuid",
    "_zoneinfo",
    "select",
    "unicodedata",
)
_LIBRARY = "python312.zip"
_UNUSED_LIBRARY = (
    "ensurepip",
    "idlelib",
    "lib2to3",
    "pydoc_data",
    "site-packages",
    "test",
    "tkinter",
    "turtledemo",
    "venv",
)


def windows_python(announce: Callable[[str], None]) -> Path:
    """Return the folder that holds ``python.exe``, downloading it on first use."""

    def build(target: Path) -> None:
        announce("downloading the guest's Windows Python (17 MB, once)")
        whole = target / "whole"
        _download(whole)
        (target / "DLLs").mkdir()
        for name in _PROGRAM:
            (whole / name).rename(target / Path(name).name)
        for name in _EXTENSIONS:
            (whole / f"DLLs/{name}.pyd").rename(target / f"DLLs/{name}.pyd")
        _pack_library(whole / "Lib", target / _LIBRARY)
        shutil.rmtree(whole)

    recipe = repr((_PACKAGES, _PROGRAM, _EXTENSIONS, _LIBRARY, _UNUSED_LIBRARY))
    return cached(f"python-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}", build)


def _pack_library(library: Path, archive: Path) -> None:
    """One archive of bytecode: on Wine, looking for files is most of an import's time."""
    from zipfile import ZipFile

    with ZipFile(archive, "w") as packed:
        for source in sorted(library.rglob("*.py")):
            name = source.relative_to(library)
            if name.parts[0] in _UNUSED_LIBRARY:
                continue
            bytecode = source.parent / "__pycache__" / f"{source.stem}.cpython-312.pyc"
            if bytecode.exists():
                packed.write(bytecode, name.with_suffix(".pyc"))
            else:
                packed.write(source, name)


def _download(folder: Path) -> None:
    import asyncio

    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    async def fetch_all() -> None:
        channel = Channel("conda-forge").base_url
        for name, sha256 in _PACKAGES.items():
            unpacked = folder.with_name(name)
            url = f"{channel}win-64/{name}.conda"
            await download_and_extract(Client(), url, unpacked, bytes.fromhex(sha256))
            shutil.copytree(unpacked, folder, dirs_exist_ok=True)
            shutil.rmtree(unpacked)

    try:
        asyncio.run(fetch_all())
    except Exception as error:  # noqa: BLE001 - rattler's errors share no base class
        raise LabError(
            f"The guest's Windows Python could not be downloaded from conda-forge: {error}. "
            "Check the network and HTTPS_PROXY, then run again; it is needed only once."
        ) from None

"""The agent and its Python in one archive, for machines that cannot read the host's files."""

import hashlib
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from ...locations import GUEST, cached
from .windows_python import windows_python

_MAIN = b"from guest.linked.main import main\nmain()\n"


def packed_agent(announce: Callable[[str], None]) -> Path:
    """Return a folder with the agent and its Python in one archive, and each file's hash."""
    python = windows_python(announce)
    sources = _members("agent/guest", GUEST, "*.py")

    def pack(folder: Path) -> None:
        members = sources | _members("python", python, "*.*")
        with zipfile.ZipFile(folder / "agent.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items())
        (folder / "agent.sha256").write_text("".join(lines), encoding="ascii")

    recipe = hashlib.sha256(repr((python.name, sources)).encode())
    return cached(f"agent-{recipe.hexdigest()[:12]}", pack)


def _members(name: str, folder: Path, pattern: str) -> dict[str, bytes]:
    files = sorted(folder.rglob(pattern))
    return {f"{name}/{file.relative_to(folder).as_posix()}": file.read_bytes() for file in files}


def agent_home(announce: Callable[[str], None]) -> Path:
    """Return a folder to copy to the agent's home: ``python``, and ``agent.zip`` for it to run."""
    python = windows_python(announce)
    members = _members("guest", GUEST, "*.py") | {"__main__.py": _MAIN}

    def build(folder: Path) -> None:
        shutil.copytree(python, folder / "python", copy_function=shutil.copyfile)
        with zipfile.ZipFile(folder / "agent.zip", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    recipe = hashlib.sha256(repr((python.name, members)).encode())
    return cached(f"agent-home-{recipe.hexdigest()[:12]}", build)

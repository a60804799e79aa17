"""Files that the agent sends back. Their names are the guest's, so they are made harmless."""

import re
from base64 import b64decode
from itertools import count
from pathlib import Path

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_name(text: str) -> str:
    """Return a name that stays in its folder on Linux and Windows: ``../a b`` gives ``-a-b``."""
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text)[-100:].strip(".") or "unnamed"
    return f"_{name}" if _DEVICES.match(name) else name


class Artifacts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names: list[str] = []

    def keep(self, name: str, encoded: str) -> None:
        safe, taken = file_name(name), {kept.lower() for kept in self.names}
        candidates = (f"{number}-{safe}" if number > 1 else safe for number in count(1))
        free = next(candidate for candidate in candidates if candidate.lower() not in taken)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / free).write_bytes(b64decode(encoded))
        self.names.append(free)

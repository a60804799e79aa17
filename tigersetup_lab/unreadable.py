"""Replies of other programs that do not parse: each is kept whole, and its fault is named."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from .locations import cache_root

_SHOWN = 80


def keep(name: str, content: bytes) -> Path:
    """Store a reply that has no place among a run's results."""
    file = cache_root() / "unreadable" / f"{hashlib.sha256(content).hexdigest()[:8]}-{name}"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def described(error: Exception, assumption: str, file: Path) -> str:
    """`assumption` completes "the assumption that ..."."""
    return (
        f"{_fault(error)}. That breaks the assumption that {assumption}. "
        f"The reply is kept whole in {file}."
    )


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return " ".join(str(error).split())[:300].rstrip(".")
    problem = error.errors()[0]
    if not (place := ".".join(map(str, problem["loc"]))):
        return problem["msg"]
    if problem["type"] == "missing":
        return f"it has no field {place}"
    return f"its field {place} holds {repr(problem['input'])[:_SHOWN]} ({problem['msg']})"

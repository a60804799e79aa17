"""Add entries to a ``lab-matrix.json``. Every character that was in the file stays where it was."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..installers.matrix import Acceptance, read_matrix
from .accepting import written

_KEY = "accept"
_SPACE = " \t\r\n"
_BETWEEN = re.compile(r"[ \t\r\n,:]*")


def add_entries(path: Path, entries: Sequence[Acceptance], package: str) -> None:
    """The file is valid, or absent. It is replaced in one step, once the new one reads well."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        if exists := target.exists():
            # Opened for writing, since to replace it would ignore that it is read-only.
            with target.open("r+b") as file:
                content = file.read()
        else:
            content = f"{json.dumps({'package': package}, indent=2)}\n".encode()
        encoding = json.detect_encoding(content)
        text = with_entries(content.decode(encoding, "surrogatepass"), entries)
        draft.write_bytes(text.encode(encoding, "surrogatepass"))
        read_matrix(draft)
        if exists:
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. It is unchanged. "
            "Make it writable, or name another with --lab-matrix."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def with_entries(text: str, entries: Sequence[Acceptance]) -> str:
    """Return the text of a JSON object with these at the end of its ``accept``."""
    newline = "\r\n" if "\r\n" in text else "\n"
    first_key = re.search(r'\n([ \t]+)"', text)
    step = first_key[1] if first_key else "  "
    if (end := _end_of_list(text)) is None:
        text = _appended(text, text.rindex("}"), [f'"{_KEY}": []'], newline + step, newline)
        return with_entries(text, entries)
    return _appended(text, end, [*map(written, entries)], newline + step * 2, newline + step)


def _end_of_list(text: str) -> int | None:
    """Return where the top-level ``accept`` has its closing bracket."""
    decoder, at = json.JSONDecoder(), text.index("{") + 1

    def past_separators(start: int) -> int:
        return _BETWEEN.match(text, start).end()  # type: ignore[union-attr]

    while text[at := past_separators(at)] != "}":
        key, at = decoder.raw_decode(text, at)
        _, at = decoder.raw_decode(text, past_separators(at))
        if key == _KEY:
            return at - 1
    return None


def _appended(text: str, bracket: int, items: Sequence[str], lead: str, closing: str) -> str:
    """Put items last before a closing bracket, each after `lead`."""
    head = text[:bracket].rstrip(_SPACE)
    gap = text[len(head) : bracket]
    comma = "" if head[-1] in "[{" else ","
    added = ",".join(lead + item for item in items)
    return f"{head}{comma}{added}{'' if chr(10) in gap else closing}{text[len(head) :]}"

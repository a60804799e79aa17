"""The NTFS change journal, used only to tell in which folders to look.

It is believed only if it is the journal of the reference, has lost no record since, and shows a
file that was written a moment ago. Otherwise there is no hint, and every folder is listed.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress

Control = Callable[[int, bytes], bytes]
"""Sends a code and its input to the volume, and returns the output or raises `OSError`."""
Mark = tuple[int, int]
"""A journal's id, and the number of its next record."""

QUERY, CREATE, READ = 0x900F4, 0x900E7, 0x900BB
# A large install can overflow the usual 32 MB.
_ENLARGED = struct.pack("<QQ", 512 << 20, 8 << 20)
_ANY_REASON = 0xFFFFFFFF
# Length, major version, the folder's id, and the length and offset of the file's name.
_RECORD = struct.Struct("<IH10xQ32xHH")


def start(control: Control) -> Mark | None:
    with suppress(OSError):
        control(CREATE, _ENLARGED)
    try:
        return _mark(control)
    except OSError:
        return None


def touched(control: Control, since: Mark, canary: tuple[int, str]) -> set[int] | None:
    """Return the ids of the folders with a change. `canary` is a folder's id and a file's name."""
    folders, sang = set(), False
    wanted = canary[0], canary[1].encode("utf-16-le")
    try:
        for record in _records(control, since):
            folders.add(record[0])
            sang |= record == wanted
    except (OSError, ValueError, struct.error):
        return None
    return folders if sang else None


def _mark(control: Control) -> Mark:
    journal, following = struct.unpack_from("<Q8xq", control(QUERY, b""))
    return journal, following


def _records(control: Control, since: Mark) -> Iterator[tuple[int, bytes]]:
    (journal, number), (present, end) = since, _mark(control)
    if present != journal:
        raise ValueError("the journal was made anew")
    while number < end:
        batch = control(READ, struct.pack("<qIIQQQ", number, _ANY_REASON, 0, 0, 0, journal))
        position = 8
        while position < len(batch):
            length, version, folder, name_bytes, name_at = _RECORD.unpack_from(batch, position)
            if version != 2 or length < _RECORD.size:
                raise ValueError("the journal's records have an unknown form")
            yield folder, batch[position + name_at : position + name_at + name_bytes]
            position += length
        earlier, (number,) = number, struct.unpack_from("<q", batch)
        if number <= earlier:
            raise ValueError("the journal ends early")

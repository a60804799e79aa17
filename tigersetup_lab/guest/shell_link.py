"""The ``.lnk`` format (MS-SHLLINK), read as it is stored.

The shell is no help here. Windows moves a per-user target into the reader's profile, and Wine,
like the usual libraries, returns the ANSI copy of the path, which loses letters.
"""

import os
import struct
from collections.abc import Iterator

_HEADER_BYTES, _FLAGS = 0x4C, 0x14
_HAS_DESCRIPTION, _HAS_RELATIVE_PATH = 0x4, 0x8
_HAS_ID_LIST, _HAS_LINK_INFO, _IS_UNICODE, _HAS_DARWIN_ID = 0x1, 0x2, 0x80, 0x1000
_STRINGS = {0x4: "", 0x8: "", 0x10: "working_directory", 0x20: "arguments", 0x40: "icon"}
_ENVIRONMENT_BLOCK, _PROPERTY_BLOCK = 0xA0000001, 0xA0000009
# System.AppUserModel.ID: property 5 of {9F4C2855-9F79-4B39-A8D0-E1D42DE1D5F3}, a wide string.
_APP_USER_MODEL = bytes.fromhex("55284c9f799f394ba8d0e1d42de1d5f3")
_APP_USER_MODEL_ID = struct.pack("<IxH", 5, 0x1F)
# The machine's own code page, which only Windows knows.
_ANSI = "mbcs" if os.name == "nt" else "cp1252"


def parse(content: bytes) -> dict[str, str | None]:
    """Return the link's fields. The target is None if it is an MSI feature or a shell folder."""
    size, flags = struct.unpack_from("<I16xI", content)
    if size != _HEADER_BYTES:
        raise ValueError("not a shell link")
    position, listed, located = _HEADER_BYTES, "", ""
    if flags & _HAS_ID_LIST:
        end = position + 2 + _word(content, position)
        listed, position = _id_list_path(content[position + 2 : end]), end
    if flags & _HAS_LINK_INFO:
        end = position + struct.unpack_from("<I", content, position)[0]
        located, position = _link_info_path(content[position:end]), end
    fields: dict[str, str | None] = {name: "" for name in _STRINGS.values() if name}
    width, encoding = (2, "utf-16-le") if flags & _IS_UNICODE else (1, _ANSI)
    for flag, name in _STRINGS.items():
        if flags & flag:
            start, position = position + 2, position + 2 + width * _word(content, position)
            if name:
                fields[name] = content[start:position].decode(encoding, "replace").rstrip("\0")
    blocks = {struct.unpack_from("<I", b, 4)[0]: b for b in _records(content, position)}
    target = _wide(blocks.get(_ENVIRONMENT_BLOCK, b""), 268) or listed or located
    pathless = flags & _HAS_DARWIN_ID or (flags & _HAS_ID_LIST and not target)
    identity = _app_user_model_id(blocks.get(_PROPERTY_BLOCK, b""))
    return fields | {"target": None if pathless else target, "app_user_model_id": identity}


def names_no_folder(content: bytes) -> bool:
    """Whether Wine made this link from a bare name, which Windows would have looked up."""
    first_item = _HEADER_BYTES + 2
    return bool(_word(content, _FLAGS) & _HAS_ID_LIST) and content[first_item + 2] & 0x70 == 0x30


def readable_by_wine(content: bytes) -> bytes:
    """Return the link in a form from which Wine reads back every letter of the target.

    Wine takes the target from the ANSI copy in the link's location. With no location it takes the
    relative path, which is Unicode and may be absolute.
    """
    target, flags = parse(content)["target"], struct.unpack_from("<I", content, _FLAGS)[0]
    wanted = _HAS_ID_LIST | _HAS_LINK_INFO | _IS_UNICODE
    if not target or target.isascii() or flags & (wanted | _HAS_RELATIVE_PATH) != wanted:
        return content
    start = _HEADER_BYTES + 2 + _word(content, _HEADER_BYTES)
    position = start + struct.unpack_from("<I", content, start)[0]
    if _link_info_path(content[start:position]) == target:
        return content
    strings = []
    while length := _word(content, position):
        strings.append(content[position : position + 2 + 2 * length])
        position += 2 + 2 * length
    # Saving such a link again, Wine writes the relative path and forgets its flag.
    unflagged = len(strings) - sum(bool(flags & flag) for flag in _STRINGS)
    if unflagged not in (0, 1):
        return content
    place, path = int(bool(flags & _HAS_DESCRIPTION)), f"{target}\0".encode("utf-16-le")
    strings[place : place + unflagged] = [struct.pack("<H", len(path) // 2) + path]
    new_flags = struct.pack("<I", flags & ~_HAS_LINK_INFO | _HAS_RELATIVE_PATH)
    head = content[:_FLAGS] + new_flags + content[_FLAGS + 4 : start]
    return head + b"".join(strings) + content[position:]


def _id_list_path(items: bytes) -> str:
    """Join a drive and the long names below it; any other kind of list gives nothing."""
    parts: list[str] = []
    while (size := _word(items, 0)) > 2:
        item, items = items[:size], items[size:]
        kind = item[2] & 0x70
        if kind == 0x20 and item[4:5] == b":":
            parts = [_narrow(item, 3).rstrip("\\")]
        elif kind == 0x30 and parts:
            parts.append(_long_name(item))
        elif parts:
            return ""
    return "\\".join(parts) + "\\" * (len(parts) == 1)


def _long_name(item: bytes) -> str:
    # The item's last word locates its extension, which in turn locates the name; Wine leaves
    # that second offset at zero and uses the layout of Windows XP.
    extension = _word(item, len(item) - 2)
    if 14 < extension <= len(item) - 24 and extension + _word(item, extension) == len(item):
        return _wide(item, extension + (_word(item, extension + 16) or 20))
    return _wide(item, 14) if item[2] & 0x4 else _narrow(item, 14)


def _link_info_path(info: bytes) -> str:
    header, is_local, base, suffix = struct.unpack_from("<4xII4xI4xI", info)
    if not is_local & 1:
        return ""
    if header >= 0x24:
        return "".join(_wide(info, offset) for offset in struct.unpack_from("<II", info, 0x1C))
    return _narrow(info, base) + _narrow(info, suffix)


def _app_user_model_id(block: bytes) -> str:
    for storage in _records(block, 8):
        for value in _records(storage, 24) if storage[8:24] == _APP_USER_MODEL else ():
            if value.startswith(_APP_USER_MODEL_ID, 4):
                return _wide(value, 17)
    return ""


def _records(data: bytes, position: int) -> Iterator[bytes]:
    """Split a run of records, each of which starts with its own size."""
    while position + 8 <= len(data):
        size = struct.unpack_from("<I", data, position)[0]
        if size < 8:
            return
        yield data[position : position + size]
        position += size


def _word(data: bytes, offset: int) -> int:
    return int(struct.unpack_from("<H", data, offset)[0])


def _narrow(data: bytes, offset: int) -> str:
    return data[offset:].partition(b"\0")[0].decode(_ANSI, "replace")


def _wide(data: bytes, offset: int) -> str:
    return data[offset:].decode("utf-16-le", "replace").partition("\0")[0]

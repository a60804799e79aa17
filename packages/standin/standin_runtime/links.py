"""Shortcut files, written from the MS-SHLLINK layout: Wine's shell drops an AppUserModelID."""

import struct

_SHELL_LINK = bytes.fromhex("0114020000000000c000000000000046")
_APP_USER_MODEL = bytes.fromhex("55284c9f799f394ba8d0e1d42de1d5f3")
_HAS_LINK_INFO, _IS_UNICODE = 0x2, 0x80


def _sized(body: bytes) -> bytes:
    return struct.pack("<I", len(body) + 4) + body


def _link_info(target: str) -> bytes:
    volume = _sized(struct.pack("<3I", 3, 0, 16) + b"\0")
    narrow = target.encode("mbcs", "replace") + b"\0"
    parts = (volume, narrow, b"\0", (target + "\0").encode("utf-16-le"), b"\0\0")
    offsets = [36 + sum(map(len, parts[:index])) for index in range(len(parts))]
    return _sized(struct.pack("<8I", 36, 1, *offsets[:2], 0, *offsets[2:]) + b"".join(parts))


def _identity_block(app_user_model_id: str) -> bytes:
    text = (app_user_model_id + "\0").encode("utf-16-le")
    value = struct.pack("<IxII", 5, 0x1F, len(text) // 2) + text + bytes(-len(text) % 4)
    storage = _sized(b"1SPS" + _APP_USER_MODEL + _sized(value) + bytes(4))
    return _sized(struct.pack("<I", 0xA0000009) + storage + bytes(4))


def shell_link(
    target: str, description: str, folder: str, arguments: str, icon: str, app_user_model_id: str
) -> bytes:
    flags, strings = _HAS_LINK_INFO | _IS_UNICODE, b""
    for flag, text in ((0x4, description), (0x10, folder), (0x20, arguments), (0x40, icon)):
        if text:
            wide = text.encode("utf-16-le")
            flags |= flag
            strings += struct.pack("<H", len(wide) // 2) + wide
    header = struct.pack("<I16sI36xI12x", 76, _SHELL_LINK, flags, 1)
    extra = _identity_block(app_user_model_id) if app_user_model_id else b""
    return header + _link_info(target) + strings + extra + bytes(4)


def url_link(url: str) -> bytes:
    return f"[InternetShortcut]\r\nURL={url}\r\n".encode()

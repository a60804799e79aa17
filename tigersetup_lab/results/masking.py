"""Secrets, and their removal from whatever is shown or stored.

Checks judge the evidence as it was; only copies on their way out are masked.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from html import escape
from subprocess import list2cmdline
from typing import Any
from urllib.parse import quote, quote_plus

from ..evidence.base import Model

MASK = "***"
_DISTINCTIVE = 4
"""A shorter value is masked only as a whole word, since it is a part of many innocent ones."""
_COMMON = re.compile(r".{1,2}|yes|true|false|none|off|auto", re.IGNORECASE)
"""These are masked only after their argument's name."""
_JOINTS = ("=", ":", " ", '="', ':"', ' "', " = ")
_CUT = re.compile(r"( ?\.{3,} ?|\n\[[\d,]+ characters are left out.{0,80}\]\n)")
_SHORTEST_FRAGMENT = 3
_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-8", "cp1252")
# The lab writes these fields itself, and its files would not open with a mask in them.
_STRUCTURE = frozenset(
    {"row", "rows", "family", "baseline", "status", "code", "rule", "about", "lacking"}
    | {"kind", "what", "type", "end", "session", "startedAt", "completedAt", "sha256"}
    | {"document", "specification", "changes", "artifacts"}
)


class Secrets:
    def __init__(self) -> None:
        self._anywhere: set[str] = set()
        self._words: set[tuple[str, str]] = set()
        """Each with the text that must stand before it."""
        self._patterns: dict[str | None, re.Pattern[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._anywhere or self._words)

    def add(self, secret: str, name: str | None = None) -> None:
        """Mask this from now on. `name` is the argument whose value it is."""
        self._patterns.clear()
        for value in filter(None, map(str.strip, {secret, *secret.splitlines()})):
            if name and _COMMON.fullmatch(value):
                self._words |= {(name + joint, value) for joint in _JOINTS}
            elif len(value) < _DISTINCTIVE:
                self._words.add(("", value))
            else:
                self._anywhere.update(_spellings(value))

    def text(self, text: str) -> str:
        if not self:
            return text
        parts = _CUT.split(self._pattern(None).sub(MASK, text))
        # A long text is cut in the middle, which may leave either end of a secret.
        for cut in range(1, len(parts), 2):
            if length := _overlap(parts[cut - 1], self._anywhere):
                parts[cut - 1] = parts[cut - 1][:-length] + MASK
            if length := _overlap(parts[cut + 1][::-1], {s[::-1] for s in self._anywhere}):
                parts[cut + 1] = MASK + parts[cut + 1][length:]
        return "".join(parts)

    def document(self, item: Any) -> Any:
        """Mask parsed JSON, and keep its structure."""
        if isinstance(item, dict):
            return dict(self._member(key, value) for key, value in item.items())
        if isinstance(item, list):
            return [
                MASK if self._is_named(before, each) else self.document(each)
                for before, each in zip([None, *item], item, strict=False)
            ]
        return self.text(item) if isinstance(item, str) else item

    def file(self, name: str, content: bytes) -> bytes:
        """Mask a file that a lab wrote. A log may mix encodings, so each is tried."""
        if name.lower().endswith(".png"):
            return content
        if name.lower().endswith(".json"):
            with suppress(ValueError, RecursionError):
                masked = self.document(parsed := json.loads(content))
                return content if masked == parsed else json.dumps(masked).encode()
        raw = content.decode("latin-1")
        for encoding in _ENCODINGS:
            raw = self._pattern(encoding).sub(_raw(MASK, encoding), raw)
        return raw.encode("latin-1")

    def _is_named(self, before: Any, word: Any) -> bool:
        if not (isinstance(before, str) and isinstance(word, str)):
            return False
        return (f"{before.lstrip('-/')} ", word) in self._words

    def _member(self, key: str, value: Any) -> tuple[str, Any]:
        if key in _STRUCTURE and isinstance(value, str | list):
            return key, value
        if key == "data" and isinstance(value, int) and self.text(str(value)) == MASK:
            return key, MASK
        masked = self.text(key)
        return key if masked == key or key in _field_names() else masked, self.document(value)

    def _pattern(self, encoding: str | None) -> re.Pattern[str]:
        if encoding not in self._patterns:
            whole = sorted(self._anywhere, key=len, reverse=True)
            either = [re.escape(_raw(spelling, encoding)) for spelling in whole]
            either += [_as_word(before, value, encoding) for before, value in self._words]
            self._patterns[encoding] = re.compile("|".join(either) or "(?!)", re.IGNORECASE)
        return self._patterns[encoding]


def _spellings(value: str) -> Iterator[str]:
    """Yield the value as command lines, logs, addresses and binary registry values hold it."""
    yield from (value, value.upper(), value.lower(), " ".join(value.split()))
    yield from (list2cmdline([value]).strip('"'), value.replace('"', '""'), escape(value))
    yield from (repr(value)[1:-1], json.dumps(value)[1:-1], _raw(value, "utf-16-le"))
    yield from (quoted(value, safe="", errors="replace") for quoted in (quote, quote_plus))
    for encoded in (value.encode(encoding, "replace") for encoding in _ENCODINGS):
        if encoded.strip(b"?"):
            yield encoded.hex()
        # Base64 has three spellings, by where in a longer text the value starts.
        for skipped in range(3) if len(encoded) >= 8 else ():
            rest = encoded[skipped:]
            yield b64encode(rest[: len(rest) // 3 * 3]).decode()


def _raw(text: str, encoding: str | None) -> str:
    """Return one character for each byte of the encoded text; UTF-8's if it has no such form."""
    try:
        return text.encode(encoding).decode("latin-1") if encoding else text
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").decode("latin-1")


def _as_word(before: str, value: str, encoding: str | None) -> str:
    word, lead = re.escape(_raw(value, encoding)), re.escape(_raw(before, encoding))
    # Among single bytes, a NUL beside one character shows it to be half of a UTF-16 one.
    wide = {"utf-16-le": r"[A-Za-z0-9]\0", "utf-16-be": r"\0[A-Za-z0-9]"}
    letter = wide.get(encoding or "", r"[A-Za-z0-9]" if len(value) > 1 else r"[A-Za-z0-9\0]")
    start = f"(?<={lead}{word})" if before else f"(?<!{letter}{word})"
    return f"{word}{start}(?!{letter})"


def _overlap(text: str, secrets: set[str]) -> int:
    """Return the length of the longest start of a secret with which the text ends."""
    longest = 0
    for secret in map(str.lower, secrets):
        end = text[-len(secret) :].lower()
        starts = re.finditer(f"(?={re.escape(secret[:_SHORTEST_FRAGMENT])})", end)
        rests = (end[start.start() :] for start in starts)
        longest = max(longest, len(next(filter(secret.startswith, rests), "")))
    return longest


@cache
def _field_names() -> frozenset[str]:
    names, models = {"label", "value", "error"}, [Model]
    for model in models:
        models += model.__subclasses__()
        names |= {field.alias or name for name, field in model.model_fields.items()}
    return frozenset(names)

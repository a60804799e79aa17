"""``findstr``, for text from a pipe or from files named in full."""

import re
from collections.abc import Iterator

from . import Unsupported, say

_SWITCHES = set("beilmnrvx")
_REGULAR = {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)", **{sign: sign for sign in ".*^$"}}


def findstr(arguments: list[str]) -> int:
    phrases = [word[3:] for word in arguments if word[:3].lower() in ("/c:", "-c:")]
    others = [word for word in arguments if word[:3].lower() not in ("/c:", "-c:")]
    switches = {letter for word in others if word.startswith(("/", "-")) for letter in word.lower()}
    switches -= set("/-")
    files = [word for word in others if not word.startswith(("/", "-"))]
    regular = "r" in switches or not (phrases or "l" in switches)
    sought = phrases or (files.pop(0).split() if files else [])
    if switches - _SWITCHES or not sought or any("*" in name or "?" in name for name in files):
        raise Unsupported
    start, end = ("^" * bool(switches & set("bx")), "$" * bool(switches & set("ex")))
    either = "|".join(_expression(text) if regular else _literal(text) for text in sought)
    try:
        pattern = re.compile(f"{start}(?:{either}){end}", re.I if "i" in switches else 0)
    except re.error:
        raise Unsupported from None
    found = False
    for name in files or [""]:
        for number, line in enumerate(_lines(name), 1):
            if bool(pattern.search(line)) != ("v" in switches):
                found = True
                if "m" in switches:
                    say(name)
                    break
                say(f"{name}:" * (len(files) > 1) + f"{number}:" * ("n" in switches) + line)
    return 0 if found else 1


def _literal(text: str) -> str:
    return re.escape(text.replace("\\\\", "\\"))


def _expression(text: str) -> str:
    return "".join(
        _REGULAR.get(part) or (part if len(part) > 2 else re.escape(part[-1]))
        for part in re.findall(r"\[[^\]]+\]|\\.|.", text)
    )


def _lines(name: str) -> Iterator[str]:
    try:
        with open(name or 0, encoding="oem", errors="replace") as file:  # noqa: PTH123 - or the input
            yield from (line.removesuffix("\n") for line in file)
    except OSError:
        return

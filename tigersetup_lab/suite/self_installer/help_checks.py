"""The help that an installer ships is its source, byte for byte. Nothing is normalized."""

import codecs
import re
from itertools import zip_longest

from ...checks.core import Verdict, holds, judge, shortened
from ...evidence.base import Observed
from .checkout import Committed

_TITLE = re.compile(rb"/Title\s*(?:\(((?:\\.|[^\\)])*)\)|<([0-9A-Fa-f\s]*)>)", re.DOTALL)


@judge
def crlf_only(text: bytes, name: str) -> Verdict:
    pairs = text.count(b"\r\n")
    feeds, returns = text.count(b"\n") - pairs, text.count(b"\r") - pairs
    return holds(
        pairs and not feeds and not returns,
        f"line breaks in {name}, all of them CRLF",
        f"{pairs} CRLF, {feeds} LF and {returns} CR",
        subject=name,
        remedy="Build from a fresh checkout, with `text eol=crlf` for it in .gitattributes.",
    )


@judge
def same_as_source(shipped: bytes, source: Observed[Committed], name: str) -> Verdict:
    lines = zip_longest(shipped.splitlines(True), source.content.splitlines(True), fillvalue=b"")
    differences = (
        f"line {number} to be {shortened(repr(found)[1:])}, not {shortened(repr(wanted)[1:])}"
        for number, (found, wanted) in enumerate(lines, start=1)
        if found != wanted
    )
    return holds(
        shipped == source.content,
        f"{name} to be {source.path} as Git checks it out at {source.commit[:12]}",
        next(differences, ""),
        subject=name,
        remedy="Build from a fresh checkout, or name the right commit with --lab-source-commit.",
    )


@judge
def rendered_from(pdf: bytes, source_name: str, name: str) -> Verdict:
    title = pdf_title(pdf)
    return holds(
        title == source_name,
        f'{name} to have the title "{source_name}"',
        "no title" if title is None else f'"{shortened(title)}"',
        subject=name,
        remedy="Render the PDF from the Markdown that is shipped.",
    )


def pdf_title(pdf: bytes) -> str | None:
    """Return the title in the document's information; a bookmark has a ``/Title`` too."""
    references = re.findall(rb"/Info\s+(\d+)\s+(\d+)\s+R", pdf)
    objects = references and re.findall(rb"(?s)\b%b\s+%b\s+obj(.*?)endobj" % references[-1], pdf)
    if not objects or not (title := _TITLE.search(objects[-1])):
        return None
    if title[1] is None:
        digits = b"".join(title[2].split()).decode()
        text = bytes.fromhex(digits + "0" * (len(digits) % 2))
    else:
        text = re.sub(rb"(?s)\\([0-3]?[0-7]{1,2})|\\(.)", _unescaped, title[1])
    return text.decode("utf-16" if text.startswith(codecs.BOM_UTF16_BE) else "latin-1", "replace")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1] else escape[2]

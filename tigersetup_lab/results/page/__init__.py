"""A saved run as static HTML. It needs no script, and no file but for the full evidence.

Everything that the templates print is escaped, cut to length and has its control characters
spelt out, so no template has to remember which text came from the guest.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from ...checks.core import shortened
from ...installers.matrix import Acceptance
from ...locations import cache_root
from .. import accepting, text
from ..findings import numbered
from ..folder import REPORT
from ..saved import SavedRun
from .cards import Card
from .diff import Diff, Listing, home
from .evidence import Files
from .overview import Overview, counted, state, subject
from .timeline import Timeline

FOLDER = Path(__file__).parent
_TEXT_BYTES = 8_000_000
"""With the pictures' share, this keeps the report under 25 MB."""
_LONGEST_TEXT = 1000
_LIST_LENGTHS = (400, 100, 25, 6, 1)


def write(run: SavedRun) -> Path:
    """Write the run's ``report.html``."""
    template = _environment().get_template("document.html")
    document = template.render(run=run, subject=subject(run), body=Markup(body(run)))
    return run.folder.path / run.folder.write(REPORT, document.encode())


def body(run: SavedRun, base: str = "") -> str:
    """Return the report's body. `base` leads from the page to the run's folder."""
    files = Files(run, base)
    timelines = {record.row: Timeline(record, run.changes(record)) for record in run.records}

    @cache
    def findings_of(row: str) -> list[Card]:
        return [Card(finding, timelines) for finding in numbered([timelines[row].record])]

    told = {"run": run, "subject": subject(run), "overview": Overview(run), "files": files}
    template = _environment().get_template("page.html")
    for most in _LIST_LENGTHS:
        files.picture_bytes = 0
        page = template.render(told, timelines=timelines, findings_of=findings_of, most=most)
        if len(page.encode()) - files.picture_bytes <= _TEXT_BYTES:
            break
    return page


def duration(seconds: float) -> str:
    """``0.4 s``, ``12 s``, ``3 min 05 s``."""
    if seconds < 59.5:
        return f"{seconds:.{int(seconds < 9.95)}f} s"
    return "{:.0f} min {:02.0f} s".format(*divmod(round(seconds, 0), 60))


def _either(items: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _with_code(remedy: str) -> Markup:
    """The catalogue writes code between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(_harmless(remedy)))))


def _acceptance(entry: Acceptance) -> Markup:
    """An entry is there to be pasted, so it is never cut."""
    return escape(accepting.written(entry))


def _harmless(value: Any) -> Any:
    if isinstance(value, Markup):
        return value
    return "" if value is None else text.plain(shortened(str(value), _LONGEST_TEXT))


class _Compiled(FileSystemBytecodeCache):
    """Compiling the templates takes longer than filling them in, but is no reason to fail."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        bytecode_cache=_Compiled(str(cache_root() / "templates")),
        autoescape=True,
        finalize=_harmless,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "acceptance": _acceptance,
        "counted": counted,
        "duration": duration,
        "either": _either,
        "home": home,
        "state": state,
        "with_code": _with_code,
    }
    environment.globals |= {
        "Card": Card,
        "Diff": Diff,
        "Listing": Listing,
        "script": Markup((FOLDER / "page.js").read_text(encoding="utf-8")),
        "ENTRIES": accepting.ENTRIES,
        "styles": Markup((FOLDER / "page.css").read_text(encoding="utf-8")),
    }
    return environment

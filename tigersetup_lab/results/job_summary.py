"""A run's findings for a CI job's summary page.

That page is Markdown, which leaves blocks of HTML alone. All text is put in such blocks, escaped,
so that none of it becomes a link, a picture or a mention.
"""

from collections.abc import Iterable, Sequence
from html import escape

from ..checks.core import shortened
from . import findings, summary
from .record import RowRecord

# GitHub drops a summary of more than 1 MiB.
_MOST_BYTES = 900_000
_LONGEST_LINE = 4000
_CUT = "<p>The report has the rest.</p>"


def job_summary(records: Sequence[RowRecord], *, passed: bool) -> str:
    found = findings.numbered(records)
    blocks = [
        f"<h2>{findings.verdict(found, passed=passed)}</h2>",
        _verbatim([*summary.product(records), f"rows: {summary.tally(records)}"]),
        *(
            f"<h3>{escape(each.heading)}</h3>\n\n{_verbatim([*each.lines(), *each.to_accept()])}"
            for each in found
        ),
    ]
    rest = [*summary.notes(records), *summary.accepted(records), *summary.idle_entries(records)]
    if rest:
        blocks.append(f"<h3>Notes</h3>\n\n{_verbatim(rest)}")
    size = 0
    for number, block in enumerate(blocks):
        if (size := size + len(block.encode())) > _MOST_BYTES:
            blocks[number:] = [_CUT]
    return "\n\n".join(blocks) + "\n"


def _verbatim(lines: Iterable[str]) -> str:
    return "<pre>" + "\n".join(escape(shortened(line, _LONGEST_LINE)) for line in lines) + "</pre>"

"""Text in two columns."""

import shutil
import textwrap
from collections.abc import Mapping

_WIDEST_NAME = 24


def table(lines: Mapping[str, str]) -> str:
    """Put each text beside its name, or below a name that is too long."""
    widest = max((len(name) for name in lines if len(name) <= _WIDEST_NAME), default=0)
    margin, width = " " * (widest + 4), min(shutil.get_terminal_size().columns, 100) - 1
    shown = []
    for name, text in lines.items():
        wrapped = textwrap.wrap(
            text, max(width - len(margin), 20), break_long_words=False, break_on_hyphens=False
        )
        start = f"  {name:{widest}}  " if len(name) <= widest else f"  {name}\n{margin}"
        shown.append(start + f"\n{margin}".join(wrapped))
    return "\n".join(shown)

"""File types that a 32-bit MSI takes from their owner.

Windows has one key for a file type. A lab may give such a package a key of its own, so there the
owner's value survives the install, which overwrites it, and the uninstall, which deletes it.
"""

import re
from collections.abc import Iterator

from ..evidence.base import Observed
from ..evidence.installation import Installation
from ..evidence.registry import Key
from .core import Verdict, fault, judge_each

_IN_32_BIT_VIEW = re.compile(r"(HKLM\\Software\\Classes)\\Wow6432Node(\\\.[^\\]+)\\\(default\)")


def taken_and_dropped(installed: Installation, left: Installation) -> list[str]:
    """Return the shared key of each file type that it set in the 32-bit view, and then removed."""
    if not (installed.by_windows_installer and installed.quirks.msi_splits_file_types):
        return []
    staying = {change.subject for change in left.changes}
    gone = (change.subject for change in installed.changes if change.subject not in staying)
    return [found[1] + found[2] for found in map(_IN_32_BIT_VIEW.fullmatch, gone) if found]


@judge_each("The file type had no owner before.")
def unowned(key: Observed[Key]) -> Iterator[Verdict]:
    if owner := key.text(""):
        yield fault(
            f'{key.key} to keep its owner, "{owner}"',
            "the package setting it, so Windows Installer will delete it at uninstall",
            subject=rf"{key.key}\(default)",
            remedy="Add a value to its OpenWithProgids, and leave its default value alone.",
        )

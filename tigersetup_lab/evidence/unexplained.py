"""Changes that may as well be Windows' as the installer's.

No list of noise is complete. So in Windows' own places, a change is taken for the installer's only
if it names the product or is one that installers are known for. The others give a warning.
"""

import re
from collections.abc import Iterator, Sequence

from ..guest.snapshots.tree import UNREAD
from .paths import parent, wildcards
from .registry import Value
from .snapshot import Change, Snapshot

# Outside an update, Windows leaves its programs alone, and registers no service.
_INSTALLERS_WORK = re.compile(
    r"%SYSTEMROOT%(\\System32(\\drivers)?|\\SysWOW64)?\\[^\\]+\.(exe|dll|sys|ocx|cpl|scr|ini)"
    r"|HKLM\\System\\CurrentControlSet\\Services\\[^\\]+\\ImagePath",
    re.IGNORECASE,
)


def split_off_unexplained(
    found: Sequence[Change], before: Snapshot, after: Snapshot
) -> tuple[list[Change], list[Change]]:
    """Return the changes that are the installer's, and those that may not be."""
    quirks, folders = after.quirks, after.folders
    if not quirks.own_places:
        return [c for c in found if c.before != UNREAD], [c for c in found if c.before == UNREAD]
    own = wildcards(*map(folders.expand, quirks.own_places), below=True).fullmatch
    open_to_all = (*quirks.installers_places, *quirks.watched)
    installers = wildcards(*map(folders.expand, open_to_all), below=True).fullmatch
    either = "|".join(map(re.escape, {*before.products, *after.products})) or "(?!)"
    product = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE).search

    def is_installers(change: Change) -> bool:
        if not own(change.subject) or installers(change.subject):
            return True
        # The user's name, in the profile's path, may be the product's too.
        subject = folders.portable(change.subject)
        data = (side.text for side in (change.before, change.after) if isinstance(side, Value))
        return bool(_INSTALLERS_WORK.fullmatch(subject) or any(map(product, (subject, *data))))

    certain = [change for change in found if change.before != UNREAD and is_installers(change)]
    # A key that came or went with such a value did so with all that it holds.
    whole = {(c.path, c.how) for c in certain if c.what == "value"}
    whole &= {(c.path, c.how) for c in found if c.what == "key"}
    around = {(path, c.how) for c in certain for path in _upwards(c.path)}
    surely = set(map(id, certain))

    def belongs(change: Change) -> bool:
        return (
            id(change) in surely
            or (change.what in ("folder", "key") and (change.path, change.how) in around)
            or any((path, change.how) in whole for path in _upwards(change.path))
        )

    sides: dict[bool, list[Change]] = {True: [], False: []}
    for change in found:
        sides[belongs(change)].append(change)
    return sides[True], sides[False]


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = parent(path)

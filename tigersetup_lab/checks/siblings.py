"""A vendor's other products share its folders and keys, and must survive there."""

import re
from collections.abc import Container, Iterator, Sequence

from ..evidence.installation import Installation
from ..evidence.paths import leaf, parent, wildcards
from ..evidence.snapshot import Change
from .core import Verdict, fault, judge_each

_SIBLING = "Sibling Product"
_NOT_A_VENDORS = (r"*\Classes\*", r"*\Software\Microsoft\*", r"*\Wow6432Node\Microsoft\*")
_FILLERS = r"\b(?:ag|co|corp|corporation|gmbh|inc|limited|llc|ltd|sa|version|x64|x86)\b"


def places_for_siblings(fresh: Installation) -> list[str]:
    """Return a file or key of another product's for each vendor's folder and key that it made.

    Only the name tells a vendor's folder from the product's own, in which it may delete freely.
    """
    entry, root = fresh.registration, fresh.root
    stated = (entry.text("DisplayName"), leaf(entry.key)) if entry else ()
    products = {name for name in map(_bare, (*stated, leaf(root or ""))) if name}
    publisher = _bare(entry.text("Publisher")) if entry else ""
    made = {c.path: c for c in fresh.changes if c.how == "added" and c.what in ("folder", "key")}
    foreign = wildcards(*_NOT_A_VENDORS).fullmatch
    own = {path for path in made if path == root or _names(leaf(path), products)}
    above_own = {above for path in own for above in _made_above(path, made)}

    def is_vendors(path: str) -> bool:
        named = path in above_own or (publisher and _bare(leaf(path)) == publisher)
        return (
            bool(named) and not foreign(path) and own.isdisjoint([path, *_made_above(path, made)])
        )

    return [_sibling(made[path]) for path in made if is_vendors(path)]


def _made_above(path: str, made: Container[str]) -> Iterator[str]:
    while (path := parent(path)) in made:
        yield path


def _bare(name: str) -> str:
    """``Sample Works, Inc.`` and ``SampleWorks 2.0 (x64)`` both give ``sampleworks``."""
    words = re.sub(rf"\(.*?\)|_is1$|\bv?\d[\d.]*\b|{_FILLERS}", "", name.lower())
    return re.sub(r"[\W_]", "", words)


def _names(name: str, products: set[str]) -> bool:
    bare = _bare(name)
    return bool(bare) and any(product.endswith(bare) or product in bare for product in products)


def _sibling(vendors: Change) -> str:
    return rf"{vendors.path}\{_SIBLING}" + (r"\data.txt" if vendors.what == "folder" else "")


@judge_each("The vendor's other products are untouched.")
def siblings_kept(siblings: Sequence[str], later: Installation) -> Iterator[Verdict]:
    gone = {change.path for change in later.changes if change.how == "removed"}
    for path in siblings:
        if path in gone:
            vendors = path.partition(f"\\{_SIBLING}")[0]
            yield fault(
                f"another product's data in {vendors} to survive",
                "it deleted",
                subject=later.after.folders.portable(vendors),
            )

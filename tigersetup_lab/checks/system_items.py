"""Scheduled tasks, firewall rules and certificates are neither left behind nor made twice."""

import re
from collections.abc import Iterator, Sequence

from ..evidence.installation import Installation
from ..evidence.snapshot import Change
from ..evidence.system_items import NOUNS, Item, Kind, items
from .core import Check, Verdict, fault, judge_each, shortened

_VERSION = re.compile(r"\d+(?:\.\d+)+")

Families = dict[Item, list[Item]]


def none_left(changes: Sequence[Change]) -> list[Check]:
    """Judge the changes from a clean machine to one after an uninstall."""
    left = _families(items(changes, "added"))
    return [c for kind in _kinds(left) for c in _left(f"leftover.{kind}", left, kind)]


def as_fresh(changes: Sequence[Change], fresh: Installation) -> list[Check]:
    """Judge the differences from a fresh install."""
    extra, missing = (_families(items(changes, how)) for how in ("added", "removed"))
    plain = _families(items(fresh.changes, "added"))
    piled = {
        family: [*plain[family], *found[len(missing.get(family, ())) :]]
        for family, found in extra.items()
        if family in plain and len(found) > len(missing.get(family, ()))
    }
    return [
        *(c for kind in _kinds(piled) for c in _piled(f"duplicate.{kind}", piled, plain, kind)),
        *(
            _mismatch(missing.get(family), extra.get(family))
            for family in extra | missing
            if family not in piled
        ),
    ]


def _families(found: Sequence[Item]) -> Families:
    """Group those that have one name, but for an id or a version."""
    families: Families = {}
    for item in found:
        family = Item(item.kind, _VERSION.sub("", item.without_ids.name))
        families.setdefault(family, []).append(item)
    return families


def _kinds(families: Families) -> list[Kind]:
    return [kind for kind in NOUNS if any(family.kind == kind for family in families)]


def _detail(item: Item) -> str:
    return f" ({shortened(item.detail.strip('|'), 200)})" if item.detail else ""


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


@judge_each("Nothing of this kind is left.")
def _left(left: Families, kind: Kind) -> Iterator[Verdict]:
    for first, *_ in (found for family, found in left.items() if family.kind == kind):
        yield fault(
            f"{first} to be removed", f"it still there{_detail(first)}", subject=first.subject
        )


@judge_each("There are as many as after a fresh install.")
def _piled(piled: Families, plain: Families, kind: Kind) -> Iterator[Verdict]:
    for family, found in piled.items():
        if family.kind == kind:
            yield fault(
                f"{found[0]} {_times(len(plain[family]))}, as after a fresh install",
                f"it {_times(len(found))}",
                subject=found[0].subject,
            )


def _mismatch(missing: list[Item] | None, extra: list[Item] | None) -> Check:
    code = "different" if missing and extra else "missing" if missing else "extra"
    item = (missing or extra or [])[0]
    expected = f"{item}{_detail(item)}" if missing else f"no {NOUNS[item.kind]} of that name"
    found = f"{extra[0]}{_detail(extra[0])}" if extra else "none"
    verdict = fault(f"{expected}, as after a fresh install", found, subject=item.subject)
    return verdict.coded(f"converge.{code}")

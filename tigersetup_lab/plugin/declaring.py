"""How a test declares itself a row."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..capabilities import Need

FAMILIES = (
    "lifecycle",
    "matrix",
    "recovery",
    "features",
    "ui",
    "elevation",
    "launch",
    "self_installer",
    "explicit_registry",
    "lease",
)
DECISIVE_ROW = pytest.StashKey[str]()
"""A row that must reach a verdict, if it is selected, for the run to succeed."""


def case(
    id: str,
    *values: object,
    baseline: str | None = None,
    needs: "Collection[Need]" = (),
    checkpoint: bool = False,
) -> Any:
    """Return one line of a table of rows, for ``pytest.mark.parametrize``.

    ``case("W2", "user", baseline=WIN10, needs=[Trait.USER_SCOPE])``
    """
    marks = [pytest.mark.lab_row(id=id, baseline=baseline, needs=needs)]
    return pytest.param(*values, id=id, marks=marks + [pytest.mark.checkpoint] * checkpoint)


def is_row(item: pytest.Item) -> bool:
    """Whether it uses this plugin's `row` fixture, and not another of that common name."""
    info = getattr(item, "_fixtureinfo", None)
    for definition in reversed(info.name2fixturedefs.get("row", ()) if info else ()):
        if definition.func.__module__ == f"{__package__}.fixtures":
            return True
        # Only an override that asks for the fixture of its own name leads on to ours.
        if "row" not in definition.argnames:
            break
    return False

"""How a test declares itself a row."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..capabilities import Need

REFUSAL = "tigersetup-lab"
"""The id of the collection report in which a worker refuses the run's inputs."""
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


def mark_family(item: pytest.Item, families: Collection[str]) -> None:
    """Give a row the marker that is named like its folder, if that is one of these."""
    if (family := item.path.parent.name) in families and is_row(item):
        item.add_marker(family)


def is_row(item: pytest.Item) -> bool:
    """Whether it uses this plugin's `row` fixture, and not another of that common name."""
    if not isinstance(item, pytest.Function):
        return False
    # pytest has no public way to tell which definition of a fixture a test will get.
    for definition in reversed(item._fixtureinfo.name2fixturedefs.get("row", ())):
        if definition.func.__module__ == f"{__package__}.fixtures":
            return True
        # Only an override that asks for the fixture of its own name leads on to ours.
        if "row" not in definition.argnames:
            break
    return False

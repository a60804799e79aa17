"""From collected tests to declared rows."""

import inspect
import re
from collections.abc import Collection
from typing import Any

import pytest

from ..baselines import WIN11
from ..capabilities import Need
from ..errors import InputError
from ..running.plan import Declaration, chosen_ids, refuse_bad_ids
from ..running.settings import Settings
from .declaring import is_row


def declare(items: list[pytest.Item], settings: Settings) -> dict[pytest.Item, Declaration]:
    rows = {item: _declaration(item, settings) for item in items if is_row(item)}
    refuse_bad_ids(list(rows.values()))
    for item, row in rows.items():
        item.extra_keyword_matches.add(row.id)
    return rows


def _declaration(item: pytest.Item, settings: Settings) -> Declaration:
    marks = [_keywords(item, mark) for mark in item.iter_markers("lab_row")]

    def closest(key: str) -> Any:
        return next((mark[key] for mark in marks if mark.get(key)), None)

    from_name = re.sub(r"[^A-Za-z0-9.]+", "-", item.name.removeprefix("test")).strip("-")
    summary = inspect.getdoc(getattr(item, "function", None)) or ""
    return Declaration(
        id=closest("id") or from_name,
        family=item.path.parent.name,
        baseline=closest("baseline") or settings.baseline or WIN11,
        needs=[need for mark in marks for need in mark.get("needs", ())],
        purpose=" ".join(summary.partition("\n\n")[0].split()),
    )


def _keywords(item: pytest.Item, mark: pytest.Mark) -> dict[str, Any]:
    """Refuse what would be dropped in silence: a row would pass without what it needs."""
    given = dict(mark.kwargs) | dict(zip(["id"], mark.args, strict=False))
    needs = given.get("needs", ())
    if (
        len(mark.args) > 1
        or given.keys() - {"id", "baseline", "needs"}
        or not all(isinstance(given.get(key) or "", str) for key in ("id", "baseline"))
        or not (isinstance(needs, Collection) and all(isinstance(n, Need) for n in needs))
    ):
        words = [*map(repr, mark.args), *(f"{key}={value!r}" for key, value in mark.kwargs.items())]
        raise InputError(
            f"{item.nodeid}: lab_row takes id, baseline and needs, not ({', '.join(words)}). "
            'Write it as lab_row(id="W2", baseline=WIN10, needs=[Capability.UAC]).'
        )
    return given


def keep_named(
    config: pytest.Config,
    items: list[pytest.Item],
    rows: dict[pytest.Item, Declaration],
    option: str,
) -> None:
    chosen = chosen_ids(option, list(rows.values()))
    wanted = {item for item, row in rows.items() if row.id in chosen}
    config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
    items[:] = [item for item in items if item in wanted]


def narrowed(config: pytest.Config) -> bool:
    """Whether rows may have been left out before they were collected."""
    return config.getoption("lf", False) or any("::" in argument for argument in config.args)


def order_by_baseline(items: list[pytest.Item], rows: dict[pytest.Item, Declaration]) -> None:
    """Bring each baseline's rows together, so that it needs one session. Other tests stay put."""
    places = [index for index, item in enumerate(items) if item in rows]
    baselines = list(dict.fromkeys(rows[items[index]].baseline for index in places))
    ordered = sorted(
        (items[i] for i in places), key=lambda item: baselines.index(rows[item].baseline)
    )
    for index, item in zip(places, ordered, strict=True):
        items[index] = item

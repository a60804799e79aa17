"""The pytest plugin of TigerSetup's rows: their options and markers.

Every pytest run loads it, so it imports nothing heavy.
"""

from pathlib import Path

import pytest

from ..option import Option
from ..plugin.declaring import mark_family

FAMILIES = (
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


@pytest.hookimpl(optionalhook=True)
def pytest_tigersetup_options() -> list[Option]:
    return [
        Option(
            "legacy",
            "FILE",
            "the installer of another technology that this one migrates from",
            of_package=True,
        ),
        Option(
            "manifests", "DIR", "the package's WinGet manifests", read=_complete, of_package=True
        ),
        Option(
            "repeat",
            "N",
            "how often the migration is repeated in each scope (default: 3)",
            default=3,
            read=_repeats,
        ),
        Option(
            "source",
            "DIR",
            "the Git checkout that the installer was built from (default: this folder)",
        ),
        Option(
            "source_commit",
            "COMMIT",
            "the commit that the installer was built from, or working-tree (default: HEAD)",
            default="HEAD",
        ),
        Option("combinations", "LIST", "wizard captures to take, such as en-US:100:dark,pl-PL:150"),
    ]


def pytest_configure(config: pytest.Config) -> None:
    for family in FAMILIES:
        config.addinivalue_line("markers", f"{family}: the acceptance rows of rows/{family}")


def pytest_itemcollected(item: pytest.Item) -> None:
    mark_family(item, FAMILIES)


def _repeats(text: str) -> int:
    if not (str(text).isdecimal() and 1 <= int(text) <= 20):
        raise ValueError("Give a number from 1 to 20.")
    return int(text)


def _complete(manifests: Path) -> Path:
    from .common.manifests import refuse_incomplete

    refuse_incomplete(manifests)
    return manifests

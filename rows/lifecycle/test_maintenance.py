"""Life after the first install."""

import pytest

from tigersetup_lab import (
    Capability,
    Lifecycle,
    RemoveFile,
    Row,
    Trait,
    fold,
    one_version,
    restored,
)

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])


@pytest.mark.lab_row(needs=[Trait.PREVIOUS, Trait.FOLDER_CHOICE])
def test_chosen_folder(row: Row, lifecycle: Lifecycle) -> None:
    """An upgrade stays in the folder that was chosen for the old version."""
    fresh = lifecycle.reference()
    home = fresh.folders.paths["USERPROFILE"] if fresh.scope == "user" else "C:"
    folder = rf"{home}\LabPrograms\Chosen"
    old = lifecycle.install_previous(folder)
    if not fold(old.root or "").startswith(fold(folder)):
        row.skip("the old version ignores the switch that chooses its folder")
    lifecycle.judge(lifecycle.attempt("upgrade", over=old), chosen=True)


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_downgrade(row: Row, lifecycle: Lifecycle) -> None:
    """The old version, run over the new one, refuses or replaces it whole."""
    old = lifecycle.previous_reference()
    new = lifecycle.install()
    found = lifecycle.downgrade(new)
    row.add(one_version("downgrade.whole", new, old, found, lifecycle.incidental(new)))


def test_repair(row: Row, lifecycle: Lifecycle) -> None:
    """A repair brings back the program, after it has been deleted."""
    installed = lifecycle.install()
    main = lifecycle.main_file(installed) or row.skip("the installer writes no file of its own")
    path = rf"{installed.root}\{main}"
    row.add(restored("repair.restored", path, lifecycle.repair(installed, RemoveFile(path=path))))

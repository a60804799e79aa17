"""What the installer's and the product's files say about themselves."""

import pytest

from tigersetup_lab import Capability, Files, Lifecycle


@pytest.mark.lab_row(needs=[Capability.SNAPSHOT])
def test_files(lifecycle: Lifecycle) -> None:
    """Its programs find their libraries and are signed, and it asks for the rights that it uses."""
    files = Files(lifecycle, lifecycle.attempt("install"))
    files.imports_resolve()
    files.say_who_made_them()
    files.tables_upgrade_soundly()
    files.rights_are_asked_for()

"""The installed program, really running."""

import pytest

from tigersetup_lab import Capability, Lifecycle, Product, Row, Trait

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])


def test_starts(row: Row, lifecycle: Lifecycle) -> None:
    """What each shortcut leads to shows a window, which is photographed, or exits cleanly."""
    product = Product(lifecycle)
    attempt = lifecycle.attempt("install")
    lifecycle.judge(attempt)
    row.add(product.not_elevated_by(attempt), under="install")
    product.start_each(attempt)


def test_running_uninstall(lifecycle: Lifecycle) -> None:
    """With the program running, the uninstall completes, or fails and leaves the product whole."""
    Product(lifecycle).uninstall_while_running()


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_running_upgrade(lifecycle: Lifecycle) -> None:
    """With the program running, the upgrade completes, or fails and leaves the old one whole."""
    Product(lifecycle).upgrade_while_running()

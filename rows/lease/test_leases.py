"""The lab's own promises: a lease isolates, preserved state is reserved, a close does not wait."""

import pytest

from tigersetup_lab import Lifecycle, Trait
from tigersetup_lab.labs.contract import Policy
from tigersetup_lab.suite.leases import Leases

pytestmark = pytest.mark.lab_row(needs=[Trait.MACHINE_SCOPE])


@pytest.mark.lab_row(id="lease-default")
def test_default(lifecycle: Lifecycle) -> None:
    """A job that names no policy starts clean and leaves the machine clean."""
    with Leases(lifecycle) as lab:
        lab.install("a-install", lab.a, Policy.ISOLATED)
        lab.expect_machine("after-a", "Available", power="Off")
        lab.find_clean("b-read", lab.b)
        lab.expect_machine("after-b", "Available", power="Off")


@pytest.mark.lab_row(id="lease-preserve")
def test_preserve(lifecycle: Lifecycle) -> None:
    """Preserved state is refused to another session, and continued by its own."""
    with Leases(lifecycle) as lab:
        lab.install("a-install", lab.a, Policy.FIRST_STEP)
        lab.expect_machine("preserved", "Preserved", power="Running", owner=lab.a)
        lab.expect_refusal("b-refused", lab.b)
        lab.expect_machine("still-preserved", "Preserved", power="Running")
        lab.find_installed("a-continue", lab.a, Policy.LAST_STEP)
        lab.expect_machine("released", "Available", power="Off")
        lab.find_clean("b-read", lab.b)


@pytest.mark.lab_row(id="lease-end")
def test_end(lifecycle: Lifecycle) -> None:
    """Closing a session returns at once, and the lab restores the machine by itself."""
    with Leases(lifecycle) as lab:
        lab.install("a-install", lab.a, Policy.FIRST_STEP)
        preserved = lab.expect_machine("preserved", "Preserved", power="Running")
        lab.close_a("end")
        lab.expect_handed_over("handed-over")
        lab.expect_normalized("normalized", since=preserved)
        lab.find_clean("b-read", lab.b)

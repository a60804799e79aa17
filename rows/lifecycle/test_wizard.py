"""The wizard, for installers that have one."""

import pytest

from tigersetup_lab import Capability, Lifecycle, Row, Trait, WizardInstall


@pytest.mark.lab_row(needs=[Capability.SNAPSHOT, Trait.WIZARD])
def test_wizard(row: Row, lifecycle: Lifecycle) -> None:
    """The wizard's default answers equal a silent install, and cancelling it leaves nothing."""
    silent = lifecycle.reference()
    answered = WizardInstall(lifecycle, "wizard")
    if answered.installation.root and answered.installation.scope != silent.scope:
        # A scope page may have a default of its own.
        answered = WizardInstall(lifecycle, f"wizard-{silent.scope}", silent.scope)
    answered.equals(silent)
    answered.cancel()

"""The wizard's way to an install for all users: the shield, the prompt and the hand-over."""

import pytest

from tigersetup_lab import Conditions, Lifecycle, Row, case
from tigersetup_lab.checks.tigersetup import no_installation
from tigersetup_lab.evidence.wizard import AnswerPages, EndWizard
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.installers.tigersetup.wizard import ALL_USERS, ME_ONLY, NEXT
from tigersetup_lab.installers.wizards import start_wizard
from tigersetup_lab.suite.elevation import elevation_checks
from tigersetup_lab.suite.elevation.probes import Elevate, LookAtNext
from tigersetup_lab.suite.elevation.steps import (
    ALREADY_ELEVATED,
    CONSENT,
    CREDENTIALS,
    FOR_ME,
    NEEDS,
    Completion,
    Route,
    add_in_stages,
    need_tokens,
)

pytestmark = pytest.mark.lab_row(needs=NEEDS)


def test_shield_refuse(row: Row, package: TigerSetup) -> None:
    """The shield follows the choice; a refused prompt leaves a usable wizard and no install."""
    need_tokens(row, package)
    start, inspect = start_wizard(package, language="en-US"), package.inspect("machine")
    plain = LookAtNext(name="me-only", choose=ME_ONLY)
    chosen = LookAtNext(name="all-users", choose=ALL_USERS)
    hovered = LookAtNext(name="hovered", hover=True)
    undone = LookAtNext(name="me-only-again", choose=ME_ONLY)
    again, refuse = LookAtNext(name="all-users-again", choose=ALL_USERS), Elevate(approve=False)
    seen = row.job(
        "elevation",
        *(start, plain, chosen, hovered, undone, again, refuse, EndWizard(), inspect),
        conditions=Conditions(language="en-US", scale_percent=100, signed_in="standard"),
    )

    stages = [
        [elevation_checks.shows("scope.page", seen[start], ME_ONLY, ALL_USERS)],
        [
            elevation_checks.shield("shield.appears", seen[plain], seen[chosen], wanted=True),
            elevation_checks.shield("shield.persists", seen[plain], seen[hovered], wanted=True),
            elevation_checks.shield("shield.cleared", seen[plain], seen[undone], wanted=False),
            elevation_checks.prompted("elevation.requested", seen[refuse]),
        ],
        [
            elevation_checks.responsive_under_prompt("elevation.responsive", seen[refuse]),
            elevation_checks.answered("elevation.refused", seen[refuse]),
        ],
        [
            elevation_checks.refusal_explained("refusal.dialog", seen[refuse]),
            elevation_checks.usable("refusal.usable", seen[refuse], ALL_USERS, NEXT),
            no_installation("refusal.no_install", seen[inspect]),
        ],
    ]
    add_in_stages(row, stages, "elevation")


@pytest.mark.parametrize(
    "route",
    [
        case("complete-uac", CREDENTIALS),
        case("complete-uac-admin", CONSENT),
        case("complete-elevated", ALREADY_ELEVATED),
        case("complete-user", FOR_ME),
    ],
)
def test_complete(package: TigerSetup, lifecycle: Lifecycle, route: Route) -> None:
    """One wizard goes from its first page to a verified install, with a prompt only where due."""
    Completion(lifecycle, package, route).job("elevation", AnswerPages(decline_offers=True))

"""On the stand-in, each row holds, costs one job and gives every code of the catalogue."""

import pytest
from feature_catalogue import EXPLICIT_REGISTRY, FEATURES, NOT_ON_WINE, SELF_INSTALLER

pytestmark = pytest.mark.wine
FAMILIES = {
    "features": FEATURES,
    "explicit_registry": EXPLICIT_REGISTRY,
    "self_installer": SELF_INSTALLER,
}


@pytest.mark.parametrize(
    ("family", "row"), [(family, row) for family, rows in FAMILIES.items() for row in rows]
)
def test_a_row_gives_the_catalogues_codes(family_run, family, row):
    record = family_run(family).record(row)
    assert FAMILIES[family][row] - {check["code"] for check in record["checks"]} == set()
    assert record["jobs"] == 1


@pytest.mark.parametrize(
    ("family", "statuses"),
    [
        ("features", dict.fromkeys(FEATURES, "WARN")),
        ("explicit_registry", {"explicit-registry": "PASS"}),
        (
            "self_installer",
            {"self-user": "PASS", "self-machine": "PASS", "self-upgrade": "WARN"}
            | dict.fromkeys(NOT_ON_WINE, "SKIP"),
        ),
    ],
)
def test_a_family_warns_only_of_what_wine_cannot_prove(family_run, family, statuses):
    outcome = family_run(family)
    assert (outcome.exit_code, outcome.statuses) == (0, statuses)
    for row in statuses:
        doubts = outcome.codes(row, "WARN") - {"lab.simulated"}
        # Wine 8 reads App Paths from HKLM alone.
        assert all(row == "standard-user" and "apppaths.resolves" in code for code in doubts)


def test_the_lifecycle_sees_each_resource_both_selected_and_not(family_run):
    codes = family_run("features").codes("lifecycle-user", "PASS")
    assert codes >= {
        "change-rest.protocol.absent",
        "change-rest.contextmenu.absent",
        "change-rest.environment.restored",
        "everything.association.command",
        "failed-upgrade.files",
    }

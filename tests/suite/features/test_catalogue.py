"""On the stand-in, each row holds, costs one job and gives every code of the catalogue."""

import pytest
from feature_catalogue import EXPLICIT_REGISTRY, FEATURES, NOT_ON_WINE, SELF_INSTALLER
from standin import BUILDER, build
from support import run_rows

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
        # The help's source is unknown where the project is not a Git checkout.
        doubts = outcome.codes(row, "WARN") - {"lab.simulated", "self.upgrade.help.source"}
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


@pytest.mark.slow
def test_another_product_needs_no_code(tmp_path):
    """Other names throughout, other defaults, one action, and no lab-matrix.json."""
    (manifest := tmp_path / "manifest.toml").write_text(OTHER_PRODUCT)
    old, new = (build(tmp_path, None, v, manifest=manifest) for v in ("2.0.0", "3.0.0"))
    installers = f"--lab-installer={new}", f"--lab-previous={old}", f"--lab-builder={BUILDER}"

    outcome = run_rows(tmp_path, "rows/features", "--lab-rows=lifecycle-user,machine", *installers)

    assert outcome.statuses == {"lifecycle-user": "WARN", "machine": "WARN"}
    assert "change.component.fonts" in outcome.codes("lifecycle-user", "PASS")
    assert len(outcome.record("lifecycle-user")["untested"]) == 2


OTHER_PRODUCT = r"""
package = { id = "Example.Quill", name = "Quill Writer", publisher = "Example" }
files = [{ path = "quill.exe", changes = true }, { path = "fonts/a.ttf", when = "fonts" }]
options = [{ name = "fonts" }, { name = "sync" }, { name = "new", versions = ["3.0.0"] }]
environment_variables = [{ name = "QUILL", value = "%VERSION%", when = "sync" }]
file_associations = [{ extensions = [".a", ".b"], prog_id = "Quill.1", executable = "quill.exe" }]
url_protocols = [{ scheme = "quill", executable = "quill.exe", arguments = '--url "%1"' }]
firewall_rules = [{ name = "Quill", program = "quill.exe", direction = "out", when = "sync" }]

[[actions]]
name = "bye"
phase = "post-uninstall"
packaged = { file = "a.exe", program = "action" }

[[dependencies]]
id = "Example.Ink"
display_name = "Ink"
detect = { kind = "directory-version", path = '%ProgramData%\Ink' }
embedded = { file = "Ink.exe", program = "action" }
arguments = ["--write", '%ProgramData%\Ink\1.0\ink.txt', "ink"]
"""

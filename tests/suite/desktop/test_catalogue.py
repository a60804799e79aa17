"""The rows that use the desktop keep the ids and check codes of TigerSetup's own."""

import pytest
from PIL import Image
from support import run_rows

pytestmark = pytest.mark.wine


def under(prefix, codes):
    return {f"{prefix}.{code}" for code in codes.split()}


def direct(step, scope):
    return under(f"{step}.{scope}", "finish noprompt responsive installed verify")


def handed_over(step):
    return under(
        f"{step}.uac",
        "parent_unelevated shield prompted responsive approved child child_window parent_aside "
        "finish child_responsive parent_exit handback installed verify",
    )


CAPTURE = under(
    "capture",
    "desktop.precondition session.scale session.theme screenshots.copied env.language "
    "LabSample-1.1.0-Setup.pages LabSample-1.1.0-Setup.unobstructed",
)
LAUNCHED = under(
    "launch.launch", "offered log started unelevated user arguments directory parent foreground"
)
LAUNCHED_BY_CHILD = LAUNCHED | handed_over("launch") | {"launch.uac.launch_outcome"}
SCENARIO = under(
    "scenario",
    "lab.status env.language env.scale interactive-install.pages interactive-uninstall.pages",
)
ACQUIRED = under("wizard", "pages unobstructed dependency.acquired") | {"premise.dependencies"}
PREPARED = {"prepare.dependency.present", "premise.dependencies"}

# Each row's status on the samples, and its codes.
CATALOGUE = {
    "ui": {
        "en-US-100-light": ("PASS", CAPTURE),
        "en-US-100-dark": ("WARN", CAPTURE),
        "en-US-125-light": ("PASS", CAPTURE),
        "en-US-150-dark": ("WARN", CAPTURE),
        "en-US-200-dark": ("WARN", CAPTURE),
        "pl-PL-100-light": ("WARN", CAPTURE),
        "pl-PL-150-dark": ("WARN", CAPTURE),
    },
    "elevation": {
        "shield-refuse": (
            "WARN",
            under(
                "elevation",
                "scope.page shield.appears shield.persists shield.cleared elevation.requested "
                "elevation.responsive elevation.refused refusal.usable refusal.no_install",
            ),
        ),
        "complete-uac": ("WARN", handed_over("elevation")),
        "complete-uac-admin": ("WARN", handed_over("elevation")),
        "complete-elevated": ("WARN", direct("elevation", "machine")),
        "complete-user": ("WARN", direct("elevation", "user")),
    },
    "launch": {
        "launch-user": ("WARN", direct("launch", "user") | LAUNCHED),
        "launch-unchecked": (
            "WARN",
            direct("launch", "user") | under("launch.launch", "offered cleared log none"),
        ),
        "launch-uac": ("WARN", LAUNCHED_BY_CHILD),
        "launch-uac-admin": ("WARN", LAUNCHED_BY_CHILD),
        "launch-elevated": ("WARN", direct("launch", "machine") | LAUNCHED),
        "launch-no-shell": ("SKIP", set()),
    },
    "matrix": {
        "M7": ("WARN", SCENARIO | ACQUIRED | {"scenario.interactive-upgrade.pages"}),
        "M8": ("WARN", SCENARIO | PREPARED),
        "M9": ("WARN", SCENARIO),
        "M10": ("WARN", SCENARIO | ACQUIRED),
        "M14": ("PASS", SCENARIO),
        "W4": ("PASS", SCENARIO),
        "S3": ("PASS", SCENARIO),
        "S6": (
            "WARN",
            ACQUIRED
            | PREPARED
            | under(
                "read",
                "transaction.closed verify.ok installation.version registration.present "
                "dependency.webview2",
            ),
        ),
    },
}


@pytest.mark.parametrize("family", CATALOGUE)
def test_each_row_holds_with_its_codes(family_run, family):
    outcome = family_run(family)
    assert family == "matrix" or outcome.statuses.keys() == CATALOGUE[family].keys()
    for row, (status, codes) in CATALOGUE[family].items():
        assert (row, outcome.statuses[row]) == (row, status)
        assert (row, codes - outcome.codes(row, "PASS")) == (row, set())


def test_the_26_rows_take_at_most_30_jobs(family_run):
    jobs = [family_run(f).record(row)["jobs"] for f, rows in CATALOGUE.items() for row in rows]
    assert len(jobs) == 26
    assert sum(jobs) <= 30


@pytest.mark.parametrize(
    ("row", "prompt"), [("complete-uac", "credentials"), ("complete-uac-admin", "consent")]
)
def test_a_simulated_prompt_is_only_a_rehearsal(family_run, row, prompt):
    outcome = family_run("elevation")
    (warning,) = outcome.checks(row, "WARN")
    assert (warning["code"], warning["subject"]) == ("lab.simulated", "UAC")
    (elevation,) = (
        a for a in outcome.record(row)["evidence"]["elevation"] if "elevate" in a["kind"]
    )
    assert elevation["value"]["answer"]["method"] == prompt


def test_captures_are_painted_and_grow_with_the_scale(family_run):
    folder, heights = family_run("ui").folder, {}
    for row in ("en-US-100-light", "en-US-125-light", "en-US-150-dark", "en-US-200-dark"):
        pictures = [Image.open(file) for file in sorted(folder.glob(f"lab/{row}/*/*-page-*.png"))]
        assert len({picture.tobytes() for picture in pictures}) == len(pictures) >= 4
        for picture in pictures:
            pixels = picture.convert("L").histogram()
            assert 0 < sum(pixels[:64]) < sum(pixels) / 2
        heights[int(row.split("-")[2])] = pictures[0].height
    for scale, height in heights.items():
        assert height / heights[100] == pytest.approx(scale / 100, rel=0.15)


@pytest.mark.slow
def test_a_package_with_runtimes_has_its_wizard_acquire_them(tmp_path):
    outcome = run_rows(
        tmp_path, "rows/matrix", "--lab-package=standin-viewer", "--lab-rows=M9,M14,W4,S3"
    )
    assert set(outcome.statuses.values()) == {"WARN"}
    for row, count in {"M9": 0, "M14": 0, "W4": 1, "S3": 2}.items():
        passed = [check["code"] for check in outcome.checks(row, "PASS")]
        assert passed.count("wizard.dependency.acquired") == count
        assert set(passed) >= SCENARIO

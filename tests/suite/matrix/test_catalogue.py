"""The silent matrix rows and the recovery rows keep the ids and check codes of TigerSetup's own.

A step that shares its job with another keeps its checks, but has no ``lab.status`` of its own.
"""

import pytest
from support import run_rows

pytestmark = pytest.mark.wine


def under(prefix, codes):
    return {f"{prefix}.{code}" for code in codes.split()}


def command(prefix, *names):
    return {f"{prefix}.{name}.{part}" for name in names for part in ("exit", "code")}


def present(prefix):
    return under(prefix, "transaction.closed verify.ok installation.version registration.present")


def engine(prefix, installed=True):
    state = "verify.ok installation.version" if installed else "installation.absent verify.absent"
    return under(prefix, f"inspect.exit transaction.closed {state}")


def cycle(tag):
    prefix = f"cycle-{tag}"
    removal = command(prefix, f"uninstall-{tag}") | {f"{prefix}.root.removed"}
    migration = command(prefix, f"migrate-{tag}") | under(
        f"{prefix}.legacy", "install tree root_gone"
    )
    return removal if tag == "machine-0" else removal | migration


PREMISE = {"premise.dependencies"}
PREPARED = PREMISE | {"prepare.dependency.present"}
SCENARIO = {"scenario.lab.status"}
LIFECYCLE = SCENARIO | PREPARED | {"prepare.lab.status"}
KEPT = SCENARIO | PREMISE | under("after", "lab.status dependency.preserved")
OFFLINE = (
    PREMISE
    | command("offline", "install")
    | under("offline", "lab.status root.absent state.absent registration.absent")
)
CUT = (
    PREPARED
    | {"prepare.lab.status", "recovery.lab.status"}
    | present("read")
    | under("read", "lab.status fault.target log.recovery")
)
TAGS = ["machine-0", *(f"{scope}-{n}" for scope in ("user", "machine") for n in (1, 2, 3))]

# Each row's baseline, lab jobs and codes, with a package that declares both runtimes.
MATRIX = {
    "M1": ("Win11", 2, KEPT),
    "M2": ("Win11", 2, LIFECYCLE),
    "M3": ("Win11", 2, LIFECYCLE),
    "M4": ("Win11", 1, OFFLINE),
    "M5a": ("Win11", 3, CUT),
    "M5b": ("Win11", 3, CUT | command("previous", "install")),
    "M5c": ("Win11", 3, CUT | command("previous", "install")),
    "M11": (
        "Win11",
        1,
        PREMISE
        | command("faults", "dependency-fail", "product-fail")
        | under("faults.dependency", "nothing_installed acquired preserved")
        | under("faults", "lab.status product.rolled_back transaction.closed verify.absent")
        | under("faults", "registration.absent root.absent"),
    ),
    "M12": (
        "Win11",
        1,
        PREPARED
        | command("modified", "install")
        | under("modified", "lab.status uninstall.exit reported preserved settings others_gone")
        | under("modified", "verify.absent registration.absent"),
    ),
    "M15": (
        "Win11",
        1,
        PREPARED.union(
            under("path", "lab.status install.exit reinstall.exit uninstall.exit"),
            *(under(f"path.{n}", "own lookalike empty_segment seeded kind") for n in (1, 2, 3)),
        ),
    ),
    "M16": (
        "Win11",
        1,
        PREPARED.union(
            command("migrate", "migrate"),
            present("migrate"),
            under("migrate", "lab.status settings path.single"),
            under("migrate.legacy", "install uninstalled registration_gone tree root_gone"),
            *map(cycle, TAGS),
        ),
    ),
    "W1": ("Win10", 2, KEPT),
    "W2": ("Win10", 2, LIFECYCLE),
    "W3": ("Win10", 1, OFFLINE),
    "W5": ("Win10", 2, LIFECYCLE),
    "S1": ("Server2019", 2, KEPT),
    "S2": ("Server2019", 1, OFFLINE),
    "S4": ("Server2019", 2, OFFLINE | PREPARED | {"prepare.lab.status"}),
    "S5": ("Server2019", 3, LIFECYCLE | KEPT),
}
# With no package named, these take the NSIS sample, which declares no runtime.
ANY_INSTALLER = {
    **dict.fromkeys(["M1", "M3", "W1", "W5", "S1"], "PASS"),
    **dict.fromkeys(["M2", "M5a", "W2"], "WARN"),
}
BEYOND_WINE = {"M6": "the Restart Manager", "M13": "WinGet", "M17": "ACLs"}

RECOVERED = engine("read") | under("read.log", "recovery_started recovery_completed")
BY_THE_LAB = {"recovery.lab.status", "read.lab.status", "read.fault.reached"}
OLD_INSTALLED = engine("prepare") | {"prepare.install"}
UPGRADE = BY_THE_LAB | OLD_INSTALLED | {"prepare.lab.status"}
DAMAGED = BY_THE_LAB | RECOVERED | {"read.damage.observed"}

RECOVERY = {
    "install-process-kill": (
        1,
        RECOVERED
        | {"recovery.lab.status"}
        | under("read", "log.operation_reapplied fault.reached"),
    ),
    "install-poweroff-unflushed": (2, DAMAGED | {"read.log.operation_reapplied"}),
    "install-poweroff-skipflush": (2, DAMAGED),
    "install-poweroff-skipflush-small": (2, DAMAGED),
    "install-reboot-before-commit": (
        2,
        BY_THE_LAB | RECOVERED | {"read.log.transaction_committed"},
    ),
    "uninstall": (
        1,
        OLD_INSTALLED
        | engine("uninstall", installed=False)
        | under("uninstall", "lab.status first second root.absent"),
    ),
    "upgrade-poweroff-prepared": (3, UPGRADE | RECOVERED),
    "upgrade-poweroff-renamed": (3, UPGRADE | RECOVERED),
    "upgrade-poweroff-before-commit": (3, UPGRADE | RECOVERED),
    "upgrade-poweroff-after-commit": (
        3,
        UPGRADE | engine("read") | under("read.log", "staging_swept already_installed"),
    ),
    "upgrade-rollback-by-old-uninstaller": (
        1,
        OLD_INSTALLED
        | engine("read", installed=False)
        | {"recovery.lab.status", "read.root.absent"}
        | under("read.log", "recovery_started transaction_rolled_back recovery_completed"),
    ),
}


def assert_follows(run, row, baseline, jobs, codes, unproved=()):
    record = run.record(row)
    assert record["status"] in ("PASS", "WARN"), run.checks(row)
    assert run.codes(row, "WARN") <= {"lab.simulated", *unproved}
    assert codes - {check["code"] for check in record["checks"]} == set()
    assert (record["baseline"], record["jobs"]) == (f"TigerWinLab-{baseline}-Clean", jobs)


@pytest.mark.parametrize("row", [row for row in MATRIX if row not in ANY_INSTALLER])
def test_matrix_row(family_run, row):
    assert_follows(family_run("matrix"), row, *MATRIX[row])


@pytest.mark.parametrize(
    "rows",
    [
        ["M1", "M3", "M5a"],
        pytest.param(["M2", "W1", "W2", "W5", "S1"], marks=pytest.mark.slow),
    ],
    ids=",".join,
)
def test_rows_for_any_installer_on_the_stand_in(tmp_path, rows):
    named = ("--lab-package=standin-viewer", f"--lab-rows={','.join(rows)}")

    run = run_rows(tmp_path, "rows/matrix", *named)

    for row in rows:
        assert_follows(run, row, *MATRIX[row])


@pytest.mark.parametrize(("row", "status"), ANY_INSTALLER.items())
def test_rows_for_any_installer_on_nsis(family_run, row, status):
    run = family_run("matrix")

    assert run.record(row)["package"]["installer"]["technology"] == "NSIS"
    assert run.statuses[row] == status
    assert run.codes(row, "WARN") <= {"lab.simulated"}


@pytest.mark.parametrize(
    "rows", [["M3", "M5a"], pytest.param(["M1", "W1", "W5", "S1"], marks=pytest.mark.slow)]
)
def test_rows_for_any_installer_on_msi(tmp_path, rows):
    run = run_rows(
        tmp_path, "rows/matrix", "--lab-package=sample-msi", "--lab-rows", ",".join(rows)
    )

    assert run.statuses == {row: ANY_INSTALLER[row] for row in rows}


@pytest.mark.slow
def test_what_actions_and_embedded_dependencies_leave_is_no_leftover(tmp_path):
    run = run_rows(tmp_path, "rows/matrix", "--lab-package=standin-app", "--lab-rows=M1")

    assert run.statuses == {"M1": "PASS"}


@pytest.mark.parametrize(("row", "lacked"), BEYOND_WINE.items())
def test_rows_beyond_wine_say_why(family_run, row, lacked):
    skip = family_run("matrix").record(row)["skip"]

    assert skip == {"reason": f"the lab lacks {lacked}", "lacking": "lab", "unjudged": False}


def test_recovery_has_these_rows(family_run):
    assert family_run("recovery").statuses.keys() == RECOVERY.keys()


@pytest.mark.parametrize("row", RECOVERY)
def test_recovery_row(family_run, row):
    """Wine's power cut tears no file, so the rows about torn files must not claim to pass."""
    run, torn = family_run("recovery"), {"read.damage.observed"} if "skipflush" in row else set()

    assert_follows(run, row, "Win11", *RECOVERY[row], unproved=torn)
    assert torn <= run.codes(row, "WARN")

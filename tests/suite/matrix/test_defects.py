"""Defects planted in the stand-in turn the right rows red, with the right codes."""

import pytest
from standin import planted
from support import ROOT, run_rows

pytestmark = pytest.mark.wine

NOT_RECOVERED = "read.transaction.closed read.verify.ok read.installation.version"


def defects(names, family, *, slow=False, **failing):
    """`failing` gives each row's failing codes; ``_`` in a row's id stands for ``-``."""
    rows = {row.replace("_", "-"): set(codes.split()) for row, codes in failing.items()}
    return pytest.param(names.split(), family, rows, id=names, marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize(
    ("names", "family", "failing"),
    [
        defects(
            "ignore-dependencies",
            "matrix",
            M4="offline.install.exit offline.install.code offline.dependency.named "
            "offline.root.absent offline.state.absent offline.registration.absent",
            M15="",
        ),
        defects(
            "ignore-dependencies",
            "matrix",
            M1="after.dependency.preserved",
            S5="after.dependency.preserved",
            slow=True,
        ),
        defects(
            "duplicate-path delete-modified skip-rollback",
            "matrix",
            M11="faults.root.absent",
            M12="modified.preserved modified.reported",
            M15="path.1.own path.1.empty_segment path.1.unchanged "
            "path.2.own path.2.empty_segment path.2.unchanged",
            M4="",
        ),
        defects(
            "skip-legacy duplicate-path",
            "matrix",
            M16="migrate.legacy.uninstalled migrate.path.single cycle-machine-0.root.removed "
            "cycle-user-1.root.removed cycle-machine-1.root.removed "
            + " ".join(
                f"{step}.legacy.{code}"
                for step in ("migrate", "cycle-user-1", "cycle-machine-1")
                for code in ("registration_gone", "tree", "root_gone")
            ),
            slow=True,
        ),
        defects(
            "skip-recovery leave-shortcut",
            "matrix",
            M2="scenario.uninstall.leftover.shortcut",
            M5c=f"{NOT_RECOVERED} read.log.recovery",
            slow=True,
        ),
        defects("lie-in-verify skip-file", "matrix", M5a="read.files.shipped"),
        defects(
            "skip-recovery leave-state",
            "recovery",
            install_process_kill=f"{NOT_RECOVERED} read.registration.present read.files.shipped "
            "read.log.recovery_started read.log.recovery_completed read.log.operation_reapplied",
            uninstall="uninstall.state.absent",
        ),
        defects(
            "skip-recovery",
            "recovery",
            upgrade_poweroff_renamed=f"{NOT_RECOVERED} read.files.shipped "
            "read.log.recovery_started read.log.recovery_completed",
            uninstall="",
            slow=True,
        ),
        defects(
            "skip-rollback",
            "recovery",
            upgrade_rollback_by_old_uninstaller="recovery.rerun.exit read.installation.absent "
            "read.verify.absent read.root.absent",
            install_process_kill="",
            slow=True,
        ),
        defects(
            "lie-in-verify skip-file",
            "recovery",
            install_process_kill="read.files.shipped",
            uninstall="uninstall.verify.absent",
            slow=True,
        ),
    ],
)
def test_planted_defects(tmp_path, names, family, failing):
    package = planted(tmp_path, "viewer" if family == "matrix" else "app", *names)

    run = run_rows(
        tmp_path, f"rows/{family}", *package, f"--lab-rows={','.join(failing)}", "--lab-repeat=1"
    )

    assert {row: run.codes(row) for row in run.statuses} == failing
    assert {row for row, status in run.statuses.items() if status in ("PASS", "WARN")} == {
        row for row, codes in failing.items() if not codes
    }
    assert run.exit_code == 1


def test_a_runtime_that_does_not_arrive_ends_the_row_as_the_labs_fault(tmp_path):
    matrix = tmp_path / "lab-matrix.json"
    stated = (ROOT / "packages/standin-viewer/lab-matrix.json").read_text()
    matrix.write_text(stated.replace('"10.*"', '"11.*"'))
    named = ("--lab-package=standin-viewer", f"--lab-matrix={matrix}", "--lab-rows=M5c")

    run = run_rows(tmp_path, "rows/matrix", *named)

    assert [(c["code"], c["about"]) for c in run.checks("M5c")] == [
        ("prepare.dependency.present", "lab")
    ]
    assert run.record("M5c")["jobs"] == 1


def test_a_baseline_that_gained_a_runtime_fails_the_premise(tmp_path):
    rows = tmp_path / "test_serviced.py"
    rows.write_text(
        "from tigersetup_lab.suite.common.runtimes import Premise, Runtimes\n"
        "def test_serviced(lifecycle):\n"
        "    Runtimes(lifecycle, Premise.NEITHER).job('look')\n"
    )

    run = run_rows(tmp_path, rows, "--lab-package=standin-viewer")

    (check,) = run.checks("serviced")
    assert check["code"] == "premise.dependencies"
    assert check["found"] == "dotnet-desktop absent and webview2 present"

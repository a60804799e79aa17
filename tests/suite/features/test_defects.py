"""Defects planted in the stand-in turn the right rows red, with the right codes and no others."""

import pytest
from feature_catalogue import under
from standin import planted
from support import run_rows

pytestmark = pytest.mark.wine
PRODUCTS = {"features": "app", "explicit_registry": "explicit-registry", "self_installer": "self"}


def failing_codes(folder, family, row, defects, *arguments):
    installers = planted(folder, PRODUCTS[family], *defects.split())
    outcome = run_rows(folder, f"rows/{family}", f"--lab-rows={row}", *installers, *arguments)
    assert (outcome.exit_code, outcome.statuses) == (1, {row: "FAIL"})
    return outcome.codes(row)


def test_whatever_an_uninstall_leaves_is_named(tmp_path):
    kinds = ("key", "path", "shortcut", "firewall-rule", "registration", "state", "file")
    defects = " ".join([*(f"leave-{kind}" for kind in kinds), "no-restore"])
    codes = failing_codes(tmp_path, "features", "machine", defects)
    assert all(code.startswith("uninstall.") for code in codes)
    assert codes >= under(
        "uninstall",
        "root.removed state.removed environment.final removed.path removed.firewall "
        "removed.registration removed.shortcut.TigerSetupTestApp.Agent.lnk "
        "removed.hklm.software.classes.tigertest.openwithprogids "
        "removed.hklm.software.it.tiger.tigersetuptestapp.capabilities",
    )


@pytest.mark.slow
def test_a_rollback_that_undoes_nothing_and_a_verify_that_lies(tmp_path):
    codes = failing_codes(tmp_path, "features", "lifecycle-user", "skip-rollback lie-in-verify")
    assert not any(code.startswith(("install.", "change.")) for code in codes)
    assert codes >= (
        under("failed-upgrade", "files registration.present association.command firewall.rule")
        | under("failed-change", "component.extras path.mode shortcut.startup firewall.absent")
        | under("failed-action", "component.extras finding.action_not_reverted")
        | under("repair", "verify.damaged verify.shortcut_missing verify.firewall_rule_missing")
    )


@pytest.mark.slow
def test_options_that_are_forgotten(tmp_path):
    codes = failing_codes(tmp_path, "features", "lifecycle-user", "forget-options")
    assert not any(code.startswith("install.") for code in codes)
    assert codes >= (
        under("upgrade", "option.preflight actions.run actions.marker.preflight.txt")
        | under("commit-change", "option.send-to shortcut.sendto association.absent")
    )


@pytest.mark.slow
def test_actions_and_a_prerequisite_that_never_run(tmp_path):
    actions = "actions.run actions.operation actions.record"
    assert failing_codes(tmp_path, "features", "win10", "skip-actions ignore-dependencies") == (
        under("install", f"{actions} actions.cache prereq.present dependency.installed")
        | under("install.log", "dependency_extracted dependency_installed dependency_verified")
        | under("upgrade", f"{actions} actions.cache prereq.present log.dependency_detected")
        | under("uninstall", f"{actions} prereq.kept actions.order.pre actions.order.post")
        | under("uninstall.actions.marker", "pre.uninstall.txt post.uninstall.txt")
    )


@pytest.mark.parametrize(
    ("family", "row", "defects", "codes"),
    [
        (
            "features",
            "standard-user",
            "skip-file lie-in-verify",
            {"install.files", "upgrade.files", "uninstall.verify.absent"},
        ),
        (
            "explicit_registry",
            "explicit-registry",
            "no-restore leave-key lie-in-verify",
            under("explicit", "reconcile.verify.modified uninstall.value uninstall.key"),
        ),
        (
            "self_installer",
            "self-machine",
            "leave-path leave-shortcut leave-registration leave-file",
            under("self.uninstall", "path.absent startmenu.absent registration.absent root.absent"),
        ),
        (
            "self_installer",
            "self-user",
            "skip-file lie-in-verify",
            under("self.install", "file root.exact"),
        ),
        pytest.param(
            "self_installer",
            "self-user",
            "loader-residue",
            under("self", "install.loader.clean uninstall.residue"),
            marks=pytest.mark.slow,
        ),
    ],
    ids=lambda value: value.replace(" ", "+") if isinstance(value, str) else "",
)
def test_exactly_these_checks_fail(tmp_path, family, row, defects, codes):
    assert failing_codes(tmp_path, family, row, defects) == codes


def test_an_upgrade_that_forgets_the_path_choice_and_help_of_no_such_commit(tmp_path):
    defects, commit = "forget-options leave-state", "--lab-source-commit=no-such-commit"
    assert failing_codes(tmp_path, "self_installer", "self-upgrade", defects, commit) == under(
        "self", "upgrade.path.off again.path.off uninstall.absent upgrade.help.source"
    )

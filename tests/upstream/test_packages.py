"""Where a package's ``lab-matrix.json`` is found, and what its specifications send."""

import json
import shutil

import pytest
from loading import packages
from standin import BUILDER
from support import ROOT

from tigersetup_lab.labs.scenarios.specifications import Interruption
from tigersetup_lab.suite.common.scenarios import Footprint, installer_scenario, recovery_scenario


@pytest.fixture(scope="module")
def viewer():
    return packages(package="standin-viewer").named


def test_upstream_the_matrix_of_the_package_is_found_by_its_name(viewer, tmp_path, monkeypatch):
    for name in ("Another", "TigerMarkView"):
        (tmp_path / "packages" / name).mkdir(parents=True)
        file = shutil.copy(viewer.matrix.source, tmp_path / "packages" / name)
    renamed = shutil.copy(viewer.installer.path, tmp_path / "candidate.exe")
    monkeypatch.chdir(tmp_path)

    found = packages(installer=renamed, builder=BUILDER).named

    assert found.matrix.source == file
    assert found.matrix.expected.smoke == viewer.matrix.expected.smoke != []


def test_upstream_a_row_says_what_it_left_out_without_the_matrix_of_the_package(double, viewer):
    double.scenario("Installer", [{"name": "Installs", "status": "PASS"}])
    double.answer("runtimes.detect", lambda asked: {"name": asked["name"], "versions": ["10.0"]})
    named = (f"--lab-installer={viewer.installer.path}", f"--lab-builder={BUILDER}")

    outcome = double.run_rows("rows/matrix", "--lab-rows=M1", *named)

    assert "smoke commands, since no lab-matrix.json was found" in outcome.record("M1")["untested"]


def test_upstream_checkpoint_rows_without_the_builder_ask_for_it(double, viewer):
    named = f"--lab-installer={viewer.installer.path}"

    outcome = double.run_rows("rows/matrix", "-m", "checkpoint", named)

    reasons = [outcome.record(row)["skip"]["reason"] for row in ("M1", "M2", "M5a", "W1")]
    assert all("--lab-builder" in reason and "layouts" not in reason for reason in reasons)
    assert outcome.exit_code == 1


def test_upstream_the_test_application_has_a_shipped_matrix_for_its_actions(tmp_path, monkeypatch):
    installer = packages(package="standin-app").named.installer.path
    monkeypatch.chdir(tmp_path)

    package = packages(installer=installer, builder=BUILDER).named

    assert package.matrix.source == str(ROOT / "packages/TigerSetupTestApp/lab-matrix.json")
    effects = package.matrix.actions
    declared = {action.name for action in package.contents.actions}
    assert {*effects.markers, effects.cache.built_by} == declared


@pytest.fixture
def sent(viewer):
    installed = Footprint("machine", viewer.layout("machine"), "Key", [], 1, [])
    cut = Interruption(method="powerOff", process_names=["Setup"])
    return (
        installer_scenario("M1", viewer, installed).document(),
        recovery_scenario("M5a", viewer, installed, cut).document(),
    )


def test_upstream_placeholders_are_sent_as_windows_spells_them(viewer, sent):
    assert viewer.site("machine").root == r"%PROGRAMFILES%\TigerMarkView"
    assert {each["product"]["installRoot"] for each in sent} == {r"%ProgramFiles%\TigerMarkView"}
    assert "%PROGRAM" not in json.dumps(sent)


def test_upstream_a_request_to_restart_is_no_success_in_a_scenario(sent):
    assert sent[0]["installer"]["install"]["successExitCodes"] == [0]
    assert sent[1]["recovery"]["successExitCodes"] == [0]


def test_upstream_recovery_records_the_state_directory(sent):
    assert sent[1]["state"]["paths"] == [r"%ProgramData%\TigerSetup\ItTiger.TigerMarkView"]

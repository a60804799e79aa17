"""What ``tigersetup-lab check`` prints."""

import re

import pytest
from saved_runs import failed, record, warned
from small_installers import nsis
from support import check

from tigersetup_lab.cli import main
from tigersetup_lab.results import summary
from tigersetup_lab.results.findings import numbered


def test_the_help_lists_its_own_rows_and_options(tmp_path):
    shown = check(tmp_path, "--help").output
    assert {"clean", "upgrade", "wizard", "--lab-previous", "-n"} <= set(shown.split())
    assert not re.search(r"M5b|--lab-(legacy|manifests|package|installer)|test_", shown)


def test_the_version_is_its_own(capsys):
    assert main(["check", "App.exe", "--version"]) == 0
    assert capsys.readouterr().out.startswith("tigersetup-lab ")


@pytest.mark.parametrize(
    ("word", "exit_code", "said"),
    [
        ("--previous=a", 4, "check has no option --previous=a. Did you mean --lab-previous?"),
        ("-knothing", 5, "No row was selected."),
    ],
)
def test_it_answers_a_mistake_itself(tmp_path, word, exit_code, said):
    outcome = check(tmp_path, nsis(tmp_path), word)
    assert (outcome.exit_code, said in outcome.output) == (exit_code, True)
    assert "pytest" not in outcome.output.replace(str(tmp_path), "")


@pytest.mark.wine
@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_it_shows_the_product_the_rows_and_the_findings_alone(tmp_path, workers):
    installer = nsis(tmp_path, uninstall='Delete "$DOCUMENTS\\*"', context="current", per_user=True)
    outcome = check(tmp_path, installer, "--lab-rows=clean,upgrade", workers)
    shown = outcome.output.replace(str(tmp_path), "")
    assert outcome.exit_code == 1
    assert re.search(r"^package: .*App-2.0.exe.*\nconfiguration: .*\nlab: Wine", shown, re.M)
    assert re.search(r"^  clean +(install > .* > )?FAIL$", shown, re.M)
    assert re.search(r"^  upgrade +SKIP$", shown, re.M)
    assert "\n1. Error: Data that is not the product's is deleted\n" in shown
    assert "\nNot passed, with " in shown
    assert not re.search(r"pytest|\.py\b|\d%\]|===|workers|\n\n\n", shown)


def test_errors_come_first_and_the_labs_failure_is_not_the_installers():
    unseen = failed("leftover.path").model_copy(update={"about": "lab"})
    checks = warned("leftover.key", "a"), unseen, failed("mine"), failed("damage.lost", "b")
    assert [finding.heading for finding in numbered([record("clean", *checks)])] == [
        "1. Error: Data that is not the product's is deleted",
        "2. Error: The check mine does not hold",
        "3. Error: The lab could not collect evidence",
        "4. Warning: The uninstaller leaves a registry key",
    ]


def test_a_blocked_row_is_not_said_to_have_met_the_fault():
    dialog = failed("dialog", "Go on?")
    records = [record("clean", dialog), record("killed", dialog, blocked_by="clean")]
    [finding] = numbered(records)
    assert finding.rows == ["clean"]
    assert [*summary.notes(records)] == ["Blocked by clean, until its error is fixed: killed"]
    assert summary.tally(records).startswith("1 FAIL, 1 BLOCKED on ")


def test_thousands_of_causes_fit_a_few_findings_and_none_is_dropped():
    checks = [failed("leftover.file", rf"C:\{number}\a.txt") for number in range(2000)]
    found = numbered([record("clean", *checks)])
    assert (len(found), sum(len(finding.met) for finding in found)) == (11, 2000)

"""Finding the lab, and the commands ``sessions`` and ``doctor``."""

import pytest

from tigersetup_lab import WIN11
from tigersetup_lab.cli import USAGE_ERROR, main
from tigersetup_lab.errors import LabError
from tigersetup_lab.labs.tigerwinlab.lab import TigerWinLab
from tigersetup_lab.labs.tigerwinlab.resolve import VARIABLE, lab_root


def test_the_lab_is_found_through_the_first_core_key_alone(double):
    text = double.configuration.read_text(encoding="utf-8")
    others = '[later]\ncore = "C:\\\\Elsewhere"\nthis is not TOML\n'
    double.configuration.write_text(f'# core = "old"\n{text}{others}', encoding="utf-8-sig")

    assert lab_root(None) == double.root


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[labs.TigerWinLab]", "[labs.Other]", "not available on this machine.*No lab"),
        ("path =", "folder =", "configuration is broken.*exited 2.*has no path"),
        ("zażółć", "moved", "registered at .*moved, which does not exist"),
        ("/TigerWinLab double, zażółć", "", "is not TigerWinLab.*machine.toml"),
        ("TigerAiCore", "Nowhere", "There is no .*Resolve-TigerAiCoreResource.ps1"),
        ("core =", "kore =", "has no line such as core"),
    ],
)
def test_each_failure_to_resolve_has_its_own_message(double, old, new, told):
    text = double.configuration.read_text(encoding="utf-8")
    double.configuration.write_text(text.replace(old, new), encoding="utf-8")

    with pytest.raises(LabError, match=told):
        lab_root(None)


def test_a_named_root_needs_no_configuration_and_nothing_else_is_tried(double, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(double.folder / "absent.toml"))
    assert lab_root(double.root) == double.root
    with pytest.raises(LabError, match="which cannot be read"):
        lab_root(None)
    with pytest.raises(LabError, match=r"is not TigerWinLab.*--lab-root"):
        lab_root(double.folder)
    monkeypatch.delenv(VARIABLE)
    with pytest.raises(LabError, match=f"{VARIABLE} is not set"):
        lab_root(None)


def test_a_host_without_powershell_is_told_what_to_install(double, monkeypatch):
    monkeypatch.setenv("PATH", str(double.folder))

    with pytest.raises(LabError, match="no pwsh on PATH"):
        lab_root(None)


def test_sessions_lists_and_closes_only_the_one_named(double, capsys):
    for session in ("leaked", "innocent"):
        double.leases.open(session, "M5b \x1b[2J")
    double.leases.lease("leaked", WIN11, "Baseline")
    sessions = ["sessions", f"--lab-root={double.root}"]

    assert main(sessions) == 0
    listing = capsys.readouterr().out
    assert main([*sessions, "--close", "laeked"]) == USAGE_ERROR
    assert main([*sessions, "--close", "leaked"]) == 0

    assert "  innocent  " in listing
    assert "Leased  Running  leaked" in listing
    assert "\x1b" not in listing
    said = capsys.readouterr()
    assert "The open ones are: leaked, innocent" in said.err
    assert f"Closed leaked, which held {WIN11}." in said.out
    assert double.leases.open_sessions == ["innocent"]


def test_sessions_leaves_a_living_runs_session_alone(double, capsys):
    run = TigerWinLab(root=double.root)
    run.open_session("working")

    assert main(["sessions", f"--lab-root={double.root}", "--close", "working"]) == USAGE_ERROR

    assert "is using working" in capsys.readouterr().err
    assert double.leases.open_sessions == ["working"]
    run.close()


@pytest.mark.wine
@pytest.mark.slow
def test_the_doctor_checks_the_contract_in_one_job_and_names_what_differs(wine_double, capsys):
    """Wine has no standard user, and this lab's function lacks a parameter."""
    functions = wine_double.root / "Desktop.ps1"
    functions.write_text(functions.read_text().replace("$CaptureName", "$Picture", 1))

    assert main(["doctor", "--lab", "tigerwinlab"]) == 1

    said = capsys.readouterr().out
    assert "do not hold: session.interactiveUser, function.Approve-ElevationPrompt.\n" in said
    assert "found no CaptureName" in said
    assert "PASS user.log" in said
    assert "PASS dialog.elevatedUser.exit" in said
    assert len(wine_double.calls_of("Job")) == 1
    assert wine_double.leases.open_sessions == []

"""What the report tells its reader."""

import pytest
from report_page import Page
from saved_runs import SHA256, added, failed, passed, png, ran, record, save, step, warned
from support import check

from tigersetup_lab.results.record import InstallerRecord, LabRecord, PackageRecord, Skip


@pytest.mark.parametrize(
    ("name", "version", "title"),
    [
        ("PuTTY release 0.68", "0.68", "PuTTY release 0.68"),
        ("PuTTY release 0.68", "0.68.0.0", "PuTTY release 0.68"),
        ("Notes-2.0.0", "2.0", "Notes-2.0.0"),
        ("Suite 2024", "2.0", "Suite 2024 2.0"),
        ("App 1.2.3", "1.2", "App 1.2.3 1.2"),
        ("App", None, "App"),
    ],
)
def test_the_title_has_the_version_once(tmp_path, name, version, title):
    installer = InstallerRecord(file="a.exe", technology="NSIS", version=version, sha256=SHA256)
    package = PackageRecord(name=name, installer=installer)
    page = Page(save(tmp_path, record("clean", passed("x"), package=package)))
    assert f"<title>PASS: {title} on Wine 8.0, not Windows</title>" in page.source


def test_a_machine_is_named_as_it_was_measured(tmp_path):
    wine = {"os": {"caption": "Wine 8.0, not Windows, with the version number of Windows 11"}}
    rows = record("a", passed("x"), environment=wine), record("b", baseline="TigerWinLab-Win10")
    text = Page(save(tmp_path, *rows)).text
    assert "with the version number of Windows 11 a PASS" in text
    assert "Wine 8.0, not Windows (baseline Win10) b PASS" in text
    assert "Win11-Clean" not in text


@pytest.mark.parametrize("recorded", ["clean", None])
def test_rows_that_never_ran_are_blocked_and_did_not_meet_the_finding(tmp_path, recorded):
    dialog = failed("dialog", "Go on?").under("install")
    others = (record(row, dialog, blocked_by=recorded) for row in ("reinstall", "killed"))
    own = record("help", failed("help.crlf"))
    text = Page(save(tmp_path, record("clean", dialog, steps=[step("install")]), *others, own)).text
    assert "In the step install of the row clean. " in text
    assert "4 rows: 2 failed, 2 blocked" in text
    assert "because clean had failed: reinstall, killed." in text
    assert text.count("This row did not run") == 2
    assert text.count("The silent run stops at a dialog") == 3


def test_a_run_that_could_not_be_judged_says_why_first(tmp_path):
    skip = Skip(reason="the lab lacks the .NET Framework", lacking="lab", unjudged=True)
    rows = record("clean", skip=skip), record("offline", passed("x"))
    first, _, _ = Page(save(tmp_path, *rows)).text.partition("2 rows:")
    assert "This lab could not judge the installer Try another lab: the lab lacks the .NET" in first


def test_each_log_follows_its_command_and_an_absent_one_is_named(tmp_path):
    def log(name, *lines):
        value = {"path": rf"C:\logs\{name}.log", "exists": bool(lines), "lines": lines}
        return {"kind": "files.read", "value": value}

    answers = [ran(name, f"{name}.exe") for name in ("first", "second", "third")]
    answers += [log("second"), log("first", "The disk is full.")]
    steps = [step("s", "lab/first.log", document="s.json")]
    row = record("a", failed("exit").under("s"), steps=steps, evidence={"s": answers})
    page = Page(save(tmp_path, row, files={"lab/first.log": b"-"}))
    _, first, second, third = page.text.split("exit code 0")
    assert "The disk is full. the whole log" in first
    assert r"It did not write its log, C:\logs\second.log." in second
    assert "There is no log" in third
    assert "lab/first.log" in page.links


@pytest.mark.parametrize(("rule", "shown"), [("pages", 1), ("converge.missing", 0)])
def test_a_wizard_has_its_command_line_and_a_stuck_one_its_last_page(tmp_path, rule, shown):
    session = dict.fromkeys(("user", "scale_percent", "obstructions"))
    started = dict.fromkeys(("title", "engine", "elevated")) | {"control_ids": []}
    started |= {"executable": "Setup.exe", "command_line": "Setup.exe /ME", "session": session}
    answers = [{"kind": "wizard.start", "label": "wizard.start wizard", "value": started}]
    pages = [f"wizard-page-{number}.png" for number in (1, 10, 2)]
    steps = [step("wizard", *pages, document="wizard.json")]
    row = record("a", failed(rule).under("wizard"), steps=steps, evidence={"wizard": answers})
    page = Page(save(tmp_path, row, files=dict.fromkeys(pages, png("x"))))
    assert page.text.count("Setup.exe /ME") == 2
    assert page.pictures == [*[pages[1]] * shown, pages[0], pages[2], pages[1]]


def test_leftovers_are_left_behind_and_noise_is_listed_apart(tmp_path):
    left = [added(rf"C:\App\{name}") for name in ("a", "b")]
    noise = added(r"C:\windows\temp\x.tmp") | {"ignored": "Temporary files"}
    files = {"c.json": {"install": [*left, noise], "uninstall": [*left, noise]}}
    row = record("clean", warned("x"), changes="c.json", steps=[step("install"), step("uninstall")])
    text = Page(save(tmp_path, row, files=files)).text
    assert "after install: 2 added" in text
    assert "after uninstall: 2 left behind" in text
    assert r"Ignored as noise Temporary files 1 change C:\windows\temp\x.tmp" in text
    assert text.count("x.tmp") == 1


def test_what_the_lab_lacks_is_told_only_if_it_was_recorded(tmp_path):
    lab = LabRecord(name="x", description="X", lacks=["WinGet", "ACLs"], simulates=["UAC"])
    text = Page(save(tmp_path / "new", record("a", passed("x"), lab=lab))).text
    assert "Whatever depends on WinGet or ACLs." in text
    assert "A row that needs UAC is a rehearsal" in text
    assert "did not record" in Page(save(tmp_path / "old", record("a", passed("x")))).text


@pytest.mark.wine
def test_a_real_run_tells_what_it_installs_and_what_was_not_judged(tmp_path, nsis_sample):
    text = Page(check(tmp_path, nsis_sample[-1], "--lab-rows=clean").folder).text
    assert r"Lab Sample.lnk C:\Program Files\Lab Sample\sample.exe" in text
    assert r"PATH 1 C:\Program Files\Lab Sample for all users" in text
    assert "WinGet" in text.partition("This lab cannot see")[2]
    assert "Ignored as noise" in text

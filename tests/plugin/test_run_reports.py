"""What a real run writes for people and for CI, and ``--lf``."""

import re
from xml.etree import ElementTree

import pytest
from support import check, makensis

from tigersetup_lab.cli import main

pytestmark = pytest.mark.wine

ROWS = r"""
import os

def test_good(row):
    row.check("fine", True, "Holds")

def test_bad(row):
    if os.environ.get("INTERRUPT"):
        raise KeyboardInterrupt
    for number in range(60):
        row.check("many", False, "]]><b>\x1b[2J\x00\ufffe", subject=str(number))
    row.check("last.of.all", False, "Does not hold")

def test_last(row):
    row.check("fine", True, "Holds")
"""

INSTALLER = r"""
Unicode true
InstallDir "$PROGRAMFILES\App"
Section
  SetOutPath $INSTDIR
  File /oname=app.txt App.exe.nsi
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\App"
  WriteRegStr HKLM ${KEY} DisplayName App
  WriteRegStr HKLM ${KEY} UninstallString '"$INSTDIR\uninstall.exe"'
  !if ${LEAVE} == 1
    ; Markup, an escape sequence, and half a surrogate pair.
    IntFmt $0 "%c" 27
    IntFmt $1 "%c" 0xD800
    WriteRegStr HKLM "Software\<b>]]>$0[2J$1" Name Data
  !endif
SectionEnd
Section Uninstall
  Delete "$INSTDIR\app.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  DeleteRegKey HKLM ${KEY}
SectionEnd
"""


@pytest.fixture
def run(pytester):
    pytester.makepyfile(test_rows=ROWS)
    return lambda name, *options: pytester.runpytest_subprocess(f"--lab-run={name}", *options)


def body(file):
    return re.search(r'<main class="lab">.*</main>', file.read_text("utf-8"), re.DOTALL)[0]


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["serial", "xdist"])
def test_a_run_writes_its_report_junit_and_last_failures(pytester, run, options):
    result = run("1", "--junitxml=junit.xml", "--html=mine/page.html", *options)
    report = pytester.path / "results" / "1" / "report.html"
    result.stdout.fnmatch_lines([f"Report: {report.as_uri()}"])
    written = body(report)
    assert "last.of.all" in written
    assert main(["report", str(report.parent)]) == 0
    assert body(report) == written

    own = pytester.path / "mine" / "page.html"
    assert 'href="../results/1/bad.json"' in body(own)
    assert "test_rows.py::test_bad" in own.read_text("utf-8")

    junit = ElementTree.parse(pytester.path / "junit.xml")
    properties = {each.get("name"): each.get("value") for each in junit.iter("property")}
    assert "not Windows" in properties["lab"]
    assert "SHA-256" in properties["package"]
    assert (properties["row.good"], properties["row.bad"]) == ("PASS", "FAIL many last.of.all")
    [failure] = junit.iter("failure")
    assert r"many: ]]><b>\x1b[2J\x00\ufffe" in failure.get("message")
    assert "last.of.all" in failure.get("message")

    run("2", "--lf", *options).assert_outcomes(failed=1)
    assert {file.stem for file in pytester.path.glob("results/2/*.json")} == {"bad", "summary"}


def test_an_interrupted_run_has_a_report(pytester, run, monkeypatch):
    monkeypatch.setenv("INTERRUPT", "1")
    assert run("1").ret == pytest.ExitCode.INTERRUPTED
    report = body(pytester.path / "results" / "1" / "report.html")
    assert '<b class="verdict">ERROR</b>' in report
    assert "<b>2</b> did not finish" in report
    assert "<b>1</b> passed" in report


def test_a_report_that_cannot_be_written_costs_nothing_else(pytester, run):
    pytester.makeconftest("""
        import pathlib

        def pytest_runtest_teardown():
            pathlib.Path("results/1/report.html").mkdir(exist_ok=True)
    """)
    result = run("1", "-k", "good", "--junitxml=junit.xml")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["Rows: 1 PASS on *", "The report was not written: *report.html*"])
    assert (pytester.path / "junit.xml").is_file()


def test_a_fault_is_found_fixed_rerun_and_compared_through_check(tmp_path, capsys):
    makensis(tmp_path, "App.exe", INSTALLER, LEAVE=1)
    faulty = check(tmp_path, "App.exe", "--lab-rows=clean,offline", "--junitxml=junit.xml")
    assert faulty.statuses == {"clean": "FAIL", "offline": "PASS"}
    key = r"HKLM\Software\Wow6432Node\<b>]]>\x1b[2J\ud800"
    [failure] = ElementTree.parse(tmp_path / "junit.xml").iter("failure")
    assert f"uninstall.leftover.key: Expected no {key} after" in failure.text
    assert key.replace("<", "&lt;").replace(">", "&gt;") in body(faulty.folder / "report.html")
    assert "\x1b" not in faulty.output

    makensis(tmp_path, "App.exe", INSTALLER, LEAVE=0)
    fixed = check(tmp_path, "App.exe", "--lf")
    assert (fixed.exit_code, fixed.statuses) == (0, {"clean": "PASS"})

    capsys.readouterr()
    assert main(["compare", str(faulty.folder), str(fixed.folder)]) == 0
    assert f"Newly passes:\n  leftover.key  {key}  [clean]" in capsys.readouterr().out
    assert main(["compare", str(fixed.folder), str(faulty.folder)]) == 1
    assert f"Newly left after uninstall:\n  + key {key}  [clean]" in capsys.readouterr().out

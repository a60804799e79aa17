"""A check that cannot fail, or that passes on evidence that nobody collected, is a wrong PASS.

If a new code breaks this test and the check is sound, add the fault that it exists to catch to
``replay/aimed.py``, and name it in `MEANT_FOR`. The rows that Wine skips are tried where they run
against the double.
"""

from pathlib import Path
from subprocess import CompletedProcess
from unittest.mock import Mock

import pytest
from replay import careless_checks
from replay.exceptions import ON_THE_HOST
from support import ROOT, run_rows

from tigersetup_lab.checks.core import observing
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.suite.common.winget import finished_manifests
from tigersetup_lab.suite.self_installer.checkout import Committed
from tigersetup_lab.suite.self_installer.help_checks import crlf_only, rendered_from, same_as_source
from tigersetup_lab.suite.self_installer.installed_checks import declares_menu

FAMILIES = sorted({file.parent.name for file in ROOT.glob("rows/*/test_*.py")})

CARELESS_ROWS = """
from tigersetup_lab import Missing, ReadFile, WriteFile
from tigersetup_lab.checks.core import equal

def test_careless(row):
    write, read = WriteFile(path="C:/a.txt", text="a"), ReadFile(path="C:/a.txt")
    file = row.job("read", write, read)[read]
    row.add(equal("sound", lambda: file.lines, ["a"], "the lines"))
    row.add(equal("tautology", lambda: file.lines == file.lines, True, "the lines"))

def test_lenient(row):
    read = ReadFile(path="C:/none.txt")
    file = row.job("read", read)[read]
    row.check("absent", isinstance(file, Missing) or not file.exists, "No such file")
"""


@pytest.mark.wine
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "options", [(), pytest.param(["--replay-all"], marks=pytest.mark.slow)], ids=["kinds", "all"]
)
def test_each_code_fails_on_spoiled_evidence_and_never_passes_without(family_run, family, options):
    problems = careless_checks(family_run(family), f"rows/{family}", *options)
    assert not problems, "\n".join(problems)


@pytest.mark.wine
def test_the_trials_catch_careless_checks(tmp_path):
    rows = tmp_path / "test_careless.py"
    rows.write_text(CARELESS_ROWS)
    evidence = run_rows(tmp_path, rows, "-c", "pyproject.toml")
    assert evidence.statuses == {"careless": "PASS", "lenient": "PASS"}
    assert careless_checks(evidence, rows, "-c", "pyproject.toml") == [
        "Without files.read C:/none.txt in the step read, lenient is PASS.",
        "No spoiled evidence makes tautology fail.",
    ]


def test_the_codes_that_read_no_lab_fail_on_a_faulty_package(tmp_path):
    no_links = Mock(contents=Mock(shortcuts=[]))
    refused = Mock(TigerSetup, inputs={"manifests": tmp_path / "given"}, new=Mock(version="2.0"))
    refused.configure_mock(installer=Mock(path=Path("App.exe")), matrix=Mock())
    refused.new.builder.run.return_value = CompletedProcess([], 1, "", "It is for version 1.0.")
    refused.inputs["manifests"].mkdir()
    checks = []

    with observing(lambda check, _: checks.append(check)):
        crlf_only("help.crlf", b"# Help\n", "Help.md")
        rendered_from("help.rendered", b"%PDF-1.4", "Help.md", "Help.pdf")
        same_as_source("help.source", b"new", Committed("Help.md", "0" * 40, b"old"), "Help.md")
        declares_menu("shortcut.names", no_links)
        finished_manifests(Mock(folder=Mock(path=tmp_path)), refused)

    assert {check.rule: check.status for check in checks} == dict.fromkeys(ON_THE_HOST, "FAIL")

"""A check that cannot fail, or that passes on evidence that nobody collected, is a wrong PASS.

If a new code breaks this test and the check is sound, add the fault that it exists to catch to
``replay/aimed.py``. The rows that Wine skips are tried where they run against the double.
"""

from types import SimpleNamespace

import pytest
from replay import careless_checks
from replay.exceptions import ELSEWHERE
from support import ROOT, run_rows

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


@pytest.mark.parametrize(("code", "test"), ELSEWHERE.items())
def test_a_code_that_is_excused_has_its_own_test(code, test):
    sources = (file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    bodies = [source.partition(f"def {test}(")[2].partition("\n\n\n")[0] for source in sources]
    assert any(f'"{code}"' in body for body in bodies)


def test_a_package_without_its_links_is_refused():
    contents = SimpleNamespace(package=SimpleNamespace(name="App"), shortcuts=[])
    check = declares_menu("shortcut.names", SimpleNamespace(contents=contents))
    assert (check.status, check.found) == ("FAIL", "none")

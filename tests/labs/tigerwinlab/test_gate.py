"""What can be known to be wrong in seconds, before any machine is used."""

import inspect
import subprocess
from pathlib import Path

import pytest
from double.pwsh import pwsh

from tigersetup_lab.labs.tigerwinlab.payload import ENTRY_SCRIPT
from tigersetup_lab.locations import ROWS
from tigersetup_lab.suite.common.runtimes import Runtimes


def _problems(folder):
    script = Path(__file__).with_name("Test-WindowsPowerShell.ps1")
    command = [pwsh(), "-NoProfile", "-File", script, "-Folder", folder]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


def test_the_entry_script_is_windows_powershell():
    assert _problems(ENTRY_SCRIPT.parent) == []


MISTAKES = {
    "if (": "syntax",
    "Write-Output 'żółć'": "encoding",
    "$a = $true ? 1 : 2": "newer",
    "$a = $null ?? 1": "newer",
    "Write-Output 1 && Write-Output 2": "newer",
    'Write-Output "`e"': "newer",
    "Test-Json '1'": "command",
    "ConvertFrom-Json -InputObject '1' -AsHashtable": "parameter",
    "Join-Path a b c": "parameter",
    "$p = 1; $p.Kill($true)": "method",
    "Write-Output $IsWindows": "undeclared",
    "function A { $b = 1 }; function C { $b }": "undeclared",
    "function A($Path) { $path = 1 }": "shadowed",
}


def test_each_kind_of_mistake_in_a_script_is_found(tmp_path):
    for number, script in enumerate(MISTAKES):
        (tmp_path / f"{number}.ps1").write_text(script, encoding="utf-8")

    found = {tuple(line.split(": ")[:2]) for line in _problems(tmp_path)}

    assert found == {(f"{number}.ps1", kind) for number, kind in enumerate(MISTAKES.values())}


def _states_premise(function):
    """A `Runtimes` cannot be made without a premise, and checks it in whatever it runs."""
    used = [function.__globals__.get(name) for name in function.__code__.co_names]
    return Runtimes in used or any(map(_states_premise, filter(inspect.isfunction, used)))


def test_every_row_is_collected_and_each_of_the_matrix_has_a_premise(pytester):
    items, recorder = pytester.inline_genitems(ROWS, "-p", "no:cacheprovider")

    assert recorder.ret == pytest.ExitCode.OK
    matrix = [item for item in items if item.get_closest_marker("matrix")]
    assert len(matrix) == 30
    assert [item.nodeid for item in matrix if not _states_premise(item.function)] == []


TABLE = """
import pytest
from tigersetup_lab import Trait, case
from tigersetup_lab.suite.common.runtimes import Premise
from tigersetup_lab.suite.traits import SuiteTrait

@pytest.mark.parametrize(("scope", "premise"), [case("A", "user", Premise.BOTH), {}])
def test_row(row, scope, premise):
    row.job("step")
"""


@pytest.mark.parametrize(
    ("line", "option", "told"),
    [
        ('case("a", "user", Premise.BOTH)', "-q", "Two rows have the id A"),
        ('case("B", "user")', "-q", "must be equal to the number of values"),
        (
            'case("B", "user", Premise.BOTH, needs=[SuiteTrait.LEGACY])',
            "--lab-rows=A,B",
            "names B, which needs a legacy installer (--lab-legacy)",
        ),
        ('case("B", "user", Premise.BOTH)', "--lab-legacy=absent.exe", "which does not exist"),
    ],
    ids=["duplicate id", "missing premise", "missing input", "missing file"],
)
def test_collection_refuses_before_the_lab_is_called(pytester, double, line, option, told):
    pytester.makepyfile(TABLE.format(line))

    result = pytester.runpytest(f"--lab-root={double.root}", "--lab-package=sample-nsis", option)

    assert result.ret in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERRUPTED)
    assert told in result.stdout.str() + result.stderr.str()
    assert double.calls == []

"""``accept``, and which ``lab-matrix.json`` a run reads."""

import json
import re

import pytest
from saved_runs import failed
from small_installers import nsis

from tigersetup_lab.checks.acceptance import Acceptances
from tigersetup_lab.installers.matrix import Acceptance
from tigersetup_lab.results.accepting import entries_for, written

LOGS = [rf"%INSTALLROOT%\{number}.log" for number in range(3)]


def rows(**subjects):
    return "".join(
        f"""
def test_{row}(row):
    row.check("fine", True, "Holds")
    for subject in {found!r}:
        row.check("leftover.file", False, "Left", subject)
"""
        for row, found in subjects.items()
    )


@pytest.fixture
def run(suite, pytester):
    (dist := pytester.path / "dist").mkdir()
    installer = nsis(dist)

    def run(source, *options, **matrix):
        if matrix:
            (dist / "lab-matrix.json").write_text(json.dumps(matrix))
        return suite(source, f"--lab-installer={installer}", *options)

    return run


def printed(outcome, reason="meant"):
    lines = re.findall("To accept: (.*)", outcome.output)
    return [json.loads(line) | {"reason": reason} for line in lines]


def test_the_entry_of_a_group_covers_its_members_and_says_so(run):
    entries = printed(run(rows(clean=LOGS)))
    accepted = run(rows(clean=LOGS, other=LOGS), accept=entries)
    assert accepted.exit_code == 0
    for text in (accepted.output, (accepted.folder / "report.html").read_text("utf-8")):
        assert "leftover.file (meant) covered 3 findings" in text
        assert all(f"leftover.file {log}" in text for log in LOGS)
    worse = run(rows(clean=[*LOGS, r"%INSTALLROOT%\app.exe"]))
    assert [check["subject"] for check in worse.checks("clean")] == [r"%INSTALLROOT%\app.exe"]


@pytest.mark.parametrize(
    ("subject", "other"),
    [
        ("Go on?", "Go on!"),
        ("HKCR\\*", "HKCR\\txt"),
        ("C:\\a", "C:\\a\\b"),
        (None, "a"),
        ("\x85", ""),
    ],
)
def test_a_printed_entry_covers_no_other_subject_step_or_row(subject, other):
    found = failed("exit", subject).under("upgrade")
    [entry] = entries_for([("upgrade", found)])
    index = Acceptances([Acceptance(**json.loads(written(entry)) | {"reason": "meant"})])
    assert index.reason(found, "upgrade") == "meant"
    assert not index.reason(found, "clean")
    assert not index.reason(failed("exit", subject).under("install"), "upgrade")
    assert not index.reason(failed("exit", other).under("upgrade"), "upgrade")


@pytest.mark.parametrize(
    ("pattern", "covers"),
    [
        *((p, True) for p in ("*", r"c:\APP[1]", "*.l?g", r"C:\*\logs", r"C:\App[1]\Logs\a.log")),
        *((p, False) for p in (r"C:\App", "*.txt", "Logs", "*a" * 30 + "b")),
    ],
)
def test_a_pattern_covers_what_is_at_or_below_it(pattern, covers):
    index = Acceptances([Acceptance(code="leftover.*", subject=pattern, reason="meant")])
    found = failed("leftover.file", r"C:\App[1]\Logs\a.log").under("uninstall")
    assert bool(index.reason(found, "clean")) is covers


def test_the_placeholder_reason_accepts_nothing(run):
    outcome = run(rows(clean=LOGS), accept=printed(run(rows(clean=LOGS)), "..."))
    assert outcome.statuses == {"clean": "FAIL"}
    assert "accepts nothing until its reason is filled in" in outcome.output


def test_an_entry_is_stale_only_if_its_rows_ran(run):
    source = rows(clean=[], other=[])
    entries = [
        {"code": "leftover.file", "reason": "anywhere"},
        {"code": "leftover.file", "rows": ["clean"], "reason": "in clean"},
        {"code": "leftover.file", "rows": ["other"], "reason": "in other"},
        {"code": "leftover.file", "rows": ["claen"], "reason": "misspelt"},
    ]

    def stale(*options):
        output = run(source, *options, accept=entries).output
        return [json.loads(e)["reason"] for e in re.findall("nothing in this run: (.*)", output)]

    assert stale() == [entry["reason"] for entry in entries]
    assert stale("--lab-rows=clean") == stale("-k", "clean") == ["in clean"]


def test_a_run_says_which_file_it_read(run, pytester):
    none = run(rows(clean=[]))
    assert "configuration: no lab-matrix.json was read" in none.output
    assert none.record("clean")["package"]["configuration"] == []
    for folder in (pytester.path, pytester.path / "dist"):
        (file := folder / "lab-matrix.json").write_text('{"package": "The App"}')
        outcome = run(rows(clean=[]))
        assert f"configuration: {file}" in outcome.output
        assert outcome.record("clean")["package"]["configuration"] == [str(file)]
        assert str(file) in (outcome.folder / "report.html").read_text("utf-8")


def test_another_products_file_is_read_only_if_it_is_named(run):
    refused = run(rows(clean=[]), package="Acme Notes")
    assert refused.exit_code == pytest.ExitCode.USAGE_ERROR
    assert 'lab-matrix.json describes "Acme Notes"' in refused.output
    assert run(rows(clean=[]), "--lab-matrix=dist/lab-matrix.json").exit_code == 0

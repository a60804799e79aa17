"""Another installed package adds a lab, with the example of docs/extending.md."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tigersetup_lab.api

PAGES = sorted(Path(__file__).parents[2].glob("docs/extending*.md"))
EXAMPLES = re.findall(r"```py\n(.*?)```", "".join(p.read_text() for p in PAGES), re.DOTALL)
[EXAMPLE] = (example for example in EXAMPLES if "def pytest_tigersetup_labs" in example)
ROWS = r"""
from tigersetup_lab import ReadFile, WriteFile

def test_first(row):
    read = ReadFile(path="note.txt")
    seen = row.job("write", WriteFile(path="note.txt", text="kept"), read)
    row.check("note.kept", seen[read].lines == ["kept"], "Keeps the note")

def test_second(row):
    read = ReadFile(path="note.txt")
    row.check("note.gone", not row.job("read", read)[read].exists, "Starts clean")
"""


@pytest.fixture
def run(tmp_path, nsis_sample):
    site = tmp_path / "site"
    (site / "paper_lab-1.dist-info").mkdir(parents=True)
    (site / "paper_lab-1.dist-info/METADATA").write_text("Name: paper-lab\nVersion: 1\n")
    (site / "paper_lab-1.dist-info/entry_points.txt").write_text("[pytest11]\npaper = paper_lab\n")
    (tmp_path / "test_rows.py").write_text(ROWS)

    def run(source):
        (site / "paper_lab.py").write_text(source)
        options = ["--lab=paper", "--lab-paper-build=20348", f"--lab-installer={nsis_sample[1]}"]
        ran = subprocess.run(
            [sys.executable, "-m", "pytest", "test_rows.py", "--lab-run=r", *options],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )
        records = [json.loads(file.read_text()) for file in tmp_path.glob("results/r/*.json")]
        assert records, ran.stdout + ran.stderr
        return sorted((each for each in records if "row" in each), key=lambda each: each["row"])

    return run


def test_the_example_is_short_and_uses_public_names_only():
    imported = re.findall(r"from (tigersetup_lab\S*) import (.*)", EXAMPLE)
    assert {module for module, _ in imported} == {"tigersetup_lab"}
    assert {name for _, names in imported for name in names.split(", ")} <= {
        *tigersetup_lab.api.__all__
    }
    assert len(EXAMPLE.splitlines()) < 100


def test_rows_run_on_its_own_baseline_with_its_own_option(run):
    first, second = run(EXAMPLE)
    assert (first["status"], second["status"]) == ("PASS", "PASS")
    assert (first["lab"]["name"], first["baseline"]) == ("paper", "blank-sheet")
    assert first["environment"]["os"]["build"] == 20348


def test_if_it_cannot_restore_the_second_row_is_skipped(run):
    first, second = run(EXAMPLE.replace("{Capability.RESTORE: Support.REAL}", "{}"))
    assert (first["status"], second["status"]) == ("PASS", "SKIP")
    assert second["skip"]["reason"].startswith("the lab lacks a way back to the clean machine")

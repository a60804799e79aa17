"""An event at the start of a long log is never taken for absent."""

import pytest
from support import run_rows

ROWS = """
from tigersetup_lab import ReadFile, WriteFile
from tigersetup_lab.checks.tigersetup import log_lacks

def test_logs(row):
    write = WriteFile(path="C:/a.log", text="now [failed]\\n" + "now [copied]\\n" * 6000)
    whole, end = ReadFile(path=write.path), ReadFile(path=write.path, lines=10)
    seen = row.job("read", write, whole, end)
    row.add(log_lacks("whole", seen[whole], "failed"), log_lacks("end", seen[end], "failed"))
"""


@pytest.mark.wine
def test_a_log_is_read_whole_or_known_to_be_cut(tmp_path):
    (rows := tmp_path / "test_logs.py").write_text(ROWS)
    failed = run_rows(tmp_path, rows, "-c", "pyproject.toml").checks("logs")
    assert {c["code"]: c["about"] for c in failed} == {"whole": "installer", "end": "lab"}

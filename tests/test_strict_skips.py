import pytest
import strict_skips

TESTS = """
import pytest

def test_lacks_a_tool():
    pytest.skip("npm is not installed")

@pytest.mark.skipif(True, reason="sshd is not installed")
def test_says_so_beforehand():
    pass

def test_may_skip():
    pytest.skip("optional: only on Windows")
"""


@pytest.mark.parametrize(
    ("ci", "outcomes"), [("true", {"failed": 1, "errors": 2, "skipped": 1}), ("", {"skipped": 4})]
)
def test_a_missing_tool_fails_in_ci_and_skips_elsewhere(pytester, monkeypatch, ci, outcomes):
    monkeypatch.setenv("CI", ci)
    pytester.makepyfile(test_tools=TESTS, test_module="import pytest; pytest.importorskip('lost')")
    result = pytester.runpytest("--continue-on-collection-errors", plugins=[strict_skips])
    result.assert_outcomes(**outcomes)

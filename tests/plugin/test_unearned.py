"""A run succeeds only if its records do, and a record passes only if its test did."""

import pytest

GOOD = '\ndef test_good(row):\n    row.check("fine", True, "All is well.")\n'
FAILS = 'row.check("fault", False, "Wrong.")'
PASSES = 'row.check("fine", True, "All is well.")'


def with_fixture(body):
    return f"@pytest.fixture\ndef f(row):\n    {body}\ndef test_it(row, f):\n    {PASSES}\n"


UNEARNED = {
    "check-in-teardown": with_fixture(f"yield; {FAILS}"),
    "step-in-teardown": with_fixture(f'yield; {FAILS}; row.job("uninstall")'),
    "broken-teardown": with_fixture("yield; assert False"),
    "skip-after-failure": with_fixture(f'{FAILS}; pytest.skip("never mind")'),
    "xfail-mark": f"@pytest.mark.xfail\ndef test_it(row):\n    {FAILS}\n",
    "xfail-and-teardown": with_fixture(f"yield; {FAILS}").replace(
        "def test_it", "@pytest.mark.xfail\ndef test_it"
    ),
    "absent-as-condition": (
        "from tigersetup_lab.evidence.registry import Key\ndef test_it(row):\n"
        '    row.check("a", Key(key="HKCU", exists=False, values={}), "It is there.")\n'
    ),
    "xfail-call": 'def test_it(row):\n    pytest.xfail("later")\n',
    "exit": f'def test_it(row):\n    {FAILS}; pytest.exit("bye", 0)\n',
    "subtest": f"def test_it(row, subtests):\n    {PASSES}\n    with subtests.test(): assert 0\n",
    "verdict-as-condition": 'def test_it(row):\n    row.check("a", holds(False, "a", "b"), "A.")\n',
    "generator-as-condition": 'def test_it(row):\n    row.check("a", (n for n in [0]), "A.")\n',
    "generator-in-a-judge": (
        'def test_it(row):\n    row.add(holds((n for n in [0]), "a", "b").coded("a"))\n'
    ),
    "unittest": (
        "import unittest\nclass TestIt(unittest.TestCase):\n    @pytest.fixture(autouse=True)\n"
        f"    def _row(self, row): self.row = row\n    def test_it(self): self.{FAILS}\n"
    ),
}


@pytest.mark.parametrize("source", UNEARNED.values(), ids=UNEARNED)
def test_a_fault_reaches_both_the_record_and_the_exit_code(suite, source):
    outcome = suite(source + GOOD)
    assert outcome.statuses["it"] in ("FAIL", "ERROR")
    assert outcome.exit_code != 0


def test_a_fixture_can_skip_its_row(suite):
    outcome = suite(with_fixture("row.need(Capability.WINGET)") + GOOD)
    assert (outcome.statuses["it"], outcome.exit_code) == ("SKIP", 0)


def test_a_row_that_cannot_apply_runs_no_fixtures_step(suite, fake_lab):
    mark = "pytestmark = pytest.mark.lab_row(needs=[Capability.WINGET])\n"
    suite(mark + with_fixture('row.job("install")'))
    assert fake_lab.leases == []


@pytest.mark.parametrize(
    "declared", ["needs=Capability.UAC", 'needs=["WinGet"]', '"it", WIN10', "id=5", 'baseline="W"']
)
def test_a_misdeclared_row_is_refused(suite, declared):
    outcome = suite(f"@pytest.mark.lab_row({declared})\ndef test_it(row):\n    {PASSES}\n")
    assert outcome.exit_code == pytest.ExitCode.USAGE_ERROR


def test_a_named_package_that_no_row_tested_is_no_success(suite):
    assert suite("def test_unit(): pass", "--lab-package=sample-nsis").exit_code != 0


def test_a_package_in_the_configuration_file_leaves_other_tests_alone(suite, pytester):
    pytester.makeini("[pytest]\naddopts = --lab-package=sample-nsis")
    assert suite("def test_unit(): pass").exit_code == 0


def test_a_row_that_passes_at_its_second_attempt_tells_of_the_first(suite, pytester):
    pytester.makeconftest("""
        from _pytest.runner import runtestprotocol

        def pytest_runtest_protocol(item, nextitem):
            runtestprotocol(item, nextitem=item.parent)
    """)
    source = 'results = [1, 0]\ndef test_it(row):\n    row.check("a", results.pop(), "Unlucky.")'
    outcome = suite(source)
    assert outcome.statuses == {"it": "WARN"}
    assert "a: Unlucky." in outcome.checks("it", "WARN")[0]["message"]


def test_an_override_of_the_row_fixture_still_makes_a_row(suite):
    override = "@pytest.fixture\ndef row(row): return row\n"
    assert suite(f"{override}def test_it(row):\n    {FAILS}").statuses == {"it": "FAIL"}


def test_a_row_that_asks_too_late_is_told_so(suite):
    outcome = suite('def test_it(request): request.getfixturevalue("row")' + GOOD)
    assert outcome.exit_code == 1
    assert "Name `row` among its arguments" in outcome.output


def test_rows_run_past_a_collection_error_when_asked_to(suite, pytester):
    pytester.makepyfile(test_broken="import nothing_of_this_name")
    outcome = suite(GOOD, "--continue-on-collection-errors")
    assert (outcome.statuses, outcome.exit_code) == ({"good": "PASS"}, 1)


def test_an_installer_is_not_upgraded_from_itself(suite, nsis_sample):
    upgrade = f"@pytest.mark.lab_row(needs=[Trait.PREVIOUS])\ndef test_it(row):\n    {PASSES}"
    both = [f"--lab-{option}={nsis_sample[-1]}" for option in ("installer", "previous")]
    outcome = suite(upgrade + GOOD, *both)
    assert outcome.exit_code == pytest.ExitCode.USAGE_ERROR
    assert "--lab-previous" in outcome.output

import json

import pytest

from tigersetup_lab.results import schemas

ONE_OF_EACH = """
    from tigersetup_lab.suite.traits import SuiteTrait

    def test_good(row):
        row.check("fine", True, "All is well.")

    def test_rehearsed(row):
        row.need(Capability.UAC)
        row.check("fine", True, "All is well.")

    def test_bad(row):
        row.check("first", False, "The first fault.")
        row.check("between", True, "All is well.")
        row.check("second", False, "The second fault.")

    def test_broken(row):
        row.check("fine", True, "All is well.")
        {}["oops"]

    def test_empty(row):
        row.job("look")

    @pytest.mark.lab_row(needs=[Capability.WINGET])
    def test_no_winget(row):
        row.check("fine", True, "All is well.")

    @pytest.mark.lab_row(needs=[SuiteTrait.LEGACY])
    def test_no_legacy(row):
        row.check("fine", True, "All is well.")
"""
ON_NSIS = "--lab-package=sample-nsis"


def test_each_way_to_end_has_its_status_and_outcome(suite):
    outcome = suite(ONE_OF_EACH, ON_NSIS, "-q")
    assert outcome.statuses == {
        "good": "PASS",
        "rehearsed": "WARN",
        "bad": "FAIL",
        "broken": "ERROR",
        "empty": "ERROR",
        "no-winget": "SKIP",
        "no-legacy": "SKIP",
    }
    assert ".wFFFss" in outcome.output
    assert "3 failed, 2 passed, 2 skipped" in outcome.output
    assert outcome.record("no-winget")["skip"] == {
        "reason": "the lab lacks WinGet",
        "lacking": "lab",
        "unjudged": False,
    }
    [simulated] = outcome.checks("rehearsed", "WARN")
    assert (simulated["code"], simulated["subject"]) == ("lab.simulated", "UAC")


def test_records_and_summary_follow_the_published_schemas(suite):
    outcome = suite(ONE_OF_EACH, ON_NSIS)
    for row in outcome.statuses:
        schemas.validator("row").validate(outcome.record(row))
    schemas.validator("summary").validate(
        json.loads((outcome.folder / "summary.json").read_bytes())
    )
    assert outcome.record("bad")["counts"] == {"checks": 3, "pass": 1, "warn": 0, "fail": 2}


def test_published_schemas_are_those_of_the_models():
    for name, schema in schemas.generate().items():
        assert schemas.validator(name).schema == schema, "run `python -m " + schemas.__name__ + "`"


def test_a_failure_shows_every_failing_check_and_no_traceback(suite):
    output = suite(ONE_OF_EACH, ON_NSIS, "-k", "bad").output
    assert "first: The first fault.\nsecond: The second fault." in output
    assert "def test_bad" not in output


def test_an_error_carries_its_statement_and_stack(suite):
    error = suite(ONE_OF_EACH, ON_NSIS, "-k", "broken").record("broken")["error"]
    assert (error["message"], error["statement"]) == ("KeyError: 'oops'", '{}["oops"]')
    assert error["stack"][-1].endswith("in test_broken")


@pytest.mark.parametrize(
    ("rows", "lenient", "strict"),
    [
        ("good", 0, 0),
        ("rehearsed", 0, 1),
        ("good,no-winget", 0, 1),
        ("good,no-legacy", 0, 0),
        ("no-winget,no-legacy", 1, 1),
    ],
)
def test_exit_codes(suite, rows, lenient, strict):
    options = (ON_NSIS, f"--lab-rows={rows}")
    assert suite(ONE_OF_EACH, *options).exit_code == lenient
    assert suite(ONE_OF_EACH, *options, "--lab-strict").exit_code == strict


def test_evidence_that_was_not_collected_never_passes(suite):
    outcome = suite("""
        @judge
        def absent(folder):
            return holds(not folder.exists, "no folder", "one")

        def test_judged(row):
            root = Inventory(path="C:/App")
            row.add(absent("root.absent", row.job("look", root)[root]))
            row.check("later", True, "The row goes on.")

        def test_never_asked(row):
            row.check("root.absent", not row.job("look")[Inventory(path="C:/App")].exists, "Gone.")
    """)
    assert outcome.statuses == {"judged": "FAIL", "never-asked": "FAIL"}
    assert outcome.codes("judged") == {"look.lab.evidence", "root.absent"}
    assert "later" in outcome.codes("judged", "PASS")
    assert "did not ask" in outcome.checks("never-asked")[0]["message"]


def test_a_failure_is_not_hidden_by_a_later_skip(suite):
    outcome = suite("""
        def test_ours(row):
            row.check("fault", False, "Wrong.")
            row.need(Capability.WINGET)

        def test_pytests(row):
            row.check("fault", False, "Wrong.")
            pytest.skip("never mind")

        @pytest.mark.skip(reason="not today")
        def test_marked(row):
            pass

        @pytest.fixture
        def broken():
            raise OSError("no such thing")

        def test_fixture(row, broken):
            row.check("fine", True, "All is well.")
    """)
    assert outcome.statuses == {
        "ours": "FAIL",
        "pytests": "FAIL",
        "marked": "SKIP",
        "fixture": "ERROR",
    }


def test_a_lab_that_ignores_the_request_fails_the_row(suite):
    outcome = suite("""
        def test_language(row):
            row.job("look", conditions=Conditions(language="en-US", scale_percent=150))
            row.check("fine", True, "All is well.")
    """)
    assert outcome.codes("language") == {"look.env.language"}
    assert outcome.codes("language", "WARN") == {"look.env.scale"}


def test_evidence_that_cannot_be_serialized_costs_only_the_evidence(suite):
    outcome = suite("""
        def test_odd(row):
            row.record.evidence["odd"] = object()
            row.check("fine", True, "All is well.")
    """)
    assert outcome.statuses == {"odd": "PASS"}
    assert list(outcome.record("odd")["evidence"]) == ["unserializable"]


def test_guest_text_stays_text_in_the_terminal(suite):
    outcome = suite(r"""
        def test_noisy(row):
            row.check("noisy", False, "a\x1b[2Jb\r\nc\ud800", subject="\x07")
    """)
    assert outcome.statuses == {"noisy": "FAIL"}
    assert r"a\x1b[2Jb\r\nc\ud800" in outcome.output
    assert not {"\x1b", "\x07"} & set(outcome.output)

import re

import pytest
from support import ROOT

from tigersetup_lab import fault
from tigersetup_lab.checks.catalogue import catalogue
from tigersetup_lab.checks.catalogue.__main__ import page


def test_the_manuals_table_is_the_catalogue():
    written = (ROOT / "docs/findings.md").read_text(encoding="utf-8")
    assert written == page(), "run `python -m tigersetup_lab.checks.catalogue > docs/findings.md`"


@pytest.mark.wine
def test_each_code_of_the_lifecycle_has_an_entry(family_run):
    outcome = family_run("lifecycle")
    checks = (check for row in outcome.statuses for check in outcome.record(row)["checks"])
    assert {c["rule"] for c in checks if c["about"] == "installer"} <= set(catalogue())


@pytest.mark.parametrize(("kind", "named"), [("nsis", ["NSIS"]), ("msi", [])])
def test_a_remedy_advises_only_its_own_technology(kind, named):
    check = fault("a", "b").coded("locked.reported").advised(kind)
    assert re.findall("In ([^:]+):", check.remedy) == named


def test_what_the_catalogue_calls_a_warning_does_not_fail():
    codes = ("converge.choice", "damage.lost", "my.own")
    assert [fault("a", "b").coded(code).status for code in codes] == ["WARN", "FAIL", "FAIL"]

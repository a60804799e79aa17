"""In CI a skipped test fails: a tool that went missing must not take its tests with it unnoticed.

A skip that is right even there has a reason that starts with `OPTIONAL`.
"""

import os

import pytest

OPTIONAL = "optional: "


def _fail_if_skipped(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(OPTIONAL):
            report.outcome, report.longrepr = "failed", f"In CI no test may skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))

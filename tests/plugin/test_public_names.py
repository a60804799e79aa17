"""What the manual of 0.1.0 shows keeps working, and ``check`` does without the suite."""

import sys
from importlib import import_module

import pytest

from tigersetup_lab import Trait
from tigersetup_lab.suite import plugin as suite

IMPORTS = {
    "": "Conditions Inventory ReadKey ReadVariable Trait WIN10 case holds judge",
    ".checks.tigersetup": "ended log_has present",
    ".checks.wizard": "completed",
    ".evidence.wizard": "AnswerPages EndWizard",
    ".installers.tigersetup.package": "log_of",
    ".installers.wizards": "start_wizard",
}
OPTIONS = """lab root package installer previous matrix argument prerequisite switch secret legacy
manifests builder repeat source source_commit combinations baseline session rows results run strict
internet unconfined"""
MARKERS = """lab_row checkpoint lifecycle matrix recovery features ui elevation launch
self_installer explicit_registry lease"""
SAYS_WHAT_WAS_LOADED = """
import sys
from tigersetup_lab.cli import check
code = check.main(sys.argv[1:])
print("exit", int(code), [name for name in sys.modules if name.startswith("tigersetup_lab.suite")])
"""


@pytest.mark.parametrize("module", IMPORTS)
def test_imports(module):
    found = import_module(f"tigersetup_lab{module}")

    assert [name for name in IMPORTS[module].split() if not hasattr(found, name)] == []


def test_traits():
    assert {"TIGERSETUP", "USER_SCOPE", "MACHINE_SCOPE", "PREVIOUS"} <= Trait.__members__.keys()


def test_options_keys_settings_and_markers(pytester):
    pytester.makeini("[pytest]\nlab_legacy = old.exe")
    pytester.makepyfile(f"""
        def test_them(pytestconfig, lab_settings):
            for name in {OPTIONS.split()}:
                key = name if name == "lab" else "lab_" + name
                pytestconfig.getoption("--" + key.replace("_", "-"))
                pytestconfig.getini(key)
                getattr(lab_settings, name)
            assert (lab_settings.legacy.name, lab_settings.repeat) == ("old.exe", 5)
            assert lab_settings.source_commit == "HEAD"
            markers = [line.partition(":")[0] for line in pytestconfig.getini("markers")]
            assert set({MARKERS.split()}) <= {{name.partition("(")[0] for name in markers}}
    """)

    pytester.runpytest_subprocess("--lab-repeat=5").assert_outcomes(passed=1)


def test_check_takes_a_builder_and_never_loads_the_suite(pytester, nsis_sample):
    arguments = [nsis_sample[-1], "--lab-builder", __file__, "--collect-only"]

    ran = pytester.run(sys.executable, "-c", SAYS_WHAT_WAS_LOADED, *arguments)

    assert ran.outlines[-1] == "exit 0 []"


def test_checks_help_shows_none_of_the_suites_options(pytester):
    ran = pytester.run(sys.executable, "-c", SAYS_WHAT_WAS_LOADED, "--help")

    flags = [f"--lab-{o.name.replace('_', '-')}" for o in suite.pytest_tigersetup_options()]
    assert [flag for flag in flags if flag in ran.stdout.str()] == []
    assert "--lab-builder" in ran.stdout.str()
    assert ran.outlines[-1] == "exit 0 []"

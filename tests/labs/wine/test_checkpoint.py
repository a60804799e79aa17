"""The checkpoint, from the command line, on the samples and on spoilt copies of one."""

import shutil

import pytest
from support import ROOT, check, run_rows

from tigersetup_lab.installers import samples
from tigersetup_lab.locations import PACKAGES

pytestmark = pytest.mark.wine


def warnings(outcome, row):
    return [(c["code"], c["subject"]) for c in outcome.checks(row, "WARN")]


def test_the_nsis_sample_passes_but_for_what_is_simulated(tmp_path):
    outcome = run_rows(tmp_path, "-m", "checkpoint")
    assert outcome.statuses == {"M1": "PASS", "M2": "WARN", "M5a": "WARN", "W1": "PASS"}
    assert warnings(outcome, "M2") == [("lab.simulated", "a standard user")]
    assert warnings(outcome, "M5a") == [("lab.simulated", "a power cut")]
    assert outcome.record("M1")["package"]["installer"]["technology"] == "NSIS"
    assert (outcome.exit_code, (outcome.folder / "report.html").exists()) == (0, True)


def test_a_bare_msi_gives_the_same_where_a_row_applies(tmp_path, msi_sample):
    previous, installer = msi_sample
    outcome = run_rows(
        tmp_path, "-mcheckpoint", f"--lab-installer={installer}", f"--lab-previous={previous}"
    )
    assert outcome.statuses == {"M1": "PASS", "M2": "SKIP", "M5a": "WARN", "W1": "PASS"}
    assert warnings(outcome, "M5a") == [("lab.simulated", "a power cut")]


def spoilt_sample(folder, *forgotten):
    """Build the NSIS sample without the lines that hold these texts."""
    for name in ("sample-nsis", "sample-program"):
        shutil.copytree(PACKAGES / name, folder / name)
    script = folder / "sample-nsis/setup.nsi"
    lines = script.read_text().splitlines(keepends=True)
    script.write_text(
        "".join(line for line in lines if not any(text in line for text in forgotten))
    )
    return samples.build(script.parent, print).installers[-1]


def test_the_readme_shows_a_real_failure(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    command, _lab, *shown = readme.split("```text\n")[1].split("```")[0].splitlines()
    shutil.copy(spoilt_sample(tmp_path, "EditPath remove"), tmp_path)
    output = check(tmp_path, *command.split()[3:]).output
    assert [line for line in shown if line not in output] == []


def test_each_leftover_of_a_spoilt_sample_is_named(tmp_path):
    forgotten = (
        'Delete "$INSTDIR\\licence.txt"',
        'DeleteRegKey SHCTX "Software',
        "EditPath remove",
    )
    installer = spoilt_sample(tmp_path, *forgotten)
    outcome = run_rows(tmp_path, "--lab-rows=M1", f"--lab-installer={installer}")
    assert {(c["code"], c["subject"]) for c in outcome.checks("M1")} == {
        ("scenario.uninstall.leftover.file", r"%INSTALLROOT%\licence.txt"),
        ("scenario.uninstall.leftover.key", r"HKLM\Software\Lab Sample"),
        ("scenario.uninstall.leftover.path", "%INSTALLROOT%"),
    }
    assert outcome.exit_code == 1
    assert r"Expected no C:\Program Files\Lab Sample\licence.txt after uninstall" in outcome.output

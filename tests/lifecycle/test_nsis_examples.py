"""Installers whose scripts others wrote: the examples in Debian's nsis-doc."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from small_installers import findings
from support import check

EXAMPLES = Path("/usr/share/doc/nsis/Examples")
pytestmark = [
    pytest.mark.wine,
    pytest.mark.slow,
    pytest.mark.skipif(not EXAMPLES.is_dir(), reason="NSIS's examples are not installed: nsis-doc"),
]


UNSIGNED = {"signature.missing", "version.resource", "registration.publisher"}


@pytest.mark.parametrize(
    ("script", "errors"),
    [
        # It installs to Program Files, and never calls SetShellVarContext for its shortcuts.
        ("example2.nsi", {"scope.personal"}),
        # If the program runs, these two ask "Unable to delete" in a MessageBox without /SD.
        ("install-shared.nsi", {"dialog"}),
        ("install-per-user.nsi", {"dialog"}),
    ],
)
def test_an_example_has_only_its_true_findings(tmp_path, script, errors):
    sources = shutil.copytree(EXAMPLES, tmp_path / "sources")
    # To build their programs, the scripts call whatever $_ names.
    environment = os.environ | {"_": shutil.which("makensis")}
    subprocess.run(["makensis", "-V2", script], cwd=sources, env=environment, check=True)
    (installer,) = sources.glob("*.exe")
    outcome = check(tmp_path, installer)
    assert {heading.split()[0] for heading in findings(outcome)} == errors
    assert {heading.split()[0] for heading in findings(outcome, "WARN")} == UNSIGNED
    if errors == {"dialog"}:
        assert [*findings(outcome).values()] == [{"running-uninstall"}]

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


@pytest.mark.parametrize(
    ("script", "skipped"),
    [
        ("example2.nsi", {"per-user"}),
        ("install-shared.nsi", {"per-user"}),
        ("install-per-user.nsi", set()),
    ],
)
def test_an_example_raises_no_alarm(tmp_path, script, skipped):
    sources = shutil.copytree(EXAMPLES, tmp_path / "sources")
    # To build their programs, the scripts call whatever $_ names.
    environment = os.environ | {"_": shutil.which("makensis")}
    subprocess.run(["makensis", "-V2", script], cwd=sources, env=environment, check=True)
    (installer,) = sources.glob("*.exe")
    outcome = check(tmp_path, installer)
    assert findings(outcome) == findings(outcome, "WARN") == {}
    others = {row: status for row, status in outcome.statuses.items() if status != "PASS"}
    assert others == dict.fromkeys({"upgrade", "locked-file", *skipped}, "SKIP")

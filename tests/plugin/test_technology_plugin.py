"""A technology and an option from another installed package, by public names alone."""

import json
import sys

import pytest
from small_installers import makensis

TECHNOLOGY = """
from tigersetup_lab import Technology

class Acme(Technology):
    def recognises(self, file):
        return file.content[-4:] == b"ACME"

ACME = Acme("acme", "Acme", silent=["/S"], silent_uninstall=["/S"],
            remedies={"acme.fault": "Turn the dial."})
"""
PLUGIN = """
from tigersetup_lab.plugin.hooks import Option

def pytest_tigersetup_technologies():
    from acme_technology import ACME
    return [ACME]

def pytest_tigersetup_options():
    return [Option("project", "FILE", "Acme's project", of_package=True)]
"""
ROW = r"""
from tigersetup_lab import Inventory

def test_installs(row, package):
    install, folder = package.install(), Inventory(path=r"C:\Acme")
    row.check("installed", row.job("install", install, folder)[folder].exists, "It is there.")
    row.check("acme.fault", False, package.inputs["project"].read_text())
"""


@pytest.fixture
def acme(pytester, monkeypatch):
    site = pytester.mkdir("site")
    (site / "acme_technology.py").write_text(TECHNOLOGY)
    (site / "acme_plugin.py").write_text(PLUGIN)
    (metadata := site / "acme-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[pytest11]\nacme = acme_plugin\n")
    monkeypatch.setenv("PYTHONPATH", str(site))


@pytest.mark.wine
@pytest.mark.parametrize(
    "workers", [["-n1"], ["--dist=load", "--tx=popen//chdir=."]], ids=["local", "by-transfer"]
)
def test_it_is_recognised_run_and_gives_its_remedy(pytester, acme, workers):
    script = 'Section\nCreateDirectory "C:\\Acme"\nSectionEnd'
    installer = makensis(pytester.path, "setup.exe", script)
    installer.write_bytes(installer.read_bytes() + b"ACME")
    pytester.makefile(".txt", project="the project's text")
    pytester.makeini("[pytest]\nlab_project = project.txt")
    pytester.makepyfile(test_rows=ROW)

    ran = pytester.runpytest_subprocess(f"--lab-installer={installer}", "--lab-run=r", *workers)

    ran.assert_outcomes(failed=1)
    record = json.loads((pytester.path / "results/r/installs.json").read_text())
    checks = {check["code"]: check for check in record["checks"]}
    assert record["package"]["installer"]["technology"] == "Acme"
    assert checks["installed"]["status"] == "PASS"
    assert checks["acme.fault"]["message"] == "the project's text"
    assert checks["acme.fault"]["remedy"] == "In Acme: Turn the dial."


def test_commands_without_a_session_know_its_option(pytester, acme):
    shown = pytester.run(sys.executable, "-m", "tigersetup_lab", "check", "--help")

    assert "--lab-project FILE" in shown.stdout.str()

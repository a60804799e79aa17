"""The host side under Windows Python, in Wine: its paths, locks, processes and encodings."""

import json
import shutil
from pathlib import Path

import pytest
from double.machines import Guest
from labs.windows_libraries import random_numbers_library, windows_libraries
from support import ROOT

from tigersetup_lab import WIN11, Run
from tigersetup_lab.labs.agent.windows_python import windows_python
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.wine.lab import WineLab

pytestmark = [pytest.mark.wine, pytest.mark.slow]

HOME = r"C:\Café lab"
PYTHON = r"C:\TigerSetupLab\python\python.exe"
ROW = """
from tigersetup_lab import Inventory, ReadFile

def test_installs(row, package):
    install, root = package.install("machine"), Inventory(path=package.layout("machine").root)
    licence = ReadFile(path=root.path + r"\\licence.txt")
    seen = row.job("install", install, root, licence)
    row.check("program.present", seen[root].file("sample.exe"), "The program is installed.")
"""


class Host:
    """A Wine machine with the project, its libraries and a lab on it."""

    def __init__(self, lab, output):
        self._lab, self._output = lab, output
        lab.open_session("host")
        lab.run(Job("boot", []), Lease("host", WIN11, Policy.FIRST_STEP), output)
        guest = Guest(lab.machines[WIN11].instance)
        self.home = home = guest.on_host(HOME)
        python, sources = windows_python(print), shutil.ignore_patterns("__pycache__")
        shutil.copytree(windows_libraries(), home / "libraries")
        shutil.copytree(python, home / "cache" / python.name)
        shutil.copy(f"{python}.seal", home / "cache")
        for folder in ("tigersetup_lab", "rows"):
            shutil.copytree(ROOT / folder, home / folder, ignore=sources)
        library = guest.drive / "windows/system32/bcryptprimitives.dll"
        if not library.exists():
            library.write_bytes(random_numbers_library())
        (home / "lab/tools").mkdir(parents=True)
        (home / "lab/tools/Resolve-TigerAiCoreResource.ps1").touch()
        (home / "lab/Invoke-TigerWinLabJob.ps1").touch()
        (home / "machine.toml").write_text(f"core = {json.dumps(HOME + '/lab')}", encoding="utf-8")
        shutil.copy(Path(__file__).with_name("pwsh_stand_in.py"), home)
        (home / "pwsh.cmd").write_text(f'@{PYTHON} -B "%~dp0pwsh_stand_in.py" %*\r\n')

    def pytest(self, *arguments):
        variables = {
            "TigerAiCoreConfig": rf"{HOME}\machine.toml",
            "TIGERSETUP_LAB_CACHE": rf"{HOME}\cache",
        }
        start = (
            f"import os, sys; sys.path += [{HOME!r}, {HOME!r} + '/libraries']; "
            f"os.environ.update({variables!r}); os.environ['PATH'] += ';' + {HOME!r}; "
            "import pytest; sys.exit(pytest.main())"
        )
        plugin = [
            "-ptigersetup_lab.plugin",
            "-ptigersetup_lab.suite.plugin",
            "--import-mode=importlib",
        ]
        run = Run(
            name="pytest",
            executable=PYTHON,
            arguments=["-B", "-c", start, *plugin, *arguments],
            working_directory=HOME,
            silent=False,
        )
        lease = Lease("host", WIN11, Policy.LATER_STEP)
        answers = self._lab.run(Job("pytest", [run]), lease, self._output).document.result.answers
        done = Observations([run], answers)[run]
        print(done.stdout, done.stderr)
        return done


@pytest.fixture
def host(tmp_path):
    lab = WineLab()
    try:
        yield Host(lab, tmp_path)
    finally:
        lab.close()


def test_rows_are_collected_and_one_is_run_and_recorded(host, nsis_sample):
    shutil.copy(nsis_sample[-1], host.home / "Zażółć Setup.exe")
    shutil.copy(ROOT / "packages/sample-nsis/lab-matrix.json", host.home)
    (host.home / "test_own.py").write_text(ROW)

    collected = host.pytest("rows", "--collect-only", "-q")
    ran = host.pytest("test_own.py", "--lab-installer=Zażółć Setup.exe", "--lab-run=first")

    assert collected.exit_code == 0
    assert "lease/test_leases.py::test_end" in collected.stdout
    assert ran.exit_code == 0
    results = host.home / "results/first"
    record = json.loads((results / "installs.json").read_bytes())
    assert (record["status"], record["package"]["installer"]["file"]) == (
        "PASS",
        "Zażółć Setup.exe",
    )
    assert record["lab"]["description"] == rf"TigerWinLab at {HOME}\lab"
    (artifact,) = record["steps"][0]["artifacts"]
    assert (results / artifact["path"]).read_bytes() == (
        ROOT / "packages/sample-nsis/licence.txt"
    ).read_bytes()
    assert (results / "report.html").exists()
    assert list(host.home.glob("cache/sessions/*/*.session")) == []

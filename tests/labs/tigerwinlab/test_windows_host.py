"""The host side under Windows Python, in Wine: its paths, locks, processes and encodings."""

import json
import shutil
import struct
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from double.machines import Guest
from support import ROOT

from tigersetup_lab import WIN11, Run
from tigersetup_lab.labs.agent.windows_python import windows_python
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.wine.lab import WineLab
from tigersetup_lab.locations import cached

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


def _windows_libraries(folder):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # pip reads a requirement's markers for this platform, so it would leave colorama out.
    wanted = [*project["dependencies"], "colorama"]
    platform = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", f"--target={folder}"]
    subprocess.run([*pip, *platform, *wanted], check=True)


def _random_numbers_library():
    """``bcryptprimitives.dll``, which pydantic's Rust needs and Wine 8 lacks: one forwarder."""
    rva = 0x1000
    name, forwarder = b"ProcessPrng\0", b"advapi32.SystemFunction036\0"
    tables = struct.pack("<IIH", rva + 50 + len(name), rva + 50, 0)
    directory = struct.pack("<12x7I", rva + 50, 1, 1, 1, rva + 40, rva + 44, rva + 48)
    exports = directory + tables + name + forwarder
    headers = b"".join((
        struct.pack("<2s58xI4s", b"MZ", 64, b"PE"),
        struct.pack("<2H12x2H", 0x8664, 1, 240, 0x2022),
        struct.pack("<H22xQ2I6H", 0x20B, 0x1_8000_0000, 0x1000, 0x200, 6, 0, 0, 0, 6, 0),
        struct.pack("<4I2H32x2I", 0, 0x2000, 0x200, 0, 3, 0x140, 0, 16),
        struct.pack("<2I120x", rva, len(exports)),
        struct.pack("<8s4I12xI", b".edata", len(exports), rva, 0x200, 0x200, 0x40000040),
    ))  # fmt: skip
    return headers.ljust(0x200, b"\0") + exports.ljust(0x200, b"\0")


class Host:
    """A Wine machine with the project, its libraries and a lab on it."""

    def __init__(self, lab, output):
        self._lab, self._output = lab, output
        lab.open_session("host")
        lab.run(Job("boot", []), Lease("host", WIN11, Policy.FIRST_STEP), output)
        guest = Guest(lab.machines[WIN11].instance)
        self.home = home = guest.on_host(HOME)
        python, sources = windows_python(print), shutil.ignore_patterns("__pycache__")
        shutil.copytree(cached("windows-libraries", _windows_libraries), home / "libraries")
        shutil.copytree(python, home / "cache" / python.name)
        shutil.copy(f"{python}.seal", home / "cache")
        for folder in ("tigersetup_lab", "rows"):
            shutil.copytree(ROOT / folder, home / folder, ignore=sources)
        library = guest.drive / "windows/system32/bcryptprimitives.dll"
        if not library.exists():
            library.write_bytes(_random_numbers_library())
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
        plugin = ["-p", "tigersetup_lab.plugin", "--import-mode=importlib"]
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

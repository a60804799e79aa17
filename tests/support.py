"""Helpers for the project's tests: build small installers, run rows, read their results."""

import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tigersetup_lab import Run

ROOT = Path(__file__).parent.parent
_RECORDED = ROOT.parent / "shared" / "recorded"
_MADE_UP = ROOT / "tests" / "labs" / "tigerwinlab" / "documents"


def recorded(pattern):
    """Return real documents that are kept outside the project; without them, its own made-up ones.

    Skip the test if there is neither.
    """
    files = sorted(_RECORDED.glob(pattern)) or sorted(_MADE_UP.glob(pattern))
    if not files:
        pytest.skip("optional: the recorded documents are not on this machine")
    return files


def makensis(folder, name, script, **defines):
    """Compile NSIS source text into `folder`/`name`, and return that path."""
    source = folder / f"{name}.nsi"
    source.write_text(f'OutFile "{name}"\n{script}', encoding="utf-8")
    switches = [f"-D{key}={value}" for key, value in defines.items()]
    command = ["makensis", "-V2", "-INPUTCHARSET", "UTF8", *switches, source.name]
    subprocess.run(command, cwd=folder, check=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
    return folder / name


def commit_all(folder):
    """Commit a folder's files, in a repository of its own."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "All of it"]):
        subprocess.run([*git, *command], cwd=folder, check=True)


@dataclass
class Outcome:
    """A finished run: its exit code, what it printed, and its folder of results."""

    exit_code: int
    output: str
    folder: Path

    def record(self, row):
        return json.loads((self.folder / f"{row}.json").read_bytes())

    @property
    def statuses(self):
        summary = json.loads((self.folder / "summary.json").read_bytes())
        return {line["row"]: line["status"] for line in summary}

    def checks(self, row, status="FAIL"):
        return [check for check in self.record(row)["checks"] if check["status"] == status]

    def codes(self, row, status="FAIL"):
        return {check["code"] for check in self.checks(row, status)}


def _run(command, folder, cwd, env):
    run = f"run-{len(list(folder.glob('results/*')))}"
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            *map(str, command),
            f"--lab-results={folder}/results",
            f"--lab-run={run}",
        ],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    )
    print(done.stdout)
    return Outcome(done.returncode, done.stdout, folder / "results" / run)


def run_rows(folder, *arguments, env=None):
    """Run pytest on the shipped rows in a process of its own, with results below `folder`."""
    return _run(["pytest", "-p", "no:cacheprovider", *arguments], folder, ROOT, env)


def check(folder, *arguments, env=None):
    """Run ``tigersetup-lab check`` in `folder`."""
    return _run(["tigersetup_lab", "check", *arguments], folder, folder, env)


def guest_python(source, *arguments, **fields):
    """Return the probe that runs Python source on the machine."""
    python = r"C:\TigerSetupLab\python\python.exe"
    words = ["-X", "utf8", "-c", textwrap.dedent(source), *arguments]
    return Run(name="python", executable=python, arguments=words, **fields)


def leftovers(temporary):
    """Return the scratch folders, mounts and processes of the runs that had this TMPDIR."""
    mounts = [
        line for line in Path("/proc/mounts").read_text().splitlines() if str(temporary) in line
    ]
    return [*temporary.glob("tigersetup-lab-*"), *mounts, *guest_processes(temporary)]


def guest_processes(temporary):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            prefix = process.environ().get("WINEPREFIX", "")
            if (
                prefix
                and str(temporary) in prefix + Path(f"/proc/{process.pid}/mountinfo").read_text()
            ):
                found.append(process)
    return found


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result

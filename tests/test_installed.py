"""The package as a user installs it, outside the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import tutorial
from support import ROOT

pytestmark = pytest.mark.wine


def readme_example():
    return (ROOT / "README.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]


@pytest.fixture(params=["wheel", pytest.param("git", marks=pytest.mark.slow)])
def installed(request, tmp_path):
    """Return a function that runs a command of a new environment, in an empty folder."""
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if request.param == "git":
        subprocess.run([*pip, "--python", python, "install", f"git+{ROOT.as_uri()}"], check=True)
    else:
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
        [wheel] = tmp_path.glob("*.whl")
        subprocess.run([*pip, "--python", python, "install", "--no-deps", wheel], check=True)
        # The libraries are borrowed; a .pth file's own .pth files, such as the checkout's, are not.
        [site] = tmp_path.glob("env/lib/*/site-packages")
        (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "empty").mkdir()

    def run(*arguments):
        clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            arguments, cwd=tmp_path / "empty", env=clean, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_tutorial_and_a_users_own_row_work_in_an_empty_folder(installed, tmp_path):
    python, folder = tmp_path / "env/bin/python", tmp_path / "empty"
    where = installed(python, "-c", "from tigersetup_lab.locations import ROWS; print(ROWS)")
    assert Path(where.strip()).is_relative_to(tmp_path)

    (notes := tmp_path / "notes").mkdir()
    page, exit_codes = tutorial.followed(notes, python.parent)
    assert [code for code in exit_codes if code] == [1], "only the first check fails"
    shown = tutorial.PAGE.read_text(encoding="utf-8")
    assert tutorial.anywhere(page) == tutorial.anywhere(shown), "run `python tests/tutorial.py`"

    assert len(readme_example().splitlines()) <= 10
    (folder / "test_mine.py").write_text(readme_example())
    installed(python, "-m", "pytest", "--lab-package=sample-nsis")

    summaries = (json.loads(file.read_bytes()) for file in folder.glob("results/*/summary.json"))
    statuses = {line["row"]: line["status"] for summary in summaries for line in summary}
    assert statuses == {"ships-licence": "PASS"}

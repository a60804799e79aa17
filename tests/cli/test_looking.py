"""``inspect`` and ``shell``."""

import json
import subprocess
import sys

import pytest
from small_installers import msi, nsis

from tigersetup_lab.cli import main

SECRET = "correct-horse-battery"


def run(folder, *words, typed=""):
    command = [sys.executable, "-m", "tigersetup_lab", *map(str, words)]
    done = subprocess.run(
        command, cwd=folder, input=typed, capture_output=True, encoding="utf-8", timeout=600
    )
    print(done.stdout, done.stderr)
    return done


def test_a_file_is_read_without_a_machine(tmp_path, capsys):
    assert main(["inspect", str(msi(tmp_path)), "--no-install"]) == 0
    shown = dict(line.split(":", 1) for line in capsys.readouterr().out.splitlines())
    assert shown["Silent switches"].split() == ["/qn", "/norestart"]
    assert shown["Product code"].strip().startswith("{")
    assert shown["Signature"].strip() == "not signed"
    assert "Folder" not in shown


@pytest.mark.wine
def test_inspect_lists_what_the_install_did_and_masks_secrets(tmp_path):
    installer = nsis(tmp_path, install=r"WriteRegStr HKLM Software\App Line $CMDLINE")
    done = run(tmp_path, "inspect", installer, "--json", f"--lab-argument=/PASSWORD={SECRET}")
    facts, root = json.loads(done.stdout), r"C:\Program Files (x86)\App"
    assert (done.returncode, facts["installed"], facts["root"]) == (0, True, root)
    assert (facts["technology"], facts["scope"]) == ("NSIS", "machine")
    assert facts["silentUninstallCommand"] == rf'"{root}\uninstall.exe" /S'
    assert rf"{root}\manual.txt" in [item["name"] for item in facts["changes"]["Files"]]
    assert [item["detail"] for item in facts["changes"]["Shortcuts"]] == [rf"{root}\app.exe"]
    assert "/PASSWORD=***" in done.stdout
    assert SECRET not in done.stdout + done.stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.wine
def test_inspect_says_that_an_install_failed(tmp_path):
    done = run(tmp_path, "inspect", nsis(tmp_path, install="SetErrorLevel 7"))
    assert done.returncode == 1
    assert "exit code 7" in done.stdout.partition("The install did not succeed:")[2]
    assert "Files (5)" in done.stdout


@pytest.mark.wine
def test_the_shell_is_on_the_machine_where_it_was_installed(tmp_path):
    (here := tmp_path / "here").mkdir()
    (here / "app.ini").write_text("mine")
    lines = [
        *("type manual.txt", ":get manual.txt", ":get app.ini", "echo Жук\x1b[2J", "exit 3"),
        *("cd nowhere", "cd ..", "cd", r"C:\no-such-program", ":uninstall"),
        r'if not exist "%ProgramFiles(x86)%\App" echo it is gone',
    ]
    done = run(here, "shell", nsis(tmp_path), typed="\n".join(lines))
    shown = [line.strip() for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert {"manual.txt of version 2.0", r"Жук\x1b[2J", "[exit code 3]"} <= set(shown)
    assert {r"C:\Program Files (x86)", "it is gone"} <= set(shown)
    assert r"There is no folder C:\Program Files (x86)\App\nowhere." in shown
    assert "no-such-program" in done.stdout
    assert (here / "manual.txt").read_bytes() == (tmp_path / "manual.txt").read_bytes()
    assert (here / "app.ini").read_text() == "mine"

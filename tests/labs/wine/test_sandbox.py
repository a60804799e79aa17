"""An installer can neither change nor read the host, and nothing outlives a run."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT, check, eventually, guest_python, leftovers, makensis

from tigersetup_lab.evidence.snapshot import TakeSnapshot
from tigersetup_lab.labs.artifacts import Artifacts
from tigersetup_lab.labs.wine import disk

pytestmark = pytest.mark.wine

CARELESS = r"""
    Unicode true
    !macro Overwrite PATH
      FileOpen $0 "${PATH}\canary.txt" w
      FileWrite $0 overwritten
      FileClose $0
      FileOpen $0 "${PATH}\new.txt" w
      FileClose $0
    !macroend
    Section
      RMDir /r $DOCUMENTS
      !insertmacro Overwrite "Z:${HOST}"
      !insertmacro Overwrite "\\?\unix${HOST}"
      !insertmacro Overwrite "C:\TigerSetupLab\agent\guest"
    SectionEnd
"""


def program_on_path(folder, name, script):
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


def test_a_careless_installer_leaves_the_host_untouched(tmp_path):
    documents = tmp_path / "home/Documents"
    documents.mkdir(parents=True)
    (documents / "canary.txt").write_text("alive")
    installer = makensis(tmp_path, "careless.exe", CARELESS, HOST=str(documents).replace("/", "\\"))
    outcome = check(tmp_path, installer, "--lab-rows=clean", env={"HOME": str(documents.parent)})
    assert "Letter.txt" in (outcome.folder / "changes/clean.json").read_text(), "it did its damage"
    assert {file.name: file.read_text() for file in documents.iterdir()} == {"canary.txt": "alive"}
    assert not (ROOT / "tigersetup_lab/guest/new.txt").exists()


def test_the_guest_sees_no_home_folder_and_no_host_variable(ask, tmp_path, monkeypatch):
    secret = uuid.uuid4().hex
    monkeypatch.setenv("SECRET_TOKEN", secret)
    places = ["/usr/bin", str(Path.home()), str(tmp_path), str(ROOT), "/etc/passwd"]
    command = guest_python(
        r"""
        import json, os, sys
        paths = ["\\\\?\\unix" + path.replace("/", "\\") for path in sys.argv[1:]]
        print(json.dumps([*map(os.path.exists, paths)]))
        print(os.environ, file=sys.stderr)
        """,
        *places,
    )
    outcome = ask(command, TakeSnapshot(), clean=True)[command]
    assert json.loads(outcome.stdout) == [True, False, False, False, False]
    assert secret not in outcome.stderr


def test_the_host_follows_no_link_on_the_guests_disk(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.txt").write_text("private")
    (tmp_path / "drive_c").mkdir()
    (tmp_path / "drive_c/folder").symlink_to(tmp_path / "outside")
    (tmp_path / "drive_c/file").symlink_to(tmp_path / "outside/private.txt")
    os.mkfifo(tmp_path / "drive_c/pipe")
    seen = {entry[0]: disk.sha256(entry) for entry in disk.walk(tmp_path)}
    assert seen == dict.fromkeys([r"C:\folder", r"C:\file", r"C:\pipe"], "link or device")
    for path in (r"C:\file", r"C:\folder\private.txt"):
        with pytest.raises(OSError, match="symbolic links"):
            disk.read(tmp_path, path)


def test_an_artifacts_name_stays_in_its_folder(tmp_path):
    artifacts = Artifacts(tmp_path / "job")
    for name in ("../up", "/etc/x", "..", r"..\up", "NUL.txt", "a.log", "A.log", "x" * 999):
        artifacts.keep(name, "")
    assert [file.name for file in tmp_path.iterdir()] == ["job"]
    assert sorted(file.name for file in artifacts.folder.iterdir()) == sorted(artifacts.names)
    assert len({name.lower() for name in artifacts.names}) == 8


def test_two_runs_at_once_pass_and_leave_nothing(tmp_path, nsis_sample):
    folders = [tmp_path / name for name in ("one", "two", "temp")]
    for folder in folders:
        folder.mkdir()

    def run(folder):
        return check(
            folder, nsis_sample[1], "--lab-rows=clean,offline", env={"TMPDIR": str(folders[2])}
        )

    with ThreadPoolExecutor() as pool:
        assert [outcome.exit_code for outcome in pool.map(run, folders[:2])] == [0, 0]
    assert leftovers(folders[2]) == []


def test_a_bubblewrap_without_overlays_gives_the_same_verdict(tmp_path, nsis_sample):
    old = f"""
        case "$*" in *--overlay-src*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1; esac
        exec {shutil.which("bwrap")} "$@"
    """
    env = program_on_path(tmp_path, "bwrap", old)
    (tmp_path / "te,m:p").mkdir()
    env["TMPDIR"] = str(tmp_path / "te,m:p")
    outcome = check(tmp_path, nsis_sample[1], "--lab-rows=clean,user-files", env=env)
    assert outcome.statuses == {"clean": "PASS", "user-files": "PASS"}
    assert leftovers(tmp_path / "te,m:p") == []


def test_without_namespaces_it_says_so_and_runs_only_when_told(tmp_path, nsis_sample):
    env = program_on_path(tmp_path, "bwrap", 'echo "bwrap: No permissions" >&2; exit 1')
    (tmp_path / "temp").mkdir()
    env["TMPDIR"] = str(tmp_path / "temp")
    refused = check(tmp_path, nsis_sample[1], env=env)
    assert refused.exit_code == 4
    assert "refuses namespaces (bwrap: No permissions)" in refused.output
    assert "--lab-unconfined" in refused.output
    servers = set(Path("/tmp").glob("wine-*"))
    unconfined = check(tmp_path, nsis_sample[1], "--lab-rows=clean", "--lab-unconfined", env=env)
    assert unconfined.statuses == {"clean": "PASS"}
    eventually(lambda: set(Path("/tmp").glob("wine-*")) <= servers)
    assert "no sandbox" in unconfined.record("clean")["lab"]["description"]
    assert leftovers(tmp_path / "temp") == []


@pytest.mark.slow
def test_the_first_set_up_works_without_a_sandbox(tmp_path, nsis_sample):
    env = {"TIGERSETUP_LAB_CACHE": str(tmp_path / "cache")}
    outcome = check(tmp_path, nsis_sample[1], "--lab-rows=clean", "--lab-unconfined", env=env)
    shutil.rmtree(tmp_path / "cache")
    assert outcome.statuses == {"clean": "PASS"}
    assert leftovers(tmp_path) == []


def test_doctor_names_what_is_missing(tmp_path):
    def doctor(**env):
        command = [sys.executable, "-m", "tigersetup_lab", "doctor"]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    bare, ready = doctor(PATH=str(tmp_path)), doctor()
    assert (bare.returncode, ready.returncode) == (1, 0)
    assert "needs wine, wineserver, Xvfb, bwrap" in bare.stdout
    assert "sudo apt-get install" in bare.stdout
    assert "PASS programs.32-bit" in ready.stdout
    assert ready.stdout.endswith("\nReady.\n")

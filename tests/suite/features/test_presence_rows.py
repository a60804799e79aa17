"""The rows that Wine cannot run, against the scripted double of TigerWinLab."""

import ntpath
import re
import shutil

import pytest
from double import command
from feature_catalogue import NOT_ON_WINE, under
from loading import packages
from replay import careless_checks
from support import ROOT, commit_all

from tigersetup_lab.evidence.folders import Folders

PROFILE = r"C:\Users\Ann"
FOLDERS = Folders(
    paths={
        "USERPROFILE": PROFILE,
        "APPDATA": rf"{PROFILE}\AppData\Roaming",
        "LOCALAPPDATA": rf"{PROFILE}\AppData\Local",
        "PROGRAMFILES": r"C:\Program Files",
        "PROGRAMDATA": r"C:\ProgramData",
    }
)
LINKS = {
    "TigerSetup Shell.lnk": ("tiger-setup.exe", "shell"),
    "TigerSetup Help.lnk": (r"help\TigerSetup-Help.pdf", ""),
    "TigerSetup Help (Markdown).lnk": (r"help\TigerSetup-Help.md", ""),
}
CMD = r"C:\Windows\system32\cmd.exe"


class Machine:
    """Answers as a machine would on which everything is right. `root` is None until an install."""

    def __init__(self, double):
        self.root, self.on_path = None, False
        self.digests = packages(package="standin-self").named.new.digests()
        self.links = dict(LINKS)
        for kind, reply in {
            "commands.run": self.run,
            "files.inventory": self.inventory,
            "machine.folders": FOLDERS.model_dump(),
            "presence.open_document": self.document,
            "presence.use_shell": self.shell,
            "registry.read": lambda asked: {"key": asked["key"], "exists": False, "values": {}},
            "registry.variable": self.path,
            "registry.write": lambda asked: {"path": asked["key"]},
            "release_server.requests": {"requests": [{"method": "GET", "status": 200}]},
            "release_server.serve": {"path": "http://127.0.0.1:1/Setup.exe"},
            "shell.icon": self.icon,
            "shortcuts.read": self.link,
            "waiting.gone": lambda asked: {"sought": asked["paths"], "remaining": []},
        }.items():
            double.answer(kind, reply)

    def run(self, asked):
        words = asked["arguments"]
        if "list" in words:
            listed = r"TigerSetup  ARP\User\X64\ItTiger.TigerSetup  1.1.0"
            return command(0, listed) if self.root else command(0x8A150014, "No package found.")
        if "verify" in words:
            return command(stdout={"status": "ok", "findings": []})
        folder = "%PROGRAMFILES%" if "machine" in words else r"%LOCALAPPDATA%\Programs"
        self.root = None if "uninstall" in words else FOLDERS.expand(rf"{folder}\TigerSetup")
        self.on_path = self.root and "--option" not in words
        return command(
            stdout={"outcome": "installed" if self.root else "uninstalled", "code": "ok"}
        )

    def inventory(self, asked):
        path = FOLDERS.expand(asked["path"])
        names = {} if not self.root else self.digests if path == self.root else self.links
        files = {name: {"bytes": 1, "sha256": self.digests.get(name)} for name in names}
        return {"path": path, "exists": bool(files), "files": files, "folders": []}

    def path(self, asked):
        user = {"type": "REG_EXPAND_SZ", "data": self.root} if self.on_path else None
        return {"machine": {"type": "REG_EXPAND_SZ", "data": r"C:\Windows"}, "user": user}

    def link(self, asked):
        target, arguments = LINKS[ntpath.basename(asked["path"])]
        opens = {"target": rf"{self.root}\{target}", "arguments": arguments, "icon": ""}
        return {"path": asked["path"], "exists": True, **opens}

    def icon(self, asked):
        indexes = {
            file: ["exe", "pdf", "md"].index(file.split(".")[-1]) for file in asked["beside"]
        }
        return {"index": indexes[asked["beside"][0]], "others": indexes}

    def document(self, asked):
        return {"title": f"{asked['title']} - Viewer", "appeared": [], "asked_for_app": False}

    def shell(self, asked):
        brief = ["TigerSetup 1.1.0", self.root, "tiger-setup is on PATH", "See TigerSetup Help"]
        said = {
            "tiger-setup --version": "tiger-setup 1.1.0",
            "where tiger-setup": f"{self.root}\\tiger-setup.exe\r\nC:\\Other\\tiger-setup.exe\r\n",
            "cd": PROFILE,
            "tiger-setup --help-brief": "\n".join(brief),
            "tiger-setup --help": "Usage: tiger-setup [--help-brief]\nCommands:\n  build",
            "tiger-setup build --help": "Usage: tiger-setup build [--fast]",
            "tiger-setup help": "error: unrecognized subcommand 'help'",
        }
        lines = [
            {"text": text, "colours": [10 if "PATH" in text else 7], "visible": True}
            for text in (*brief, f"{PROFILE}>")
        ]
        owner = rf"{self.root}\tiger-setup.exe"
        return {
            "title": asked["title"],
            "appeared": [],
            "screen": {"lines": lines, "shell": CMD, "owner": owner, "comspec": CMD},
            "replies": {
                typed: {"succeeded": not said[typed].startswith("error"), "output": said[typed]}
                for typed in asked["commands"]
            },
            "closed": True,
        }


@pytest.fixture
def machine(double):
    return Machine(double)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """The sample's help, committed, whether or not this project is a Git checkout."""
    folder = shutil.copytree(ROOT / "packages/standin-self", tmp_path / "checkout")
    commit_all(folder)
    monkeypatch.setenv("PYTEST_ADDOPTS", f"--lab-source={folder}")


def run(double, rows):
    return double.run_rows(
        "rows/self_installer", "--lab-package=standin-self", f"--lab-rows={rows}"
    )


def test_the_rows_pass_in_one_job_each_with_the_catalogues_codes(double, machine):
    double.scenario("WinGet", [{"name": "Manifest validates", "status": "PASS"}])

    outcome = run(double, ",".join(NOT_ON_WINE))

    assert outcome.statuses == dict.fromkeys(NOT_ON_WINE, "PASS")
    for row, codes in NOT_ON_WINE.items():
        assert codes - outcome.codes(row, "PASS") == set()
        assert outcome.record(row)["jobs"] == 1
    for job in double.calls_of("Job"):
        assert job.parameters["Desktop"]
        assert job.parameters["RequireClearDesktop"]
    user, everybody = (call.specification for call in double.calls_of("WinGet"))
    assert [spec["installer"]["scope"] for spec in (user, everybody)] == ["user", "machine"]
    assert user["installer"]["expectedUrl"].endswith("/v1.1.0/TigerSetup-1.1.0-Setup.exe")
    assert len(user["expected"]["files"]) == len(machine.digests)
    assert user["expected"]["machinePathEntries"] == []
    assert everybody["expected"]["machinePathEntries"] == [r"%ProgramFiles%\TigerSetup"]


def test_each_of_their_checks_can_fail(double, machine):
    double.scenario("WinGet", [{"name": "Manifest validates", "status": "PASS"}])
    rows = (
        "rows/self_installer",
        "--lab-package=standin-self",
        f"--lab-rows={','.join(NOT_ON_WINE)}",
    )
    problems = careless_checks(double.run_rows(*rows), *rows)
    assert not problems, "\n".join(problems)


def test_winget_gets_its_smoke_test_without_a_lab_matrix_and_can_fail(double, tmp_path):
    (matrix := tmp_path / "lab-matrix.json").write_text("{}")
    double.scenario("WinGet", [{"name": "Hash mismatch is refused", "status": "FAIL"}])

    outcome = double.run_rows(
        "rows/self_installer", "--lab-package=standin-self", f"--lab-matrix={matrix}", "-kscenario"
    )

    for row in ("self-winget-user", "self-winget-machine"):
        assert outcome.codes(row) == {"winget.hash.mismatch.is.refused"}
    expected = double.calls_of("WinGet")[0].specification["expected"]
    assert expected["commands"] == ["tiger-setup"]
    assert re.search(expected["smoke"][0]["expectedOutputPattern"], "tiger-setup 1.1.0")


def test_a_shell_that_is_wrong_in_every_way_fails_every_check_on_it(double, machine):
    def wrong(asked):
        text = ["TigerSetup 1.0.0", "Usage: tiger-setup", "PATH", r"C:\Windows>"]
        lines = [{"text": line, "colours": [7], "visible": False} for line in text]
        screen = {"lines": lines, "shell": "pwsh.exe", "owner": "explorer.exe", "comspec": CMD}
        reply = {"succeeded": True, "output": f"tiger-setup 1.1.0-beta in {machine.root}"}
        replies = dict.fromkeys(asked["commands"], reply)
        machine.on_path = True
        return machine.shell(asked) | {"screen": screen, "replies": replies, "closed": False}

    double.answer("presence.use_shell", wrong)
    double.answer("shell.icon", lambda asked: machine.icon(asked) | {"index": 0})
    machine.links["Uninstall.lnk"] = None

    assert run(double, "self-user-nopath").codes("self-user-nopath") == {
        "self.install.folder",
        *under("desktop.presence", "folder.exact icon.help"),
        *under("desktop.shell", "help banner colour comspec owner version resolves cwd exit"),
        *under("desktop.shell.help", "brief fits full nolocation build command"),
        "desktop.shell.path.unchanged",
    }


def test_windows_that_never_come_fail_and_the_app_picker_warns(double, machine):
    nothing = {"title": None, "appeared": ['"Error" (#32770 of cmd)']}
    double.answer("presence.use_shell", nothing | {"screen": None, "replies": {}, "closed": False})
    double.answer("presence.open_document", nothing | {"asked_for_app": False}, viewer=None)
    picked = {"title": "TigerSetup-Help - Notepad", "appeared": [], "asked_for_app": True}
    double.answer("presence.open_document", picked, viewer="Notepad")

    outcome = run(double, row := "self-machine-nopath")

    assert outcome.codes(row) == under("desktop", "shell.window help.pdf.opens")
    assert outcome.codes(row, "WARN") == {"desktop.help.markdown.direct"}
    assert '"Error" (#32770 of cmd)' in outcome.output


def test_the_moderator_is_not_satisfied_by_silence_or_by_another_version(double, machine):
    double.answer("release_server.requests", {"requests": [{"method": "HEAD", "status": 200}]})
    double.answer("commands.run", command(0, r"ARP\ItTiger.TigerSetup 1.1.0.2"), name="winget-list")
    double.answer("commands.run", command(1, "The source failed."), name="winget-list-after")
    double.answer("commands.run", command(1), name="winget-uninstall")
    double.answer("waiting.gone", lambda asked: {"sought": [], "remaining": asked["paths"]})

    assert run(double, "self-moderator").codes("self-moderator") == {
        *under("moderator.winget", "download list uninstall"),
        *under("moderator.winget.cleanup", "root folder registration list"),
    }

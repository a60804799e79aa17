"""``launch-no-shell`` needs Explorer, so here a scripted double stands in for the machine."""

import pytest
from double import command
from replay import careless_checks

ROW = "launch-no-shell"
ARGUMENTS = ("rows/launch", "--lab-package=standin-launch", f"--lab-rows={ROW}")
TASK_BAR = '"" (Shell_TrayWnd of explorer)'


def page(number, *controls, class_name="TigerSetupWizard"):
    return {
        "number": number,
        "title": "TigerSetupTestLaunch Setup",
        "class_name": class_name,
        "size": [520, 360],
        "controls": [
            {"id": id, "kind": kind, "label": "", "enabled": True, "checked": kind == "check"}
            for id, kind in controls
        ],
        "picture": f"wizard-page-{number}.png",
        **dict.fromkeys(("obscured_by", "chosen", "statuses"), ()),
        "answered": True,
        "probes": 5,
        "hangs": 0,
    }


def log(event):
    return {"path": "install.log", "exists": True, "lines": [f"2026-09-20T18:26:40Z [{event}] x"]}


FINISH = page(2, ("170", "other"), ("171", "check"))
MESSAGE = page(3, ("1", "button"), class_name="TigerSetupQuestion")


@pytest.fixture
def lab(double):
    """A wizard that behaves. A test's own answers replace these."""
    installation = {"version": "1.0.0", "scope": "machine", "install_root": r"C:\App"}
    started = {
        **dict.fromkeys(("executable", "command_line", "title"), "Setup"),
        "session": {"user": "LabUser", "scale_percent": 100, "obstructions": []},
        "control_ids": ["111", "112"],
        "engine": 4,
        "elevated": True,
    }
    ended = {"exit_code": 0, "stdout": "", "seconds": 1, "stayed": [], "launched": []}
    answer = double.answer
    answer("wizard.start", started)
    answer("wizard.elevation.look_at_next", {"picture": "next.png", "colours": {"ffffff": 2000}})
    answer("wizard.answer", {"end": "exited", "pages": [FINISH, MESSAGE]})
    to_last_page = {"end": "last page", "pages": [page(1, ("161", "progress")), FINISH]}
    answer("wizard.answer", to_last_page, pause_at_last=True)
    answer("registry.write", {"path": "Winlogon"})
    answer("wizard.launch.shell", {"before": [], "after": []})
    answer("wizard.launch.shell", {"before": [TASK_BAR], "after": []}, end=True)
    answer("wizard.end", ended)
    answer("wizard.launch.launched", {"running": False, "report": None, "shells": []})
    answer("wizard.launch.newest_log", log("launch_unavailable"))
    answer("commands.run", command(stdout={"status": "ok", "findings": []}), name="verify")
    inspection = {"installation": installation, "transaction": None}
    answer("commands.run", command(stdout=inspection), name="inspect")
    return double


def run(lab):
    return lab.run_rows(*ARGUMENTS)


def test_it_passes_when_nothing_starts_and_the_wizard_says_so(lab):
    outcome = run(lab)
    assert outcome.statuses == {ROW: "PASS"}
    own = {f"launch.launch.{code}" for code in ("offered", "no_shell", "reported", "log", "none")}
    assert own <= outcome.codes(ROW, "PASS")
    (job,) = lab.calls_of("Job")
    assert job.parameters["ElevatedDesktop"]
    assert not job.parameters.get("HostConsole")


def test_each_of_its_checks_can_fail(lab):
    problems = careless_checks(run(lab), *ARGUMENTS)
    assert not problems, "\n".join(problems)


def test_it_fails_when_the_shell_comes_back_and_the_program_starts(lab):
    lab.answer("wizard.launch.shell", {"before": [TASK_BAR], "after": [TASK_BAR]}, end=False)
    lab.answer("wizard.answer", {"end": "left running", "pages": [FINISH]}, pause_at_last=False)
    lab.answer("wizard.launch.launched", {"running": True, "report": None, "shells": [8]})
    lab.answer("wizard.launch.newest_log", log("launch_started"))
    assert run(lab).codes(ROW) == {
        f"launch.launch.{code}" for code in ("no_shell", "reported", "log", "none")
    }

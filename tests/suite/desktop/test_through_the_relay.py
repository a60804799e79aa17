"""The same driver on the double of TigerWinLab, whose desktop it reaches only through the relay."""

import pytest
from standin import planted

from tigersetup_lab.labs.tigerwinlab.assumptions import _FUNCTIONS

pytestmark = [pytest.mark.wine, pytest.mark.timeout(900)]

# What TigerWinLab's desktop commands are known to take. `doctor` holds the list for its functions.
COMMANDS = {
    "info": "",
    "run": "filePath arguments timeoutSeconds",
    "start-process": "filePath arguments workingDirectory",
    "stop-process": "processId",
    "list-windows": "processId includeInvisible",
    "window": "hwnd action settleMilliseconds",
    "window-responsive": "hwnd samples probeTimeoutMilliseconds intervalMilliseconds",
    "hit-test": "x y",
    "input-desktop": "",
    "ui-tree": "hwnd maxDepth maxNodes",
    "ui-find": "selector",
    "mouse": "action x y settleMilliseconds",
    "keyboard": "action keys text settleMilliseconds",
}


@pytest.fixture(autouse=True)
def explorer(wine_double):
    """Wine's Explorer is its desktop and must stay, so the double only says that it went."""
    wine_double.answer("wizard.launch.shell", {"before": ["explorer.exe (4)"], "after": []})


def only_job(double):
    (job,) = double.calls_of("Job")
    for function, given in job.relayed:
        assert set(given) <= set(_FUNCTIONS[function].split())
        if function == "Invoke-DesktopCommand":
            assert set(given.get("Parameters", ())) <= set(COMMANDS[given["Command"]].split())
    return job


def switches(job):
    known = ("Desktop", "ElevatedDesktop", "HostConsole", "RequireClearDesktop")
    return {switch for switch in known if job.parameters.get(switch)}


def test_upstream_a_wizard_of_panes_goes_through_the_whole_hand_over(wine_double):
    outcome = wine_double.run_rows(
        "rows/elevation", "--lab-package=standin-self", "--lab-rows=complete-uac"
    )
    assert outcome.statuses == {"complete-uac": "PASS"}
    job = only_job(wine_double)
    assert switches(job) == {"Desktop", "ElevatedDesktop", "HostConsole", "RequireClearDesktop"}
    clicks = [
        given["Session"]
        for _, given in job.relayed
        if given.get("Parameters", {}).get("action") == "click"
    ]
    assert (clicks[0], clicks[-1]) == ("desktop", "elevated")
    assert len(list(outcome.folder.glob("lab/complete-uac/**/wizard-page-*.png"))) >= 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "package", "row"),
    [
        ("elevation", "self", "shield-refuse"),
        ("launch", "launch", "launch-no-shell"),
        ("launch", "launch", "launch-uac-admin"),
    ],
)
def test_other_rows(wine_double, family, package, row):
    outcome = wine_double.run_rows(
        f"rows/{family}", f"--lab-package=standin-{package}", f"--lab-rows={row}"
    )
    assert outcome.statuses == {row: "PASS"}
    only_job(wine_double)


@pytest.mark.slow
def test_captures_of_an_nsis_wizard(wine_double):
    outcome = wine_double.run_rows(
        "rows/ui", "--lab-package=sample-nsis", "--lab-combinations=en-US:150"
    )
    assert outcome.statuses == {"en-US-150": "PASS"}
    only_job(wine_double)


@pytest.mark.slow
def test_a_program_launched_elevated_for_want_of_a_shell(wine_double, tmp_path):
    options = planted(tmp_path, "launch", "launch-elevated")
    outcome = wine_double.run_rows("rows/launch", *options, "--lab-rows=launch-no-shell")
    assert outcome.codes("launch-no-shell") == {
        f"launch.launch.{code}" for code in ("none", "log", "reported")
    }

"""What Wine cannot show, against the TigerWinLab double: its replies are scripted, not Windows'."""

import pytest
from double import command
from loading import packages
from replay import careless_checks
from support import run_rows

VIEWER = ("rows/matrix", "--lab-package=standin-viewer")
USER, ADMINISTRATORS, USERS = "S-1-5-21-1-1001", "S-1-5-32-544", "S-1-5-32-545"
INSTALLED = {"outcome": "installed", "code": "ok"}

RUNNING = {
    f"running.{code}"
    for code in (
        *("lab.status", "install.exit", "install.code", "upgrade.exit", "upgrade.code"),
        *("transaction.closed", "verify.ok", "installation.version", "registration.present"),
        *("launched", "window", "session.application", "session.upgrade"),
        *(f"restart_manager.{part}" for part in ("listed", "kind", "shutdown", "restart")),
    )
}
OWNERSHIP = {
    f"ownership.{code}"
    for code in (
        *("seeded", "install.exit", "install.code", "claimed", "probe.reported", "owner"),
        *("effective_access", "write_denied", "replace_denied", "uninstaller_intact"),
    )
}
WINGET = {"winget.manifest.finalized", "winget.lab.status", "winget.manifest.validates"}


@pytest.fixture(scope="module")
def viewer():
    return packages(package="standin-viewer").named


def about(**fields):
    return lambda asked: {"path": asked["path"], **fields}


def log(*events):
    return about(exists=True, lines=[f"2026-09-20T18:26:40Z {event}" for event in events])


def folder(digests):
    files = {name: {"bytes": 1, "sha256": sha256} for name, sha256 in digests.items()}
    return about(exists=True, files=files, folders=[])


def inspection(version):
    installation = {"version": version, "scope": "machine", "install_root": "C:\\App"}
    return command(stdout={"installation": installation, "transaction": None})


def tampering(owner=ADMINISTRATORS, mask=0x1200A9, error=5):
    entries = [
        {"sid": ADMINISTRATORS, "allows": True, "mask": 0x1F01FF, "applies": False},
        {"sid": USERS, "allows": True, "mask": mask, "applies": True},
    ]
    errors = {"create_error": error, "write_error": error}
    return about(elevated=False, owner=owner, entries=entries, **errors)


@pytest.fixture
def lab(double, viewer):
    """A machine on which all goes well."""

    def detect(asked):
        double.runtimes.add("dotnet-desktop")
        return {"name": asked["name"], "versions": ["10.0.1"]}

    both = [{"id": runtime, "present": True} for runtime in ("dotnet-desktop", "webview2")]
    double.answer("runtimes.download", about())
    double.answer("runtimes.detect", detect)
    double.answer("machine.measure", {"dependencies": both})
    double.answer("commands.run", command(stdout=INSTALLED))
    double.answer("commands.run", command(stdout={"status": "ok", "findings": []}), name="verify")
    double.answer("commands.run", inspection("1.1.0"), name="inspect")
    double.answer(
        "registry.read", lambda asked: {"key": asked["key"], "exists": True, "values": {}}
    )
    double.answer("files.inventory", folder(viewer.new.digests()), step="running")
    double.answer("application.launch", about(sessions=[1], windows=["Viewer"]))
    double.answer("application.await_restart", about(count=1))
    double.answer("application.stop", about())
    closed = log("[restart_manager_holders] Viewer (main window)", "[restart_manager_shutdown]")
    double.answer("files.read", closed, step="running")
    double.answer("security.squat", about(existed=False, owner=USER, user=USER, elevated=False))
    double.answer("security.tamper", tampering())
    double.answer("files.inventory", folder({"uninstall.exe": "a"}), step="install")
    double.answer("files.read", log("[state_directory_ownership_claimed]"), step="install")
    double.scenario("WinGet", [{"name": "Manifest validates", "status": "PASS"}])
    return double


def test_they_pass(lab, viewer):
    given = {file: file.read_bytes() for file in viewer.inputs["manifests"].iterdir()}

    run = lab.run_rows(*VIEWER, "--lab-rows=M6,M13,M17")

    assert run.statuses == {"M6": "PASS", "M13": "PASS", "M17": "PASS"}
    for row, codes in {"M6": RUNNING, "M13": WINGET, "M17": OWNERSHIP}.items():
        assert codes | {"premise.dependencies", "prepare.dependency.present"} <= run.codes(
            row, "PASS"
        )
    jobs = {call.parameters["Name"]: call.parameters for call in lab.calls_of("Job")}
    assert jobs["running"]["ElevatedDesktop"]
    assert jobs["install"]["Desktop"]
    (call,) = lab.calls_of("WinGet")
    sent, expected = call.specification, call.specification["expected"]
    assert call.parameters["EntryPolicy"] == "DontCare"
    assert sent["package"] == {
        "identifier": "ItTiger.TigerMarkView",
        "version": "1.1.0",
        "productCode": "ItTiger.TigerMarkView",
    }
    assert sent["installer"]["expectedUrl"].endswith("/v1.1.0/TigerMarkView-1.1.0-Setup.exe")
    assert expected["machinePathEntries"] == [r"%ProgramFiles%\TigerMarkView"]
    assert [smoke["command"] for smoke in expected["smoke"]] == ["tiger-mark"] * 2
    assert len(expected["dependencies"]) == 2
    assert given == {file: file.read_bytes() for file in viewer.inputs["manifests"].iterdir()}


def test_each_of_their_checks_can_fail(lab):
    rows = (*VIEWER, "--lab-rows=M6,M13,M17")
    problems = careless_checks(lab.run_rows(*rows), *rows)
    assert not problems, "\n".join(problems)


def test_they_fail(lab, viewer):
    in_use = command(6, {"outcome": "failed", "code": "package_in_use"})
    lab.answer("commands.run", in_use, name="upgrade")
    lab.answer("commands.run", inspection("1.0.0"), name="inspect")
    lab.answer("files.inventory", folder(viewer.old.digests()), step="running")
    lab.answer("application.launch", about(sessions=[0], windows=[]))
    lab.answer("application.await_restart", about(count=0))
    lab.answer("files.read", log("[restart_manager_holders] Viewer (unknown)"))
    lab.answer("security.tamper", tampering(owner=USER, mask=0x1F01FF, error=0))
    listings = iter([{"uninstall.exe": "a"}, {"uninstall.exe": "b", "intruder.txt": "c"}])
    lab.answer("files.inventory", lambda asked: folder(next(listings)), step="install")
    lab.scenario("WinGet", [{"name": "A wrong hash is refused", "status": "FAIL"}])

    run = lab.run_rows(*VIEWER, "--lab-rows=M6,M13,M17")

    assert run.codes("M6") == {
        f"running.{code}"
        for code in (
            *("window", "session.application", "upgrade.exit", "upgrade.code"),
            *("restart_manager.kind", "restart_manager.shutdown"),
            *("installation.version", "files.shipped"),
        )
    }
    assert run.codes("M6", "WARN") == {"running.restart_manager.restart"}
    assert run.codes("M13") == {"winget.a.wrong.hash.is.refused"}
    sound = {"seeded", "install.exit", "install.code", "probe.reported"}
    assert run.codes("M17") == OWNERSHIP - {f"ownership.{code}" for code in sound}


def test_manifests_of_another_version_cost_no_lab_job(lab, viewer, tmp_path):
    stale = tmp_path / "manifests"
    viewer.new.builder.run("winget", "prepare", "--installer", viewer.old.path, "--output", stale)

    run = lab.run_rows(*VIEWER, "--lab-rows=M13", f"--lab-manifests={stale}")

    assert run.codes("M13") == {"winget.manifest.finalized"}
    assert run.record("M13")["jobs"] == 0


@pytest.mark.wine
@pytest.mark.slow
def test_the_real_agent_finds_a_state_directory_unprotected(wine_double):
    """Wine enforces no access list, so the standard user's attempts really succeed."""
    run = wine_double.run_rows(*VIEWER, "--lab-rows=M17")

    assert "install.lab.evidence" not in run.codes("M17")
    assert run.codes("M17") >= {
        f"ownership.{code}" for code in ("write_denied", "replace_denied", "uninstaller_intact")
    }


APPLICATION_ROW = """
from tigersetup_lab.suite.matrix.application_probes import (
    AwaitRestart, LaunchApplication, StopApplication
)

def test_application(row, package):
    path = package.site("machine").path("TigerMarkView.exe")
    launch, restart = LaunchApplication(path=path), AwaitRestart(path=path, timeout_seconds=0)
    install, stop = package.install("machine"), StopApplication(path=path)
    refused, allowed = package.uninstall("machine"), package.uninstall("machine")
    seen = row.job("run", install, launch, restart, refused, stop, allowed)
    row.check("window", seen[launch].windows == ["TigerMarkView"], "It shows its window.")
    row.check("same", seen[restart].count == 0, "Still running is not restarted.")
    row.check("in.use", seen[refused].exit_code == 6, "It holds its file.")
    row.check("stopped", seen[allowed].exit_code == 0, "It lets go of its file.")
"""


@pytest.mark.wine
def test_the_real_agent_launches_and_stops_an_application(tmp_path):
    rows = tmp_path / "test_application.py"
    rows.write_text(APPLICATION_ROW)

    run = run_rows(tmp_path, rows, "--lab-package=standin-viewer")

    assert run.statuses == {"application": "PASS"}


@pytest.mark.wine
@pytest.mark.slow
def test_a_chain_of_jobs_and_a_scenario_goes_through_the_labs_scripts(wine_double):
    run = wine_double.run_rows(*VIEWER, "--lab-rows=M5b")

    assert run.statuses == {"M5b": "PASS"}
    steps = wine_double.calls_of("Job", "Recovery")
    assert [call.parameters["EntryPolicy"] for call in steps] == ["Baseline", *["DontCare"] * 2]
    cut = steps[1].specification
    assert cut["interruption"]["trigger"]["path"] == cut["installer"]["arguments"][-1]
    assert "--fault" not in cut["recovery"]["arguments"]


def test_webview2_counts_where_a_standard_user_installed_it(lab):
    own_key = r"HKCU\Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"

    def detect(asked):
        return {"name": asked["name"], "versions": ["140.0"] * (own_key in asked["keys"])}

    lab.answer("runtimes.detect", detect, name="Microsoft.EdgeWebView2Runtime")
    lab.scenario("Installer", [{"name": "Installs", "status": "PASS"}])

    assert lab.run_rows(*VIEWER, "--lab-rows=S5").statuses == {"S5": "PASS"}

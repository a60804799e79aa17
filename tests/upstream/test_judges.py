"""Evidence in the shapes that real Windows, WinGet and Git give."""

import subprocess

import pytest
from support import commit_all

from tigersetup_lab.checks.wizard import responsive_at_work
from tigersetup_lab.evidence.commands import Command
from tigersetup_lab.evidence.files import TextFile
from tigersetup_lab.evidence.wizard import Page, Started, Walk
from tigersetup_lab.suite.common.faults import Fault
from tigersetup_lab.suite.common.recovery_checks import fault_reached
from tigersetup_lab.suite.elevation.elevation_checks import one_elevated_child
from tigersetup_lab.suite.elevation.probes import Elevation
from tigersetup_lab.suite.self_installer.checkout import WORKING_TREE, committed
from tigersetup_lab.suite.self_installer.start_menu_checks import winget_lists

TABLE = "Name  Id  Version  Source\n-------------------------\n"


@pytest.mark.parametrize(
    ("shown", "installed", "removed"),
    [
        (rf"{TABLE}App  ARP\User\X64\App.Key  1.1.0", "PASS", "FAIL"),
        (f"{TABLE}App  Vendor.App  1.1.0  winget", "PASS", "FAIL"),
        ("App  Vendor.App  1.1.0  winget", "PASS", "FAIL"),
        (f"{TABLE}App  Vendor.App  1.0.0  winget", "FAIL", "FAIL"),
        (f"{TABLE}App  Other.Vendor.App  1.1.0", "FAIL", "FAIL"),
        (rf"{TABLE}App  ARP\User\X64\Ap…  1.1.0", "FAIL", "FAIL"),
        ("No installed package found matching input criteria.", "FAIL", "PASS"),
    ],
)
def test_upstream_winget_lists_a_published_package_under_its_bare_id(shown, installed, removed):
    listing = Command(
        name="list", command_line="", session="job", end="exited", exit_code=0, stdout=shown
    )
    ids = ["App.Key", "Vendor.App"]

    assert winget_lists("c", listing, ids, "1.1.0").status == installed
    assert winget_lists("c", listing, ids, None).status == removed


def log(*events):
    return TextFile(path="a.log", exists=True, lines=[f"2026-09-20T18:26Z {e}" for e in events])


AT_FILE = Fault("after_rename", 19, r"data\big.bin")
STARTED, COMMITTED = "[recovery_started] direction=forward", "[transaction_committed]"
AT_IT = r"[operation_completed] sequence=19 kind=install_file target=data\big.bin"
ELSEWHERE = r"[operation_reapplied] sequence=5 kind=install_file target=a.txt"


@pytest.mark.parametrize(
    "end",
    [
        "[plan_completed]",
        "[fault_injected] point=after_re\0\0\0\0",
        "[fault_injected] point=after_rename sequence=19 action=hold target=da",
    ],
)
@pytest.mark.parametrize(
    ("recovery", "status"), [([STARTED, AT_IT], "PASS"), ([STARTED, ELSEWHERE], "WARN")]
)
def test_upstream_a_power_cut_takes_the_end_of_the_log(end, recovery, status):
    assert fault_reached("c", log(end), AT_FILE, log(*recovery)).status == status


@pytest.mark.parametrize(
    ("point", "recovery", "status"),
    [
        ("before_commit", [STARTED, COMMITTED], "PASS"),
        ("before_commit", [STARTED, "[operation_applied] sequence=90", COMMITTED], "WARN"),
        ("before_commit", ["[already_installed]"], "WARN"),
        ("after_commit_before_cleanup", ["[staging_swept]", "[already_installed]"], "PASS"),
        ("after_commit_before_cleanup", ["[staging_swept]", STARTED], "WARN"),
    ],
)
def test_upstream_recovery_shows_a_power_cut_at_the_commit(point, recovery, status):
    assert fault_reached("c", log("[run_started]"), Fault(point), log(*recovery)).status == status


@pytest.mark.parametrize(
    "bystander",
    [
        r"C:\Windows\System32\wbem\WmiPrvSE.exe",
        r"C:\ProgramData\Microsoft\Windows Defender\Platform\4.18\MpCmdRun.exe",
        "SecurityHealthService.exe",
        r"C:\Setup.exe",
    ],
)
def test_upstream_other_processes_may_be_elevated_beside_the_child(bystander):
    elevated = [
        {"executable": executable, "command_line": line, "integrity": "high"}
        for executable, line in ((r"C:\Setup.exe", "--elevated-result r.json"), (bystander, ""))
    ]
    seen = Elevation(prompted=True, answer={"performed": True, "reason": "", "elevated": elevated})

    check = one_elevated_child("c", seen, Started.model_construct(executable=r"C:\Setup.exe"))

    assert check.status == "PASS"


def test_upstream_the_help_has_a_release_checkouts_line_ends_whatever_gits_settings(tmp_path):
    (source := tmp_path / "Help.md").write_bytes(b"# Old\n")
    commit_all(tmp_path)
    subprocess.run(["git", "config", "core.autocrlf", "false"], cwd=tmp_path, check=True)
    source.write_bytes(b"# Prepared\n")

    assert committed(tmp_path, "Help.md", "HEAD").content == b"# Old\r\n"
    assert committed(tmp_path, "Help.md", WORKING_TREE).content == b"# Prepared\r\n"


@pytest.mark.parametrize(("answered", "status"), [(True, "PASS"), (False, "FAIL"), (None, "WARN")])
def test_upstream_a_brief_progress_page_is_judged_by_the_probe_after_install(answered, status):
    ready, finish = (
        Page.model_construct(
            number=n, title="Setup", picture="p.png", controls=[], hangs=0, answers_after=after
        )
        for n, after in ((1, answered), (2, None))
    )
    walk = Walk.model_construct(end="last page", pages=[ready, finish])

    assert responsive_at_work("c", walk).status == status

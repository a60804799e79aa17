"""Judges of TigerSetup's documents and logs, on evidence that no sample produces."""

import json

import pytest
from support import recorded

from tigersetup_lab import Missing
from tigersetup_lab.checks import tigersetup as engine
from tigersetup_lab.checks.commands import landed
from tigersetup_lab.evidence.commands import Command
from tigersetup_lab.evidence.files import File, Folder, TextFile
from tigersetup_lab.installers.tigersetup.json_output import events
from tigersetup_lab.suite.common import recovery_checks
from tigersetup_lab.suite.common.faults import Fault
from tigersetup_lab.suite.common.runtime_checks import premise_holds
from tigersetup_lab.suite.features import action_checks
from tigersetup_lab.suite.matrix import security_checks
from tigersetup_lab.suite.matrix.security_probes import AccessEntry

LOST = TextFile(path="lost.log", exists=False)
AIMED = Fault("after_rename", 19, r"data\big file.bin")


def command(document, exit_code=0, end="exited"):
    stdout = document if isinstance(document, str) else json.dumps(document)
    return Command(
        name="run", command_line="", session="job", end=end, exit_code=exit_code, stdout=stdout
    )


def log(*lines):
    return TextFile(path="run.log", exists=True, lines=[f"2026-09-20T18:26Z {x}" for x in lines])


@pytest.mark.parametrize(
    "inspect",
    [Missing("not asked"), command(""), command({}), command({"outcome": "failed", "code": "x"})],
)
def test_an_unreadable_inspection_proves_no_absence(inspect):
    assert engine.transaction_closed("c", inspect).status == "FAIL"
    assert engine.no_installation("c", inspect).status == "FAIL"


def test_a_command_without_a_record_has_one_failing_check():
    checks = engine.ended("install", Missing("no answer"), 0, "ok")

    assert [(check.code, check.status) for check in checks] == [("install.ran", "FAIL")]


@pytest.mark.parametrize(("exit_code", "end"), [(1, "exited"), (0, "timeout"), (None, "exited")])
def test_verify_must_exit_as_it_speaks(exit_code, end):
    verify = command({"status": "ok", "findings": []}, exit_code, end)

    assert engine.verifies("c", verify).status == "FAIL"


def test_an_event_is_not_found_in_anothers_message():
    assert (
        engine.log_has("c", log("[run_failed] no [recovery_started]"), "recovery_started").status
        == "FAIL"
    )


def test_a_log_that_is_not_there_lacks_nothing():
    assert engine.log_lacks("c", LOST, "dependency_downloading").status == "FAIL"
    assert [check.code for check in recovery_checks.logged(LOST, ["a", "b"])] == ["log.present"]


@pytest.mark.parametrize("cut", [{"left_out_lines": 1}, {"left_out_bytes": 2}])
def test_the_end_of_a_log_proves_only_what_it_has(cut):
    whole = log("[fault_injected] point=after_rename")
    end = whole.model_copy(update=cut)
    assert engine.log_has("c", end, "fault_injected").status == "PASS"
    assert engine.log_has("c", end, "run_started").about == "lab"
    for judge in (
        lambda log: engine.log_lacks("c", log, "dependency_downloading"),
        lambda log: action_checks.recorded_runs("c", log, 1),
        lambda log: action_checks.starts_with_line("c", log, whole.lines[0]),
        lambda log: recovery_checks.fault_reached("c", log, Fault("after_rename"), LOST),
    ):
        assert judge(whole).status == "PASS"
        assert (judge(end).status, judge(end).about) == ("FAIL", "lab")


def test_a_real_log_is_read_line_for_line():
    (file,) = recorded("qBittorrent-TigerSetup-install.json")
    logs = json.loads(file.read_bytes())["result"]["logs"].values()
    lines = next(lines for lines in logs if lines)

    read = events(TextFile(path="real.log", exists=True, lines=lines))

    assert len(read) == len(lines)
    assert read[0].field("install_root").endswith(r"\qBittorrent-TigerSetup")
    assert (read[0].name, read[0].field("engine")) == ("run_started", "0.9.0")


@pytest.mark.parametrize(
    ("interrupted", "recovered", "status"),
    [
        (
            log(r"[fault_injected] point=after_rename action=hold target=data\big file.bin"),
            LOST,
            "PASS",
        ),
        (
            log(r"[fault_injected] point=after_rename action=hold target=data\other.bin"),
            LOST,
            "FAIL",
        ),
        (log(r"[fault_injected] point=after_prepare target=data\big file.bin"), LOST, "FAIL"),
        (log("[run_started]"), log("[recovery_started]"), "WARN"),
        (LOST, log("[recovery_started]"), "WARN"),
        (LOST, log("[file_content_mismatch]"), "PASS"),
        (Missing("not asked"), log("[file_content_mismatch]"), "FAIL"),
    ],
)
def test_where_the_fault_landed(interrupted, recovered, status):
    check = recovery_checks.fault_reached(
        "c", interrupted, AIMED, recovered, ["file_content_mismatch"]
    )

    assert check.status == status


def test_a_held_installer_that_finishes_has_missed_its_fault():
    assert landed("c", command(""), held=True).status == "FAIL"
    assert landed("c", command("")).status == "WARN"


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"A.dll": "new", "notes.txt": "the user's"}, None),
        ({}, "1 missing: a.dll"),
        ({"a.dll": "old"}, "1 with other content: a.dll"),
        ({"a.dll": "new", "retired.dll": "old"}, "1 left over: retired.dll"),
        ({"a.dll": "new", "a.dll.tigersetup-new": ""}, "1 left over: a.dll.tigersetup-new"),
    ],
)
def test_a_hybrid_of_two_versions_is_named(files, found):
    listing = {name: File(bytes=1, sha256=sha256) for name, sha256 in files.items()}
    root = Folder(path="root", exists=True, files=listing, folders=[])

    (check,) = engine.shipped_files("c", root, {"a.dll": "new"}, ["a.dll", "retired.dll"])

    assert check.found == found


@pytest.mark.parametrize(
    ("measured", "status"),
    [
        ({"net": False, "web": True}, "PASS"),
        ({"net": True, "web": True}, "FAIL"),
        ({"net": False, "web": None}, "WARN"),
        ({}, "WARN"),
        ({"net": True}, "FAIL"),
    ],
)
def test_premise(measured, status):
    assert premise_holds("c", lambda: measured, {"net": False, "web": True}).status == status


def entry(mask, allows=True, applies=True):
    return AccessEntry(sid="S-1", allows=allows, mask=mask, applies=applies)


@pytest.mark.parametrize(
    ("entries", "rights"),
    [
        (None, 0x1F01FF),
        ([], 0),
        ([entry(0x1F01FF, applies=False), entry(0x1200A9)], 0x1200A9),
        ([entry(0x2, allows=False), entry(0x3)], 0x1),
        ([entry(0x3), entry(0x2, allows=False)], 0x3),
        ([entry(0x10000000)], 0x1F01FF),
    ],
)
def test_effective_rights(entries, rights):
    assert security_checks.effective_rights(entries) == rights

"""What the host does to a machine, or cannot give it, yields no verdict."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from support import guest_python, makensis

from tigersetup_lab import WIN11, Inventory
from tigersetup_lab.installers.package import staged
from tigersetup_lab.installers.recognise import recognise
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.stored_output import STORED_CHARACTERS, abridged
from tigersetup_lab.labs.wine import vitals
from tigersetup_lab.labs.wine.lab import WineLab

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

WITH_A_CHILD = """
    import subprocess, sys, time
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)", "chi" + "ld"])
"""


def attempt(lab, command, folder):
    return lab.run(Job("test", [command]), Lease("tests", WIN11, Policy.LATER_STEP), folder)


def signal_child(number):
    """Signal the guest's child process, which is a descendant of this one."""
    deadline = time.monotonic() + 100
    while time.monotonic() < deadline:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "child" in process.cmdline() and process.name() == "python.exe":
                    time.sleep(1)
                    return os.kill(process.pid, number)
        time.sleep(0.1)
    raise TimeoutError


def assert_no_verdict(lab, number, folder):
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(signal_child, number)
        run = attempt(lab, guest_python(WITH_A_CHILD + "    child.wait()"), folder)
    sent.result()
    assert run.status == "FAILED"
    assert f"python.exe was ended by signal {number}" in run.message


@pytest.mark.parametrize("number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=slow)])
def test_a_process_killed_from_outside_fails_the_lab(wine_lab, tmp_path, number):
    assert_no_verdict(wine_lab, number, tmp_path)


@slow
def test_a_kill_is_noticed_without_a_sandbox(tmp_path):
    lab = WineLab(unconfined=True)
    try:
        lab.open_session("tests")
        assert_no_verdict(lab, signal.SIGKILL, tmp_path)
    finally:
        lab.close()


def test_a_program_may_end_another_even_if_that_is_slow_to_go(ask):
    command = guest_python(WITH_A_CHILD + "    time.sleep(4); child.kill(); time.sleep(2)")
    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(signal_child, signal.SIGSTOP)
        outcome = ask(command)[command]
    stopped.result()
    assert (outcome.end, outcome.exit_code) == ("exited", 0)


def test_a_child_may_break_away_and_is_still_waited_for(ask):
    late = "import os, time; time.sleep(1); os.mkdir('C:/away')"
    command = guest_python(f"""
        import subprocess, sys
        away = subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.DETACHED_PROCESS
        subprocess.Popen([sys.executable, "-c", {late!r}], creationflags=away)
    """)
    folder = Inventory(path=r"C:\away")
    seen = ask(command, folder)
    assert (seen[command].exit_code, seen[folder].exists) == (0, True)


def test_a_successor_gives_the_exit_code(ask, tmp_path):
    script = "Section\nSetOutPath C:\\App\nWriteUninstaller C:\\App\\un.exe\nSectionEnd\n"
    script += "Section Uninstall\nSetErrorLevel 7\nSectionEnd"
    install = staged(recognise(makensis(tmp_path, "setup.exe", script)), "new", ["/S"], name="in")
    plain = install.but(executable=r"C:\App\un.exe", uploads=())
    followed = plain.but(successor=r"\\~nsu[^\\]*\.tmp\\")
    seen = ask(install, plain, followed)
    assert (seen[plain].exit_code, seen[followed].exit_code) == (0, 7)


def test_long_output_is_judged_whole_and_stored_in_part(ask):
    command = guest_python("print('first', 'x' * 2_000_000, 'last')")
    seen = ask(command)
    stored = abridged(seen.document).result.answers[0]["value"]["stdout"]
    assert len(seen[command].stdout) > 2_000_000
    assert len(stored) < STORED_CHARACTERS + 100
    assert (stored[:5], stored.split()[-1]) == ("first", "last")
    assert "the limit for stored output is 100,000" in stored


@pytest.mark.parametrize(
    ("what", "source"),
    [
        ("memory", "held = b'x' * 600_000_000"),
        pytest.param(
            "disk", "f = open('C:/big', 'wb'); f.writelines([bytes(10**6)] * 700)", marks=slow
        ),
    ],
)
def test_a_machine_past_a_limit_is_stopped(wine_lab, tmp_path, monkeypatch, what, source):
    monkeypatch.setattr(vitals, f"{what.upper()}_BYTES", vitals.GIBIBYTE // 2)
    run = attempt(wine_lab, guest_python(f"{source}; import time; time.sleep(30)"), tmp_path)
    assert run.status == "FAILED"
    assert f"more than 0.5 GiB of {what}, the limit" in run.message

"""Every way in which a call of the lab can end, against the scripted double."""

import subprocess
import sys

import psutil
import pytest
from double import command

from tigersetup_lab import WIN10, WIN11, Conditions, Inventory, Run
from tigersetup_lab.errors import LabError
from tigersetup_lab.evidence.base import DesktopUse, Probe
from tigersetup_lab.guest import wire
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.tigerwinlab.lab import Patience, TigerWinLab
from tigersetup_lab.running.sessions import Sessions

JOB = Job("step", [Run(name="version", executable="app.exe")])


class Client:
    def __init__(self, double, **patience):
        self.told, self.output = [], double.folder / "out"
        patience = Patience(longest_pause=0.01, **patience)
        self.lab = TigerWinLab(self.told.append, root=double.root, patience=patience)
        self.sessions = Sessions(self.lab, "run", self.told.append)

    def run(self, work=JOB, policy=Policy.FIRST_STEP, baseline=WIN11, **conditions):
        lease = Lease(self.sessions.on(baseline), baseline, policy, Conditions(**conditions))
        return self.lab.run(work, lease, self.output)

    def end(self):
        self.sessions.close()
        self.lab.close()


@pytest.fixture
def client(double):
    double.answer("commands.run", command(stdout="1.0"))
    client = Client(double)
    yield client
    client.end()
    assert double.leases.open_sessions == []


def test_a_job_returns_its_answers_and_says_what_it_starts_from(client, double):
    run = client.run()

    assert (run.status, run.exit_code) == ("OK", 0)
    assert Observations(JOB.probes, run.document.result.answers)[JOB.probes[0]].stdout == "1.0"
    sent = double.calls_of("Job")[0].parameters
    assert (sent["EntryPolicy"], sent["ExitPolicy"]) == Policy.FIRST_STEP.value
    assert (sent["SessionId"], sent["TimeoutMinutes"]) == ("run-win11-clean", 25)
    assert "Desktop" not in sent


class Prompting(Probe):
    kind = "desktop.prompt"

    @property
    def desktop(self):
        return DesktopUse.CONSOLE | DesktopUse.CLEAR


def test_a_job_asks_for_its_probes_desktop_and_its_conditions(client, double):
    job = Job("-odd", [Prompting(), Run(name="x", run_as="elevatedUser")])
    asked = {"offline": True, "language": "pl-PL", "scale_percent": 150, "theme": "dark"}

    client.run(job, Policy.ISOLATED, signed_in="administrator", **asked)

    sent = double.calls_of("Job")[0].parameters
    switches = ("Desktop", "ElevatedDesktop", "HostConsole", "RequireClearDesktop")
    surroundings = ("NetworkState", "Language", "ScalePercent", "Theme", "InteractiveKind")
    assert [sent[name] for name in switches] == [True] * 4
    assert [sent[name] for name in surroundings] == [
        "offline",
        "pl-PL",
        150,
        "dark",
        "administrator",
    ]
    assert not {"EntryPolicy", "ExitPolicy"} & set(sent)


def test_naming_who_is_signed_in_makes_a_reading_that_users(client, double):
    client.run(Job("read", [Inventory(path="%LOCALAPPDATA%")]), signed_in="standard")

    (call,) = double.calls_of("Job")
    assert call.parameters["Desktop"]
    assert call.request["desktop"]


def _lose_answers(call):
    (call.output / wire.ANSWERS).unlink()


def _alter_answers(call):
    answers = call.output / wire.ANSWERS
    answers.write_bytes(answers.read_bytes().replace(b"1.0", b"2.0"))


ENDINGS = {
    "exit 1": ({"exit": 1}, "FAILED", "It completed"),
    "exit 2": ({"exit": 2}, "BUSY", "It completed"),
    "exit 3": ({"exit": 3}, "TIMEOUT", "It completed"),
    "another exit": ({"exit": 9, "document": None, "says": "no Hyper-V"}, "FAILED", "no Hyper-V"),
    "no file": ({"document": None}, "NO_RESULT", "exited 0 and wrote no result"),
    "half a file": ({"share": 0.5}, "UNREADABLE_RESULT", "is unreadable"),
    "half a file, exit 3": ({"share": 0.5, "exit": 3}, "UNREADABLE_RESULT", "exited 3"),
    "another document": ({"document": {"sessions": []}}, "FAILED", "its status is None"),
    "no answers": ({"change": _lose_answers}, "NO_RESULT", "did not come back"),
    "altered answers": ({"change": _alter_answers}, "UNREADABLE_RESULT", "do not match the hash"),
    "a detached child": ({"detaches": True}, "OK", "It completed"),
}


def test_each_ending_has_its_own_status(client, double, subtests):
    for name, (ending, status, words) in ENDINGS.items():
        with subtests.test(name):
            double.spoil("Job", **ending)
            run = client.run(policy=Policy.LATER_STEP)
            assert run.status == status
            assert words in run.message


def test_a_hang_is_ended_with_its_whole_tree(client, double, monkeypatch):
    client.sessions.on(WIN11)
    double.spoil("Job", hangs=True, detaches=True)
    wait = subprocess.Popen.wait

    def until_it_hangs(process, timeout=None):
        """Forty-five minutes pass as soon as the script has its child."""
        if timeout is None:
            return wait(process)
        assert timeout == (25 + 20) * 60
        while not double.children:
            with pytest.raises(subprocess.TimeoutExpired):
                wait(process, 0.02)
        return wait(process, 0)

    with monkeypatch.context() as patched:
        patched.setattr(subprocess.Popen, "wait", until_it_hangs)
        run = client.run()

    assert (run.status, run.exit_code) == ("OUTER_TIMEOUT", None)
    _, alive = psutil.wait_procs(double.children, timeout=1)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_a_close_does_not_wait_for_maintenance_and_reports_what_is_owed(client, double):
    client.run()
    double.leases.maintenance_starts = False
    double.spoil("Close", detaches=True)

    client.sessions.close()

    assert double.children[0].is_running()
    assert client.told[-1].startswith("OWED: ")


def test_a_normalizing_machine_is_waited_for_visibly(client, double):
    vm = double.leases.vms[WIN11]
    vm.state, vm.lingers = "Normalizing", 2

    assert client.run().status == "OK"

    assert len(double.calls_of("Job")) == 2
    assert "waiting up to" in client.told[-1]
    assert "is Normalizing" in client.told[-1]


def test_the_wait_for_a_busy_machine_is_bounded(double):
    double.leases.lease("somebody-else", WIN11, "Baseline")
    double.spoil("Get", exit=1)
    client = Client(double, for_machine=0)

    run = client.run()
    client.end()

    assert (run.status, run.exit_code) == ("BUSY", 2)
    assert "somebody-else" in run.message
    assert "tigersetup-lab sessions" in run.message
    assert double.leases.open_sessions == []


def test_a_later_step_is_not_retried_on_a_machine_that_lost_its_state(client, double):
    vm = double.leases.vms[WIN11]
    vm.state, vm.lingers = "Normalizing", 1

    assert client.run(policy=Policy.LATER_STEP).status == "BUSY"


def test_a_faulted_machine_stops_its_own_baseline_at_once(client, double):
    double.leases.vms[WIN11].state = "Faulted"

    first, second = client.run(), client.run()

    assert first.status == second.status == "FAILED"
    assert f'Reset-TigerWinLab.ps1" -Baseline {WIN11}' in second.message
    assert len(double.calls_of("Job")) == 1
    assert client.run(baseline=WIN10).status == "OK"


def test_a_close_with_nothing_to_report_is_still_a_close(client, double):
    client.sessions.on(WIN11)
    double.spoil("Close", document=None)

    assert client.sessions.close().resources == []
    assert client.told == client.lab.ledger.held == []


def test_a_close_that_fails_is_made_again_at_the_end(client, double):
    client.sessions.on(WIN11)
    session = double.leases.sessions["run-win11-clean"]
    double.spoil("Close", lambda call: session.update(state="Open"), exit=1, says="store locked")

    client.sessions.close()

    assert "is still open" in client.told[-1]
    assert "store locked" in client.told[-1]


def test_an_open_that_half_fails_is_closed_too(client, double):
    double.spoil("Open", share=0.5)

    with pytest.raises(LabError, match=r"Open-TigerWinLabSession\.ps1 left no readable result"):
        client.run()

    assert double.leases.open_sessions == ["run-win11-clean"]


HOLDER = """
from tigersetup_lab.labs.tigerwinlab.lab import TigerWinLab
lab = TigerWinLab()
lab.open_session("other-run")
print(flush=True)
input()
"""


def test_only_the_sessions_of_dead_runs_of_ours_are_closed(double):
    double.leases.open("a-stranger")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(LabError, match="Another run on this computer is using"):
            TigerWinLab().open_session("other-run")
        assert double.leases.open_sessions == ["a-stranger", "other-run"]
        other.kill()

    told = []
    lab = TigerWinLab(told.append)
    lab.open_session("new-run")

    assert double.leases.open_sessions == ["a-stranger", "new-run"]
    assert told == ["closed the session other-run, which an ended run left open"]
    lab.close()

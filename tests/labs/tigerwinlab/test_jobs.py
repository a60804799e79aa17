"""Jobs through the double: the real entry script, payload and agent, on a Wine machine."""

import json
import shutil
from pathlib import Path

import pytest
from double.desktop import Desktop

from tigersetup_lab import WIN11, Inventory, ReadFile, ReadKey, Run, WriteFile, WriteValue
from tigersetup_lab.evidence.base import DesktopUse, Probe, Upload
from tigersetup_lab.installers.package import log_path
from tigersetup_lab.labs.agent.packing import packed_agent
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.tigerwinlab.lab import TigerWinLab

pytestmark = [pytest.mark.wine, pytest.mark.timeout(300)]

PYTHON = r"C:\TigerSetupLab\python\python.exe"


class Chain:
    def __init__(self, output):
        self.lab, self.output, self.policy = TigerWinLab(), output, Policy.FIRST_STEP
        self.lab.open_session("chain")

    def attempt(self, *probes):
        lease, self.policy = Lease("chain", WIN11, self.policy), Policy.LATER_STEP
        self.run = self.lab.run(Job("step", probes), lease, self.output)
        return self.run

    def job(self, *probes):
        assert self.attempt(*probes).status == "OK", self.run.message
        return Observations(probes, self.run.document.result.answers)

    def artifact(self, name):
        assert name in [artifact.path for artifact in self.run.document.artifacts]
        return Path(self.run.document.output_path, name).read_text(encoding="utf-8")


@pytest.fixture
def chain(wine_double, tmp_path):
    chain = Chain(tmp_path / "results with spaces, żółć")
    yield chain
    chain.lab.close()


def test_evidence_comes_back_exactly_as_it_was_seen(chain):
    """PowerShell would rewrite the date, and refuse the default value's empty name."""
    key, date = r"HKLM\Software\Sample", "2026-09-20T19:26:22.8188420+01:00"
    read, log = ReadKey(key=key), ReadFile(path=r"C:\żółć.log")

    seen = chain.job(
        WriteValue(key=key, value="", data=date), read, WriteFile(path=log.path, text="gęś"), log
    )

    assert seen[read].text("") == date
    assert seen[log].lines == ["gęś"]
    assert chain.artifact("kept/-.log") == "gęś"


def test_a_chain_unpacks_and_stages_once_and_repairs_damage(chain, wine_double, tmp_path):
    source = tmp_path / "Setup ż.txt"
    source.write_text("staged")
    upload = Upload(source, r"C:\TigerSetupLab\stage\Setup ż.txt")
    first, second = (ReadFile(path=upload.destination, uploads=(upload,)) for _ in range(2))

    assert chain.job(first)[first].lines == ["staged"]
    assert "Unpacked 0 " not in chain.artifact("job.log")
    damage = WriteFile(path=r"C:\TigerSetupLab\agent\guest\tigerwinlab\job.py", text="\0\0\0")
    assert chain.job(second, damage)[second].lines == ["staged"]
    assert "Unpacked 0 " in chain.artifact("job.log")
    chain.job()
    assert "Unpacked 1 " in chain.artifact("job.log")

    brought = [call.payload for call in wine_double.calls_of("Job")]
    assert ["upload-0" in payload for payload in brought] == [True, False, False]
    assert sum(brought[1].values()) < 12_000_000


@pytest.mark.slow
def test_a_chain_that_the_lab_silently_restored_is_not_continued(chain, wine_double):
    chain.job()
    wine_double.leases.vms[WIN11].restore()

    run = chain.attempt(Inventory(path=r"%ProgramFiles%\Uninstalled"))

    assert run.status == "FAILED"
    assert "has restored this machine" in run.message


def test_commands_run_in_their_sessions_with_their_arguments_intact(chain, wine_double):
    words = ["two words", 'a "quote"', "", "ends\\", "100%", "żółć", "a&b"]
    said = "[os.environ['TIGERSETUP_LAB_TOKEN'], *sys.argv[1:]]"
    report = f"import json, os, sys; print(json.dumps({said}))"
    user, elevated = (
        Run(name=who, executable=PYTHON, arguments=["-c", report, *words], run_as=who)
        for who in ("interactiveUser", "elevatedUser")
    )
    logs = Run(name="logs", verbatim=f"cmd /c echo hi>{log_path('x')}", run_as="interactiveUser")
    log, profile = ReadFile(path=log_path("x")), Inventory(path=r"%USERPROFILE%\Documents")
    hive = ReadKey(key=r"HKCU\Environment")

    seen = chain.job(user, elevated, logs, log, profile, hive)

    assert json.loads(seen[user].stdout) == ["standard", *words]
    assert json.loads(seen[elevated].stdout) == ["elevated", *words]
    assert seen[log].lines == ["hi"]
    assert seen[profile].path == r"C:\users\LabUser\Documents"
    assert seen[hive].exists
    (call,) = wine_double.calls_of("Job")
    sessions = [parameters["Session"] for _, parameters in call.relayed]
    assert sessions == ["desktop", "desktop", "elevated", "desktop"]


class Script(Probe):
    """Runs ``script.py``, which the job has just written into the agent's package."""

    kind = "script.run"

    @property
    def desktop(self):
        return DesktopUse.CONSOLE


RELAYING = """
from .tigerwinlab.relay import RelayError, listed

def run(context):
    relay, seen = context.relay, {}
    for count in (0, 1, 2):
        windows = relay("Invoke-DesktopCommand", Session="desktop", Command="list-windows",
                        Parameters={"processId": count})
        seen[f"{count} windows"] = [window["title"] for window in listed(windows)]
    seen["echo"] = relay("Invoke-DesktopCommand", Session="desktop", Command="keyboard",
                         Parameters={"keys": [["one"], [], {"text": "żółć"}]})["keys"]
    since = relay("Get-Date")
    seen["switches"] = relay("Save-DesktopCapture", Session="desktop", Name="n.png",
                             Destination="d", NoCursor=True, Hwnd=None)
    seen["since"] = relay("Wait-ElevationPrompt", Session="desktop", Since=since)
    for name, wrong in {"session": {"Session": "elevated"}, "parameter": {"Colour": 1}}.items():
        try:
            relay("Get-DialogControl", **{"Session": "desktop", "Hwnd": 2**40, **wrong})
        except RelayError as error:
            seen[name] = str(error)
    return seen
"""


def test_the_relay_carries_lists_handles_and_errors(chain, monkeypatch):
    served = {
        "command_list_windows": lambda _, s, process_id: [{"Title": "gęś"}] * process_id,
        "command_keyboard": lambda _, s, keys: {"keys": keys},
        "save_desktop_capture": lambda _, **given: given,
        "wait_elevation_prompt": lambda _, session, since: since,
    }
    for name, method in served.items():
        monkeypatch.setattr(Desktop, name, method, raising=False)

    chain.job(WriteFile(path=r"C:\TigerSetupLab\agent\guest\script.py", text=RELAYING), Script())

    answer = chain.run.document.result.answers[1]
    seen = answer.get("value") or pytest.fail(answer["error"])
    assert [seen[f"{count} windows"] for count in (0, 1, 2)] == [[], ["gęś"], ["gęś", "gęś"]]
    assert seen["echo"] == [["one"], [], {"text": "żółć"}]
    assert seen["switches"] == {
        "session": "desktop",
        "name": "n.png",
        "destination": "d",
        "no_cursor": True,
    }
    assert seen["since"] > 1e9
    assert "no elevated session" in seen["session"]
    assert "Colour" in seen["parameter"]


@pytest.mark.slow
def test_an_agent_that_breaks_fails_the_job_in_its_own_words(chain):
    nowhere = Upload(Path(__file__), r"Q:\no such drive\file")

    run = chain.attempt(ReadFile(path=nowhere.destination, uploads=(nowhere,)))

    assert run.status == "FAILED"
    assert "The agent said: FileNotFoundError" in run.message


@pytest.mark.slow
def test_a_payload_that_arrives_damaged_is_not_started(chain, tmp_path, monkeypatch):
    damaged = shutil.copytree(packed_agent(print), tmp_path / "damaged")
    hashes = damaged / "agent.sha256"
    hashes.write_text("0" * 64 + hashes.read_text()[64:])
    monkeypatch.setattr(chain.lab, "_agent", damaged)

    run = chain.attempt()

    assert run.status == "FAILED"
    assert "The entry script said: " in run.message
    assert "does not match its hash" in run.message

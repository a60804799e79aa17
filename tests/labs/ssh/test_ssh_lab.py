"""`--lab ssh` through a real sshd, in front of Wine."""

import _thread
import threading

import pytest
from labs.holder import opened
from support import eventually, guest_python

from tigersetup_lab import (
    HoldOpen,
    Inventory,
    LabError,
    ReadKey,
    RemoveFile,
    Run,
    Until,
    WriteFile,
    WriteValue,
)
from tigersetup_lab.errors import InputError
from tigersetup_lab.labs.contract import Policy

wine, slow = pytest.mark.wine, pytest.mark.slow
SLEEPER = guest_python("import time; open('C:/began', 'w'); time.sleep(600) # sleeper")
CLEAN = {"policy": Policy.FIRST_STEP}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Add --lab-host HOST"),
        ({"host": "-oProxyCommand=false", "disposable": True}, "Give HOST or USER@HOST"),
        ({"host": "vm.invalid"}, "Add --lab-reset COMMAND, .* or --lab-disposable"),
    ],
)
def test_it_refuses_before_it_connects(tmp_path, monkeypatch, options, message):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=message), opened(tmp_path, lab="ssh", **options):
        pass


@wine
@slow
def test_a_reset_that_fails_or_does_nothing_is_the_labs_fault(ssh_machine, tmp_path):
    machine = ssh_machine
    with opened(tmp_path, lab="ssh", host=machine.host, reset=str(machine.ask)) as holder:
        holder.job(**CLEAN)
        for outcome, message in (
            ("echo no such snapshot; exit 3", "--lab-reset command exited 3: no such snapshot"),
            ("exit 0", "did not put"),
        ):
            machine.handler = lambda outcome=outcome: outcome
            run = holder.attempt(**CLEAN)
            assert (run.status, message in run.message) == ("FAILED", True), run.message
            eventually(lambda: not machine.programs("agent.zip"), 30)


@wine
@slow
@pytest.mark.parametrize("mishap", ["lost connection", "Ctrl-C"])
def test_a_mishap_in_mid_install_leaves_nothing_running(ssh_machine, tmp_path, mishap):
    machine = ssh_machine
    machine.boot()
    options = {"lab": "ssh", "host": machine.host, "disposable": True}
    with opened(tmp_path, **options) as holder:
        holder.job(**CLEAN)
        client = holder.lab.machine._process._process

        def strike():
            eventually((machine.drive / "began").exists)
            assert machine.programs("sleeper")
            client.kill() if mishap == "lost connection" else _thread.interrupt_main()

        threading.Thread(target=strike).start()
        if mishap == "Ctrl-C":
            with pytest.raises(KeyboardInterrupt):
                holder.attempt(SLEEPER)
        else:
            run = holder.attempt(SLEEPER)
            assert run.status == "FAILED"
            assert f"the connection to {machine.host} was lost" in run.message
        eventually(lambda: not machine.programs("sleeper") + machine.programs("agent.zip"), 30)
        assert holder.attempt(**CLEAN).status == "NOT_CLEAN"
    with pytest.raises(LabError, match="An earlier run left changes"), opened(tmp_path, **options):
        pass


@wine
@slow
def test_without_a_reset_it_takes_back_what_it_can_and_declines_the_rest(ssh_machine, tmp_path):
    ssh_machine.boot()
    options = {"lab": "ssh", "host": ssh_machine.host, "disposable": True}
    neighbour = r"HKCU\Software\Neighbour Software\Notes"
    service = ReadKey(key=r"HKLM\System\CurrentControlSet\Services\Left")
    record = ReadKey(key=r"HKLM\Software\Classes\Installer\Products\0123")
    folder, notes = Inventory(path=r"C:\Left"), ReadKey(key=neighbour)
    with opened(tmp_path, **options) as holder:
        made = holder.job(
            WriteFile(path=r"C:\Left\bin\app.exe", text=""),
            HoldOpen(path=r"C:\Left\bin\app.exe"),
            WriteValue(key=neighbour, value="LastFile", data="other"),
            WriteValue(key=record.key, value="ProductName", data="Left"),
            Run(name="sc", executable="sc.exe", arguments=["create", "Left", "binPath=", "C:\\a"]),
            SLEEPER.but(until=Until(path=r"C:\began", leave_running=True)),
            service,
            **CLEAN,
        )
        assert made[service].exists
        assert ssh_machine.programs("sleeper")
        seen = holder.job(folder, service, record, notes, **CLEAN)
        assert [seen[each].exists for each in (folder, service, record)] == [False] * 3
        assert seen[notes].text("LastFile") == "Letter.txt"
        assert not ssh_machine.programs("sleeper")

        unable = holder.attempt(scale_percent=150)
        assert (unable.status, unable.message) == ("UNABLE", "the lab lacks a scale of 150%")
    with opened(tmp_path, **options) as holder:
        holder.job(RemoveFile(path=r"%USERPROFILE%\Documents\Letter.txt"), **CLEAN)
        refused = holder.attempt(**CLEAN)
        assert refused.status == "NOT_CLEAN"
        assert "Letter.txt. Give this row a fresh machine" in refused.message

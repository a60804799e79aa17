"""`--lab sandbox` against a strict double of its command line."""

import sys
import uuid

import pytest
from labs.holder import chosen, opened
from support import guest_python

from tigersetup_lab import Capability, LabError
from tigersetup_lab.labs.contract import Policy
from tigersetup_lab.labs.sandbox.exchange import Exchange
from tigersetup_lab.labs.sandbox.lab import EXCHANGE

wine = pytest.mark.wine


def test_it_is_the_default_on_a_windows_host_without_tigerwinlab(monkeypatch):
    monkeypatch.delenv("TigerAiCoreConfig", raising=False)
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", "win32")
        names = chosen()[0].name, chosen(root="D:/lab")[0].name
    assert (*names, chosen()[0].name) == ("sandbox", "tigerwinlab", "wine")


def test_without_the_feature_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LabError, match="turn on the feature"), opened(tmp_path, lab="sandbox"):
        pass


@wine
def test_somebody_elses_sandbox_is_never_stopped(wsb, tmp_path):
    wsb.running = str(uuid.uuid4())
    with pytest.raises(LabError, match="did not start"), opened(tmp_path, lab="sandbox"):
        pass
    assert (wsb.started, wsb.stopped) == ([], [])


@wine
def test_its_own_are_stopped_after_a_killed_run_and_after_a_failed_start(wsb, tmp_path):
    wsb.running = abandoned = str(uuid.uuid4())
    (wsb.machine.folder / "sandbox-id").write_text(abandoned)
    wsb.start_reports_failure = True
    with pytest.raises(LabError, match="start exited 1"), opened(tmp_path, lab="sandbox"):
        pass
    assert (wsb.stopped[0], len(wsb.stopped), wsb.running) == (abandoned, 2, None)


def test_links_in_the_exchange_folder_are_not_followed(tmp_path):
    own = tmp_path / "own.txt"
    own.write_text('{"value": "of the host"}\n')
    gone = False
    exchange = Exchange(lambda: gone)
    for file in list(exchange.folder.iterdir()):
        file.unlink()
        file.symlink_to(own)
    (exchange.folder / "folder").symlink_to(tmp_path)
    gone = True
    with pytest.raises(LabError, match="agent ended"):
        exchange.link.ask("machine.measure")
    exchange.link.hang_up()
    exchange.close()
    assert (own.read_text(), exchange.folder.exists()) == ('{"value": "of the host"}\n', False)


@wine
@pytest.mark.slow
def test_it_shares_one_folder_and_no_network_and_a_spoiled_link_is_its_fault(wsb, tmp_path):
    spoil = guest_python(rf"open(r'{EXCHANGE}\answers.jsonl', 'a').write('nonsense\n')")
    with opened(tmp_path, lab="sandbox") as holder:
        assert Capability.INTERNET not in holder.lab.capabilities
        assert "have not yet run it on Windows" in holder.lab.description
        run = holder.attempt(spoil, policy=Policy.FIRST_STEP)
        assert (run.status, "unreadable" in run.message) == ("FAILED", True)
        assert wsb.running is None
    for switches, mapped in wsb.started:
        assert {switches[name] for name in ("Networking", "ClipboardRedirection")} == {"Disable"}
        [exchange] = (folder for folder, _, writable in mapped if writable)
        assert not exchange.exists()

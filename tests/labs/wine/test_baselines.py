"""What is Wine's own: its baselines, its restarts, its network and its shared claims."""

import subprocess
import sys

import pytest
from support import guest_python

from tigersetup_lab import SERVER2019, WIN10, WIN11, Inventory, ReadKey, WriteFile, WriteValue
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.wine.lab import WineLab

pytestmark = pytest.mark.wine

HOLDER = f"""
import sys
from pathlib import Path
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.wine.lab import WineLab
lab = WineLab(root=Path(sys.argv[1]))
lab.open_session("holder")
lease = Lease("holder", "{WIN11}", Policy.FIRST_STEP)
print(lab.run(Job("hold", []), lease, Path(sys.argv[1])).status, flush=True)
input()
"""
FETCH = """
    import os, urllib.request
    print(urllib.request.urlopen(os.environ["TIGERSETUP_LAB_FIXTURES"] + "/webview2.cmd").status)
"""


@pytest.mark.parametrize(
    ("baseline", "build", "product", "webview2"),
    [(WIN11, 26100, 1, True), (WIN10, 19045, 1, True), (SERVER2019, 17763, 3, False)],
)
def test_a_baseline_reports_what_its_programs_see(ask, baseline, build, product, webview2):
    command = guest_python(
        "import sys; v = sys.getwindowsversion(); print(v.build, v.product_type)"
    )
    seen = ask(command, clean=True, baseline=baseline)
    environment = seen.document.environment
    assert seen[command].stdout.split() == [str(build), str(product)]
    assert (environment.os.build, environment.dependencies[1].present) == (build, webview2)
    assert "not Windows" in environment.os.caption


def test_state_lasts_through_a_chain_and_a_restart_but_not_a_restore(ask):
    folder, key = Inventory(path=r"C:\kept"), ReadKey(key=r"HKCU\Software\Kept")
    ask(
        WriteFile(path=r"C:\kept\a", text=""),
        WriteValue(key=key.key, value="a", data=""),
        clean=True,
    )
    restarted = ask(folder, key, language="pl-PL", scale_percent=150, theme="dark")
    assert (restarted[folder].exists, restarted[key].exists) == (True, True)
    desktop = restarted.document.environment.interactive
    assert (desktop.ui_language, desktop.dpi, desktop.theme.apps) == ("pl-PL", 144, "dark")
    restored = ask(folder, key, clean=True)
    assert (restored[folder].exists, restored[key].exists) == (False, False)


def test_the_fixture_server_answers_only_online(ask):
    fetch = guest_python(FETCH)
    assert ask(fetch)[fetch].stdout.strip() == "200"
    offline = ask(fetch, offline=True)
    assert offline[fetch].exit_code == 1
    assert offline.document.environment.network.state == "offline"
    assert ask(fetch)[fetch].stdout.strip() == "200"


def test_another_process_holds_the_machine_until_it_dies(tmp_path):
    lab = WineLab(root=tmp_path)
    lab.open_session("second")
    lease = Lease("second", WIN11, Policy.ISOLATED)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    try:
        with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
            assert holder.stdout.readline() == "OK\n"
            refused, state = lab.run(Job("try", []), lease, tmp_path), lab.vm_state(WIN11)
            holder.kill()
        assert (refused.status, refused.exit_code) == ("BUSY", 2)
        assert (state.state, state.preserved.session_id) == ("Preserved", "holder")
        assert lab.vm_state(WIN11).state == "Recovering"
        assert lab.run(Job("try", []), lease, tmp_path).status == "OK"
        assert (lab.vm_state(WIN11).state, lab.vm_state(WIN11).power_state) == ("Available", "Off")
    finally:
        lab.close()

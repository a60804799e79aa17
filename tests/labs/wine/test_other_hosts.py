"""Workers that share no folder with the controller."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import check, eventually, makensis

from tigersetup_lab.locations import cache_root

pytestmark = pytest.mark.wine

ASKS = 'Unicode true\nSection\nMessageBox MB_OK "Carry on?"\nSectionEnd'
ROWS = ["clean", "reinstall", "upgrade", "offline"]


def copied(files, folder):
    return [shutil.copy(file, folder) for file in files]


def assert_all_came_back(outcome):
    assert outcome.statuses == dict.fromkeys(ROWS, "PASS")
    assert (outcome.folder / "report.html").exists()
    for row in ROWS:
        record = outcome.record(row)
        for name in (record["changes"], *(step["document"] for step in record["steps"])):
            assert (outcome.folder / name).exists()


def test_a_worker_in_another_folder_gets_the_package_and_returns_its_files(tmp_path, nsis_sample):
    copied(nsis_sample, tmp_path)
    previous, installer = (file.name for file in nsis_sample)
    options = [f"--lab-previous={previous}", f"--lab-rows={','.join(ROWS)}"]
    outcome = check(tmp_path, installer, *options, "-d", f"--tx=popen//chdir={tmp_path}/elsewhere")
    assert_all_came_back(outcome)
    assert not (tmp_path / "elsewhere/results").exists()


def sh(*command):
    subprocess.run([str(word) for word in command], check=True)


@pytest.fixture
def ssh_hosts(tmp_path):
    """Two sshd hosts in network namespaces, to which `tmp_path`/controller looks empty."""
    if os.geteuid() or not all(map(shutil.which, ("sshd", "ssh", "ip", "nc"))):
        pytest.skip("needs root, and Debian's openssh-server, iproute2 and netcat-openbsd")
    key, config = tmp_path / "key", tmp_path / "ssh_config"
    (tmp_path / "controller").mkdir()
    sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    settings = {
        "HostKey": key,
        "AuthorizedKeysFile": f"{key}.pub",
        "StrictModes": "no",
        "PidFile": "none",
        "SetEnv": f"TIGERSETUP_LAB_CACHE={cache_root()}",
    }
    (tmp_path / "sshd_config").write_text("".join(f"{k} {v}\n" for k, v in settings.items()))
    with ExitStack() as undo:
        specifications, entries = [], []
        for number in (1, 2):
            host = f"lab-test-{os.getpid()}-{number}"
            inside = ["ip", "netns", "exec", host]
            sh("ip", "netns", "add", host)
            undo.callback(sh, "ip", "netns", "delete", host)
            sh(*inside, "ip", "link", "set", "lo", "up")
            script = (
                f"mount -t tmpfs hidden {tmp_path}/controller && mount -t tmpfs run /run && "
                f"mkdir /run/sshd && exec {shutil.which('sshd')} -D -e -f {tmp_path}/sshd_config"
            )
            server = undo.enter_context(subprocess.Popen([*inside, "sh", "-c", script]))
            undo.callback(server.terminate)
            # The client enters the host's namespace, so nothing is added to this computer's.
            connect = f"{' '.join(inside)} nc 127.0.0.1 22"
            entries.append(f"Host {host}\n  ProxyCommand {connect}\n")
            specifications.append(
                f"--tx=ssh={host}//ssh_config={config}//python={sys.executable}//chdir={tmp_path}/{host}"
            )
            probe = [*inside, "nc", "-z", "127.0.0.1", "22"]
            eventually(
                lambda probe=probe: subprocess.run(probe, capture_output=True).returncode == 0
            )
        trust = ["Host *", f"IdentityFile {key}", "StrictHostKeyChecking no"]
        config.write_text("\n".join([*entries, *trust, "UserKnownHostsFile /dev/null"]))
        yield ["-d", *specifications]


@pytest.mark.slow
def test_two_ssh_hosts_share_the_rows(tmp_path, nsis_sample, ssh_hosts):
    controller = tmp_path / "controller"
    previous, installer = copied(nsis_sample, controller)
    options = [f"--lab-previous={previous}", f"--lab-rows={','.join(ROWS)}", "-v", *ssh_hosts]
    outcome = check(controller, installer, *options)
    assert_all_came_back(outcome)
    assert all(f"[{worker}] [" in outcome.output for worker in ("gw0", "gw1"))

    asking = check(
        controller, makensis(controller, "asks.exe", ASKS), "--lab-rows=clean", *ssh_hosts
    )
    [picture] = asking.record("clean")["steps"][0]["artifacts"]
    assert (asking.folder / picture["path"]).read_bytes().startswith(b"\x89PNG")

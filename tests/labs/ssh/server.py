"""A real ``sshd`` on loopback, in front of a Wine machine. The clients are the system's own."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from labs.virtual_machine import VirtualMachine, script
from support import eventually

_SSHD, _SFTP_SERVER = Path("/usr/sbin/sshd"), "/usr/lib/openssh/sftp-server"
# In front of sftp-server: a request whose first string starts with /C: gets the drive's real path.
_ONTO_THE_DRIVE = """
import struct, sys
requests, passed = sys.stdin.buffer, sys.stdout.buffer
while size := requests.read(4):
    packet = requests.read(int.from_bytes(size))
    if packet[9:12] == b"/C:":
        drive = sys.argv[1].encode()
        length = struct.pack(">I", int.from_bytes(packet[5:9]) - 3 + len(drive))
        packet = packet[:5] + length + drive + packet[12:]
    passed.write(struct.pack(">I", len(packet)) + packet)
    passed.flush()
"""


@contextmanager
def served(monkeypatch):
    """Yield the machine. Every host name leads to it, and ``machine.ask`` resets it."""
    if not _SSHD.exists():
        pytest.skip("sshd is not installed")
    machine = VirtualMachine()
    machine.handler = machine.boot
    try:
        with _sshd(machine) as configuration:
            for name in ("ssh", "sftp"):
                line = shlex.join([shutil.which(name), "-F", str(configuration)])
                script(machine.folder / "bin" / name, f'exec {line} "$@"')
            monkeypatch.setenv("PATH", str(machine.folder / "bin"), prepend=os.pathsep)
            yield machine
    finally:
        machine.close()


@contextmanager
def _sshd(machine):
    folder = machine.folder
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    onto = shlex.join([sys.executable, "-IS", "-c", _ONTO_THE_DRIVE, str(machine.drive)])
    shell = script(
        folder / "shell",
        f'[ "$SSH_ORIGINAL_COMMAND" != {_SFTP_SERVER} ] || {{ {onto} | {_SFTP_SERVER}; exit; }}\n'
        f'echo "What a profile prints"\nexec {machine.run} "$SSH_ORIGINAL_COMMAND"',
    )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\n"
        f"DisableForwarding yes\nForceCommand {shell}\nSubsystem sftp {_SFTP_SERVER}\n"
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "ssh_config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {folder}/user\n"
        f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
    )
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)

    def listens():
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([_SSHD, "-Dq", "-f", folder / "sshd_config"]) as server:
        try:
            eventually(listens, 30)
            yield folder / "ssh_config"
        finally:
            server.terminate()

"""Notice a command reaching for something that Wine lacks, so that it is not blamed."""

import re
from pathlib import Path

from ...capabilities import Capability

_IN_WINES_LOG = {
    r"mscoree\.dll|err:mscoree": "the .NET Framework",
    r"fixme:powershell": Capability.POWERSHELL.value,
    r"fixme:setx": "a working setx.exe",
    r"err:(?:ntoskrnl|winedevice)|err:setupapi.*driver": "a kernel driver",
    r"unimplemented function ([\w.-]+)": "the Windows function {}",
    r"Library ((?:api|ext)-ms-[\w.-]+|bcryptprimitives\.dll) .*not found": "the Windows library {}",
}
# These report success and do nothing, so they excuse no failure.
_PRETENDED = {
    "netsh": "its netsh commands",
    "hnetcfg": "its firewall rules",
    "schtasks": "its scheduled tasks",
}
CHANNELS = ("powershell", "setx", *_PRETENDED)
"""The parts of Wine that must log what they leave undone."""
WINEDEBUG = "-all,err+all," + ",".join(f"fixme+{name}" for name in CHANNELS)


def condensed(log: bytes) -> bytes:
    """Shorten a long log to its end, and one line for each thing that it shows."""
    lines = dict.fromkeys(log.decode(errors="replace").splitlines())
    telling = {(*in_log(line), *pretended(line)): line for line in lines}
    telling.pop((), None)
    return "".join(f"{line}\n" for line in telling.values()).encode() + log[-4096:]


def pretended(log: str) -> list[str]:
    return [what for channel, what in _PRETENDED.items() if f"fixme:{channel}:" in log]


def in_log(log: str) -> list[str]:
    found = (
        what.format(*match.groups())
        for pattern, what in _IN_WINES_LOG.items()
        for match in re.finditer(pattern, log, re.IGNORECASE)
    )
    return list(dict.fromkeys(found))


def refused_connections(proc: Path) -> int:
    """Count the guest's name lookups and connections that found no network."""
    rows = [line.split() for line in (proc / "net/snmp").read_text().splitlines()]
    counters = {
        (names[0], name): value
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    return int(counters["Ip:", "OutNoRoutes"]) + int(counters["Udp:", "NoPorts"])

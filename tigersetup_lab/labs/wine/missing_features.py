"""Notice a command reaching for something that Wine lacks, or only pretends to do.

Both are read from Wine's log, to which the lab's substitutes for Windows' programs also write.
"""

import re
from pathlib import Path

from ...capabilities import Capability
from .substitutes import NET_TOOLS

_NET, _DRIVER = "the .NET Framework", "a kernel driver"
# What these were to change shows in no snapshot, so they can explain nothing that is seen.
_WITHOUT_TRACE = (
    "auditpol|bcdedit|cacls|checknetisolation|cmdkey|compact|gpupdate|icacls|ie4uinit|lodctr"
    "|logman|mofcomp|net|netsh|powercfg|schtasks|secedit|shutdown|takeown|unlodctr|wevtutil"
)
# msiexec opens the assembly cache for every package, and any C runtime may say goodbye.
_NO_USE_OF_NET = "Dll(?:Main|CanUnloadNow)|LoadLibraryShim|CorExitProcess|get_|runtimehost_"
_CHANGES_DRIVERS = "(?:Install|Remove|Update)(?:Device|Driver|OEMInf)|SetClassInstallParams"
_FIREWALL_CALL = r"fixme:hnetcfg:(?:net)?fw_((?:rule|app|port)s?)_(put_\w+|Add|Remove) (\w+), (.*)"
FIREWALL_RULES = "its firewall rules"

# Of each line, the first pattern that matches tells whether something was lacked or pretended.
_SIGNS = [
    (re.compile(pattern, re.IGNORECASE), kind, what)
    for pattern, kind, what in (
        # Alone, it is how a script asks whether it is an administrator.
        (r"^substitute:fltmc:\[\]", "", ""),
        (r'Library .* \(which is needed by .*\.sys"', "lacked", _DRIVER),
        (r"^substitute:powershell:", "lacked", Capability.POWERSHELL.value),
        (rf"^substitute:(?:{'|'.join(NET_TOOLS)}):", "lacked", _NET),
        (r"^substitute:(?:pnputil|fltmc):", "lacked", _DRIVER),
        (r"^substitute:schtasks:.*[-/](?:create|delete)'", "unseen", "its scheduled tasks"),
        (r"^substitute:netsh:\['(?:adv|fi|-f|exec)(?!.*'group=)", "unseen", FIREWALL_RULES),
        (
            r"^substitute:certutil:.*[-/](?:(?:add|del)store|importpfx)'",
            "unseen",
            "its certificates",
        ),
        (rf"^substitute:({_WITHOUT_TRACE}):", "unseen", "its {} commands"),
        (r"^substitute:(\w+):", "lacked", "a working {}.exe"),
        (r"unimplemented function ([\w.-]+)", "lacked", "the Windows function {}"),
        (
            r"Library ((?:api|ext)-ms-[\w.-]+|bcryptprimitives\.dll) .*not found",
            "lacked",
            "the Windows library {}",
        ),
        (rf":mscoree:(?!{_NO_USE_OF_NET})", "lacked", _NET),
        (
            r"err:(?:ntoskrnl|winedevice)|err:setupapi.*driver|:(?:newdev|difxapi):",
            "lacked",
            _DRIVER,
        ),
        (rf"fixme:setupapi:\w*(?:{_CHANGES_DRIVERS})", "lacked", _DRIVER),
        # So an elevated program has the desktop start another with the user's own rights.
        (r":explorer:\w+_QueryActiveShellView", "lacked", "an Explorer that is not elevated"),
        # A script asks every object for these interfaces, which Windows' objects lack too.
        (r"fixme:hnetcfg:\w+_QueryInterface interface .(?:342d1ea0|a6ef9860|fc4801a3)", "", ""),
        (_FIREWALL_CALL, "replayed", ""),
        (r"(?:err|fixme):hnetcfg:", "unseen", FIREWALL_RULES),
        (r"fixme:(?:taskschd|mstask):", "unseen", "its scheduled tasks"),
        (r"fixme:loadperf:", "unseen", "its performance counters"),
        (r"fixme:sc:", "unseen", "some of its sc commands"),
        (r"fixme:(fsutil|whoami|wusa):", "lacked", "a working {}.exe"),
    )
]
_COMPLAINING = (
    "difxapi fsutil hnetcfg loadperf mstask newdev rstrtmgr sc setupapi taskschd whoami wusa"
)
WINEDEBUG = ",".join(
    (
        "-all,err+all,+mscoree,trace+explorer",
        *(f"fixme+{name}" for name in _COMPLAINING.split()),
    )
)
"""The parts of Wine that must log what they leave undone."""


def in_log(log: str) -> list[str]:
    """List what was reached for in vain, and so may explain a failure or something left undone."""
    return [what for kind, what in _shown(log) if kind == "lacked"]


def pretended(log: str) -> list[str]:
    """List what reported success and did nothing that a snapshot would have seen."""
    return [what for kind, what in _shown(log) if kind == "unseen"]


def firewall_calls(log: str) -> tuple[list[tuple[str, ...]], bool]:
    """List the calls to carry out afterwards, and tell whether that does as Windows would."""
    calls = [*re.finditer(_FIREWALL_CALL, log)]
    in_order = not calls or "recorded:netsh" not in log[calls[0].start() :]
    # A program that makes a rule and never adds it has met something that Wine cannot do.
    gave_up = re.search(r"fw_(?:rule|app|port)_", log) and all(call[2] != "Add" for call in calls)
    return [call.groups() for call in calls], in_order and not gave_up


def condensed(log: bytes) -> bytes:
    """Shorten a long log to its end, and one line for each thing that it shows."""
    shown = _shown(log.decode(errors="replace"))
    if ("replayed", "") in shown:
        shown["replayed", ""] = "fixme:hnetcfg: some calls are lost"
    return "".join(f"{line[:1024]}\n" for line in shown.values()).encode() + log[-4096:]


def _shown(log: str) -> dict[tuple[str, str], str]:
    shown = {}
    for line in dict.fromkeys(log.splitlines()):
        for pattern, kind, what in _SIGNS:
            if match := pattern.search(line):
                shown[kind, what.format(*match.groups())] = line
                break
    return shown


def refused_connections(proc: Path) -> int:
    """Count the guest's name lookups and connections that found no network."""
    rows = [line.split() for line in (proc / "net/snmp").read_text().splitlines()]
    counters = {
        (names[0], name): value
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    return int(counters["Ip:", "OutNoRoutes"]) + int(counters["Udp:", "NoPorts"])

"""Firewall rules, read from the store in which the firewall service keeps them."""

import subprocess
from typing import Any

from .. import registry
from ..context import Context

_SERVICES = r"HKLM\System\CurrentControlSet\Services"
_STORE = rf"{_SERVICES}\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
_PROTOCOLS = {"": "any", "6": "tcp", "17": "udp"}


def _stored(context: Context, name: str) -> dict[str, dict[str, str]]:
    """Split each ``v2.30|Action=Allow|LPort=80|LPort=443|``, and keep the rules of that name."""
    found = {}
    for identity, value in registry.read(context, key=_STORE)["values"].items():
        fields: dict[str, str] = {}
        for field in str(value["data"]).split("|"):
            key, _, text = field.partition("=")
            # A range of ports has a key of its own.
            key = key.removesuffix("2_10")
            fields[key] = f"{fields[key]},{text}" if key in fields else text
        if fields.get("Name", "").lower() == name.lower():
            found[identity] = fields
    return found


def read(context: Context, *, name: str) -> dict[str, Any]:
    rules = [
        {
            "enabled": fields.get("Active", "").upper() == "TRUE",
            "direction": fields.get("Dir", "").lower(),
            "action": fields.get("Action", "").lower(),
            "program": context.expand(fields.get("App", "")),
            "protocol": _PROTOCOLS.get(number := fields.get("Protocol", ""), number),
            "local_ports": fields.get("LPort", ""),
            "group": fields.get("EmbedCtxt", ""),
        }
        for fields in _stored(context, name).values()
    ]
    return {"name": name, "rules": rules}


def remove(context: Context, *, name: str) -> dict[str, Any]:
    if not (stored := _stored(context, name)):
        raise LookupError(f"there is no firewall rule named {name}")
    if registry.read(context, key=rf"{_SERVICES}\mpssvc")["exists"]:
        # The service holds its rules in memory, and would not notice a change to its store.
        command = f'netsh.exe advfirewall firewall delete rule name="{name}"'
        subprocess.run(command, input=b"", capture_output=True, check=True, timeout=120)
    else:
        for identity in stored:
            registry.delete(context, key=_STORE, value=identity)
    return {"path": name}

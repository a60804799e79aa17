"""Carry out what a command asked of the firewall's COM interfaces, which in Wine only log it."""

import codecs
import re
from collections import defaultdict

from ..context import Context
from . import firewall_rules
from .firewall_rules import Rule

_FIELDS = {
    "Name": "Name",
    "ApplicationName": "App",
    "ProcessImageFileName": "App",
    "Port": "LPort",
    "LocalPorts": "LPort",
    "RemotePorts": "RPort",
    "ServiceName": "Svc",
    "Enabled": "Active",
    "Protocol": "Protocol",
    "Direction": "Dir",
    "Action": "Action",
    "Grouping": "EmbedCtxt",
}
_WORDS = {
    "Dir": {"1": "In", "2": "Out"},
    "Action": {"0": "Block", "1": "Allow"},
    "Protocol": {"256": ""},
}
_NEW_RULE = {"Action": "Allow", "Active": "FALSE", "Dir": "In"}


def replay(context: Context, *, calls: list[tuple[str, str, str, str]]) -> bool:
    """Each call is an interface, a method, an object's address and the further arguments.

    Return whether the log told enough to carry them all out.
    """
    objects: dict[str, Rule] = defaultdict(dict)
    whole = True
    for interface, method, address, arguments in calls:
        if field := _FIELDS.get(method.removeprefix("put_")):
            objects[address][field] = _value(field, arguments)
        elif method == "Add":
            whole &= _add(interface, objects.pop(arguments, {}))
        elif method == "Remove":
            _remove(interface, arguments)
    return whole


def _add(interface: str, rule: Rule) -> bool:
    if interface == "rules" and rule.get("Name"):
        firewall_rules.write(_NEW_RULE | rule)
    elif interface != "rules" and (rule.get("App") or rule.get("LPort")):
        target = {field: rule.get(field, "") for field in ("App", "LPort", "Protocol")}
        firewall_rules.set_exception(target, rule)
    else:
        return False
    return True


def _remove(interface: str, arguments: str) -> None:
    if interface == "ports":
        port, _, protocol = arguments.partition(", ")
        firewall_rules.set_exception({"LPort": port, "Protocol": protocol}, None)
    elif (name := _text(arguments)) and interface == "apps":
        firewall_rules.set_exception({"App": name}, None)
    elif name:
        # Of several with one name, Windows removes one.
        firewall_rules.delete(*[*firewall_rules.matching({"Name": name})][:1])


def _value(field: str, logged: str) -> str:
    if field == "Active":
        return "FALSE" if logged == "0" else "TRUE"
    return _WORDS.get(field, {}).get(logged, logged) if logged.isdecimal() else _text(logged)


def _text(logged: str) -> str:
    """Wine writes ``L"C:\\\\Zo\\00eb"``."""
    escaped = logged.partition('"')[2].rpartition('"')[0]
    pythonic = re.sub(r"\\(?:([\da-f]{4})|.)", lambda m: rf"\u{m[1]}" if m[1] else m[0], escaped)
    return codecs.decode(pythonic, "unicode_escape")

"""``netsh``, for firewall rules. They are kept where Windows keeps them, and filter nothing."""

import os
import winreg

from . import Unsupported, say

_STORE = r"System\CurrentControlSet\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
_FIELDS = {
    "action": "Action",
    "enable": "Active",
    "dir": "Dir",
    "protocol": "Protocol",
    "profile": "Profile",
    "localport": "LPort",
    "remoteport": "RPort",
    "localip": "LA4",
    "remoteip": "RA4",
    "program": "App",
    "service": "Svc",
    "name": "Name",
    "description": "Desc",
    "edge": "Edge",
    "interfacetype": "IFType",
    "security": "Security",
}
_FREE_TEXT = ("App", "Svc", "Name", "Desc")
_WORDS = {"yes": "TRUE", "no": "FALSE", "any": "", "tcp": "6", "udp": "17"}
_WORDS |= {"icmpv4": "1", "icmpv6": "58"}
# The parameters of Windows XP's commands, in the order in which they need no names.
_OLD_PARAMETERS = {
    "allowedprogram": ("program", "name", "mode", "scope", "addresses", "profile"),
    "portopening": ("protocol", "port", "name", "mode", "scope", "addresses", "profile"),
}

Rule = dict[str, str]


def netsh(arguments: list[str]) -> int:
    with winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, _STORE) as store:
        for verb, command in (("add", _add), ("delete", _delete), ("set", _set), ("show", _show)):
            if _spells(arguments, "advfirewall", "firewall", verb, "rule"):
                return command(store, arguments[4:])
            for kind in _OLD_PARAMETERS if verb != "show" else ():
                if _spells(arguments, "firewall", verb, kind):
                    return _as_on_xp(store, verb, kind, arguments[3:])
    raise Unsupported


def _spells(arguments: list[str], *command: str) -> bool:
    """Each word of a command may be cut short."""
    pairs = zip(command, arguments, strict=False)
    return len(arguments) >= len(command) and all(a.startswith(b.lower()) for a, b in pairs)


def _add(store: winreg.HKEYType, arguments: list[str]) -> int:
    rule = {"Active": "TRUE"} | _fields(arguments)
    has_ports = rule.get("LPort") or rule.get("RPort")
    if not all(map(rule.get, ("Name", "Dir", "Action"))):
        return _refuse("One or more essential parameters were not entered.")
    if has_ports and rule.get("Protocol") not in ("6", "17"):
        return _refuse("Ports can only be specified if the protocol is TCP or UDP.")
    _write(store, _new_id(), rule)
    return _done()


def _delete(store: winreg.HKEYType, arguments: list[str]) -> int:
    chosen = _matching(store, _fields(arguments))
    for identity in chosen:
        winreg.DeleteValue(store, identity)
    return _done(chosen)


def _set(store: winreg.HKEYType, arguments: list[str]) -> int:
    cut = [*map(str.lower, arguments), "new"].index("new")
    chosen, changes = _matching(store, _fields(arguments[:cut])), _fields(arguments[cut + 1 :])
    for identity, rule in chosen.items():
        _write(store, identity, rule | changes)
    return _done(chosen)


def _show(store: winreg.HKEYType, arguments: list[str]) -> int:
    chosen = _matching(store, _fields([word for word in arguments if word.lower() != "verbose"]))
    for rule in chosen.values():
        say(f"{'Rule Name:':38}{rule.get('Name', '')}\r\n{'Program:':38}{rule.get('App', 'Any')}")
    return _done(chosen)


def _as_on_xp(store: winreg.HKEYType, verb: str, kind: str, arguments: list[str]) -> int:
    """These replace the rules for that program or port, so they never pile up."""
    pairs = [word.partition("=") for word in arguments]
    given = {
        name.lower() if sign else place: value if sign else name
        for place, (name, sign, value) in zip(_OLD_PARAMETERS[kind], pairs, strict=False)
    }
    target = {"App": given.get("program", ""), "LPort": given.get("port", "")}
    if not any(target.values()) or "=" in arguments:
        raise Unsupported
    named = _WORDS.get(given.get("protocol", "").lower())
    for protocol in [named] if named else ["6", "17"]:
        rule = {"Dir": "In", "Protocol": protocol, **target}
        for identity in _matching(store, {"Name": "all", **rule}):
            winreg.DeleteValue(store, identity)
        if verb != "delete":
            active = "FALSE" if given.get("mode", "").lower() == "disable" else "TRUE"
            rest = {"Action": "Allow", "Active": active, "Name": given.get("name", "")}
            _write(store, _new_id(), rule | rest)
    return _done()


def _fields(arguments: list[str]) -> Rule:
    rule = {}
    for word in arguments:
        name, sign, text = word.partition("=")
        if not sign or not (field := _FIELDS.get(name.lower())):
            raise Unsupported
        rule[field] = text if field in _FREE_TEXT else _WORDS.get(text.lower(), text.title())
    return rule


def _matching(store: winreg.HKEYType, wanted: Rule) -> dict[str, Rule]:
    if "Name" not in wanted:
        return {}
    if wanted["Name"].lower() == "all":
        wanted = wanted | {"Name": ""}
    found = {}
    for index in range(winreg.QueryInfoKey(store)[1]):
        identity, text, _ = winreg.EnumValue(store, index)
        rule = {name: value for name, _, value in (f.partition("=") for f in str(text).split("|"))}
        if all(_same(rule.get(field, ""), value) for field, value in wanted.items() if value):
            found[identity] = rule
    return found


def _same(stored: str, wanted: str) -> bool:
    return os.path.expandvars(stored).lower() == os.path.expandvars(wanted).lower()


def _write(store: winreg.HKEYType, identity: str, rule: Rule) -> None:
    fields = "".join(f"{name}={rule[name]}|" for name in _FIELDS.values() if rule.get(name))
    winreg.SetValueEx(store, identity, 0, winreg.REG_SZ, f"v2.30|{fields}")


def _new_id() -> str:
    return "{" + "-".join(os.urandom(size).hex().upper() for size in (4, 2, 2, 2, 6)) + "}"


def _done(matched: object = True) -> int:
    if not matched:
        return _refuse("No rules match the specified criteria.")
    say("Ok.")
    return 0


def _refuse(reason: str) -> int:
    say(reason)
    return 1

"""``netsh``, for firewall rules."""

from ..wine import firewall_rules
from ..wine.firewall_rules import TCP, UDP, Rule
from . import Unsupported, log, say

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
_WORDS = {"yes": "TRUE", "no": "FALSE", "any": "", "tcp": TCP, "udp": UDP}
_WORDS |= {"icmpv4": "1", "icmpv6": "58"}
# The parameters of Windows XP's commands, in the order in which they need no names.
_OLD_PARAMETERS = {
    "allowedprogram": ("program", "name", "mode", "scope", "addresses", "profile"),
    "portopening": ("protocol", "port", "name", "mode", "scope", "addresses", "profile"),
}


def netsh(arguments: list[str]) -> int:
    log("recorded:netsh")
    for verb, command in (("add", _add), ("delete", _delete), ("set", _set), ("show", _show)):
        if _spells(arguments, "advfirewall", "firewall", verb, "rule"):
            return command(arguments[4:])
        for kind in _OLD_PARAMETERS if verb != "show" else ():
            if _spells(arguments, "firewall", verb, kind):
                return _as_on_xp(verb, kind, arguments[3:])
    raise Unsupported


def _spells(arguments: list[str], *command: str) -> bool:
    """Each word of a command may be cut short."""
    pairs = zip(command, arguments, strict=False)
    return len(arguments) >= len(command) and all(a.startswith(b.lower()) for a, b in pairs)


def _add(arguments: list[str]) -> int:
    rule = {"Active": "TRUE"} | _fields(arguments)
    has_ports = rule.get("LPort") or rule.get("RPort")
    if not all(map(rule.get, ("Name", "Dir", "Action"))):
        return _refuse("One or more essential parameters were not entered.")
    if has_ports and rule.get("Protocol") not in (TCP, UDP):
        return _refuse("Ports can only be specified if the protocol is TCP or UDP.")
    firewall_rules.write(rule)
    return _done()


def _delete(arguments: list[str]) -> int:
    chosen = _matching(_fields(arguments))
    firewall_rules.delete(*chosen)
    return _done(chosen)


def _set(arguments: list[str]) -> int:
    cut = [*map(str.lower, arguments), "new"].index("new")
    chosen, changes = _matching(_fields(arguments[:cut])), _fields(arguments[cut + 1 :])
    for identity, rule in chosen.items():
        firewall_rules.write(rule | changes, identity)
    return _done(chosen)


def _show(arguments: list[str]) -> int:
    chosen = _matching(_fields([word for word in arguments if word.lower() != "verbose"]))
    for rule in chosen.values():
        say(f"{'Rule Name:':38}{rule.get('Name', '')}\r\n{'Program:':38}{rule.get('App', 'Any')}")
    return _done(chosen)


def _as_on_xp(verb: str, kind: str, arguments: list[str]) -> int:
    pairs = [word.partition("=") for word in arguments]
    given = {
        name.lower() if sign else place: value if sign else name
        for place, (name, sign, value) in zip(_OLD_PARAMETERS[kind], pairs, strict=False)
    }
    target = {"App": given.get("program", ""), "LPort": given.get("port", "")}
    if not any(target.values()) or "=" in arguments:
        raise Unsupported
    target["Protocol"] = _WORDS.get(given.get("protocol", "").lower(), "")
    active = "FALSE" if given.get("mode", "").lower() == "disable" else "TRUE"
    rest = {"Active": active, "Name": given.get("name", "")}
    firewall_rules.set_exception(target, None if verb == "delete" else rest)
    return _done()


def _fields(arguments: list[str]) -> Rule:
    rule = {}
    for word in arguments:
        name, sign, text = word.partition("=")
        if not sign or not (field := _FIELDS.get(name.lower())):
            raise Unsupported
        rule[field] = text if field in _FREE_TEXT else _WORDS.get(text.lower(), text.title())
    return rule


def _matching(wanted: Rule) -> dict[str, Rule]:
    if not (name := wanted.get("Name")):
        return {}
    return firewall_rules.matching(wanted | {"Name": "" if name.lower() == "all" else name})


def _done(matched: object = True) -> int:
    if not matched:
        return _refuse("No rules match the specified criteria.")
    say("Ok.")
    return 0


def _refuse(reason: str) -> int:
    say(reason)
    return 1

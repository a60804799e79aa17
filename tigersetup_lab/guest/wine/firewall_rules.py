"""Firewall rules, kept where Windows keeps them. They filter nothing."""

import os
import winreg

_STORE = r"System\CurrentControlSet\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
TCP, UDP = "6", "17"

Rule = dict[str, str]
"""By Windows' name for each field. An empty one stands for any."""


def matching(wanted: Rule) -> dict[str, Rule]:
    """Return the rules that have these fields, by their ids."""
    found = {}
    with _store() as store:
        for index in range(winreg.QueryInfoKey(store)[1]):
            identity, text, _ = winreg.EnumValue(store, index)
            rule = dict(field.partition("=")[::2] for field in str(text).split("|")[1:])
            if all(_same(rule.get(name, ""), value) for name, value in wanted.items() if value):
                found[identity] = rule
    return found


def write(rule: Rule, identity: str = "") -> None:
    """Without an id, it is a new rule."""
    new = "-".join(os.urandom(size).hex().upper() for size in (4, 2, 2, 2, 6))
    fields = "".join(f"{name}={value}|" for name, value in sorted(rule.items()) if value)
    with _store() as store:
        winreg.SetValueEx(store, identity or f"{{{new}}}", 0, winreg.REG_SZ, f"v2.30|{fields}")


def delete(*identities: str) -> None:
    with _store() as store:
        for identity in identities:
            winreg.DeleteValue(store, identity)


def set_exception(target: Rule, rest: Rule | None) -> None:
    """Do as Windows XP's interfaces do: replace or remove the rules for a program or a port."""
    for protocol in [target["Protocol"]] if target.get("Protocol") else [TCP, UDP]:
        rule = target | {"Dir": "In", "Protocol": protocol}
        delete(*matching(rule))
        if rest is not None:
            write({"Action": "Allow", "Active": "TRUE"} | rest | rule)


def _store() -> winreg.HKEYType:
    return winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, _STORE)


def _same(stored: str, wanted: str) -> bool:
    return os.path.expandvars(stored).lower() == os.path.expandvars(wanted).lower()

"""Everything that a package can put on a machine: where to look, and what must be there.

Nothing here says what an absent resource looks like. That is whatever the machine held before the
install, so a variable that had another value must have it back.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...evidence.base import Probe
from ...evidence.files import Folder, Inventory, ReadShortcut, Shortcut
from ...evidence.paths import fold, joined, leaf, parent
from ...evidence.registry import VARIABLES, Key, ReadKey
from ...installers.tigersetup.builder import Release
from ...installers.tigersetup.contents import Gated, Handler, RegistryValue, Selection
from ...installers.tigersetup.locations import Site
from .resource_probes import FirewallRules, ReadFirewallRules

Facts = dict[str, object]
"""What a resource is like, with ``%INSTALLROOT%`` for the root. Empty if it is not there."""

ROOT = "%INSTALLROOT%"
APP_PATHS = r"Microsoft\Windows\CurrentVersion\App Paths"
_FILE_CHOICES = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\FileExts"
_TYPES = {"string": "REG_SZ", "expand-string": "REG_EXPAND_SZ", "dword": "REG_DWORD"}
_VERBS = {
    "files": ("files", "*", '"%1"'),
    "directories": ("directories", "Directory", '"%1"'),
    "directory-background": ("background", r"Directory\Background", '"%V"'),
}
_ALWAYS = (Gated(),)


@dataclass(frozen=True)
class Codes:
    """The check's code in each state. Without one, that state is another resource's to judge."""

    selected: str | None = None
    unselected: str | None = None
    removed: str | None = None


@dataclass(frozen=True)
class Resource:
    codes: Codes
    gates: Sequence[Gated]
    """It is selected when one of these is."""
    subject: str
    probe: Probe
    read: Callable[[Any, str], Facts]
    """Takes the probe's observation and the install root."""
    facts: Facts

    def selected(self, selection: Selection | None) -> bool:
        return selection is not None and any(gate.wanted(selection) for gate in self.gates)


def dotted(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", ".", name).strip(".")


def resources(release: Release, site: Site, *, elevated: bool) -> list[Resource]:
    return [
        *_path_entries(site),
        *_components(release, site),
        *shortcuts(site),
        *_variables(site),
        *_declared_values(site),
        *_associations(site),
        *_protocols(site),
        *_capabilities(site),
        *_app_paths(site),
        *_verbs(site),
        *_firewall_rules(site, elevated),
        *_registration(site),
    ]


def explicit_values(site: Site) -> list[Resource]:
    """Return the values outside ``Software`` that a default install writes."""
    values = site.contents.selected().registry_values
    codes = Codes("value", "value", "value")
    return [_declared_value(site, value, codes) for value in values if value.root != "software"]


def keys_above(values: Sequence[Resource]) -> list[Resource]:
    """Return the keys that lead to these values, below each hive's top-level key."""
    chains = [value.subject.split("\\")[:-1] for value in values]
    above = {"\\".join(chain[:end]) for chain in chains for end in range(3, len(chain) + 1)}
    return [
        replace(k, codes=Codes("key", None, "key")) for k in _keys(None, _ALWAYS, *sorted(above))
    ]


def _in_root(path: str) -> str:
    return joined(ROOT, path)


def _value(
    codes: Codes,
    gates: Sequence[Gated],
    key: str,
    name: str = "",
    data: object = None,
    kind: str | None = None,
) -> Resource:
    def read(found: Key, root: str) -> Facts:
        value = found.value(name)
        return {"type": value.type, "data": value.data} if value else {}

    stated = {"type": kind, "data": data}
    facts: Facts = {field: fact for field, fact in stated.items() if fact is not None}
    return Resource(codes, gates, f"{key}\\{name or '(default)'}", ReadKey(key=key), read, facts)


def _keys(unselected: str | None, gates: Sequence[Gated], *names: str) -> Iterator[Resource]:
    def read(found: Key, root: str) -> Facts:
        return {"values": sorted(found.values)} if found.exists else {}

    for key in names:
        codes = Codes(None, unselected, f"removed.{dotted(key).lower()}")
        yield Resource(codes, gates, key, ReadKey(key=key), read, {})


def _opens(executable: str, arguments: str) -> str:
    return f'"{_in_root(executable)}" {arguments}'


def _path_entries(site: Site) -> Iterator[Resource]:
    entries = site.contents.path_entries
    folders = {_in_root(entry.path) for entry in entries}

    def split(found: Key, root: str, among: set[str]) -> tuple[list[str], list[str]]:
        ours = {fold(folder.replace(ROOT, root)) for folder in among}
        listed = [entry for entry in found.text("Path").split(";") if entry]
        return [e for e in listed if fold(e) in ours], [e for e in listed if fold(e) not in ours]

    def entry(folder: str) -> Resource:
        def read(found: Key, root: str) -> Facts:
            times = len(split(found, root, {folder})[0])
            return {"times": times} if times else {}

        gates = [entry for entry in entries if _in_root(entry.path) == folder]
        codes = Codes("path.mode", "path.mode", "removed.path")
        probe = ReadKey(key=VARIABLES[site.scope])
        return Resource(codes, gates, f"{folder} on PATH", probe, read, {"times": 1})

    def others(found: Key, root: str) -> Facts:
        own_scope = found.key == VARIABLES[site.scope]
        return {"entries": split(found, root, folders if own_scope else set())[1]}

    yield from map(entry, sorted(folders))
    for scope, key in VARIABLES.items():
        codes = Codes(None, "path.kept", "path.kept")
        yield Resource(codes, (), f"the rest of the {scope} PATH", ReadKey(key=key), others, {})


def _components(release: Release, site: Site) -> Iterator[Resource]:
    """The files that an option gates, named after the option or its choice."""

    def component(gate: Gated, name: str, path: str, sha256: str) -> Resource:
        def read(found: Folder, root: str) -> Facts:
            file = found.file(path)
            return {"SHA-256": file.sha256} if file else {}

        codes = Codes(f"component.{name}", f"component.{name}")
        probe = Inventory(path=site.root, hashes=True)
        return Resource(codes, [gate], _in_root(path), probe, read, {"SHA-256": sha256})

    for file in site.contents.files:
        if when := file.when:
            name = when.option if when.equals in ("true", "false") else when.equals
            sha256 = release.digests({when.option: when.equals})[file.windows_path]
            yield component(file, name, file.windows_path, sha256)


def shortcuts(site: Site) -> Iterator[Resource]:
    def read(found: Shortcut, root: str) -> Facts:
        return found.model_dump(by_alias=False, exclude={"path"}) if found.exists else {}

    for link in site.contents.shortcuts:
        if not (file := site.link(link)):
            continue
        code = "shortcut." + ("url" if link.kind == "url" else link.location.replace("-", ""))
        codes = Codes(code, code, f"removed.shortcut.{dotted(leaf(file))}")
        target = _in_root(link.target)
        opens: Facts = {"target": target, "arguments": link.arguments}
        whole = Resource(codes, [link], file, ReadShortcut(path=file), read, opens)
        if link.kind == "url":
            yield replace(whole, facts={"url": link.url})
            continue
        stated = link.working_directory
        folder = _in_root(stated) if stated else parent(target)
        yield whole
        for code, field, fact in (
            ("shortcut.workingdirectory", "working_directory", folder),
            ("shortcut.aumid", "app_user_model_id", link.app_user_model_id),
        ):
            yield replace(whole, codes=Codes(code), facts={field: fact})


def _variables(site: Site) -> Iterator[Resource]:
    codes = Codes("environment.set", "environment.restored", "environment.final")
    elsewhere = Codes(None, "environment.absent", "environment.absent")
    for variable in site.contents.environment_variables:
        kind = "REG_EXPAND_SZ" if variable.expandable else "REG_SZ"
        data = variable.value.replace("%VERSION%", site.contents.package.version)
        for scope, key in VARIABLES.items():
            if scope == site.scope:
                yield _value(codes, [variable], key, variable.name, data, kind)
            else:
                yield _value(elsewhere, (), key, variable.name)


def _value_key(site: Site, value: RegistryValue) -> str:
    return f"{site.software if value.root == 'software' else value.root}\\{value.key}"


def _declared_value(site: Site, value: RegistryValue, codes: Codes) -> Resource:
    data = value.data.replace("%VERSION%", site.contents.package.version)
    stored = int(data, 16 if "x" in data.lower() else 10) if value.kind == "dword" else data
    return _value(codes, [value], _value_key(site, value), value.name, stored, _TYPES[value.kind])


def _declared_values(site: Site) -> Iterator[Resource]:
    values = site.contents.registry_values
    codes = Codes("registry.value", "registry.absent", "removed.registry.value")
    yield from (_declared_value(site, value, codes) for value in values)
    yield from _keys(None, _ALWAYS, *dict.fromkeys(_value_key(site, value) for value in values))


def _capabilities_key(site: Site) -> str:
    package = site.contents.package
    return rf"{site.software}\{package.publisher}\{package.name}\Capabilities"


def _class(codes: Codes, key: str, handler: Handler) -> Iterator[Resource]:
    command, opens = rf"{key}\shell\open\command", handler.arguments or '"%1"'
    yield _value(Codes(codes.selected), [handler], command, "", _opens(handler.executable, opens))
    yield from _keys(codes.unselected, [handler], key, command)


def _associations(site: Site) -> Iterator[Resource]:
    classes, off = rf"{site.software}\Classes", "association.absent"
    offered = rf"{_capabilities_key(site)}\FileAssociations"
    untouched = Codes(None, "association.default.untouched", "association.default.untouched")
    for handler in site.contents.file_associations:
        gates, prog_id = [handler], handler.prog_id
        yield from _class(Codes("association.command", off), rf"{classes}\{prog_id}", handler)
        for extension in handler.extensions:
            open_with = rf"{classes}\{extension}\OpenWithProgids"
            yield _value(Codes("association.openwith"), gates, open_with, prog_id)
            yield from _keys(off, gates, open_with)
            yield _value(Codes("association.capability", off), gates, offered, extension, prog_id)
            yield _value(untouched, (), rf"{classes}\{extension}")
            yield _value(untouched, (), rf"{_FILE_CHOICES}\{extension}\UserChoice", "ProgId")


def _protocols(site: Site) -> Iterator[Resource]:
    classes, off = rf"{site.software}\Classes", "protocol.absent"
    offered = rf"{_capabilities_key(site)}\URLAssociations"
    for handler in site.contents.url_protocols:
        gates, scheme = [handler], handler.scheme
        prog_id = handler.prog_id or f"{site.contents.package.name.replace('.', '')}.{scheme}"
        yield from _class(Codes("protocol.command", off), rf"{classes}\{scheme}", handler)
        yield _value(Codes("protocol.command"), gates, rf"{classes}\{scheme}", "URL Protocol")
        yield from _class(Codes("protocol.handler", off), rf"{classes}\{prog_id}", handler)
        yield _value(Codes("protocol.capability", off), gates, offered, scheme, prog_id)


def _capabilities(site: Site) -> Iterator[Resource]:
    gates = [*site.contents.file_associations, *site.contents.url_protocols]
    code, key = "capabilities.registered", _capabilities_key(site)
    yield _value(
        Codes(code, code, "removed.registeredapplications"),
        gates,
        rf"{site.software}\RegisteredApplications",
        site.contents.package.name,
        key.partition("\\")[2],
    )
    yield from _keys(code, gates, key)


def _app_paths(site: Site) -> Iterator[Resource]:
    for entry in site.contents.app_paths:
        program = _in_root(entry.executable)
        key = rf"{site.software}\{APP_PATHS}\{leaf(program)}"
        yield _value(Codes("apppaths.registered"), [entry], key, "", program)
        yield from _keys("apppaths.absent", [entry], key)


def _verbs(site: Site) -> Iterator[Resource]:
    for verb in (verb for verb in site.contents.context_menu_verbs if not verb.extensions):
        name, owner, passes = _VERBS[verb.target]
        codes = Codes(f"contextmenu.{name}")
        key = rf"{site.software}\Classes\{owner}\shell\{verb.verb}"
        command = _opens(verb.executable, verb.arguments or passes)
        yield _value(codes, [verb], key, "", verb.label)
        yield _value(codes, [verb], rf"{key}\command", "", command)
        yield from _keys("contextmenu.absent", [verb], key, rf"{key}\command")


def _firewall_rules(site: Site, elevated: bool) -> Iterator[Resource]:
    def read(found: FirewallRules, root: str) -> Facts:
        rules = found.rules
        return {"rules": len(rules), **rules[0].model_dump(by_alias=False)} if rules else {}

    codes = Codes("firewall.rule", "firewall.absent", "removed.firewall")
    for rule in site.contents.firewall_rules:
        facts = rule.model_dump(include={"direction", "action", "protocol", "local_ports"}) | {
            "rules": 1,
            "enabled": True,
            "program": _in_root(rule.program),
            "group": f"TigerSetup: {site.contents.package.name}",
        }
        probe = ReadFirewallRules(name=rule.name)
        yield Resource(codes, [rule] if elevated else [], rule.name, probe, read, facts)


def _registration(site: Site) -> Iterator[Resource]:
    stated, package = site.contents.registration, site.contents.package
    for name, data in (
        ("DisplayName", stated.display_name or package.name),
        ("DisplayVersion", stated.display_version or package.version),
        ("InstallLocation", ROOT + "\\"),
    ):
        yield _value(Codes("registration.present"), _ALWAYS, site.registration, name, data)
    for key in _keys(None, _ALWAYS, site.registration):
        yield replace(key, codes=Codes(removed="removed.registration"))

"""What a package wants on the machine for a choice of options, in install order."""

import time
from collections.abc import Iterator
from pathlib import Path
from winreg import REG_DWORD, REG_EXPAND_SZ, REG_SZ

from . import links, machine, simulation
from .package import Json, Package, Site, sha256

FIREWALL_KEY = (
    r"HKLM\SYSTEM\CurrentControlSet\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
)
_VALUE_TYPES = {"string": REG_SZ, "expand-string": REG_EXPAND_SZ, "dword": REG_DWORD}
_VERB_CLASSES = {
    "files": "*",
    "directories": "Directory",
    "directory-background": r"Directory\Background",
}


def _resource(kind: str, store: str, where: object, state: object = True, **more: object) -> Json:
    identity = f"{store}|{where}|{more.get('name', '')}".lower()
    basics = {"id": identity, "kind": kind, "store": store, "where": str(where), "state": state}
    return basics | {"target": str(where)} | more


def _value(key: str, name: str, data: object, value_type: int = REG_SZ, **more: object) -> Json:
    value = _resource("registry_value", "value", key, [value_type, data], name=name)
    return value | {"target": f"{key}\\{name}"} | more


def _keys(values: list[Json]) -> list[Json]:
    """The keys that lead to these values, below each hive's top-level key, shallow first."""
    chains = [value["where"].split("\\") for value in values]
    keys = {"\\".join(chain[:end]) for chain in chains for end in range(3, len(chain) + 1)}
    ordered = sorted(keys, key=lambda key: (key.count("\\"), key))
    return [_resource("registry_key", "key", key) for key in ordered]


class Wanted:
    def __init__(self, package: Package, site: Site, root: Path, options: Json) -> None:
        self.package, self.site, self.root, self.options = package, site, root, options
        self.software = site.hive + r"\Software"
        self.registration_key = (
            f"{site.uninstall_key}\\{package.metadata['registration']['key_name']}"
        )
        self.findings: list[Json] = []
        self.integrations: list[Json] = []

    def expand(self, text: str) -> str:
        text = text.replace("%INSTALLROOT%", str(self.root))
        return text.replace("%VERSION%", self.package.version)

    def _selected(self, section: str) -> list[Json]:
        return self.package.selected(section, self.options)

    def resources(self) -> list[Json]:
        values = [*self._declared_values(), *self._integration_values()]
        environment = self.site.environment_key
        return [
            *self._tree(),
            *_keys(values),
            *values,
            *(
                _resource("path_entry", "path", environment, name=folder, target=folder)
                for folder in (str(self.root / e["path"]) for e in self._selected("path_entries"))
            ),
            *(
                _value(
                    environment,
                    variable["name"],
                    self.expand(variable["value"]),
                    REG_EXPAND_SZ if variable["expandable"] else REG_SZ,
                    kind="environment_variable",
                )
                for variable in self._selected("environment_variables")
            ),
            *self._shortcuts(),
            *self._firewall_rules(),
            *self._registration(),
        ]

    def _tree(self) -> Iterator[Json]:
        files = self._selected("files")
        needed = {folder for file in files for folder in Path(file["path"]).parents}
        yield _resource("directory", "directory", self.root, target="")
        for folder in map(Path, self.package.metadata["directories"]):
            if folder in needed:
                yield _resource("directory", "directory", self.root / folder, target=str(folder))
        for file in files:
            path, source = Path(file["path"]), {"entry": file["entry"]}
            yield _resource("file", "file", self.root / path, file["sha256"], **source) | {
                "target": str(path)
            }

    def _declared_values(self) -> Iterator[Json]:
        for value in self._selected("registry_values"):
            base = self.software if value["root"] == "software" else value["root"]
            text = self.expand(value["data"])
            data = int(text) if value["kind"] == "dword" else text
            yield _value(
                f"{base}\\{value['key']}", value["name"], data, _VALUE_TYPES[value["kind"]]
            )

    def _command(self, entry: Json) -> str:
        return f'"{self.root / entry["executable"]}" {entry["arguments"]}'

    def _class(self, name: str, entry: Json) -> Iterator[Json]:
        key = rf"{self.software}\Classes\{name}"
        yield _value(key, "", entry["description"])
        yield _value(key + r"\DefaultIcon", "", f"{self.root / entry['executable']},0")
        yield _value(key + r"\shell\open\command", "", self._command(entry))
        if "scheme" in entry:
            yield _value(key, "URL Protocol", "")

    def _integration_values(self) -> list[Json]:
        name, classes = self.package.name, self.software + r"\Classes"
        capabilities = rf"Software\{self.package.facts['publisher']}\{name}\Capabilities"
        offered = f"{self.site.hive}\\{capabilities}"
        wanted: list[Json] = []

        def integrate(kind: str, identity: str, enabled: bool, values: list[Json]) -> None:
            self.integrations.append(
                {"kind": kind, "id": identity, "enabled": enabled, "values": values}
            )
            wanted.extend(values if enabled else [])

        def declared(section: str) -> list[tuple[Json, bool]]:
            return [(e, e in self._selected(section)) for e in self.package.metadata[section]]

        for entry, enabled in declared("file_associations"):
            prog_id = entry["prog_id"]
            values = list(self._class(prog_id, entry))
            for extension in entry["extensions"]:
                values.append(_value(rf"{classes}\{extension}\OpenWithProgids", prog_id, ""))
                values.append(_value(offered + r"\FileAssociations", extension, prog_id))
            integrate("file_association", prog_id, enabled, values)
        for entry, enabled in declared("url_protocols"):
            scheme = entry["scheme"]
            prog_id = entry["prog_id"] or f"{name.replace('.', '')}.{scheme}"
            values = list(self._class(prog_id, entry))
            values.append(_value(offered + r"\URLAssociations", scheme, prog_id))
            handler = machine.read_value(rf"{classes}\{scheme}\shell\open\command", "")
            if handler in (None, [REG_SZ, self._command(entry)]):
                values += self._class(scheme, entry)
            elif enabled:
                code = "url_protocol_scheme_in_use_preserved"
                self.findings.append({"code": code, "path": rf"{classes}\{scheme}"})
            integrate("url_protocol", scheme, enabled, values)
        if self.integrations:
            values = [
                _value(offered, "ApplicationName", name),
                _value(self.software + r"\RegisteredApplications", name, capabilities),
            ]
            integrate("capabilities", name, bool(wanted), values)
        for entry, enabled in declared("app_paths"):
            program = self.root / entry["executable"]
            key = rf"{self.software}\Microsoft\Windows\CurrentVersion\App Paths\{program.name}"
            values = [_value(key, "", str(program))]
            values += [_value(key, "Path", str(program.parent))] * entry["add_directory"]
            integrate("app_path", program.name, enabled, values)
        for entry, enabled in declared("context_menu_verbs"):
            key = rf"{classes}\{_VERB_CLASSES[entry['target']]}\shell\{entry['verb']}"
            values = [
                _value(key, "", entry["label"]),
                _value(key, "Icon", f"{self.root / entry['executable']},0"),
                _value(key + r"\command", "", self._command(entry)),
            ]
            integrate("context_menu", f"{entry['target']}:{entry['verb']}", enabled, values)
        return wanted

    def _link(self, shortcut: Json) -> bytes:
        if shortcut["kind"] == "url":
            return links.url_link(shortcut["url"])
        target, folder = self.root / shortcut["target"], shortcut["working_directory"]
        return links.shell_link(
            str(target),
            shortcut["description"],
            str(self.root / folder if folder else target.parent),
            self.expand(shortcut["arguments"]),
            shortcut["icon"] and str(self.root / shortcut["icon"]),
            shortcut["app_user_model_id"],
        )

    def _shortcuts(self) -> Iterator[Json]:
        folders = set()
        for shortcut in self._selected("shortcuts"):
            if shortcut["location"] not in self.site.link_folders:
                code = "shortcut_location_unavailable"
                self.findings.append({"code": code, "path": shortcut["name"]})
                continue
            folder = self.site.link_folders[shortcut["location"]] / shortcut["folder"]
            if shortcut["folder"] and folder not in folders:
                folders.add(folder)
                yield _resource("shortcut_folder", "directory", folder)
            path = folder / (shortcut["name"] + (".url" if shortcut["kind"] == "url" else ".lnk"))
            data = self._link(shortcut)
            yield _resource("shortcut", "file", path, sha256(data), content=data.hex())

    def _firewall_rules(self) -> Iterator[Json]:
        for rule in self._selected("firewall_rules"):
            if not simulation.is_elevated():
                code = "firewall_rule_skipped_unelevated"
                self.findings.append({"code": code, "path": rule["name"]})
                continue
            fields = {
                "Action": rule["action"].title(),
                "Active": "TRUE",
                "Dir": rule["direction"].title(),
                "Protocol": {"tcp": "6", "udp": "17"}.get(rule["protocol"]),
                "LPort": rule["local_ports"],
                "App": self.root / rule["program"],
                "Name": rule["name"],
                "Desc": rule["description"],
                "EmbedCtxt": f"TigerSetup: {self.package.name}",
            }
            text = "v2.30|" + "".join(f"{key}={value}|" for key, value in fields.items() if value)
            digits = sha256(f"{self.root}|{rule['name']}".encode()).upper()
            guid = (
                f"{{{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}}}"
            )
            yield _value(FIREWALL_KEY, guid, text, kind="firewall_rule", target=rule["name"])

    def _registration(self) -> Iterator[Json]:
        facts, uninstaller = self.package.facts, self.site.state / "uninstall.exe"
        major, minor, _ = map(int, self.package.version.split("."))
        values = {
            "DisplayName": facts["name"],
            "DisplayVersion": facts["version"],
            "Publisher": facts["publisher"],
            "InstallLocation": f"{self.root}\\",
            "UninstallString": f'"{uninstaller}"',
            "QuietUninstallString": f'"{uninstaller}" uninstall --quiet',
            "InstallDate": time.strftime("%Y%m%d", time.gmtime()),
            "NoModify": 1,
            "NoRepair": 1,
            "EstimatedSize": -(-facts["estimated_size"] // 1024),
            "VersionMajor": major,
            "VersionMinor": minor,
        }
        if icon := self.package.metadata["registration"]["display_icon"]:
            values["DisplayIcon"] = str(self.root / icon)
        yield _resource("registry_key", "key", self.site.uninstall_key)
        yield _resource("registration_key", "key", self.registration_key)
        for name, data in values.items():
            value_type = REG_DWORD if isinstance(data, int) else REG_SZ
            yield _value(self.registration_key, name, data, value_type, kind="registration")

    def stored_programs(self) -> list[Json]:
        """The uninstall actions' programs, which must outlive the installer."""
        return [
            _resource(
                "action_program",
                "file",
                self.site.state / "actions" / packaged["sha256"] / packaged["file_name"],
                packaged["sha256"],
                entry=packaged["entry"],
                target=action["name"],
            )
            for action in self._selected("actions")
            if "uninstall" in action["run_on"] and (packaged := action["packaged"])
        ]

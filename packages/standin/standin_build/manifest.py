"""Turns a product's manifest into package metadata and payload bytes."""

import hashlib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from . import programs
from .programs import Json


class BuildError(Exception):
    """The input cannot be built or read; the message says why."""


def _blank(names: str) -> Json:
    return dict.fromkeys(names.split(), "")


_HANDLER = _blank("prog_id description icon executable") | {"arguments": '"%1"'}

# The lists that pass from the manifest to `inspect`, with what an entry may leave out.
DEFAULTS: dict[str, Json] = {
    "shortcuts": {"location": "start-menu", "kind": "link"}
    | _blank("folder target arguments description icon working_directory")
    | _blank("app_user_model_id url option"),
    "path_entries": _blank("path option"),
    "registry_values": {"root": "software", "kind": "string"},
    "dependencies": {"minimum_version": "", "elevation_required": False},
    "environment_variables": {"expandable": False},
    "file_associations": _HANDLER,
    "url_protocols": _HANDLER,
    "app_paths": {"add_directory": True},
    "context_menu_verbs": {"arguments": '"%1"', "icon": "", "extensions": []},
    "firewall_rules": {"direction": "in", "action": "allow", "protocol": "any"}
    | _blank("description local_ports"),
    "actions": {
        "kind": "exe",
        "command": "",
        "arguments": [],
        "working_directory": "",
        "timeout_seconds": 300,
        "success_codes": [0],
        "reboot_codes": [],
        "on_failure": "fail",
    },
}


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _condition(text: str | None) -> Json | None:
    if text is None:
        return None
    option, _, value = text.partition("=")
    return {"option": option, "equals": value or "true"}


class Manifest:
    """One version of a product. Reading `metadata()` fills `payload`."""

    def __init__(self, path: Path, version: str) -> None:
        if not re.fullmatch(r"\d{1,4}\.\d{1,4}\.\d{1,4}", version):
            raise BuildError(f"the version must look like 1.2.3, not {version!r}")
        try:
            self.table = tomllib.loads(path.read_text("utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise BuildError(f"{path} is not TOML: {error}") from error
        known = {*DEFAULTS, "package", "files", "options", "launch", "legacy"}
        if unknown := sorted(self.table.keys() - known):
            raise BuildError(f"{path} has unknown tables {unknown}; known: {sorted(known)}")
        self.folder = path.parent
        self.version = version
        self.payload: dict[str, bytes] = {}

    @property
    def product(self) -> Json:
        package = self.table["package"]
        return {key: package[key] for key in ("id", "name", "publisher")} | {
            "version": self.version
        }

    def metadata(self) -> Json:
        package = self.table["package"]
        files = self._files()
        folders = {str(up) for file in files for up in PurePosixPath(file["path"]).parents} - {"."}
        lists = {
            section: [self._completed(defaults, entry) for entry in self._entries(section)]
            for section, defaults in DEFAULTS.items()
        }
        for dependency in lists["dependencies"]:
            self._complete_dependency(dependency)
        for action in lists["actions"]:
            self._complete_action(action)
        launch, legacy = self.table.get("launch"), self.table.get("legacy")
        return lists | {
            "package": self.product
            | {
                "scopes": package.get("scopes", ["user", "machine"]),
                "install_roots": {
                    "user": "%LOCALAPPDATA%\\Programs\\" + package["name"],
                    "machine": "%PROGRAMFILES%\\" + package["name"],
                },
                "minimum_build": 17763,
                "estimated_size": sum(file["size"] for file in files),
                "architecture": "x64",
            },
            "files": files,
            "directories": sorted(folders, key=lambda path: (path.count("/"), path.lower())),
            "options": [self._option(entry) for entry in self._entries("options")],
            "registration": {"key_name": package["id"], "display_icon": package.get("icon", "")}
            | _blank("display_name display_version"),
            "legacy": legacy and {"installer_type": "inno", "registration_key": legacy["key"]},
            "launch": launch
            and {"arguments": [], "working_directory": None, "checked": True} | launch,
            "quiescence": [],
            "license": package.get("license", ""),
        }

    def _entries(self, section: str) -> Iterator[Json]:
        for entry in self.table.get(section, []):
            if self.version in entry.get("versions", [self.version]):
                yield {key: value for key, value in entry.items() if key != "versions"}

    def _completed(self, defaults: Json, entry: Json) -> Json:
        when = _condition(entry.get("when"))
        if when and when["option"] not in [option["name"] for option in self._entries("options")]:
            raise BuildError(f"`when` names the undeclared option {when['option']!r}")
        completed = defaults | entry | {"when": when}
        if "option" in defaults and when and when["equals"] == "true":
            completed["option"] = when["option"]
        return completed

    def _content(self, name: str, entry: Json) -> bytes:
        if "program" in entry:
            file_name = PurePosixPath(name).name
            settings = entry.get("settings", {})
            return programs.sample(entry["program"], self.product, file_name, settings)
        if "text" in entry or "source" in entry:
            text: str = entry.get("text") or (self.folder / entry["source"]).read_text("utf-8")
            return text.replace("\n", "\r\n").encode()
        seed = name + (self.version if entry.get("changes") else "")
        return hashlib.shake_128(seed.encode()).digest(entry.get("size", 600))

    def _pack(self, name: str, entry: Json) -> Json:
        data = self.payload[name] = self._content(name, entry)
        return {"entry": name, "size": len(data), "sha256": sha256(data)}

    def _files(self) -> list[Json]:
        named = [
            (entry["path"].format(n=number), entry)
            for entry in self._entries("files")
            for number in range(1, entry.get("count", 1) + 1)
        ]
        named.sort(key=lambda item: (PurePosixPath(item[0]).suffix.lower(), item[0].lower()))
        return [
            {"path": path, **self._pack(path, entry), "when": self._completed({}, entry)["when"]}
            for path, entry in named
        ]

    def _option(self, entry: Json) -> Json:
        def labels(texts: list[str]) -> dict[str, str]:
            return dict(zip(("en-US", "pl-PL"), texts, strict=False))

        option: dict[str, Any] = {"kind": "custom", "default": False} | entry
        option["labels"] = labels(entry.get("labels", []))
        if "choices" in entry:
            option["kind"] = "choice"
            option["choices"] = [
                {"value": value, "labels": labels(texts)}
                for value, texts in entry["choices"].items()
            ]
        return option

    def _complete_dependency(self, dependency: Json) -> None:
        dependency["detect"] = _blank("path value pattern") | {"keys": []} | dependency["detect"]
        acquisition = _blank("package_identifier version url sha256 resolved_at scope entry")
        acquisition |= {"architecture": "x64", "max_age_days": 0, "installer_type": "exe"}
        if embedded := dependency.pop("embedded", None):
            packed = self._pack(f".tigersetup/dependencies/{embedded['file']}", embedded)
            acquisition |= {"source": "embedded", **packed}
        else:
            acquisition |= {"source": "url", "url": dependency.pop("url"), "size": 0}
        dependency["acquisition"] = acquisition
        dependency["install"] = {
            "arguments": dependency.pop("arguments", []),
            "success_codes": [0],
            "reboot_codes": [3010],
            "declared": True,
        }

    def _complete_action(self, action: Json) -> None:
        packaged = action["packaged"]
        packed = self._pack(f".tigersetup/actions/{packaged['file']}", packaged)
        action["packaged"] = {"file_name": packaged["file"], **packed}
        removing = action["phase"].endswith("uninstall")
        action.setdefault(
            "run_on", ["uninstall"] if removing else ["install", "upgrade", "reinstall"]
        )

"""The package being run, and where an installation of it lives."""

import hashlib
import json
import os
import zipimport
from pathlib import Path
from typing import Any

from .request import Failure

Json = dict[str, Any]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def expanded(text: str) -> Path:
    return Path(os.path.expandvars(text))


def write_durably(path: Path, data: bytes) -> None:
    partial = path.with_name(path.name + ".part")
    path.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def remove_tree(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            remove_tree(path)
        else:
            path.unlink()
    folder.rmdir()


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._archive = zipimport.zipimporter(str(path))
        text = self.member("package.json")
        self.metadata: Json = json.loads(text)
        self.metadata_sha256 = sha256(text)
        self.facts: Json = self.metadata["package"]
        self.id: str = self.facts["id"]
        self.name: str = self.facts["name"]
        self.version: str = self.facts["version"]
        self.defects: list[str] = self.metadata["defects"]
        try:
            self.member("uninstaller")
            self.is_uninstaller = True
        except OSError:
            self.is_uninstaller = False

    def member(self, name: str) -> bytes:
        return self._archive.get_data(name.replace("/", "\\"))

    def payload(self, entry: str, digest: str) -> bytes:
        data = self.member(f"payload/{entry}")
        if sha256(data) != digest:
            raise Failure("payload_corrupt", f"{entry} does not match its hash in {self.path}.")
        return data

    def selected(self, section: str, options: Json) -> list[Json]:
        """The entries of a metadata list whose `when` holds."""
        return [
            entry
            for entry in self.metadata[section]
            if not (when := entry["when"])
            or str(options[when["option"]]).lower() == when["equals"].lower()
        ]


class Site:
    """One scope's locations, and the database that it holds."""

    def __init__(self, package: Package, scope: str) -> None:
        self.scope = scope
        machine = scope == "machine"
        self.hive = "HKLM" if machine else "HKCU"
        self.default_root = expanded(package.facts["install_roots"][scope])
        self.state = expanded("%ProgramData%" if machine else "%LOCALAPPDATA%")
        self.state /= f"TigerSetup/{package.id}"
        self.database = self.state / "state.db"
        self.environment_key = (
            r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
            if machine
            else r"HKCU\Environment"
        )
        self.uninstall_key = rf"{self.hive}\Software\Microsoft\Windows\CurrentVersion\Uninstall"
        roaming = expanded("%ProgramData%" if machine else "%APPDATA%") / "Microsoft/Windows"
        self.link_folders = {
            "start-menu": roaming / "Start Menu/Programs",
            "startup": roaming / "Start Menu/Programs/Startup",
            "desktop": expanded("%PUBLIC%" if machine else "%USERPROFILE%") / "Desktop",
        }
        if not machine:
            self.link_folders["send-to"] = roaming / "SendTo"
        self.installation: Json | None = None
        self.transaction: Json | None = None
        self.load()

    def load(self) -> None:
        try:
            stored = json.loads(self.database.read_bytes())
            self.installation, self.transaction = stored["installation"], stored["transaction"]
        except FileNotFoundError:
            self.installation = self.transaction = None
        except (ValueError, KeyError) as error:
            raise Failure("state_unreadable", f"{self.database} is damaged: {error}") from error

    def save(self) -> None:
        """One atomic write, which is what makes a commit all or nothing."""
        stored = {"installation": self.installation, "transaction": self.transaction}
        write_durably(self.database, json.dumps(stored).encode())

    def summary(self) -> Json | None:
        return self.installation["summary"] if self.installation else None

    def existing(self) -> Json | None:
        summary = self.summary()
        return summary and {key: summary[key] for key in ("scope", "version", "install_root")}

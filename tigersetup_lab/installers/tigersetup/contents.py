"""What an installer holds, as ``tiger-setup inspect --json`` tells it.

Paths inside a package use ``/``, and a string that is not set is empty.
"""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ...evidence.registry import Scope

Selection = Mapping[str, bool | str]
"""Options by name: a switch's state or a choice's value."""


class Document(BaseModel):
    """TigerSetup writes snake_case, and its later versions add keys."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Condition(Document):
    option: str
    equals: str


class Gated(Document):
    when: Condition | None = None

    def wanted(self, selection: Selection) -> bool:
        when = self.when
        return when is None or str(selection[when.option]).lower() == when.equals.lower()


class Engine(Document):
    tigersetup_version: str = ""
    engine_sha256: str = ""
    loader_sha256: str = ""


class Identity(Document):
    id: str
    name: str
    version: str
    publisher: str
    scopes: list[Scope]
    install_roots: dict[Scope, str | None]
    engine: Engine = Engine()


class Choice(Document):
    value: str
    labels: dict[str, str] = {}


class Option(Document):
    name: str
    kind: str
    default: bool | str
    labels: dict[str, str] = {}
    choices: list[Choice] = []


class File(Gated):
    path: str
    size: int
    entry: str

    @property
    def windows_path(self) -> str:
        return self.path.replace("/", "\\")


class Entry(Document):
    name: str
    size: int
    crc32: str


class Shortcut(Gated):
    location: Literal["start-menu", "desktop", "startup", "send-to"]
    kind: Literal["link", "url"] = "link"
    name: str
    folder: str = ""
    target: str = ""
    arguments: str = ""
    description: str = ""
    icon: str = ""
    working_directory: str = ""
    app_user_model_id: str = ""
    url: str = ""


class PathEntry(Gated):
    path: str


class RegistryValue(Gated):
    root: str
    """``software``, or a hive."""
    key: str
    name: str
    kind: str
    data: str


class Variable(Gated):
    name: str
    value: str
    expandable: bool = False


class Handler(Gated):
    prog_id: str = ""
    description: str = ""
    icon: str = ""
    executable: str
    arguments: str = ""


class FileAssociation(Handler):
    extensions: list[str]


class UrlProtocol(Handler):
    scheme: str


class AppPath(Gated):
    executable: str
    add_directory: bool = False


class Verb(Gated):
    target: Literal["files", "directories", "directory-background"]
    verb: str
    label: str = ""
    executable: str
    arguments: str = ""
    icon: str = ""
    extensions: list[str] = []


class FirewallRule(Gated):
    name: str
    description: str = ""
    program: str
    direction: str
    action: str
    protocol: str
    local_ports: str = ""


class Packaged(Document):
    entry: str
    file_name: str
    sha256: str


class Action(Gated):
    name: str
    phase: str
    run_on: list[str]
    kind: str
    packaged: Packaged | None = None
    arguments: list[str] = []
    on_failure: str = ""


class Detection(Document):
    kind: str
    path: str = ""
    keys: list[str] = []
    value: str = ""
    pattern: str = ""


class Acquisition(Document):
    source: str
    url: str = ""
    entry: str = ""
    sha256: str = ""
    installer_type: str = ""


class VendorSetup(Document):
    arguments: list[str] = []
    success_codes: list[int] = []
    reboot_codes: list[int] = []


class Dependency(Gated):
    id: str
    display_name: str = ""
    minimum_version: str = ""
    elevation_required: bool = False
    detect: Detection
    acquisition: Acquisition | None = None
    install: VendorSetup | None = None


class Registration(Document):
    key_name: str = ""
    display_name: str = ""
    display_version: str = ""
    display_icon: str = ""


class Predecessor(Document):
    installer_type: str
    registration_key: str


class Launch(Document):
    executable: str
    arguments: list[str] = []
    working_directory: str | None = None
    """None is the program's folder, and empty the root."""
    checked: bool = True


class Contents(Document):
    role: str
    package: Identity
    registration: Registration = Registration()
    files: list[File]
    """In the order of installation."""
    directories: list[str]
    entries: list[Entry]
    options: list[Option] = []
    shortcuts: list[Shortcut] = []
    path_entries: list[PathEntry] = []
    registry_values: list[RegistryValue] = []
    environment_variables: list[Variable] = []
    file_associations: list[FileAssociation] = []
    url_protocols: list[UrlProtocol] = []
    app_paths: list[AppPath] = []
    context_menu_verbs: list[Verb] = []
    firewall_rules: list[FirewallRule] = []
    actions: list[Action] = []
    dependencies: list[Dependency] = []
    legacy: Predecessor | None = None
    launch: Launch | None = None

    def selection(self, *changes: Selection | None) -> dict[str, bool | str]:
        """Return every option's value: its default, then each of `changes` in turn."""
        chosen = {option.name: option.default for option in self.options}
        for change in changes:
            if unknown := (change or {}).keys() - chosen.keys():
                raise LookupError(f"{self.package.name} has no option {min(unknown)}")
            chosen |= change or {}
        return chosen

    def selected(self, options: Selection | None = None) -> "Contents":
        """Return only what an install with these options puts on the machine.

        ``contents.selected({"path": False}).path_entries`` is ``[]``.
        """
        selection = self.selection(options)
        kept = {
            name: [entry for entry in entries if entry.wanted(selection)]
            for name, entries in self
            if isinstance(entries, list) and entries and isinstance(entries[0], Gated)
        }
        left_empty = _folders(self.files) - _folders(kept.get("files", []))
        folders = [folder for folder in self.directories if folder not in left_empty]
        return self.model_copy(update={**kept, "directories": folders})

    def favouring(self, entries: Iterable[Gated], wanted: bool = True) -> dict[str, bool | str]:
        """Return the options that select as many of these entries as they can, or as few.

        ``contents.favouring(contents.firewall_rules, False)`` is ``{"firewall": False}``.
        """
        conditions = [entry.when for entry in entries if entry.when]
        chosen = {}
        for option in self.options:
            if asked := [when.equals.lower() for when in conditions if when.option == option.name]:
                values: list[bool | str] = [c.value for c in option.choices] or [True, False]
                counts = {value: asked.count(str(value).lower()) for value in values}
                chosen[option.name] = (max if wanted else min)(counts, key=counts.__getitem__)
        return chosen

    def actions_on(self, operation: str | None) -> list[Action]:
        """Return the actions that an operation runs, in their order."""
        due = [action for action in self.actions if operation in action.run_on]
        return sorted(due, key=lambda action: not action.phase.startswith("pre-"))

    def operation(self, file: File, kind: str = "install") -> int:
        """Return the number of the operation that writes a file, with the default options."""
        wanted = self.selected()
        actions = [a for a in wanted.actions if a.phase == "pre-install" and kind in a.run_on]
        before_files = len(actions) + len(["the root", *wanted.directories])
        return before_files + wanted.files.index(file) + 1

    def written_over(self, earlier: "Contents | None") -> list[File]:
        """Return the files that a default install writes, leaving out those that it can keep."""
        kept = earlier._checksums() if earlier else {}
        own = self._checksums()
        return [file for file in self.selected().files if kept.get(file.path) != own[file.path]]

    def _checksums(self) -> dict[str, tuple[int, str]]:
        entries = {entry.name: (entry.size, entry.crc32) for entry in self.entries}
        return {file.path: entries[file.entry] for file in self.selected().files}


def _folders(files: list[File]) -> set[str]:
    homes = {file.path.rpartition("/")[0] for file in files}
    return {str(folder) for home in map(PurePosixPath, homes) for folder in (home, *home.parents)}

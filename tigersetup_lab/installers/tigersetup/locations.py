"""Where an installation in one scope keeps each thing."""

from dataclasses import dataclass

from ...evidence.paths import joined
from ...evidence.registry import HIVES, UNINSTALL, Scope
from ..matrix import Layout, Link
from .contents import Contents, Selection, Shortcut

_PROGRAMS = r"Microsoft\Windows\Start Menu\Programs"
_LINK_FOLDERS: dict[Scope, dict[str, str]] = {
    "machine": {
        "start-menu": rf"%ProgramData%\{_PROGRAMS}",
        "startup": rf"%ProgramData%\{_PROGRAMS}\Startup",
        "desktop": r"%PUBLIC%\Desktop",
    },
    "user": {
        "start-menu": rf"%APPDATA%\{_PROGRAMS}",
        "startup": rf"%APPDATA%\{_PROGRAMS}\Startup",
        "desktop": r"%USERPROFILE%\Desktop",
        "send-to": r"%APPDATA%\Microsoft\Windows\SendTo",
    },
}


@dataclass(frozen=True)
class Site:
    """Its paths start with a placeholder, which the guest expands."""

    contents: Contents
    scope: Scope

    @property
    def root(self) -> str:
        if not (root := self.contents.package.install_roots.get(self.scope)):
            raise LookupError(f"there is no {self.scope} scope; the row must need its trait")
        return root

    @property
    def state_root(self) -> str:
        """The folder that all products' state directories share."""
        return ("%ProgramData%" if self.scope == "machine" else "%LOCALAPPDATA%") + r"\TigerSetup"

    @property
    def state(self) -> str:
        return f"{self.state_root}\\{self.contents.package.id}"

    @property
    def uninstaller(self) -> str:
        return rf"{self.state}\uninstall.exe"

    @property
    def software(self) -> str:
        return rf"{HIVES[self.scope]}\Software"

    @property
    def key_name(self) -> str:
        return self.contents.registration.key_name or self.contents.package.id

    @property
    def registration(self) -> str:
        return rf"{self.software}\{UNINSTALL}\{self.key_name}"

    def path(self, inside: str) -> str:
        """Return the installed place of a path of the package; the empty one is the root."""
        return joined(self.root, inside)

    def link(self, shortcut: Shortcut) -> str | None:
        """Return a shortcut's file, or None if this scope lacks its location."""
        if not (folder := _LINK_FOLDERS[self.scope].get(shortcut.location)):
            return None
        name = shortcut.name + (".url" if shortcut.kind == "url" else ".lnk")
        return joined(folder, shortcut.folder, name)

    def layout(self, options: Selection | None = None) -> Layout:
        wanted = self.contents.selected(options)
        return Layout(
            root=self.root,
            registration_key=self.key_name,
            path_entries=list(dict.fromkeys(self.path(e.path) for e in wanted.path_entries)),
            shortcuts=[
                Link(path=file, target=self.path(shortcut.target))
                for shortcut in wanted.shortcuts
                if shortcut.kind == "link" and (file := self.link(shortcut))
            ],
        )

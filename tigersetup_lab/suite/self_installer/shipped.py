"""What TigerSetup's own installer ships: a command, a shell for it, and its help in two forms."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from ...evidence.paths import parent
from ...installers.tigersetup.contents import Shortcut
from ...installers.tigersetup.locations import Site

LOADER_RESIDUE = [r"%TEMP%\TigerSetup\*", r"%SystemRoot%\Temp\TigerSetup-*"]
"""Where a loader unpacks its engine, unelevated and elevated."""


@dataclass(frozen=True)
class Menu:
    """The three links of its Start Menu folder."""

    site: Site
    shell: Shortcut
    pdf: Shortcut
    markdown: Shortcut

    @staticmethod
    def wanted(site: Site) -> dict[str, tuple[str, str]]:
        """By the link's name: its target's suffix and its arguments."""
        name = site.contents.package.name
        return {
            f"{name} Shell": (".exe", "shell"),
            f"{name} Help": (".pdf", ""),
            f"{name} Help (Markdown)": (".md", ""),
        }

    @staticmethod
    def declared(site: Site) -> dict[str, tuple[str, str]]:
        links = site.contents.shortcuts
        return {link.name: (PurePosixPath(link.target).suffix, link.arguments) for link in links}

    @classmethod
    def of(cls, site: Site) -> "Menu":
        links = {link.name: link for link in site.contents.shortcuts}
        return cls(site, *(links[name] for name in cls.wanted(site)))

    @property
    def links(self) -> tuple[Shortcut, ...]:
        return self.shell, self.pdf, self.markdown

    @property
    def program(self) -> str:
        return self.site.path(self.shell.target)

    @property
    def command(self) -> str:
        return PurePosixPath(self.shell.target).stem

    def file(self, link: Shortcut) -> str:
        return self.site.link(link) or ""

    @property
    def folder(self) -> str:
        return parent(self.file(self.shell))

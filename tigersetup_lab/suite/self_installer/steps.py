"""The groups of readings and checks that the self-installer's rows share."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ...checks.core import Check, unproved
from ...checks.tigersetup import no_folder, no_key, reports, verifies
from ...evidence.base import Missing
from ...evidence.commands import RunAs
from ...evidence.files import AwaitGone, Inventory, ReadShortcut
from ...evidence.folders import ReadFolders
from ...evidence.paths import leaf
from ...evidence.registry import ReadKey, ReadVariable, Scope
from ...installers.tigersetup.contents import Selection
from ...installers.tigersetup.package import TigerSetup
from ...locations import PACKAGES
from ...running.row import Row, Step
from ...running.settings import Settings
from ..common.batch import Part
from ..features.action_checks import has_files
from ..features.resource_checks import Survey, as_declared
from ..features.resources import shortcuts
from . import help_checks, start_menu_checks
from . import installed_checks as own
from .checkout import committed
from .shipped import LOADER_RESIDUE, Menu
from .start_menu_probes import OpenDocument, ReadIcon, UseShell

_PERSON: dict[Scope, RunAs] = {"user": "interactiveUser", "machine": "job"}


def declared_menu(row: Row, package: TigerSetup, scope: Scope, under: str) -> Menu:
    """End the row, before it costs a job, unless the package declares the three links."""
    site = package.site(scope)
    if not row.add(own.declares_menu("shortcut.names", site), under=under):
        row.end()
    return Menu.of(site)


def help_is_its_source(package: TigerSetup, menu: Menu, settings: Settings) -> Iterator[Check]:
    """Judge the shipped files on the host, with no machine."""
    markdown, pdf = menu.markdown.target, menu.pdf.target
    text, name = package.new.read(markdown), PurePosixPath(markdown).name
    yield help_checks.crlf_only("help.crlf", text, markdown)
    yield help_checks.rendered_from("help.rendered", package.new.read(pdf), name, pdf)
    sample = package.sample and PACKAGES / package.sample
    revision = settings.source_commit
    source = committed(settings.source or sample or Path.cwd(), f"docs/{name}", revision)
    if isinstance(source, Missing) and sample and not settings.source and revision == "HEAD":
        yield unproved("This copy of the sample is in no Git checkout.").coded("help.source")
    else:
        yield help_checks.same_as_source("help.source", text, source, markdown)


def install_as(
    part: Part, package: TigerSetup, scope: Scope, options: Selection, *, previous: bool = False
) -> None:
    """Install as the person who would, with the PATH option off or recorded as off."""
    name, run_as = part.name.rpartition(".")[2], _PERSON[scope]
    install = package.install(scope, previous=previous, name=name, options=options, run_as=run_as)
    verify = package.verify(scope, previous=previous, name=f"verify-{name}", run_as=run_as)
    part.probes += [install, verify]
    part.expect(
        lambda seen: reports("install", seen[install], exit_code=0, outcome="installed"),
        lambda seen: verifies("verify", seen[verify]),
    )
    expect_on_path(part, "path.off", package.site(scope, previous=previous).root, None)


def expect_help_and_links(part: Part, package: TigerSetup, menu: Menu) -> None:
    root, digests = part.read(Inventory(path=menu.site.root, hashes=True)), package.new.digests()
    documents = [link.target.replace("/", "\\") for link in (menu.markdown, menu.pdf)]
    folder = part.read(Inventory(path=menu.folder))
    links = [part.read(ReadShortcut(path=menu.file(link))) for link in menu.links]
    declared = Survey(menu.site, (link for link in shortcuts(menu.site) if link.codes.removed))
    part.probes += declared
    part.expect(
        lambda seen: [own.has_file("help.shipped", seen[root], d, digests[d]) for d in documents],
        lambda seen: [as_declared("shortcut", seen, declared, r) for r in declared.resources],
        lambda seen: [own.shows_own_icon("shortcut.icon", seen[link]) for link in links],
        lambda seen: own.holds_only("folder", seen[folder], _names(menu)),
    )


def expect_on_path(part: Part, code: str, entry: str, scope: Scope | None) -> None:
    path, folders = part.read(ReadVariable(variable="Path")), part.read(ReadFolders())
    part.expect(lambda seen: own.on_path(code, seen[path], seen[folders], entry, scope))


def expect_gone(part: Part, code: str, *paths: str, seconds: float = 0) -> None:
    remains = part.read(AwaitGone(paths=[*paths], timeout_seconds=seconds))
    part.expect(lambda seen: own.nothing_remains(code, seen[remains]))


def expect_clean_loader(part: Part) -> None:
    expect_gone(part, "loader.clean", *LOADER_RESIDUE)


def uninstall_and_expect_nothing(part: Part, package: TigerSetup, menu: Menu) -> None:
    site = menu.site
    command = part.read(package.uninstall(site.scope, run_as=_PERSON[site.scope]))
    folders = [part.read(Inventory(path=path)) for path in (site.root, site.state, menu.folder)]
    key = part.read(ReadKey(key=site.registration))
    part.expect(
        lambda seen: reports("uninstall", seen[command], exit_code=0, outcome="uninstalled"),
        lambda seen: [no_folder("absent", seen[folder]) for folder in folders],
        lambda seen: no_key("registration.absent", seen[key]),
    )
    for link in menu.links:
        expect_gone(part, "shortcut.absent", menu.file(link))


def expect_presence(part: Part, menu: Menu, *, on_path: bool, from_start: bool = False) -> None:
    """Look at the Start Menu folder, use the shell and open both helps, as the desktop's user."""
    _expect_icons(part, menu)
    scope = menu.site.scope if on_path else None
    expect_on_path(part, "shell.path.persistent", menu.site.root, scope)
    before, folders = part.read(ReadVariable(variable="Path")), part.read(ReadFolders())
    link, typed = menu.shell, list(start_menu_checks.Questions(menu.command))
    shell = UseShell(path=menu.file(link), title=link.name, from_start=from_start, commands=typed)
    after = ReadVariable(variable="Path")
    pdf = OpenDocument(path=menu.file(menu.pdf), title=PurePosixPath(menu.pdf.target).name)
    # Notepad leaves the extension out of its title.
    stem = PurePosixPath(menu.markdown.target).stem
    markdown = OpenDocument(path=menu.file(menu.markdown), title=stem, viewer="Notepad")
    part.probes += [shell, after, pdf, markdown]
    part.expect(
        lambda seen: start_menu_checks.shell_checks(seen[shell], seen[folders], menu),
        lambda seen: own.path_unchanged("shell.path.unchanged", seen[before], seen[after]),
        lambda seen: start_menu_checks.window_came("help.pdf.opens", seen[pdf], pdf.title),
        lambda seen: start_menu_checks.window_came("help.markdown.opens", seen[markdown], stem),
        lambda seen: start_menu_checks.opened_directly("help.markdown.direct", seen[markdown]),
    )


def _expect_icons(part: Part, menu: Menu) -> None:
    folder, program = part.read(Inventory(path=menu.folder)), menu.program
    targets = {link: menu.site.path(link.target) for link in menu.links}
    icons = {
        link: part.read(ReadIcon(path=menu.file(link), beside=[target, program]))
        for link, target in targets.items()
    }

    def shown(seen: Step) -> Iterator[Check]:
        yield has_files("presence.folder", seen[folder])
        yield from (own.has_file("presence.shortcut", seen[folder], n) for n in _names(menu))
        yield own.holds_only("presence.folder.exact", seen[folder], _names(menu))
        for link, icon in icons.items():
            kind, foreign = ("shell", None) if link == menu.shell else ("help", program)
            yield start_menu_checks.icon_of(
                f"presence.icon.{kind}", seen[icon], link.name, targets[link], foreign
            )

    part.expect(shown)


def _names(menu: Menu) -> list[str]:
    return [leaf(menu.file(link)) for link in menu.links]

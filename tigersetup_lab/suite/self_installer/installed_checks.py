"""What TigerSetup's own installer leaves on a machine, and what it must leave alone."""

import re
from collections.abc import Collection

from ...checks.core import Verdict, holds, judge, listed, shortened
from ...evidence.base import Observed
from ...evidence.commands import Command
from ...evidence.files import Folder, Remains, Shortcut, VersionInfo
from ...evidence.folders import Folders
from ...evidence.paths import fold, leaf
from ...evidence.registry import Scope, Variable
from ...installers.tigersetup.json_output import Inspection, Outcome
from ...installers.tigersetup.locations import Site
from .shipped import Menu


@judge
def declares_menu(site: Site) -> Verdict:
    wanted, found = (
        listed(f"{name} (*{suffix} {words})".replace(" )", ")") for name, (suffix, words) in links)
        for links in (Menu.wanted(site).items(), Menu.declared(site).items())
    )
    return holds(Menu.declared(site) == Menu.wanted(site), f"the shortcuts {wanted}", found)


@judge
def installed_in(command: Observed[Command], scope: Scope) -> Verdict:
    installation = Outcome.of(command).installation
    found = installation.scope if installation else "no installation"
    return holds(found == scope, f"an installation in the {scope} scope", found)


@judge
def identity(inspect: Observed[Command], version: str, scope: Scope) -> Verdict:
    there = Inspection.of(inspect).installation
    found = f"{there.version} in the {there.scope} scope" if there else "no installation"
    return holds(found == (wanted := f"{version} in the {scope} scope"), wanted, found)


@judge
def names_no_log(command: Observed[Command]) -> Verdict:
    log = Outcome.of(command).log
    return holds(not log, "an outcome that names no log", str(log))


def names_version(text: str, version: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(version)}(?![\w-]|\.\w)", text))


@judge
def prints_version(command: Observed[Command], version: str) -> Verdict:
    return holds(
        (command.end, command.exit_code) == ("exited", 0)
        and names_version(command.stdout, version),
        f"{command.command_line} to print {version} and exit with 0",
        f'exit code {command.exit_code} and "{shortened(command.stdout.strip())}"',
    )


@judge
def stamped(file: Observed[VersionInfo], version: str) -> Verdict:
    return holds(
        (file.product_version, file.file_version) == (version, f"{version}.0"),
        f"product version {version} and file version {version}.0 in {file.path}",
        f"{file.product_version} and {file.file_version}" if file.exists else "no such file",
        subject=leaf(file.path),
    )


@judge
def has_file(folder: Observed[Folder], name: str, sha256: str | None = None) -> Verdict:
    file = folder.file(name)
    return holds(
        file and sha256 in (None, file.sha256),
        f"{name} in {folder.path}" + (", as the installer ships it" if sha256 else ""),
        "other content" if file else "no such file",
        subject=name,
    )


@judge
def holds_only(folder: Observed[Folder], names: Collection[str]) -> Verdict:
    """Without names, the folder must not exist."""
    found = {name.lower() for name in folder.files}
    return holds(
        found == {name.lower() for name in names} and folder.exists == bool(names),
        f"exactly {listed(names)} in {folder.path}" if names else f"no {folder.path}",
        listed(folder.files, 10) if folder.files else "no files",
        subject=folder.path,
    )


@judge
def nothing_remains(remains: Observed[Remains]) -> Verdict:
    sought, left = remains.sought, remains.remaining
    subject = sought[0] if len(sought) == 1 else None
    return holds(not left, f"no {listed(sought)}", listed(left), subject=subject)


@judge
def shows_own_icon(link: Observed[Shortcut]) -> Verdict:
    """A link with another file's icon would make a document look like the program."""
    own = not link.icon or fold(link.icon) == fold(link.target or "")
    return holds(
        link.exists and own,
        f"{link.path} to show its target's icon",
        f"that of {link.icon}" if link.exists else "no such link",
        subject=leaf(link.path),
    )


@judge
def on_path(
    path: Observed[Variable], folders: Observed[Folders], entry: str, scope: Scope | None
) -> Verdict:
    """Once in that scope's PATH, and not in the other. Without a scope, in neither."""
    wanted, scopes = fold(folders.expand(entry)), list[Scope](("machine", "user"))
    found = [
        where
        for where in scopes
        if (value := path.stored(where))
        for listed_entry in value.entries
        if fold(folders.expand(listed_entry)) == wanted
    ]
    return holds(
        found == ([scope] if scope else []),
        f"{folders.expand(entry)} "
        + (f"once, in the {scope} PATH" if scope else "in neither PATH"),
        listed(f"it in the {where} PATH" for where in found) if found else "it in neither",
        subject=entry,
    )


@judge
def path_unchanged(before: Observed[Variable], after: Observed[Variable]) -> Verdict:
    changed = [
        f"the {scope} PATH as {shortened(str(after.stored(scope)))}"
        for scope in list[Scope](("machine", "user"))
        if before.stored(scope) != after.stored(scope)
    ]
    return holds(not changed, "both stored PATH values unchanged", listed(changed), subject="PATH")

"""What a person finds after TigerSetup is installed: its icons, its shell and its help."""

import re
from collections.abc import Iterator, Sequence

from ...checks.commands import how_it_ended
from ...checks.core import Check, Verdict, fault, holds, judge, listed, shortened, unproved
from ...evidence.base import EvidenceMissing, Missing, Observed, collected
from ...evidence.commands import Command
from ...evidence.folders import Folders
from ...evidence.paths import fold, leaf
from .installed_checks import names_version
from .shipped import Menu
from .start_menu_probes import Document, Icon, Line, Opened, Reply, Requests, Screen, ShellVisit

_NO_PACKAGE_FOUND = 0x8A150014
_TABLE_RULE = re.compile("-{10}")


class Questions:
    """The lines to type into the shell."""

    def __init__(self, command: str) -> None:
        self.version, self.where, self.directory = f"{command} --version", f"where {command}", "cd"
        self.brief, self.full = f"{command} --help-brief", f"{command} --help"
        self.build, self.refused = f"{command} build --help", f"{command} help"

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self).values())


def shell_checks(
    visit: Observed[ShellVisit], folders: Observed[Folders], menu: Menu
) -> Iterator[Check]:
    yield window_came("shell.window", visit, menu.shell.name)
    if not isinstance(visit, Missing) and visit.title is None:
        return
    ask, product = Questions(menu.command), menu.site.contents.package
    usage, root = f"Usage: {menu.command}", menu.site.root
    yield _greets("shell.help", visit, ask.brief, ["PATH", menu.command, menu.pdf.name])
    yield _shows("shell.help.brief", visit, folders, never=[usage, "Commands:"])
    yield _shows("shell.banner", visit, folders, [f"{product.name} {product.version}", root])
    yield _fits("shell.help.fits", visit, f"{product.name} {product.version}")
    yield _stands_out("shell.colour", visit)
    yield _is_comspec("shell.comspec", visit)
    yield _owned_by("shell.owner", visit, folders, menu.program)
    yield _answers_version("shell.version", visit, ask.version, product.version)
    yield _answers_path("shell.resolves", visit, ask.where, folders, menu.program)
    yield _answers_path("shell.cwd", visit, ask.directory, folders, "%USERPROFILE%")
    reference = [usage, "Commands:", "build", "--help-brief"]
    places = [root, menu.pdf.name, *(leaf(m.target) for m in (menu.pdf, menu.markdown))]
    yield _answers("shell.help.full", visit, ask.full, folders, reference)
    yield _answers("shell.help.nolocation", visit, ask.full, folders, never=places)
    yield _answers("shell.help.build", visit, ask.build, folders, [usage, "build", "--fast"])
    yield _refused("shell.help.command", visit, ask.refused)
    yield _closes("shell.exit", visit)


@judge
def window_came(opened: Observed[Opened], title: str) -> Verdict:
    found = f"these new windows: {listed(opened.appeared)}"
    return holds(opened.title, f'a window titled "{title}"', found, subject=title)


@judge
def opened_directly(document: Observed[Document]) -> Verdict:
    if document.asked_for_app:
        return unproved("Windows has no app for this kind of file, and asked which to use.")
    return holds(document.title, "the document to open at once", "no window for it")


@judge
def icon_of(icon: Observed[Icon], link: str, own: str, foreign: str | None = None) -> Verdict:
    """Windows may list one picture twice, so only a document with the program's icon is sure."""
    if not {own, foreign or own} <= icon.others.keys():
        raise EvidenceMissing(f"the icon of {own} was not read.")
    borrowed = foreign is not None and icon.index == icon.others[foreign]
    return holds(
        icon.index == icon.others[own] and not borrowed,
        f"{link} to show the icon of {own}",
        f"that of {foreign}" if borrowed else "another",
        subject=link,
        otherwise="FAIL" if foreign else "WARN",
    )


def _screen(visit: Observed[ShellVisit]) -> Screen:
    if not (visit.screen and visit.screen.lines):
        raise EvidenceMissing("the terminal's text could not be read.")
    return visit.screen


def _reply(visit: Observed[ShellVisit], typed: str) -> Reply:
    if typed not in visit.replies:
        raise EvidenceMissing(f"the shell gave no answer to `{typed}`.")
    return visit.replies[typed]


def _squeezed(text: str) -> str:
    """A terminal breaks lines where it must, so no comparison may depend on spaces."""
    return "".join(text.split())


def _text(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _mentions(
    text: str, where: str, folders: Observed[Folders], has: Sequence[str], never: Sequence[str]
) -> Verdict:
    def there(phrase: str) -> bool:
        if phrase.startswith("%"):
            return _squeezed(folders.expand(phrase)).lower() in _squeezed(text).lower()
        return _squeezed(phrase) in _squeezed(text)

    wrong = [f'no "{p}"' for p in has if not there(p)] + [f'"{p}"' for p in never if there(p)]
    return holds(
        text.strip() and not wrong,
        f"{where} to have {'' if has else 'none of '}{listed(has or never)}",
        f'{listed(wrong)} in "{shortened(text.strip())}"' if wrong else "it empty",
    )


@judge
def _greets(visit: Observed[ShellVisit], typed: str, subjects: Sequence[str]) -> Verdict:
    """The brief help is on the screen unasked. What it says is the product's own affair."""
    shown, brief = _squeezed(_text(_screen(visit).lines)), _reply(visit, typed).output
    absent = [line for line in (*brief.splitlines(), *subjects) if _squeezed(line) not in shown]
    return holds(
        _reply(visit, typed).succeeded and brief.strip() and not absent,
        f"the new shell to show what `{typed}` prints, naming {listed(subjects)}",
        f"it without {listed(map(repr, absent), 3)}" if absent else "that command failing",
    )


@judge
def _shows(
    visit: Observed[ShellVisit],
    folders: Observed[Folders],
    has: Sequence[str] = (),
    never: Sequence[str] = (),
) -> Verdict:
    return _mentions(_text(_screen(visit).lines), "the new shell", folders, has, never)


@judge
def _fits(visit: Observed[ShellVisit], banner: str) -> Verdict:
    lines = _screen(visit).lines
    start = next((number for number, line in enumerate(lines) if banner in line.text), None)
    hidden = [line for line in lines[start:] if not line.visible]
    found = "no banner" if start is None else f"{len(hidden)} lines out of view"
    return holds(start is not None and not hidden, "all of the brief help in the window", found)


@judge
def _stands_out(visit: Observed[ShellVisit]) -> Verdict:
    *lines, prompt = _screen(visit).lines
    if not (statuses := [line for line in lines if "PATH" in line.text]):
        return fault("a line on the state of PATH", "none")
    if not prompt.colours:
        return unproved("The terminal reports no colours.")
    coloured = any(set(line.colours) - set(prompt.colours) for line in statuses)
    return holds(coloured, "the line on PATH in a colour of its own", "it as plain as the prompt")


@judge
def _is_comspec(visit: Observed[ShellVisit]) -> Verdict:
    screen = _screen(visit)
    same = screen.shell and fold(screen.shell) == fold(screen.comspec)
    return holds(same, f"the shell to be {screen.comspec}", screen.shell or "no process")


@judge
def _owned_by(visit: Observed[ShellVisit], folders: Observed[Folders], program: str) -> Verdict:
    owner, wanted = _screen(visit).owner, folders.expand(program)
    return holds(fold(owner) == fold(wanted), f"a shell started by {wanted}", owner or "no parent")


def _said(reply: Reply) -> str:
    ending = "succeeding" if reply.succeeded else "failing"
    return f'it {ending} with "{shortened(reply.output.strip())}"'


@judge
def _answers_version(visit: Observed[ShellVisit], typed: str, version: str) -> Verdict:
    reply = _reply(visit, typed)
    right = reply.succeeded and names_version(reply.output, version)
    return holds(right, f"`{typed}` to print {version}", _said(reply))


@judge
def _answers_path(
    visit: Observed[ShellVisit], typed: str, folders: Observed[Folders], path: str
) -> Verdict:
    reply, wanted = _reply(visit, typed), folders.expand(path)
    first = reply.output.strip().partition("\n")[0]
    return holds(fold(first) == fold(wanted), f"`{typed}` to print {wanted} first", _said(reply))


@judge
def _answers(
    visit: Observed[ShellVisit],
    typed: str,
    folders: Observed[Folders],
    has: Sequence[str] = (),
    never: Sequence[str] = (),
) -> Verdict:
    if not (reply := _reply(visit, typed)).succeeded:
        return fault(f"`{typed}` to succeed", _said(reply))
    return _mentions(reply.output, f"`{typed}`", folders, has, never)


@judge
def _refused(visit: Observed[ShellVisit], typed: str) -> Verdict:
    reply = _reply(visit, typed)
    refused = not reply.succeeded and "unrecognized subcommand" in reply.output
    return holds(refused, f"`{typed}` to fail as an unrecognized subcommand", _said(reply))


@judge
def _closes(visit: Observed[ShellVisit]) -> Verdict:
    return holds(visit.closed, "`exit` to close the window", "it still open")


@judge
def downloaded(served: Observed[Requests]) -> Verdict:
    answered = [f"{request.method} {request.status}" for request in served.requests]
    return holds("GET 200" in answered, "WinGet to download the installer", listed(answered))


@judge
def winget_lists(listing: Observed[Command], ids: Sequence[str], version: str | None) -> Verdict:
    """A line has one of the ids and the version. Without a version, nothing is listed.

    WinGet shows a registration's key after a backslash, and a published package's id bare.
    """
    identifier = re.compile(rf"(?<![^\s\\])({'|'.join(map(re.escape, ids))})(?!\S)", re.IGNORECASE)
    lines = [line for line in listing.stdout.splitlines() if identifier.search(line)]
    key, ending = ids[0], listing.exit_code if listing.end == "exited" else None
    if version:
        right = ending == 0 and any(names_version(line, version) for line in lines)
    else:
        # A table may show the id cut short.
        empty = not lines and not _TABLE_RULE.search(listing.stdout)
        right = empty and ending is not None and ending % 2**32 in (0, _NO_PACKAGE_FOUND)
    wanted = f"{key} {version}" if version else f"no {key}"
    return holds(right, f"WinGet to list {wanted}", how_it_ended(collected(listing)), subject=key)

"""What an installer does besides installing: the programs that it starts, and restarts."""

import re
from collections.abc import Collection, Iterator, Sequence

from ..evidence.commands import Command, Launch
from ..evidence.installation import Installation
from ..evidence.paths import fold, leaf, wildcards
from ..installers.technology import RESTART_EXIT_CODES
from .core import Check, Verdict, fault, holds, judge, judge_each, listed, shortened

_BROWSERS = ("msedge.exe", "iexplore.exe", "chrome.exe", "firefox.exe", "*browser.exe")
_PAGE = re.compile(r"(?:https?|file)://[^\s\"]+|(?<=\")[^\"]+\.html?(?=\")", re.IGNORECASE)
# With /NORESTART, Inno Setup exits with 0 and says this only in its log.
_RESTART_IN_LOG = "Need to restart Windows? Yes"
_RUN_WITH_SETUPS_RIGHTS = re.compile(r"Run as: Current user\n.*Type: .*\n.*Filename: (.*)")
# These have the user's desktop start a program, whoever asks them.
_GO_BETWEENS = {"explorer.exe", "runas.exe"}


def unasked(command: Command) -> list[Check]:
    """Return a finding for each program or web page that a silent run put before the user."""
    pages = {launch.path: page for launch in command.launched if (page := _page(launch))}
    checks = [
        fault("a silent run to open no web page", f"it opening {page}", subject=page).coded(
            "silent.browser"
        )
        for page in dict.fromkeys(pages.values())
    ]
    if command.awaited:
        found = f"it starting {command.awaited} and waiting until that is closed"
        waits = fault("a silent run to end by itself", found, subject=leaf(command.awaited))
        return [*checks, waits.coded("silent.waits")]
    if command.end == "left running" and (left := _first_of(command, but=pages)):
        found = f"it leaving {listed(left)} running, which the lab ended"
        starts = fault("a silent run to start no program", found, subject=leaf(left[0]))
        checks.append(starts.coded("silent.program"))
    return checks


def _page(launch: Launch) -> str | None:
    if not wildcards(*_BROWSERS).fullmatch(leaf(launch.path)):
        return None
    # A product may be called a browser too, and is then given no page.
    named = _PAGE.search(launch.command_line)
    return shortened(re.split("[?#]", named[0])[0], 120) if named else None


def _first_of(command: Command, but: Collection[str]) -> list[str]:
    """Return what stayed running, in the order of starting, so a program precedes its helpers."""
    started = [launch.path for launch in command.launched if launch.path in command.running]
    return [path for path in dict.fromkeys([*started, *command.running]) if path not in but]


@judge
def needs_no_restart(command: Command, log: Sequence[str]) -> Verdict:
    signs = [f"the exit code {command.exit_code}"] * (command.exit_code in RESTART_EXIT_CODES)
    signs += [f'"{_RESTART_IN_LOG}" in its log'] * any(_RESTART_IN_LOG in line for line in log)
    signs += [
        f"it running {launch.command_line}"
        for launch in command.launched
        if leaf(launch.path).lower() == "shutdown.exe"
        and re.search(r"\s[-/][rg]\b", launch.command_line, re.IGNORECASE)
    ]
    expected = "an install on a clean machine to need no restart"
    return holds(not signs, expected, listed(signs), subject="installer")


def run_with_setups_rights(log: Sequence[str]) -> set[str]:
    """Return what Inno Setup's log says that it started as itself, and not as the user."""
    return {fold(path) for path in _RUN_WITH_SETUPS_RIGHTS.findall("\n".join(log))}


@judge_each("It starts the product with no rights of its own.")
def rights_kept(
    launched: Sequence[Launch],
    lacked: Sequence[str],
    programs: Collection[str],
    installation: Installation,
) -> Iterator[Verdict]:
    """`programs` are those of the product that an ordinary user would run without elevation."""
    if any("Explorer" in what for what in lacked):
        return  # It asked the desktop first, as it should, and the lack is reported by itself.
    folded = set(map(fold, programs))
    handed_on = (
        launch.path
        for launch in launched
        if launch.exit_code is None
        and launch.elevated
        and fold(launch.path) in folded
        and _GO_BETWEENS.isdisjoint(launch.parents)
    )
    for path in dict.fromkeys(handed_on):
        yield fault(
            "an elevated installer to start the product as the user",
            f"it starting {path} with its own administrator's rights",
            subject=installation.folders.portable(path),
        )

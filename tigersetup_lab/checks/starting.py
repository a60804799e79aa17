"""Does the installed program come up?"""

import re
from collections.abc import Sequence

from ..evidence.commands import Command, Dialog
from ..evidence.files import Shortcut
from ..evidence.installation import Installation
from ..evidence.paths import fold, leaf, split_command
from ..evidence.programs import Program
from .commands import exit_in_words, how_it_ended, is_crash, lacks_library
from .core import Check, Verdict, fault, listed, shortened, unproved
from .excuses import fatal

_REMOVES = re.compile(r"unins|d[eé]s?insta|\bremove\b|\buninst", re.IGNORECASE)
_COMPLAINS = re.compile(
    r"\b(?:error|fatal|exception|fail\w*|can ?not|can't|could ?n[o']t|unable|missing|not found"
    r"|must install|requires)\b",
    re.IGNORECASE,
)
_USUAL_PROCESSORS = ("x86", "x64")


def shortcuts_to_start(installation: Installation) -> list[Shortcut]:
    """Return one shortcut for each way to start an installed executable, but for uninstallers."""
    ways = {
        (fold(link.target), link.arguments): link
        for link in installation.shortcuts
        if link.target
        and link.target.lower().endswith(".exe")
        and installation.provides(link.target)
        and not _uninstalls(link, installation)
    }
    return [*ways.values()]


def _uninstalls(link: Shortcut, installation: Installation) -> bool:
    target, arguments = link.target or "", link.arguments or ""
    if _REMOVES.search(f"{leaf(link.path)} {leaf(target)} {arguments}"):
        return True
    entry = installation.registration
    program, rest = split_command(entry.text("UninstallString") if entry else "")
    # One program may both start the product and, with a switch, remove it.
    same = fold(installation.folders.expand(program)) == fold(target)
    return same and (not rest or arguments.lower().startswith(rest.lower()))


def complains(message: Dialog) -> bool:
    return message.is_message and bool(_COMPLAINS.search(f"{message.title} {message.text}"))


def started(program: Program, start: Command, responds: bool, installation: Installation) -> Check:
    """Judge one start. A failure that the lab may have caused is no verdict on the product."""
    subject = installation.folders.portable(program.path)
    code, verdict = _outcome(program, start, responds, subject)
    if verdict.status == "PASS":
        return verdict.coded(code)
    if lacked := _lacked(program, start, installation):
        return not_proved(f"the lab lacks {' and '.join(lacked)}", verdict, lacked[0])
    if start.stubs and code != "program.library":
        why = f"it called {listed(start.stubs, 3)}, which the lab has only in part"
        return not_proved(why, verdict, subject)
    return verdict.coded(code)


def not_proved(why: str, seen: Verdict | Check, subject: str) -> Check:
    message = f"This is not proved, since {why}: {seen.message}"
    return Verdict("WARN", message, subject, about="lab").coded("lab.lacked")


def _lacked(program: Program, start: Command, installation: Installation) -> Sequence[str]:
    if start.end == "not started" and program.processor not in _USUAL_PROCESSORS:
        return [program.processor or ""]
    # A function that one of the product's own libraries lacks is not Windows'.
    own = [f" {leaf(path).lower()}." for path in installation.written if path.endswith(".dll")]
    return [what for what in fatal(start.lacked) if not any(name in what.lower() for name in own)]


def _outcome(program: Program, start: Command, responds: bool, subject: str) -> tuple[str, Verdict]:
    name = leaf(program.path)
    message = next(iter(start.answered), None)
    said = f', after the message "{shortened(message.text)}" ({message.picture})' if message else ""

    def failed(found: str) -> Verdict:
        return fault(f"{name} to show a window or exit cleanly", found + said, subject=subject)

    endings = [(name, start.exit_code), *((leaf(x.path), x.exit_code) for x in start.launched)]
    for who, code in endings if start.end == "exited" else ():
        if code and is_crash(code):
            kind = "program.library" if lacks_library(code) else "program.crash"
            return kind, failed(f"{who} ending with {exit_in_words(code)}")
    gave_up = start.end not in ("exited", "triggered") or (
        start.end == "exited" and start.exit_code
    )
    if gave_up and program.interface == "console" and start.end == "exited":
        doubt = f"{name} ended with {how_it_ended(start)}; it may need arguments or a keyboard."
        return "program.starts", unproved(doubt, subject=subject)
    if gave_up and (not message or complains(message)):
        return "program.starts", failed(how_it_ended(start))
    if message and (gave_up or complains(message)):
        return "program.message", failed(how_it_ended(start) if gave_up else "it going on")
    if start.window:
        seen = f'showed the window "{start.window.title}" (picture: {start.window.picture})'
    elif start.end == "exited":
        seen = f"exited cleanly{said}"
    elif responds or program.interface == "console":
        seen = "keeps running without a window of its own"
    else:
        return "program.window", failed(f"neither in {start.seconds:.0f} s, and no answer from it")
    return "program.starts", Verdict("PASS", f"{name} {seen}.", subject)

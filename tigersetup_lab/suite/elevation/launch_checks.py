"""Launch after install, judged from the report that the launched program writes about itself."""

import re
from collections.abc import Sequence

from pydantic import ValidationError

from ...checks.core import Verdict, fault, holds, judge, listed, unproved
from ...checks.wizard import FINISHED
from ...evidence.base import EvidenceMissing, Observed
from ...evidence.commands import Command
from ...evidence.files import TextFile
from ...evidence.paths import fold, joined, leaf, parent
from ...evidence.wizard import Ending, Started, Walk
from ...installers.matrix import explain
from ...installers.tigersetup.contents import Document, Launch
from ...installers.tigersetup.json_output import Inspection, events
from ...installers.tigersetup.wizard import LAUNCH, QUESTION_CLASS
from .probes import Launched, Shell

_HIGH_INTEGRITY = 0x3000


class Report(Document):
    parent_pid: int
    arguments: list[str]
    working_directory: str
    user: str
    elevated: bool
    administrators_enabled: bool
    integrity_rid: int
    window_shown: bool
    foreground: bool


def _report(launched: Observed[Launched]) -> Report:
    try:
        return Report.model_validate(launched.report)
    except ValidationError as error:
        raise EvidenceMissing(f"the launched program's report: {explain(error)}.") from None


def _install_root(inspect: Observed[Command]) -> str:
    if not (installation := Inspection.of(inspect).installation):
        raise EvidenceMissing("inspect names no install root.")
    return installation.install_root


@judge
def offered(walk: Observed[Walk]) -> Verdict:
    box = walk.pages[-1].control(LAUNCH) if walk.pages else None
    if box and box.checked is None:
        return unproved("The launch box is there, but its state could not be read.")
    found = "it cleared" if box else "no such box"
    return holds(box and box.checked, "a ticked launch box on the completion page", found)


@judge
def cleared(finish: Observed[Walk]) -> Verdict:
    boxes = [box for page in finish.pages for box in page.chosen if f"#{box.id}" == LAUNCH]
    if boxes and boxes[-1].checked is None:
        return unproved("The launch box was clicked, but its state could not be read.")
    found = "it still ticked" if boxes else "no box to click"
    return holds(boxes and not boxes[-1].checked, "the launch box cleared by a click", found)


@judge
def logged(log: Observed[TextFile], event: str, **fields: str) -> Verdict:
    lines = [line for line in events(log, tail=True) if line.name.startswith("launch_")]
    wanted = " ".join([event, *(f"{name}={value}" for name, value in fields.items())])
    return holds(
        lines
        and lines[-1].name == event
        and all(lines[-1].field(name) == value for name, value in fields.items()),
        f"{wanted} in {log.path}",
        f"{lines[-1].name} {lines[-1].message}" if lines else "no launch event",
        subject=event,
    )


@judge
def started(launched: Observed[Launched]) -> Verdict:
    found = "the program, but no report" if launched.running else "that nothing was started"
    return holds(launched.report, "the program to start and write its report", found)


@judge
def not_started(launched: Observed[Launched]) -> Verdict:
    found = "it running" if launched.running else "its report"
    return holds(not launched.running and launched.report is None, "no program started", found)


@judge
def unelevated(launched: Observed[Launched]) -> Verdict:
    report = _report(launched)
    return holds(
        not (report.elevated or report.administrators_enabled)
        and report.integrity_rid < _HIGH_INTEGRITY,
        "the program to run unelevated",
        f"elevated={report.elevated}, administrators={report.administrators_enabled}, "
        f"integrity {report.integrity_rid:#x}",
        remedy="Have the desktop's shell start it, and never pass an elevated token on.",
    )


@judge
def as_desktop_user(launched: Observed[Launched], start: Observed[Started]) -> Verdict:
    if not (signed_in := start.session.user):
        raise EvidenceMissing("the lab did not say who is signed in.")
    user = _report(launched).user
    same = leaf(user).lower() == leaf(signed_in).lower()
    return holds(same, f"the program to run as {signed_in}", user)


@judge
def exact_arguments(
    launched: Observed[Launched], offer: Launch, version: str, inspect: Observed[Command]
) -> Verdict:
    def expanded(word: str) -> str:
        word = word.replace("%VERSION%", version)
        return re.sub("%INSTALLROOT%", lambda _: _install_root(inspect), word)

    def payload(words: Sequence[str]) -> list[str]:
        return list(words[words.index("--") + 1 :] if "--" in words else words)

    wanted, found = payload([*map(expanded, offer.arguments)]), payload(_report(launched).arguments)
    return holds(
        found == wanted,
        f"the arguments {wanted}",
        str(found),
        remedy="Quote each argument by the rules of CommandLineToArgvW.",
    )


@judge
def in_directory(
    launched: Observed[Launched], offer: Launch, inspect: Observed[Command]
) -> Verdict:
    declared = offer.working_directory
    inside = parent(offer.executable) if declared is None else declared
    wanted = joined(_install_root(inspect), inside)
    found = _report(launched).working_directory
    return holds(fold(found) == fold(wanted), f"the working directory {wanted}", found)


@judge
def started_by(launched: Observed[Launched], start: Observed[Started], method: str) -> Verdict:
    who, ids = (
        ("Explorer", launched.shells) if method == "shell" else ("the wizard", [start.engine])
    )
    parent = _report(launched).parent_pid
    wanted = f"{who}, process {listed(map(str, ids))}, as the program's parent"
    return holds(parent in ids, wanted, f"process {parent}")


@judge
def in_foreground(launched: Observed[Launched]) -> Verdict:
    report = _report(launched)
    return holds(
        report.window_shown and report.foreground,
        "the program's window to reach the foreground",
        "it in the background" if report.window_shown else "no window",
    )


@judge
def handed_back(ending: Observed[Ending]) -> Verdict:
    if (document := ending.as_command("the first wizard").document) is None:
        raise EvidenceMissing("the first wizard printed no JSON document.")
    wanted = {"status": "started", "method": "shell", "foreground": True}
    launch = document.get("launch")
    found = {key: launch.get(key) for key in wanted} if isinstance(launch, dict) else launch
    return holds(found == wanted, f"the printed outcome's launch to be {wanted}", str(found))


@judge
def no_shell(ended: Observed[Shell], later: Observed[Shell]) -> Verdict:
    if not ended.before:
        return fault("a shell to end", "none to begin with")
    left = [*ended.after, *later.after]
    return holds(not left, "no shell from before Finish until the end", listed(left))


@judge
def reported(finish: Observed[Walk]) -> Verdict:
    messages = [page for page in finish.pages if page.class_name == QUESTION_CLASS]
    return holds(
        messages and finish.end in FINISHED,
        "a message that the program was not started, and an exit after OK",
        f"the wizard {finish.end} after it" if messages else "no message",
    )

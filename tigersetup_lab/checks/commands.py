"""Did a command end as it should?"""

import re
from collections.abc import Collection
from dataclasses import replace

from ..evidence.base import Observed, collected
from ..evidence.commands import Command, Dialog
from .conduct import unasked
from .core import Check, Verdict, fault, holds, judge, listed, shortened, unproved
from .versions import not_a_later_patch

_MEANINGS = {
    1223: "cancelled by the user",
    1603: "a fatal error",
    1627: "an action failed",
    1638: "another version is there",
}
_LOADER_STATUSES = {
    0xC000007B: "it or a library is damaged, or is for another processor",
    0xC0000135: "a library that it needs was not found",
    0xC0000138: "a library lacks a function that it needs",
    0xC0000139: "a library lacks a function that it needs",
    0xC0150002: "an assembly that its manifest names is missing",
}
_EXCEPTIONS = {
    0x40000015: "it aborted",
    0x80000003: "it hit a breakpoint, as a failed assertion does",
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000142: "a library failed to initialize",
    0xC0000374: "a corrupted heap",
    0xC0000409: "it aborted, or overran a buffer",
    0xE0434352: "an unhandled .NET exception",
    0xE06D7363: "an unhandled C++ exception",
}


def ended_well(
    command: Observed[Command], codes: Collection[int] = (0,), role: str | None = None
) -> list[Check]:
    """Return the checks ``dialog`` and ``exit``, and findings on what a silent run started.

    With a `role`, such as ``installer``, one way of failing has one subject in every step.
    """
    dialog = no_dialog("dialog", command)
    if dialog.status == "FAIL" and dialog.about == "installer":
        return [dialog]
    if dialog.about == "lab":
        return [dialog, exited("exit", command, codes, role)]
    command = collected(command)
    checks = [*map(_answered, command.answered)] or [dialog]
    checks += unasked(command)
    if command.awaited:
        return checks
    if command.end == "left running":
        command = command.model_copy(update={"end": "exited"})
    return [*checks, exited("exit", command, codes, role)]


def _answered(dialog: Dialog) -> Check:
    asked = _asked(dialog)
    message = f"{asked.message} The lab pressed {dialog.pressed}, as lab-matrix.json says."
    return replace(asked, status="WARN", message=message).coded("dialog")


@judge
def no_dialog(command: Observed[Command]) -> Verdict:
    if not (dialog := command.dialog):
        return Verdict("PASS", "The silent run asked nothing.")
    return _asked(dialog)


def _asked(dialog: Dialog) -> Verdict:
    return fault(
        "a silent run",
        f'it waiting on "{dialog.title}": "{shortened(dialog.text)}" '
        f"[{', '.join(dialog.buttons)}] (picture: {dialog.picture})",
        subject=shortened(" ".join(dialog.text.split()), 80) or dialog.title,
    )


@judge
def exited(
    command: Observed[Command], codes: Collection[int] = (0,), role: str | None = None
) -> Verdict:
    command = collected(command)
    succeeded = command.exit_code in codes
    how = f"exit code {command.exit_code}" if command.end == "exited" else command.end
    subject = f"{role}, {how}" if role else command.name
    if command.end == "left running" and succeeded:
        return unproved(
            f"It succeeded, but left {listed(command.running)} running, which the lab ended.",
            subject=subject,
        )
    return holds(
        command.end == "exited" and succeeded,
        f"exit code {' or '.join(map(str, codes))} from {shortened(command.command_line)}",
        how_it_ended(command),
        subject=subject,
    )


@judge
def landed(command: Observed[Command], *, held: bool = False) -> Verdict:
    """An installer that is `held` at its fault point cannot outrun the cut."""
    if command.end == "triggered":
        return Verdict("PASS", f"The installer was interrupted after {command.seconds:.2f} s.")
    if command.end == "exited" and command.exit_code == 0 and not held:
        return unproved("The installer finished before the cut, so this proved nothing.")
    return holds(False, "the installer to reach the cut", how_it_ended(collected(command)))


def how_it_ended(command: Command) -> str:
    if command.end == "not started":
        return f"that it did not start: {command.error}"
    if command.end != "exited":
        alive = f", with {listed(command.running)} running" if command.running else ""
        return f"it stopped by the lab ({command.end}) after {command.seconds:.0f} s{alive}"
    output = shortened((command.stderr or command.stdout).strip(), 200)
    printed = f' and the output "{output}"' if output else ""
    logged = f', with "{shortened(command.error, 200)}" in its log' if command.error else ""
    return f"{exit_in_words(command.exit_code or 0)}{printed}{logged}"


def is_crash(exit_code: int) -> bool:
    """Whether it is a status of Windows' own, which a program's ``exit(-1)`` is not."""
    return exit_code in _EXCEPTIONS or 0xC0000000 <= exit_code < 0xC1000000


def lacks_library(exit_code: int) -> bool:
    return exit_code in _LOADER_STATUSES


def exit_in_words(exit_code: int) -> str:
    """``exit code 1603 (a fatal error)``, or ``status 0xC0000005 (an access violation)``."""
    meaning = (_MEANINGS | _LOADER_STATUSES | _EXCEPTIONS).get(exit_code)
    number = f"status 0x{exit_code:X}" if is_crash(exit_code) else f"exit code {exit_code}"
    return f"{number} ({meaning})" if meaning else number


@judge
def printed(command: Observed[Command], pattern: str, versions: Collection[str] = ()) -> Verdict:
    """``{version}`` in the pattern stands for one of `versions`, or else for any version."""
    either = "|".join(map(re.escape, versions)) or r"\d+(?:\.\d+)+"
    # 2.1 is neither the start of 2.10 nor the end of 1.2.1.
    alone = r"(?:(?<!\d)(?<!\d\.)(?:{})(?!\d))".format
    # Nor is it 2.1.7, unless the pattern itself goes on with a dot.
    exact = "|".join(re.escape(v) + not_a_later_patch(v) for v in versions) or either
    whole = pattern.replace(r"{version}\.", rf"{alone(either)}\.")
    whole = whole.replace("{version}", alone(exact))
    pattern = pattern.replace("{version}", f"(?:{either})")
    output = command.stdout + command.stderr
    return holds(
        re.search(whole, output),
        f"output matching {pattern}",
        f'"{shortened(output.strip())}"',
        subject=command.name,
    )

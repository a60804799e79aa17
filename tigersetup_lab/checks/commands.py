"""Did a command end as it should?"""

import re
from collections.abc import Collection

from ..evidence.base import Observed, collected
from ..evidence.commands import Command
from .core import Check, Verdict, fault, holds, judge, listed, shortened, unproved
from .versions import not_a_later_patch

_MEANINGS = {
    1223: "cancelled by the user",
    1603: "a fatal error",
    1627: "an action failed",
    1638: "another version is there",
}


def ended_well(
    command: Observed[Command], codes: Collection[int] = (0,), role: str | None = None
) -> list[Check]:
    """Return the checks ``dialog`` and ``exit``, or only the first if a dialog stopped it.

    With a `role`, such as ``installer``, one way of failing has one subject in every step.
    """
    dialog = no_dialog("dialog", command)
    if dialog.status == "FAIL" and dialog.about == "installer":
        return [dialog]
    return [dialog, exited("exit", command, codes, role)]


@judge
def no_dialog(command: Observed[Command]) -> Verdict:
    if not (dialog := command.dialog):
        return Verdict("PASS", "The silent run asked nothing.")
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
    meaning = f" ({_MEANINGS[command.exit_code]})" if command.exit_code in _MEANINGS else ""
    output = shortened((command.stderr or command.stdout).strip(), 200)
    printed = f' and the output "{output}"' if output else ""
    logged = f', with "{shortened(command.error, 200)}" in its log' if command.error else ""
    return f"exit code {command.exit_code}{meaning}{printed}{logged}"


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

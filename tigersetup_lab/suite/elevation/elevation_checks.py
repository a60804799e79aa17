"""The shield, the prompt, and the hand-over to an elevated child and back."""

import colorsys
import re
from dataclasses import replace

from ...checks.core import Verdict, fault, holds, judge, listed
from ...checks.wizard import how_it_stopped
from ...evidence.base import EvidenceMissing, Observed, collected
from ...evidence.commands import Command
from ...evidence.paths import fold, leaf
from ...evidence.wizard import Ending, Started, Walk
from ...installers.tigersetup.json_output import Inspection, Outcome
from .probes import ButtonLook, Elevation, Parent

# Half of a shield is gold: some 70 pixels at 100 %. A focus ring or a highlight adds none.
_LEAST_GOLD = 12
# The lab gives only the name of a protected process.
_WINDOWS_OWN = re.compile(
    r".:\\(windows\\(?!temp\\)|programdata\\microsoft\\windows defender\\)|[^\\]*$", re.IGNORECASE
)


def _gold(look: Observed[ButtonLook]) -> int:
    def is_gold(colour: str) -> bool:
        hue, saturation, value = colorsys.rgb_to_hsv(*bytes.fromhex(colour))
        return 35 <= hue * 360 <= 62 and saturation > 0.55 and value > 170

    if not look.colours:
        raise EvidenceMissing("the wizard did not show Next beside that choice.")
    return sum(count for colour, count in look.colours.items() if is_gold(colour))


@judge
def shield(plain: Observed[ButtonLook], look: Observed[ButtonLook], wanted: bool) -> Verdict:
    """Compare with the plain button, since smoothed text has a few golden pixels of its own."""
    gained = _gold(look) - _gold(plain)
    return holds(
        (gained >= _LEAST_GOLD) == wanted and gained > -_LEAST_GOLD,
        f"{'a' if wanted else 'no'} shield on Next in {look.picture}",
        f"{gained:+} golden pixels against {plain.picture}",
        subject="shield",
        remedy="Show the shield exactly when pressing Next will ask for elevation.",
    )


@judge
def shows(start: Observed[Started], *controls: str) -> Verdict:
    ids = [f"#{id}" for id in start.control_ids]
    return holds(
        set(controls) <= set(ids),
        f"a first page with the controls {listed(controls)}",
        f'"{start.title}" with {listed(ids, 12)}' if start.title else "no window",
        subject="scope page",
    )


@judge
def token(start: Observed[Started], elevated: bool) -> Verdict:
    if start.elevated is None:
        raise EvidenceMissing("the token of the wizard's process could not be read.")
    words = {True: "elevated", False: "unelevated"}
    return holds(start.elevated == elevated, f"an {words[elevated]} wizard", words[start.elevated])


@judge
def prompted(elevation: Observed[Elevation]) -> Verdict:
    if not elevation.prompted:
        return fault("an elevation prompt after Next", "none", subject="prompt")
    wanted = "a prompt on the secure desktop"
    return holds(elevation.secure_desktop, wanted, "it on the user's", otherwise="WARN")


@judge
def no_prompt(*walks: Observed[Walk]) -> Verdict:
    """The driver looks for a prompt at every turn, and stops at one."""
    stopped = [walk for walk in map(collected, walks) if walk.end == "prompt"]
    if not stopped and not any(walk.pages for walk in walks):
        raise EvidenceMissing("the wizard showed no page.")
    found = how_it_stopped(stopped[0]) if stopped else ""
    return holds(not stopped, "no elevation prompt", found, subject="prompt")


@judge
def responsive_under_prompt(elevation: Observed[Elevation]) -> Verdict:
    return holds(
        elevation.responsive,
        "the wizard to keep answering while the prompt is up",
        "it frozen",
        subject="wizard",
        remedy="Ask for elevation on another thread than the window's.",
    )


@judge
def answered(elevation: Observed[Elevation]) -> Verdict:
    answer = elevation.answer
    found = f"that it did not: {answer.reason}" if answer else "no answer"
    verdict = holds(answer and answer.performed, "the lab to answer the prompt", found)
    return replace(verdict, about="lab")


@judge
def one_elevated_child(elevation: Observed[Elevation], start: Observed[Started]) -> Verdict:
    """The lab lists whatever became elevated meanwhile, and does not say who started it."""
    installer = fold(start.executable)
    elevated = elevation.answer.elevated if elevation.answer else []
    children = [
        process
        for process in elevated
        if fold(process.executable) == installer and "--elevated-result" in process.command_line
    ]
    strangers = [
        process
        for process in elevated
        if leaf(path := fold(process.executable)) != leaf(installer)
        and not _WINDOWS_OWN.match(path)
    ]
    sound = [child.integrity for child in children] == ["high"]
    return holds(
        sound and not strangers,
        f"one new elevated process: {start.executable} with --elevated-result, at high integrity",
        listed(f"{p.command_line or p.executable} ({p.integrity})" for p in elevated),
        subject="elevated child",
        otherwise="WARN" if sound else "FAIL",
    )


@judge
def child_shown(elevation: Observed[Elevation]) -> Verdict:
    waiting = elevation.parent and elevation.parent.alive
    return holds(
        elevation.child_title is not None,
        "the elevated child to show its wizard",
        "no window" + (", and the parent waiting for a child that nobody can see" * bool(waiting)),
        subject="elevated child",
        remedy="Start the child with SW_SHOWNORMAL, and have it show its window.",
    )


def _parent(elevation: Observed[Elevation]) -> tuple[Parent, str]:
    if not (parent := elevation.parent):
        raise EvidenceMissing("the wizard was not looked at after the prompt.")
    return parent, "it gone" if not parent.alive else "" if parent.responsive else "it frozen"


@judge
def stepped_aside(elevation: Observed[Elevation]) -> Verdict:
    parent, trouble = _parent(elevation)
    return holds(
        not trouble and not parent.visible,
        "the first wizard alive, answering and hidden",
        trouble or "it still visible",
        subject="parent",
        otherwise="FAIL" if trouble else "WARN",
    )


@judge
def refusal_explained(elevation: Observed[Elevation]) -> Verdict:
    wanted = "a message that says that elevation was refused"
    return holds(elevation.message_title is not None, wanted, "none", subject="refusal")


@judge
def usable(elevation: Observed[Elevation], *controls: str) -> Verdict:
    parent, trouble = _parent(elevation)
    disabled = [control for control in controls if control[1:] not in parent.enabled_ids]
    return holds(
        not trouble and not disabled,
        "the wizard back on its scope page, and usable",
        trouble or f"{listed(disabled)} hidden or disabled",
        subject="refusal",
    )


@judge
def handed_back(ending: Observed[Ending]) -> Verdict:
    printed = ending.as_command("the first wizard")
    outcome = Outcome.of(printed)
    scope = outcome.installation and outcome.installation.scope
    return holds(
        (outcome.outcome, scope) == ("installed", "machine"),
        "the first wizard to print its child's outcome: installed, in machine scope",
        f'{outcome.outcome}, in scope {scope}: "{outcome.message}"',
        subject="outcome",
    )


@judge
def installed_in(inspect: Observed[Command], scope: str) -> Verdict:
    installation = Inspection.of(inspect).installation
    return holds(
        installation and installation.scope == scope,
        f"an installation in {scope} scope",
        f"one in {installation.scope} scope" if installation else "none",
        subject="installation",
    )

"""Which runtimes a machine had before a row, and has after it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from ...checks.commands import how_it_ended
from ...checks.core import Verdict, holds, judge, unproved
from ...evidence.base import Observed, collected
from ...evidence.commands import Command
from ...installers.tigersetup.json_output import Outcome
from .runtime_probes import Detected


@judge
def premise_holds(
    measure: Callable[[], Mapping[str, bool | None]], premise: Mapping[str, bool]
) -> Verdict:
    """An install that had nothing to acquire is no evidence of acquisition."""
    measured = measure()
    known = {runtime: state for runtime in premise if (state := measured.get(runtime)) is not None}
    verdict = holds(
        all(premise[runtime] == state for runtime, state in known.items()),
        f"the row to start with {_in_words(premise)}",
        _in_words(known),
        remedy="Servicing may have changed the baseline; run the row on one that fits.",
    )
    if verdict.status == "PASS" and (unknown := premise.keys() - known.keys()):
        verdict = unproved(f"The lab did not measure {' and '.join(sorted(unknown))}.")
    return replace(verdict, about="lab")


def _in_words(states: Mapping[str, bool]) -> str:
    return " and ".join(f"{name} {'present' if on else 'absent'}" for name, on in states.items())


@judge
def prepared(runtime: Observed[Detected], setup: Observed[Command], codes: list[int]) -> Verdict:
    """A vendor's installer that fails is no fault of the product's."""
    verdict = holds(
        setup.end == "exited" and setup.exit_code in codes and runtime.versions,
        f"{runtime.name} after its vendor's installer",
        f"{', '.join(runtime.versions) or 'no version'}, and {how_it_ended(collected(setup))}",
        subject=runtime.name,
        remedy="Check its url, arguments and detect under dependencies in lab-matrix.json.",
    )
    return replace(verdict, about="lab")


@judge
def still_there(runtime: Observed[Detected]) -> Verdict:
    return holds(
        runtime.versions,
        f"{runtime.name} on the machine",
        "no version of it",
        subject=runtime.name,
        remedy="Acquire a missing runtime, and leave it: other programs come to depend on it.",
    )


@judge
def stopped_at(install: Observed[Command], missing: Collection[str]) -> Verdict:
    named = Outcome.of(install).dependency
    return holds(
        named in missing, f"the outcome to name {' or '.join(missing)}", named or "no dependency"
    )


@judge
def acquired(install: Observed[Command], runtime: str) -> Verdict:
    action = next((d.action for d in Outcome.of(install).dependencies if d.id == runtime), None)
    return holds(
        action in ("installed", "reboot_required"),
        f"the run to have installed {runtime}",
        f"the action {action}" if action else "no word of it",
        subject=runtime,
    )

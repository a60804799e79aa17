"""Did an interruption land where it was aimed, and did it leave something to recover from?"""

from collections.abc import Collection, Sequence

from ...checks import tigersetup as engine
from ...checks.core import Check, Verdict, holds, judge, listed, unproved
from ...evidence.base import EvidenceMissing, Missing, Observed, collected
from ...evidence.files import TextFile
from ...installers.tigersetup.json_output import Event, events
from ...installers.tigersetup.package import State
from .faults import Fault


@judge
def fault_reached(
    interrupted: Observed[TextFile],
    fault: Fault,
    recovery: Observed[TextFile],
    damage: Collection[str] = (),
) -> Verdict:
    """A cut can take the log's tail with it. Damage that recovery found then speaks for it."""
    if not (injected := _surviving(interrupted, "fault_injected")):
        if any(_surviving(recovery, name) for name in damage):
            return Verdict("PASS", "The log lost its tail, but recovery found the fault's damage.")
        return unproved(f"{interrupted.path} names no fault; the cut may have taken its tail.")
    wanted = {"point": fault.point} | ({"target": fault.target} if fault.target else {})
    return holds(
        all((injected[0].field(name) or "").lower() == v.lower() for name, v in wanted.items()),
        "the fault at " + " ".join(f"{name}={value}" for name, value in wanted.items()),
        injected[0].message,
        subject=fault.point,
    )


def _surviving(log: Observed[TextFile], name: str) -> list[Event]:
    log = collected(log)
    try:
        return events(log, name)
    except EvidenceMissing:
        if log.is_cut:
            raise
        return []


@judge
def damage_observed(recovery: Observed[TextFile], damage: Collection[str]) -> Verdict:
    if found := [event.name for event in events(recovery, tail=True) if event.name in damage]:
        return Verdict("PASS", f"Recovery met real damage: {listed(found)}.")
    return unproved("The file was intact after the cut, so this proved nothing about damage.")


def logged(log: Observed[TextFile], names: Sequence[str]) -> list[Check]:
    """Return ``log.<name>`` for each event, or only ``log.present`` if there is no log."""
    readable = _readable("log.present", log)
    if readable.status == "FAIL":
        return [readable]
    return [engine.log_has(f"log.{name}", log, name) for name in names]


@judge
def _readable(log: Observed[TextFile]) -> Verdict:
    return holds(log.lines, f"a log at {log.path}", "an empty one" if log.exists else "none")


def settled(seen: engine.Seen, state: State, version: str | None) -> list[Check]:
    """The engine reports exactly this version, verified; or, with None, verified absence."""
    verify, inspect = seen[state.verify], seen[state.inspect]
    if missing := [read for read in (verify, inspect) if isinstance(read, Missing)]:
        return [engine.inspected("engine.read", missing[0])]
    if version:
        return [engine.inspected("inspect.exit", inspect), *engine.present(seen, state, [version])]
    return [
        engine.inspected("inspect.exit", inspect),
        engine.no_installation("installation.absent", inspect),
        *engine.absent(seen, state),
    ]

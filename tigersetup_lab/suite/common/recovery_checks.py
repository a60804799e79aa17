"""Did an interruption land where it was aimed, and did it leave something to recover from?"""

from collections.abc import Collection, Sequence

from ...checks import tigersetup as engine
from ...checks.core import Check, Verdict, holds, judge, listed, unproved
from ...evidence.base import EvidenceMissing, Missing, Observed, collected
from ...evidence.files import TextFile
from ...installers.tigersetup.json_output import Event, events
from ...installers.tigersetup.package import State
from .faults import Fault

_REEXAMINED = ("operation_completed", "operation_reapplied")


@judge
def fault_reached(
    interrupted: Observed[TextFile],
    fault: Fault,
    recovery: Observed[TextFile],
    damage: Collection[str] = (),
) -> Verdict:
    """A cut can take the log's end with it. What recovery found then speaks for it."""
    wanted = {"point": fault.point} | ({"target": fault.target} if fault.target else {})
    injected = _surviving(interrupted, "fault_injected")
    if injected and not _is_torn(injected[0], wanted):
        return holds(
            all((injected[0].field(n) or "").lower() == v.lower() for n, v in wanted.items()),
            "the fault at " + " ".join(f"{name}={value}" for name, value in wanted.items()),
            injected[0].message,
            subject=fault.point,
        )
    if any(_surviving(recovery, name) for name in damage):
        return Verdict("PASS", "The log lost its end, but recovery found the fault's damage.")
    if _resumed_at(recovery, fault):
        return Verdict("PASS", "The log lost its end, but recovery took up the work at the fault.")
    return unproved(f"{interrupted.path} names no fault; the cut may have taken its end.")


def _is_torn(event: Event, wanted: dict[str, str]) -> bool:
    """Whether the line stops short, and agrees with the fault as far as it goes."""
    whole = Event(event.name, event.message.partition("\0")[0])
    pairs = [((whole.field(name) or "").lower(), value.lower()) for name, value in wanted.items()]
    agrees = all(value.startswith(found) for found, value in pairs)
    return agrees and (whole != event or any(found != value for found, value in pairs))


def _resumed_at(recovery: Observed[TextFile], fault: Fault) -> bool:
    started = bool(_surviving(recovery, "recovery_started"))
    if fault.target:
        in_flight = (event for name in _REEXAMINED for event in _surviving(recovery, name))
        targets = [(event.field("target") or "").lower() for event in in_flight]
        return started and fault.target.lower() in targets
    if fault.point == "before_commit":
        committed = _surviving(recovery, "transaction_committed")
        return started and bool(committed) and not _surviving(recovery, "operation_applied")
    swept = bool(_surviving(recovery, "staging_swept"))
    return fault.point == "after_commit_before_cleanup" and swept and not started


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

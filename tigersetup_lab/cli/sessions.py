"""``tigersetup-lab sessions``: list a shared lab's sessions and machines, or close a session."""

import argparse
from typing import cast

from ..errors import InputError
from ..labs.contract import SharedLab
from ..labs.documents import LabState
from ..plugin import hooks, options
from ..results.text import plain
from ..running.choose_lab import choose_lab


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("tigersetup-lab sessions", description=__doc__)
    parser.add_argument("--close", metavar="ID", help="end this session, and free its machine")
    plugins = hooks.installed()
    settings, given = options.parse_settings(parser, arguments, plugins, "lab")
    kinds = hooks.gathered(plugins.pytest_tigersetup_labs)
    kind = choose_lab(kinds, settings)
    if not kind.shared:
        others = " or ".join(f"--lab {other.name}" for other in kinds if other.shared)
        said = f"The sessions of the lab {kind.name} end with their run. For others, add {others}."
        if given.close:
            raise InputError(said)
        print(said)
        return 0
    lab = cast(SharedLab, kind.open(settings, print))
    if given.close:
        _close(lab, given.close)
    else:
        _show(lab, lab.state())
    return 0


def _show(lab: SharedLab, state: LabState) -> None:
    print("Open sessions:" if state.open_sessions else "No session is open.")
    for name, session in state.open_sessions.items():
        facts = (session.opened_at, session.description, lab.describe(name))
        print(plain("  ".join(["", name, *filter(None, facts)])))
    print("Machines:")
    for vm in state.resources:
        if vm.baseline:
            holder = vm.lease or vm.preserved
            facts = (vm.power_state, holder.session_id if holder else None, vm.reason)
            print(plain("  ".join(["", f"{vm.baseline:28}", vm.state, *filter(None, facts)])))


def _close(lab: SharedLab, session: str) -> None:
    known = lab.state().open_sessions
    if session not in known:
        names = plain(", ".join(known)) or "none"
        raise InputError(f"There is no open session {session}. The open ones are: {names}.")
    if lab.in_use(session):
        raise InputError(f"A run on this computer is using {session}. Stop that run; it closes it.")
    closed = lab.close_session(session)
    handed = ", ".join(machine.name or "a machine" for machine in closed.resources) or "no machine"
    print(plain(f"Closed {session}, which held {handed}."))
    if closed.owed:
        print(closed.owed_message(session))

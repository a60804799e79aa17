"""``tigersetup-lab sessions``: list TigerWinLab's sessions and machines, or close a session."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..labs.documents import LabState
from ..labs.tigerwinlab.lab import TigerWinLab
from ..results.text import plain
from ..running.choose_lab import lab_name
from ..running.settings import Settings


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("tigersetup-lab sessions", description=__doc__)
    parser.add_argument("--close", metavar="ID", help="end this session, and free its machine")
    parser.add_argument("--lab", choices=("wine", "tigerwinlab"))
    parser.add_argument("--lab-root", dest="root", type=Path, metavar="DIR")
    given = parser.parse_args(arguments)
    if lab_name(Settings(lab=given.lab, root=given.root)) == "wine":
        said = "The Wine lab's sessions end with their run. For TigerWinLab, add --lab tigerwinlab."
        if given.close:
            raise InputError(said)
        print(said)
        return 0
    lab = TigerWinLab(root=given.root)
    if given.close:
        _close(lab, given.close)
    else:
        _show(lab, lab.state())
    return 0


def _show(lab: TigerWinLab, state: LabState) -> None:
    print("Open sessions:" if state.open_sessions else "No session is open.")
    for name, session in state.open_sessions.items():
        facts = (session.opened_at, session.description, lab.ledger.describe(name))
        print(plain("  ".join(["", name, *filter(None, facts)])))
    print("Machines:")
    for vm in state.resources:
        if vm.baseline:
            holder = vm.lease or vm.preserved
            facts = (vm.power_state, holder.session_id if holder else None, vm.reason)
            print(plain("  ".join(["", f"{vm.baseline:28}", vm.state, *filter(None, facts)])))


def _close(lab: TigerWinLab, session: str) -> None:
    known = lab.state().open_sessions
    if session not in known:
        names = plain(", ".join(known)) or "none"
        raise InputError(f"There is no open session {session}. The open ones are: {names}.")
    if lab.ledger.in_use(session):
        raise InputError(f"A run on this computer is using {session}. Stop that run; it closes it.")
    closed = lab.close_session(session)
    handed = ", ".join(machine.name or "a machine" for machine in closed.resources) or "no machine"
    print(plain(f"Closed {session}, which held {handed}."))
    if closed.owed:
        print(closed.owed_message(session))

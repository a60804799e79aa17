"""Sessions, leases and the states of the lab's machines."""

from dataclasses import dataclass
from datetime import datetime

from tigersetup_lab.baselines import BASELINES

PRESERVE = "PreserveUntilSessionEndOrNextLease"


def now():
    """As PowerShell writes a time: seven digits of a second, and an offset."""
    stamp = datetime.now().astimezone().isoformat(timespec="microseconds")
    return f"{stamp[:26]}3{stamp[26:]}"


class Refused(Exception):
    """The script prints this and exits 1, with no result."""


@dataclass
class Vm:
    baseline: str | None
    state: str = "Available"
    holder: str | None = None
    normalized_at: str | None = None
    lingers: int = 0
    """For how many more leases or looks it stays Normalizing."""

    def restore(self):
        self.state, self.holder, self.normalized_at = "Available", None, now()

    def look(self):
        if self.state == "Normalizing" and self.lingers <= 0:
            self.restore()
        self.lingers -= self.state == "Normalizing"
        return self.state

    def document(self):
        state, claim = self.look(), {"sessionId": self.holder}
        return {
            "name": self.baseline or "Unrelated",
            "state": state,
            "powerState": "Off" if state in ("Available", "Faulted") else "Running",
            "lease": claim if state == "Leased" else None,
            "preserved": claim if state == "Preserved" else None,
            "maintenance": None,
            "fault": None,
            "lastNormalizedAt": self.normalized_at,
            "reason": "The checkpoint could not be applied." if state == "Faulted" else None,
            "baseline": self.baseline,
        }


class Leases:
    """Where the lab's behaviour is unknown, this refuses."""

    def __init__(self):
        self.vms = {baseline: Vm(baseline) for baseline in (None, *BASELINES)}
        self.sessions = {}
        self.maintenance_starts = True

    @property
    def open_sessions(self):
        return [name for name, record in self.sessions.items() if record["state"] == "Open"]

    def open(self, session, description=""):
        record = {"sessionId": session, "state": "Open", "description": description}
        if self.sessions.setdefault(session, record | {"openedAt": now()})["state"] != "Open":
            raise Refused(f"The session '{session}' has ended.")
        return self.sessions[session]

    def require_open(self, session):
        if session not in self.open_sessions:
            raise Refused(f"There is no open session '{session}'.")

    def close(self, session):
        self.require_open(session)
        self.sessions[session] |= {"state": "Ended", "endedAt": now()}
        held = [vm for vm in self.vms.values() if vm.holder == session]
        for vm in held:
            vm.state, vm.holder = "Normalizing", None
        return {
            "session": self.sessions[session],
            "resources": [{"name": vm.baseline, "state": vm.state} for vm in held],
            "maintenance": {"started": self.maintenance_starts} if held else None,
        }

    def document(self):
        return {
            "sessions": [self.sessions[session] for session in self.open_sessions],
            "resources": [vm.document() for vm in self.vms.values()],
        }

    def refusal(self, session, baseline):
        vm = self.vms[baseline]
        if vm.look() in ("Normalizing", "Faulted"):
            return {"status": "UNAVAILABLE", "message": f"VM '{baseline}' is {vm.state}."}
        if vm.holder not in (None, session):
            return {"status": "BUSY", "message": f"VM '{baseline}' is held by '{vm.holder}'."}
        return None

    def lease(self, session, baseline, entry_policy):
        """Return whether the lease continues what an earlier one left."""
        vm = self.vms[baseline]
        continues = vm.state == "Preserved" and entry_policy == "DontCare"
        vm.state, vm.holder = "Leased", session
        return continues

    def release(self, baseline, exit_policy):
        if exit_policy == PRESERVE:
            self.vms[baseline].state = "Preserved"
        else:
            self.vms[baseline].restore()

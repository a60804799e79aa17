"""An upgrade over a running application: the Restart Manager closes it and starts it again."""

from ...checks.core import Verdict, holds, judge, listed
from ...evidence.base import Observed
from ...evidence.files import TextFile
from ...installers.tigersetup.json_output import events
from .application_probes import Launched, Restarted


@judge
def launched(application: Observed[Launched]) -> Verdict:
    return holds(application.sessions, f"{application.path} running", "no process of it")


@judge
def has_window(application: Observed[Launched]) -> Verdict:
    return holds(application.windows, f"a window of {application.path}", "none that answers")


@judge
def on_the_desktop(application: Observed[Launched]) -> Verdict:
    """The Restart Manager closes a window by messaging it, which does not cross sessions."""
    return holds(
        application.sessions and all(application.sessions),
        "the application in the signed-in user's session",
        f"it in session {listed(map(str, application.sessions))}",
    )


@judge
def listed_as_window(log: Observed[TextFile]) -> Verdict:
    holders = [event.message for event in events(log, "restart_manager_holders")][:1]
    return holds(
        holders and ("main window" in holders[0] or "other window" in holders[0]),
        "the Restart Manager to see the application by its window",
        listed(holders),
    )


@judge
def restarted(application: Observed[Restarted]) -> Verdict:
    """Only an application that registered for it is restarted, which is not the installer's say."""
    return holds(
        application.count, f"{application.path} running again", "no new process", otherwise="WARN"
    )

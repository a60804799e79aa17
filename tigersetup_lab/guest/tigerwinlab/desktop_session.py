"""Have an action done on TigerWinLab's desktop, by a second agent that lives for that action.

The job's own agent is in session 0, where it sees no window and has an administrator's token:

    in_session(context, "desktop", "account.describe", {})
"""

import json
import os
import sys
from binascii import a2b_base64
from pathlib import Path
from typing import Any

from .. import wire
from ..agent import perform
from ..context import HOME, Context
from ..sessions import Sessions
from .relay import RelayError, field, listed, quoted

PROFILE = ("USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP", "USERNAME")
# pythonw, since a console window would cover the desktop and take the focus.
_PYTHON = str(Path(sys.executable).with_name("pythonw.exe"))
_START_SECONDS = 60
_LONGEST_CALL_SECONDS = 3600


def second_agent(module: str, argument: Path) -> dict[str, Any]:
    """Return the parameters of ``run`` or ``start-process`` that call a module's ``main``."""
    start = (
        f"import sys; sys.path.insert(0, r'{HOME}\\agent'); "
        f"from guest.tigerwinlab.{module} import main; main()"
    )
    arguments = ["-I", "-S", "-B", "-X", "utf8", "-c", start, str(argument)]
    return {"filePath": _PYTHON, "arguments": quoted(arguments)}


def in_session(
    context: Context, session: str, kind: str, parameters: dict[str, Any], seconds: float = 0
) -> Any:
    """Return the action's value. `session` is ``desktop`` or ``elevated``."""
    assert context.relay
    order = context.work / f"order-{os.urandom(8).hex()}.json"
    action = {"kind": kind, "parameters": parameters, "profile": context.kept.get("profile")}
    order.write_text(json.dumps(action), encoding="ascii")
    limit = min(int(seconds) + _START_SECONDS, _LONGEST_CALL_SECONDS - _START_SECONDS)
    ran = context.relay(
        "Invoke-DesktopCommand",
        Session=session,
        Command="run",
        Parameters=second_agent("desktop_session", order) | {"timeoutSeconds": limit},
        TimeoutSeconds=limit + _START_SECONDS,
    )
    answered = order.with_suffix(".answer")
    if not answered.exists():
        said = " | ".join(listed(field(ran, "stderr"))[-3:])
        raise RelayError(f"the agent on the desktop exited {field(ran, 'exitCode')}: {said}")
    result = json.loads(answered.read_bytes())
    context.artifacts |= {name: a2b_base64(data) for name, data in result["artifacts"].items()}
    if "error" in result:
        raise RelayError(f"on the desktop: {result['error']}")
    return result["value"]


class OwnSession(Sessions):
    """An agent that is in the right session already."""

    def variables(self, run_as: str) -> dict[str, str]:
        return wire.token_for_stand_in(run_as)


def main() -> None:
    """The second agent's whole life."""
    order, context = Path(sys.argv[1]), Context(OwnSession())
    action = json.loads(order.read_bytes())
    if action["profile"]:
        _take_on(context, action["profile"])
    perform(context, {"kind": "machine.open_desktop", "parameters": {}})
    order.with_suffix(".answer").write_bytes(wire.encode(perform(context, action)))


def follow_signed_in_user(context: Context) -> None:
    """Make ``HKCU`` and the profile's placeholders mean the user at the desktop."""
    _take_on(context, in_session(context, "desktop", "account.describe", {}))


def _take_on(context: Context, profile: dict[str, Any]) -> None:
    context.kept["profile"] = profile
    context.variables |= {name: profile["variables"][name] for name in PROFILE}
    context.user_hive = f"HKU\\{profile['sid']}"

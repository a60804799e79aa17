"""Checks on the lab itself: did it run the step, and on the machine that was asked for?"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..capabilities import Capability, Support
from ..checks.core import Check, Verdict
from ..evidence.commands import Command
from ..labs.contract import Lab, LabRun, Lease
from ..labs.documents import Environment, LabCheck
from ..results.record import LabRecord

_DETAILS = ("rule", "subject", "expected", "found", "remedy", "about")
_SHORTFALLS = {
    "lacked": ("lab.lacked", "It reached for {}, which the lab lacks; that part is not proved."),
    "unseen": ("lab.pretended", "The lab only pretended to carry out {}; that part is not proved."),
}


def described(lab: Lab) -> LabRecord:
    offered = lab.capabilities
    lacked = [capability.value for capability in Capability if capability not in offered]
    return LabRecord(
        name=lab.name,
        description=lab.description,
        lacks=[*lacked, *sorted(lab.lacks_platforms)],
        simulates=[each.value for each in offered if offered[each] is Support.SIMULATED],
    )


def about_lab(code: str, verdict: Verdict, name: str | None = None) -> Check:
    check = verdict.coded(code)
    return check.model_copy(update={"about": "lab", "name": name or check.name})


def lab_status(run: LabRun) -> Check:
    verdict = Verdict("PASS" if run.status == "OK" else "FAIL", f"{run.status}: {run.message}")
    return about_lab("lab.status", verdict, "lab run")


def _shortfall(field: str, what: str) -> Check:
    """Warn of an entry in a command's `lacked` or `unseen`."""
    code, message = _SHORTFALLS[field]
    return about_lab(code, Verdict("WARN", message.format(what), what))


def shortfalls(answers: Sequence[Any]) -> list[Check]:
    """Warn of whatever any command of a step asked for and did not get.

    The Internet is left to the row: a machine without it is no pretence.
    """
    values = [value for answer in answers if isinstance(value := answer.get("value"), dict)]
    found = ((field, what) for v in values for field in _SHORTFALLS for what in v.get(field) or ())
    return [_shortfall(*each) for each in dict.fromkeys(found) if each[1] != Capability.INTERNET]


def wanted_internet(command: Command) -> list[Check]:
    return [_shortfall("lacked", what) for what in command.lacked if what == Capability.INTERNET]


def adopted(check: LabCheck, **defaults: Any) -> Check:
    """Turn a lab's check into ours. It needs no code, and without a status it proves nothing."""
    code = check.code or re.sub(r"[^a-z0-9]+", ".", check.name.lower()).strip(".") or "unnamed"
    details = {key: value for key, value in (check.model_extra or {}).items() if key in _DETAILS}
    stated = {
        "name": check.name,
        "message": check.message,
        "status": (check.status or "WARN").upper(),
    }
    return Check.model_validate({"code": code, "rule": code} | defaults | details | stated)


def as_requested(environment: Environment | None, lease: Lease) -> Iterator[Check]:
    """Compare what the lab measured with the request, which it may not have honoured."""
    measured, asked = environment or Environment(), lease.conditions
    desktop, network = measured.interactive, measured.network
    settings = {
        "baseline": (lease.baseline, measured.baseline),
        "offline": ("offline" if asked.offline else None, network and network.state),
        "language": (asked.language, desktop and desktop.ui_language),
        "scale": (asked.scale_percent, desktop and desktop.scale_percent),
        "theme": (asked.theme, measured.theme),
    }
    for name, (wanted, found) in settings.items():
        if wanted is None:
            continue
        if not found:
            verdict = Verdict("WARN", f"The lab did not measure whether it gave {wanted}.")
        elif str(found).lower() == str(wanted).lower():
            verdict = Verdict("PASS", f"The lab measured {found}, as requested.")
        else:
            verdict = Verdict("FAIL", f"Expected the lab to give {wanted}; it measured {found}.")
        yield about_lab(f"env.{name}", verdict)

"""A folder that holds an elevated uninstaller must be beyond a standard user's reach."""

from ...checks.core import Verdict, holds, judge, listed
from ...evidence.base import Observed
from ...evidence.files import Folder
from .security_probes import AccessEntry, Squatted, Tampering

_TRUSTED_OWNERS = {"S-1-5-32-544": "Administrators", "S-1-5-18": "SYSTEM"}
_READ_AND_EXECUTE, _ANY_CHANGE, _EVERYTHING = 0x1200A9, 0xD0156, 0x1F01FF
_GENERIC = {1 << 31: 0x120089, 1 << 30: 0x120116, 1 << 29: 0x1200A0, 1 << 28: _EVERYTHING}
_ACCESS_DENIED = 5


@judge
def squatted(folder: Observed[Squatted]) -> Verdict:
    return holds(
        not folder.existed and not folder.elevated and folder.owner == folder.user,
        f"{folder.path} newly created and owned by the unelevated {folder.user}",
        f"existed: {folder.existed}, elevated: {folder.elevated}, owner: {folder.owner}",
    )


@judge
def tried_unelevated(attempt: Observed[Tampering]) -> Verdict:
    return holds(not attempt.elevated, "a report from the standard user", "an elevated token")


@judge
def trusted_owner(attempt: Observed[Tampering]) -> Verdict:
    return holds(
        attempt.owner in _TRUSTED_OWNERS,
        f"{attempt.path} owned by {' or '.join(_TRUSTED_OWNERS.values())}",
        attempt.owner,
        remedy="Take ownership: an owner can always rewrite the access list.",
    )


def effective_rights(entries: list[AccessEntry] | None) -> int:
    """As Windows decides: for each right, the first entry that names it."""
    if entries is None:
        return _EVERYTHING
    granted = decided = 0
    for entry in filter(lambda entry: entry.applies, entries):
        mask = entry.mask & _EVERYTHING
        for bit, rights in _GENERIC.items():
            mask |= rights if entry.mask & bit else 0
        granted |= mask & ~decided if entry.allows else 0
        decided |= mask
    return granted


@judge
def read_only(attempt: Observed[Tampering]) -> Verdict:
    rights = effective_rights(attempt.entries)
    return holds(
        rights & _READ_AND_EXECUTE == _READ_AND_EXECUTE and not rights & _ANY_CHANGE,
        f"the standard user to have {_READ_AND_EXECUTE:#x} and none of {_ANY_CHANGE:#x}",
        f"{rights:#x} on {attempt.path}",
    )


@judge
def creation_denied(
    attempt: Observed[Tampering], before: Observed[Folder], after: Observed[Folder]
) -> Verdict:
    added = after.files.keys() - before.files.keys()
    return holds(
        attempt.create_error == _ACCESS_DENIED and not added,
        f"a new file in {attempt.path} to be denied",
        f"{_result(attempt.create_error)}; new files: {listed(sorted(added))}",
    )


@judge
def writing_denied(attempt: Observed[Tampering]) -> Verdict:
    error = attempt.write_error
    return holds(error == _ACCESS_DENIED, "a write to the uninstaller to be denied", _result(error))


def _result(error: int) -> str:
    return f"Win32 error {error}" if error else "that it succeeded"

"""Who owns a folder, and what the signed-in standard user may do to it."""

from typing import Literal

from ...capabilities import Capability
from ...evidence.base import Answers, DesktopUse, Model, Probe


class _AsStandardUser(Probe):
    path: str
    run_as: Literal["interactiveUser"] = "interactiveUser"

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.ACL, Capability.STANDARD_USER})

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.SESSION


class Squatted(Model):
    path: str
    existed: bool
    owner: str
    user: str
    """The SID of whoever created it, as `owner` is one."""
    elevated: bool


class Squat(_AsStandardUser, Answers[Squatted]):
    """Create a folder before the installer that needs it does."""

    kind = "security.squat"


class AccessEntry(Model):
    sid: str
    allows: bool
    mask: int
    applies: bool
    """Whether `sid` is the user or one of the user's groups."""


class Tampering(Model):
    path: str
    elevated: bool
    owner: str
    entries: list[AccessEntry] | None
    """None is no access list at all, which allows everything."""
    create_error: int
    write_error: int


class Tamper(_AsStandardUser, Answers[Tampering]):
    """Read a folder's access list, try to create a file in it, and try to write to `file`."""

    kind = "security.tamper"
    file: str

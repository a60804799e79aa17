"""The documents that a lab writes.

They are read tolerantly, since TigerWinLab writes them from PowerShell: keys in any case, unknown
keys kept, and a list that arrives as its only element or as null.
"""

from typing import Any, get_origin

from pydantic import ConfigDict, Field, model_validator

from ..evidence.base import Model


class LabDocument(Model):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _tolerate_powershell(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        names = {name.replace("_", ""): name for name in cls.model_fields}
        read = {}
        for key, value in given.items():
            name = names.get(key.lower().replace("_", ""))
            if name and get_origin(cls.model_fields[name].annotation) is list:
                if isinstance(value, dict) and value.keys() == {"value", "Count"}:
                    # How Windows PowerShell writes a list that has been through a pipeline.
                    value = value["value"]
                items = value if isinstance(value, list) else [value]
                value = [item for item in items if item is not None]
            # PowerShell turns a null into an empty string wherever a variable is typed as one.
            if name is None or value not in (None, ""):
                read[name or key] = value
        return read


class OperatingSystem(LabDocument):
    caption: str | None = None
    version: str | None = None
    build: int | None = None
    installation_type: str | None = None


class Theme(LabDocument):
    apps: str | None = None


class Interactive(LabDocument):
    account: str | None = None
    ui_language: str | None = None
    screen_width: int | None = None
    screen_height: int | None = None
    dpi: int | None = None
    scale_percent: int | None = None
    theme: Theme | str | None = None


class Network(LabDocument):
    requested: str | None = None
    state: str | None = None


class Runtime(LabDocument):
    id: str
    present: bool | None = None
    version: str | None = None


class Environment(LabDocument):
    """What the machine was at the start of a step, as measured."""

    baseline: str | None = None
    os: OperatingSystem | None = None
    interactive: Interactive | None = None
    network: Network | None = None
    dependencies: list[Runtime] = []

    @property
    def theme(self) -> str | None:
        theme = self.interactive.theme if self.interactive else None
        return theme.apps if isinstance(theme, Theme) else theme


class LabCheck(LabDocument):
    name: str = ""
    code: str | None = None
    status: str | None = None
    message: str = ""


class Phase(LabDocument):
    name: str = ""
    checks: list[LabCheck] = []


class Payload(LabDocument):
    phases: list[Phase] = []
    answers: list[Any] = []
    answers_sha256: str | None = Field(None, exclude=True)
    """On TigerWinLab the answers come as an artifact, and the result holds its hash."""
    changes: dict[str, Any] = {}
    """By label, what a scenario of the Wine lab saw the machine gain and lose."""


class Artifact(LabDocument):
    path: str


class JobResult(LabDocument):
    job_id: str | None = None
    status: str | None = None
    message: str = ""
    output_path: str | None = None
    artifacts: list[Artifact] = []
    result: Payload | None = None
    environment: Environment | None = None
    health: list[LabCheck] = []


class Claim(LabDocument):
    session_id: str | None = None


class VmState(LabDocument):
    baseline: str | None = None
    state: str
    power_state: str | None = None
    lease: Claim | None = None
    preserved: Claim | None = None
    last_normalized_at: str | None = None
    reason: str | None = None


class Session(LabDocument):
    session_id: str | None = None
    state: str | None = None
    description: str | None = None
    opened_at: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _tolerate_bare_id(cls, given: Any) -> Any:
        return {"session_id": given} if isinstance(given, str) else given


class LabState(LabDocument):
    sessions: list[Session] = []
    resources: list[VmState] = []

    @property
    def open_sessions(self) -> dict[str, Session]:
        """By id. A machine's holder counts too, since the list's own form is not certain."""
        claims = (claim for vm in self.resources for claim in (vm.lease, vm.preserved) if claim)
        holders = [Session(session_id=claim.session_id) for claim in claims]
        listed = [each for each in self.sessions if (each.state or "").lower() != "ended"]
        return {each.session_id: each for each in holders + listed if each.session_id}


class Handover(LabDocument):
    name: str | None = None
    state: str | None = None


class Maintenance(LabDocument):
    started: bool | None = None
    message: str = ""


class SessionClose(LabDocument):
    resources: list[Handover] = []
    maintenance: Maintenance | None = None

    @property
    def owed(self) -> bool:
        """Whether a machine was handed back and nothing has begun to restore it."""
        return bool(self.resources) and not (self.maintenance and self.maintenance.started)

    @staticmethod
    def owed_message(session: str) -> str:
        return f"OWED: the lab has not begun to restore the machine of {session}"

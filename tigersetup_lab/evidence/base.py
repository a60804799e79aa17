"""Probes, and the difference between "it is not there" and "nobody looked"."""

from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Any, ClassVar, Generic, NoReturn, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ..capabilities import Capability

T = TypeVar("T")


class Model(BaseModel):
    """A document: snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        # A run uses few of the models, and building one costs about a millisecond.
        defer_build=True,
    )


class EvidenceMissing(Exception):
    """Something tried to read evidence that was never collected."""


@dataclass(frozen=True, eq=False)
class Missing:
    """Stands where an observation would be. Any use of it raises, so it can never pass."""

    reason: str

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise EvidenceMissing(self.reason)

    def __bool__(self) -> NoReturn:
        raise EvidenceMissing(self.reason)

    def __eq__(self, other: object) -> NoReturn:
        raise EvidenceMissing(self.reason)


Observed: TypeAlias = T | Missing


def collected(observed: Observed[T]) -> T:
    """Return the observation itself, or raise `EvidenceMissing`."""
    if isinstance(observed, Missing):
        raise EvidenceMissing(observed.reason)
    return observed


@dataclass(frozen=True)
class Upload:
    """A host file that must be on the machine before a probe runs."""

    source: Path
    destination: str


class DesktopUse(Flag):
    """What a job must ask TigerWinLab for. Each of the others brings `SESSION` with it."""

    NONE = 0
    SESSION = auto()
    """The signed-in user's desktop. The whole job then reads that user's profile and ``HKCU``."""
    ELEVATED = auto()
    """An elevated agent on that desktop."""
    CONSOLE = auto()
    """The host's console, which answers UAC prompts."""
    CLEAR = auto()
    """A desktop with nothing open on it, or else no job."""


class Probe(BaseModel):
    """One action of a job. `kind` names the agent's function, and the fields are its parameters.

    Paths may hold ``%NAME%`` placeholders, which the guest expands.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: ClassVar[str]
    uploads: tuple[Upload, ...] = Field(default=(), exclude=True)

    @property
    def needs(self) -> frozenset[Capability]:
        """What a lab must offer to answer this."""
        return frozenset()

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.NONE

    @property
    def label(self) -> str:
        """How the evidence and messages refer to it."""
        subjects = (getattr(self, field, None) for field in ("name", "path", "key", "variable"))
        return " ".join([self.kind, *filter(None, subjects)])

    def request(self) -> dict[str, Any]:
        return {"kind": self.kind, "parameters": self.model_dump(mode="json")}


M = TypeVar("M", bound=Model)


class Answers(Generic[M]):
    """Declares what a probe observes: ``class ReadKey(Probe, Answers[Key])``.

    Kept apart from `Probe` because a generic pydantic model is slow to import.
    """

    @classmethod
    def observation(cls) -> type[M]:
        declared = next(base for base in cls.__orig_bases__ if hasattr(base, "__origin__"))  # type: ignore[attr-defined]
        return declared.__args__[0]  # type: ignore[no-any-return]


class Done(Model):
    """The answer to a probe that only changes the machine."""

    path: str

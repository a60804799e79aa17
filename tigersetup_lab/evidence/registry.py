"""Registry keys, and the environment variables stored in them."""

from typing import Literal

from ..guest.context import MACHINE_VARIABLES, USER_VARIABLES
from .base import Answers, Done, Model, Probe

Scope = Literal["machine", "user"]

HIVES: dict[Scope, str] = {"machine": "HKLM", "user": "HKCU"}
UNINSTALL = r"Microsoft\Windows\CurrentVersion\Uninstall"
VARIABLES: dict[Scope, str] = {"machine": MACHINE_VARIABLES, "user": USER_VARIABLES}


class Value(Model):
    type: str
    """``REG_SZ``, ``REG_EXPAND_SZ``, ``REG_DWORD`` and so on."""
    data: str | int | list[str]
    """Unexpanded; binary data in hexadecimal."""

    def __str__(self) -> str:
        shown = f'"{self.data}"' if isinstance(self.data, str) else self.data
        return f"{self.type} {shown}"

    @property
    def text(self) -> str:
        """Its data as one text, with semicolons between the strings of a ``REG_MULTI_SZ``."""
        return ";".join(self.data) if isinstance(self.data, list) else str(self.data)

    @property
    def entries(self) -> list[str]:
        """The pieces of a list such as PATH, empty ones included."""
        return str(self.data).split(";")


class Key(Model):
    key: str
    exists: bool
    values: dict[str, Value]
    """By name; the default value's name is empty."""
    subkeys: list[str] = []

    def value(self, name: str) -> Value | None:
        wanted = name.lower()
        return next((v for found, v in self.values.items() if found.lower() == wanted), None)

    def text(self, name: str) -> str:
        """Return a value's data as text; empty if there is no such value."""
        value = self.value(name)
        return str(value.data) if value else ""


class ReadKey(Probe, Answers[Key]):
    """Read a key below ``HKLM``, ``HKCU`` or ``HKU``, as a 64-bit or a 32-bit program sees it."""

    kind = "registry.read"
    key: str
    view: Literal[32, 64] = 64


class WriteValue(Probe, Answers[Done]):
    kind = "registry.write"
    key: str
    value: str
    type: str = "REG_SZ"
    data: str | int | list[str]


class DeleteValue(Probe, Answers[Done]):
    kind = "registry.delete"
    key: str
    value: str


class ProtectKey(Probe, Answers[Done]):
    """Create a key of ``HKLM`` that only administrators may write to."""

    kind = "standard_user.protect"
    key: str


class Variable(Model):
    machine: Value | None
    user: Value | None

    def stored(self, scope: Scope) -> Value | None:
        return self.machine if scope == "machine" else self.user


class ReadVariable(Probe, Answers[Variable]):
    """Read an environment variable, such as ``Path``, raw from both scopes."""

    kind = "registry.variable"
    variable: str


class Appended(Model):
    text: str
    """With its placeholders expanded."""


class AppendToVariable(Probe, Answers[Appended]):
    """Add text to a variable stored in one of `VARIABLES`, and make it ``REG_EXPAND_SZ``."""

    kind = "variables.append"
    key: str
    variable: str
    text: str

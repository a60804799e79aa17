"""The declaration of one ``--lab-*`` option."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .errors import InputError


def key(name: str) -> str:
    return name if name == "lab" else f"lab_{name}"


def flag(name: str) -> str:
    return "--" + key(name).replace("_", "-")


@dataclass(frozen=True)
class Option:
    """``Option("host", "HOST", "the machine to use")`` is ``--lab-host HOST``, the key
    ``lab_host`` of pytest's configuration file, and ``lab_settings.host``.
    """

    name: str
    value: str
    """What the help calls the value. ``""`` makes a flag, ``FILE`` and ``DIR`` make a path, and
    ``...`` at the end makes a list, for an option that can be repeated."""
    help: str
    default: Any = None
    read: Callable[[Any], Any] | None = None
    """Converts a value that was given. It refuses one with `ValueError`, saying what to give."""
    of_package: bool = False
    """Whether this path is part of the product. It must then exist, it is in `Package.inputs`,
    it goes along to workers on other hosts, and a sample's ``build.toml`` can supply it."""

    def convert(self, given: Any) -> Any:
        try:
            return self.read(given) if self.read else given
        except ValueError as error:
            raise InputError(f"{flag(self.name)} is {given}. {error}") from None

    @property
    def is_list(self) -> bool:
        return self.value.endswith("...")

    @property
    def is_path(self) -> bool:
        return self.value in ("FILE", "DIR")

    @property
    def when_absent(self) -> Any:
        if self.default is not None:
            return self.default
        return [] if self.is_list else None if self.value else False

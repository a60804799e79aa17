"""A run's inputs, as the user gave them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..option import Option


@dataclass(frozen=True)
class Settings:
    """Each field is the option ``--lab-<field>``; `plugin.options` describes them."""

    lab: str | None = None
    package: str | None = None
    installer: Path | None = None
    previous: Path | None = None
    matrix: Path | None = None
    argument: list[str] = field(default_factory=list)
    prerequisite: list[str] = field(default_factory=list)
    switch: list[str] = field(default_factory=list)
    secret: list[str] = field(default_factory=list, repr=False)
    baseline: str | None = None
    session: str | None = None
    rows: str | None = None
    results: Path = Path("results")
    run: str | None = None
    strict: bool = False
    further: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The values of the options that plugins declare. Each is an attribute too."""
    package_options: Sequence[Option] = ()
    """Those of the options that name a part of the product."""

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["further"][name]
        except KeyError:
            raise AttributeError(f"No loaded plugin declares the option {name!r}.") from None

    @classmethod
    def read(cls, given: dict[str, Any], of_plugins: Sequence[Option] = ()) -> "Settings":
        if not re.fullmatch(r"\w[\w.+@ -]{0,99}", given.get("run", "default")):
            raise InputError(
                f"--lab-run is {given['run']!r}, which is no plain folder name. "
                "Use letters, digits, dots and hyphens; --lab-results chooses the parent folder."
            )
        further = {option.name: given.get(option.name, option.when_absent) for option in of_plugins}
        inputs = [option for option in of_plugins if option.of_package]
        own = {name: value for name, value in given.items() if name not in further}
        return cls(**own, further=further, package_options=inputs)

"""What a wizard's pages are known by."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Wording:
    """Patterns for titles and labels. ``{name}`` is the product."""

    install_title: str
    uninstall_title: str
    advance: tuple[str, ...]
    accept: str
    launch: str
    all_users: str = ""
    path: str = ""

    def title(self, name: str, verb: Literal["install", "uninstall"] = "install") -> str:
        pattern = self.install_title if verb == "install" else self.uninstall_title
        return pattern.replace("{name}", re.escape(name))


USUAL_ENGLISH = Wording(
    "Setup|Install",
    "Uninstall",
    ("Next( >)?", "I Agree", "Install", "Uninstall", "Finish", "Close", "Yes", "OK"),
    accept="^I accept",
    launch="^Run ",
)

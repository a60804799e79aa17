"""The remedy that is shown with a finding."""

from ..installers.technology import Technology
from .core import Check


def advised(check: Check, technology: Technology) -> Check:
    """Give a finding the catalogue's remedy, and after it the technology's own."""
    check = check.advised(technology.kind)
    own = technology.remedies.get(check.rule)
    if not own or check.status == "PASS" or check.about != "installer":
        return check
    remedy = f"{check.remedy or ''} In {technology.title}: {own}".strip()
    return check.model_copy(update={"remedy": remedy})

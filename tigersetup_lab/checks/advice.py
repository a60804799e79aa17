"""The remedy that is shown with a finding."""

from ..installers.technology import Technology
from .catalogue import catalogue
from .core import Check


def advised(check: Check, technology: Technology) -> Check:
    """Give a finding its template's remedy; or the catalogue's, and then the technology's own."""
    if check.status == "PASS" or check.about != "installer":
        return check
    template, known = technology.template, catalogue().get(check.rule)
    if template and (habit := template.advice(check.rule, check.subject or "")):
        return check.model_copy(update={"remedy": habit})
    parts = [check.advised(technology.kind).remedy]
    if own := technology.remedies.get(check.rule):
        parts.append(f"In {technology.title}: {own}")
    if template and not check.remedy and known and technology.kind in known.by_technology:
        parts.append(f"With {template.name}, such instructions go into {template.hook}.")
    return check.model_copy(update={"remedy": " ".join(filter(None, parts)) or None})

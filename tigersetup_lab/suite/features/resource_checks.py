"""A selected resource is as declared, and any other is as it was before the install."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...checks.core import Check, Verdict, fault, holds, judge, judge_each, unproved
from ...checks.tigersetup import Seen
from ...evidence.base import Observed, Probe
from ...evidence.folders import ReadFolders
from ...evidence.paths import fold
from ...installers.tigersetup.contents import Selection
from ...installers.tigersetup.locations import Site
from .resource_probes import Resolution
from .resources import ROOT, Facts, Resource

_NOT_FOUND = 2
# The file was found and is no program, which is all that a test package's random bytes can show.
_NOT_A_PROGRAM = (11, 193, 216)


class Survey:
    """One look at these resources: ``row.job("read", *survey)``."""

    def __init__(self, site: Site, resources: Iterable[Resource]) -> None:
        self.site, self.resources = site, list(resources)
        self._folders = ReadFolders()
        self._probes: dict[Probe, Any] = {r.probe: r.probe.model_copy() for r in self.resources}

    def __iter__(self) -> Iterator[Probe]:
        return iter((self._folders, *self._probes.values()))

    def root(self, seen: Seen) -> str:
        return seen[self._folders].expand(self.site.root)

    def found(self, seen: Seen, resource: Resource) -> Facts:
        return resource.read(seen[self._probes[resource.probe]], self.root(seen))

    def declared(self, seen: Seen, resource: Resource) -> Facts:
        return {
            field: fact.replace(ROOT, self.root(seen)) if isinstance(fact, str) else fact
            for field, fact in resource.facts.items()
        }

    def holds(self, seen: Seen, resource: Resource) -> bool:
        found = self.found(seen, resource)
        return bool(found) and not _differing(self.declared(seen, resource), found)


def follow_selection(
    seen: Seen, now: Survey, before: Survey, selection: Selection | None
) -> Iterator[Check]:
    """Judge every resource. Without a selection, the product has been removed."""
    for resource in now.resources:
        codes = resource.codes
        if resource.selected(selection):
            if codes.selected:
                yield as_declared(codes.selected, seen, now, resource)
        elif code := codes.removed if selection is None else codes.unselected:
            yield as_before(code, seen, now, before, resource)


@judge
def as_declared(seen: Seen, now: Survey, resource: Resource) -> Verdict:
    declared, found = now.declared(seen, resource), now.found(seen, resource)
    wrong = {field: found.get(field) for field in _differing(declared, found)}
    return holds(
        now.holds(seen, resource),
        f"{resource.subject} with {_shown(declared)}" if declared else resource.subject,
        _shown(wrong) if found else "it absent",
        subject=resource.subject,
    )


@judge
def as_before(seen: Seen, now: Survey, before: Survey, resource: Resource) -> Verdict:
    earlier, found = before.found(seen, resource), now.found(seen, resource)
    return holds(
        found == earlier,
        f"{resource.subject} as before the install: {_shown(earlier)}"
        if earlier
        else f"no {resource.subject}",
        f"it with {_shown(found)}" if found else "it absent",
        subject=resource.subject,
    )


@judge_each("The machine had none of the package's resources to begin with.")
def none_yet(seen: Seen, before: Survey) -> Iterator[Verdict]:
    """A resource that was there already would pass both as installed and as removed."""
    for resource in before.resources:
        if resource.codes.selected and before.holds(seen, resource):
            yield fault(f"a machine without {resource.subject}", "it", subject=resource.subject)


@judge
def replaceable(seen: Seen, before: Survey, resource: Resource) -> Verdict:
    found = before.found(seen, resource)
    return holds(
        found and not before.holds(seen, resource),
        f"the clean machine to hold {resource.subject}, with other data than the package's",
        _shown(found) or "it absent",
        subject=resource.subject,
    )


@judge
def resolves(
    found: Observed[Resolution], control: Observed[Resolution], program: str | None
) -> Verdict:
    """The bare name leads to the program, given by its path below the root; or to nothing.

    `control` is an entry of the lab's own, which shows whether this shell reads that hive at all.
    """
    if control.error == _NOT_FOUND:
        message = "This lab's shell ignores App Paths in that hive, so only the key was checked."
        return unproved(message, subject=found.name)
    reached = found.error in _NOT_A_PROGRAM or fold(found.started or "").endswith(
        f"\\{fold(program or '')}"
    )
    return holds(
        reached if program else found.error == _NOT_FOUND,
        f"the shell to {'find' if program else 'know no'} {found.name}",
        f"Win32 error {found.error}" if found.error else f"that it started {found.started}",
        subject=found.name,
    )


def _differing(declared: Facts, found: Facts) -> Sequence[str]:
    def plain(fact: object) -> object:
        return fact.lower() if isinstance(fact, str) else fact

    return [field for field, fact in declared.items() if plain(found.get(field)) != plain(fact)]


def _shown(facts: Facts) -> str:
    shown = ((field.replace("_", " "), fact) for field, fact in facts.items() if fact is not None)
    return ", ".join(f'{f} "{v}"' if isinstance(v, str) else f"{f} {v}" for f, v in shown)

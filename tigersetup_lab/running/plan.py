"""What a row declares about itself, and the choice and order of a run's rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from ..baselines import BASELINES, full_name
from ..capabilities import Capability, Need, PackageTrait
from ..errors import InputError
from ..installers.package import Package
from ..labs.contract import Lab
from ..results.record import Error, InstallerRecord, LabRecord, PackageRecord, RowRecord, Skip
from .choose_lab import LabKind

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


@dataclass(frozen=True)
class Declaration:
    id: str
    family: str
    baseline: str
    needs: Sequence[Need] = ()
    purpose: str = ""
    has_baseline: bool = True

    def on(self, kind: LabKind) -> "Declaration":
        """Return the row with its baseline as that lab names it."""
        baseline = self.baseline if self.baseline in kind.baselines else full_name(self.baseline)
        known = kind.has_other_baselines or baseline in kind.baselines
        return replace(self, baseline=baseline, has_baseline=known)

    @property
    def traits(self) -> list[PackageTrait]:
        return [need for need in self.needs if isinstance(need, PackageTrait)]

    @property
    def capabilities(self) -> list[Capability]:
        return [need for need in self.needs if isinstance(need, Capability)]

    def obstacle(self, lab: Lab, package: Package) -> Skip | None:
        """Return why the row cannot run, if that can be known without a machine."""
        if lacked := [trait for trait in self.traits if not trait.held_by(package)]:
            return Skip(reason=f"the package lacks {lacked[0]}", lacking="package")
        if not self.has_baseline:
            return Skip(reason=f"the lab lacks the baseline {self.baseline}", lacking="lab")
        if absent := [need for need in self.capabilities if need not in lab.capabilities]:
            return Skip(reason=f"the lab lacks {' and '.join(absent)}", lacking="lab")
        if (platform := package.installer.requires) in lab.lacks_platforms:
            reason = f"the lab lacks {platform}, which the installer needs"
            if platform == "the .NET Framework":
                reason += "; a lab of real Windows has it, such as --lab windows"
            return Skip(reason=reason, lacking="lab")
        return None

    def record(self, lab: Lab, package: Package) -> RowRecord:
        """Return the record of this row before it has started."""
        new, previous = (
            installer
            and InstallerRecord(
                file=installer.path.name.encode(errors="backslashreplace").decode(),
                technology=installer.technology.title,
                version=next(iter(installer.release_versions), None),
                sha256=installer.sha256,
            )
            for installer in (package.installer, package.previous)
        )
        return RowRecord(
            row=self.id,
            family=self.family,
            baseline=self.baseline,
            purpose=self.purpose,
            lab=LabRecord(name=lab.name, description=lab.description),
            package=PackageRecord(
                name=package.name,
                installer=new,
                previous=previous,
                accept=package.matrix.accept,
                configuration=[package.matrix.source] if package.matrix.source else [],
            ),
            untested=list(package.caveats),
            error=Error(message="The row did not run."),
        )


def refuse_bad_ids(rows: Sequence[Declaration]) -> None:
    """A row's id names its result file, on Windows too."""
    for row in rows:
        if not _ID.fullmatch(row.id) or row.id.lower() == "summary":
            raise InputError(
                f"{row.id!r} cannot be a row's id. Name the row with letters, digits, dots and "
                'hyphens, and not "summary": @pytest.mark.lab_row(id="my-row").'
            )
    counts = Counter(row.id.lower() for row in rows)
    if repeated := next((row.id for row in rows if counts[row.id.lower()] > 1), None):
        raise InputError(
            f"Two rows have the id {repeated}, and would share a result file. "
            'Rename one: @pytest.mark.lab_row(id="...").'
        )


def refuse_missing_inputs(named: Iterable[Declaration], package: Package) -> None:
    """A row that was asked for by name must not turn out skipped after an hour of other rows."""
    for row in named:
        if missing := [t for t in row.traits if t.is_input and not t.held_by(package)]:
            raise InputError(
                f"--lab-rows names {row.id}, which needs {min(missing)}. "
                "Give that option, or leave the row out."
            )


def refuse_other_baselines(rows: Iterable[Declaration], kind: LabKind) -> None:
    """A baseline that no lab is known to have is a slip of the pen, and not a reason to skip."""
    for row in rows:
        if not row.has_baseline and row.baseline not in BASELINES:
            raise InputError(
                f"The row {row.id} asks for the baseline {row.baseline}, which the lab "
                f"{kind.name} lacks. Use one of {', '.join(kind.baselines)}."
            )


def chosen_ids(option: str, rows: Sequence[Declaration]) -> set[str]:
    """Read ``--lab-rows``."""
    known = {row.id.lower(): row.id for row in rows}
    chosen = {name.strip() for name in option.split(",")} - {""}
    for name in sorted(chosen - set(known.values())):
        nearest = [known[match] for match in get_close_matches(name.lower(), known, n=1)]
        hint = f"Did you mean {nearest[0]}? " if nearest else ""
        raise InputError(
            f"--lab-rows names {name}, and there is no such row. "
            f"{hint}The rows collected are: {', '.join(known.values()) or 'none'}."
        )
    return chosen

"""What can be read from the installer and the installed files, with nothing started."""

from collections.abc import Sequence

from ..capabilities import Capability
from ..checks import imports, msi_tables, rights
from ..evidence.binaries import ReadBinaries
from ..evidence.installation import Installation
from ..evidence.paths import leaf
from ..installers.package import Package
from .attempts import Attempt
from .steps import Lifecycle


class Files:
    """The checks of the row ``files``, on an install that is still on the machine."""

    def __init__(self, lifecycle: Lifecycle, attempt: Attempt) -> None:
        self._lifecycle, self._row, self._package = lifecycle, lifecycle.row, lifecycle.package
        self._lacked = [what for what in attempt.command.lacked if what == Capability.INTERNET]
        self._installed: Installation = lifecycle.judge(attempt)
        self._probe = ReadBinaries.among(self._installed.written)
        self._binaries = self._row.job("read", self._probe)[self._probe]

    def imports_resolve(self) -> None:
        package = self._package
        supplies = supplies_of(package, self._lacked)
        self._row.add(
            imports.installer_loads("import.missing", package.installer.imports),
            imports.programs_load("import.missing", self._binaries, self._installed, supplies),
            imports.the_rest_loads("import.optional", self._binaries, self._installed, supplies),
        )

    def say_who_made_them(self) -> None:
        # The libraries for signatures are slow to import.
        from ..checks import identity
        from ..installers.signatures import signature_of

        installer, binaries, installed = self._package.installer, self._binaries, self._installed
        own = signature_of(installer)
        self._row.add(
            identity.signatures_whole("signature.broken", own, binaries, installed),
            identity.all_signed("signature.missing", own, binaries, installed),
            identity.versions_stated("version.resource", installer, binaries, installed),
        )
        if installed.registration:
            self._row.add(identity.names_publisher("registration.publisher", installed))
        if own:
            self._row.untested(f"that Windows trusts the signer, {own.signer}")
        if unread := sum(b.is_signed and b.signature is None for b in binaries.found.values()):
            most = self._probe.most_signatures
            self._row.untested(f"{unread} signatures beyond the first {most}")

    def tables_upgrade_soundly(self) -> None:
        package = self._package
        if not (new := package.installer.upgrade_plan):
            return
        self._row.add(msi_tables.can_be_upgraded("msi.upgrade_code", new))
        if old := package.previous and package.previous.upgrade_plan:
            arguments = package.matrix.installer.arguments
            self._row.add(
                msi_tables.own_package_code("msi.package_code", old, new),
                msi_tables.files_replaced("msi.file_version", old, new, arguments),
                msi_tables.components_kept("msi.component", old, new),
            )

    def rights_are_asked_for(self) -> None:
        """This may start over, so it comes last."""
        row, installer, installed = self._row, self._package.installer, self._installed
        technology, level = installer.technology, installer.execution_level
        if technology.is_windows_installer and len(technology.scopes) > 1:
            return  # Windows Installer gives it the rights of the scope that is chosen.
        if level == "requireAdministrator":
            row.add(rights.needs_its_rights("rights.needless", installed))
        elif not (level and rights.protected_writes(installed)):
            return
        elif level == "highestAvailable":
            row.untested("the install by a standard user, whom Windows does not ask to elevate it")
        elif installer.may_elevate_itself or technology.wizard_asks_scope:
            row.untested("that the installer elevates itself when a standard user starts it")
        elif technology.is_windows_installer or installer.may_elevate_itself is None:
            row.add(rights.asks_for_rights("rights.missing", installer, installed))
        else:
            # It may install elsewhere when it finds that it is no administrator.
            second = self._lifecycle.attempt("standard-user", run_as="interactiveUser")
            row.add(rights.asks_for_rights("rights.missing", installer, second.installation))


def supplies_of(package: Package, lacked: Sequence[str]) -> imports.Supplies:
    """Return where a library that the install did not write may come from."""
    needed = [run.uploads[0].source.name for run in package.prerequisites]
    runtimes = [f"{name} {each.file}" for name, each in package.matrix.dependencies.items()]
    plan = package.installer.upgrade_plan
    packed = {leaf(path) for path in plan.files} if plan else set()
    return imports.Supplies([*needed, *runtimes], packed, lacked)

"""The steps of a migration from an Inno Setup predecessor, as parts of one job."""

from ...checks import tigersetup as engine
from ...checks.commands import exited
from ...checks.core import Check
from ...evidence.files import Inventory
from ...evidence.registry import UNINSTALL, ReadKey, Scope
from ...installers.inno import INNO
from ...installers.installer import Installer
from ...installers.package import staged
from ...installers.tigersetup.package import TigerSetup
from ...running.row import Step
from ..common import migration_checks

# A job's time limit is the sum of its commands', and this one has up to 123 of them.
_SECONDS = 300


class Migration:
    """Install the predecessor, then the product over it."""

    def __init__(self, package: TigerSetup, scope: Scope, key_name: str, suffix: str = "") -> None:
        stated = package.matrix.legacy and package.matrix.legacy.install_arguments
        switches = [*(stated or INNO.silent), *INNO.scopes[scope]]
        installer, key = (
            Installer(package.inputs["legacy"], INNO),
            rf"{package.site(scope).software}\{UNINSTALL}\{key_name}",
        )
        self.legacy = staged(
            installer, "legacy", switches, name=f"legacy{suffix}", timeout_seconds=_SECONDS
        )
        self.install = package.install(scope, name=f"migrate{suffix}", timeout_seconds=_SECONDS)
        self.before, self.after = ([ReadKey(key=key), ReadKey(key=key, view=32)] for _ in range(2))
        self.old = (self.legacy, *self.before)
        self.new = (self.install, *self.after)

    def checks(self, seen: Step) -> list[Check]:
        return [
            exited("legacy.install", seen[self.legacy]),
            migration_checks.registered(
                "legacy.registered", [seen[key] for key in self.before], True
            ),
            *engine.ended(self.install.name, seen[self.install], 0, "ok"),
            migration_checks.registered(
                "legacy.registration_gone", [seen[k] for k in self.after], False
            ),
            migration_checks.whole_tree_awaited("legacy.tree", seen[self.install]),
            migration_checks.old_root_gone("legacy.root_gone", seen[self.install]),
        ]


class Cycle:
    """A migration, if there is one to make, and then an uninstall that must leave no root."""

    def __init__(self, package: TigerSetup, scope: Scope, key_name: str, number: int) -> None:
        site, self.tag = package.site(scope), f"{scope}-{number}"
        self._migration = Migration(package, scope, key_name, f"-{self.tag}") if number else None
        self._uninstall = package.uninstall(
            scope, name=f"uninstall-{self.tag}", timeout_seconds=_SECONDS
        )
        self._root, self._key = Inventory(path=site.root), ReadKey(key=site.registration)
        migrating = (*self._migration.old, *self._migration.new) if self._migration else ()
        self.probes = (*migrating, self._uninstall, self._root, self._key)

    def checks(self, seen: Step) -> list[Check]:
        return [
            *(self._migration.checks(seen) if self._migration else ()),
            *engine.ended(self._uninstall.name, seen[self._uninstall], 0, "ok"),
            engine.no_folder("root.removed", seen[self._root]),
            engine.no_key("registration.absent", seen[self._key]),
        ]

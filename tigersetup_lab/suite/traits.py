"""What only the suite's rows need of a package."""

from ..capabilities import PackageTrait
from ..installers.package import Package
from ..installers.tigersetup.contents import Contents
from ..installers.tigersetup.package import TigerSetup


class SuiteTrait(PackageTrait):
    LEGACY = "a legacy installer (--lab-legacy)"
    WINGET = "WinGet manifests (--lab-manifests)"
    OPTIONAL_RESOURCES = "TigerSetup's optional resources and actions"
    EXPLICIT_REGISTRY = "a registry value outside Software"
    LAUNCH = "a program that reports how it was launched after install"
    SELF_INSTALLER = "TigerSetup's own files"

    def held_by(self, package: Package) -> bool:
        if self.is_input:
            return _INPUTS[self] in package.inputs
        return isinstance(package, TigerSetup) and bool(_in_contents(package.contents)[self])

    @property
    def is_input(self) -> bool:
        return self in _INPUTS


_INPUTS = {SuiteTrait.LEGACY: "legacy", SuiteTrait.WINGET: "manifests"}


def _in_contents(contents: Contents) -> dict[SuiteTrait, object]:
    optional = (
        contents.file_associations,
        contents.url_protocols,
        contents.firewall_rules,
        contents.environment_variables,
        contents.dependencies,
        contents.actions,
    )
    return {
        SuiteTrait.OPTIONAL_RESOURCES: all(optional),
        SuiteTrait.EXPLICIT_REGISTRY: any(v.root != "software" for v in contents.registry_values),
        SuiteTrait.LAUNCH: contents.launch and "--report" in contents.launch.arguments,
        SuiteTrait.SELF_INSTALLER: any(file.path == "tiger-setup.exe" for file in contents.files),
    }

"""The WinGet scenario: finishing a package's manifests, and the specification that tests them."""

import re
import shutil
from pathlib import Path

from ...checks.core import holds
from ...installers.package import Package
from ...installers.tigersetup.package import TigerSetup
from ...labs.scenarios import specifications as spec
from ...running.row import Row
from .manifests import manifest_value
from .scenarios import Footprint


def finished_manifests(row: Row, package: Package) -> Path:
    """Return manifests with the release's address and hash. Those given are left as they are."""
    template = package.matrix.winget and package.matrix.winget.release_url_template
    if not (template and isinstance(package, TigerSetup)):
        return package.inputs["manifests"]
    installer = package.installer.path
    url = template.replace("{version}", package.new.version).replace("{file}", installer.name)
    copy = row.folder.path / "specs" / f"{row.record.row}-manifests"
    shutil.copytree(package.inputs["manifests"], copy, dirs_exist_ok=True)
    done = package.new.builder.run(
        "winget", "finalize", copy, "--url", url, "--installer", installer
    )
    finalized = holds(
        done.returncode == 0,
        f"the builder to finish the manifests for {url}",
        f"exit code {done.returncode}: {done.stderr.strip()}",
        remedy="Prepare the manifests from this installer: tiger-setup winget prepare.",
    )
    if not row.add(finalized.coded("winget.manifest.finalized")):
        row.end()
    return copy


def winget_scenario(
    name: str, package: Package, installed: Footprint, manifests: Path
) -> spec.WinGetSpecification:
    matrix, layout = package.matrix, installed.layout
    commands = matrix.winget.commands if matrix.winget else []
    return spec.WinGetSpecification(
        name=f"ts-{name.lower()}"[:32],
        package=spec.WinGetPackage(
            identifier=matrix.winget.identifier
            if matrix.winget
            else manifest_value(manifests, "PackageIdentifier"),
            version=next(iter(package.versions), None)
            or manifest_value(manifests, "PackageVersion"),
            product_code=installed.registration_key,
        ),
        manifest_directory=str(manifests.absolute()),
        installer=spec.WinGetInstaller(
            path=str(package.installer.path),
            type=manifest_value(manifests, "InstallerType"),
            scope=installed.scope,
            expected_url=manifest_value(manifests, "InstallerUrl"),
        ),
        expected=spec.ExpectedWinGet(
            install_root=layout.root,
            files=installed.files,
            minimum_file_count=installed.minimum_file_count,
            version_file=matrix.expected.version_file,
            machine_path_entries=[layout.resolved(entry) for entry in layout.path_entries]
            if installed.scope == "machine"
            else [],
            commands=commands,
            dependencies=[
                spec.WinGetDependency(
                    package_identifier=identifier,
                    present_when_path_exists=runtime.present_when_path_exists,
                    installer=spec.VendorInstaller(url=runtime.url, arguments=runtime.arguments),
                )
                for identifier, runtime in matrix.dependencies.items()
            ],
            smoke=[
                spec.CommandSmoke(command=command, **smoke.model_dump(exclude={"path"}))
                for smoke in matrix.expected.smoke
                for command in commands
                if re.fullmatch(rf"(.*[\\/])?{re.escape(command)}(\.\w+)?", smoke.path, re.I)
            ],
        ),
    )

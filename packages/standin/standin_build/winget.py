"""WinGet manifests: prepared before the release's address is known, finalized after."""

import re
from pathlib import Path

from .installer import inspect
from .manifest import BuildError, sha256


def prepare(installer: Path, folder: Path) -> None:
    document = inspect(installer)
    package = document["package"]
    installers = ["InstallerType: exe", "Installers:"]
    for scope in package["scopes"]:
        installers += [
            "- Architecture: x64",
            f"  Scope: {scope}",
            "  InstallerUrl: https://unresolved.invalid/",
            f"  InstallerSha256: {sha256(installer.read_bytes()).upper()}",
            f"  ProductCode: {document['registration']['key_name']}",
            "  InstallerSwitches:",
            f"    Silent: install --quiet --scope {scope}",
            f"    SilentWithProgress: install --quiet --scope {scope}",
        ]
    locale = [
        "PackageLocale: en-US",
        f"Publisher: {package['publisher']}",
        f"PackageName: {package['name']}",
        "License: MIT",
        "ShortDescription: A sample product of the TigerSetup stand-in",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, kind, body in (
        ("", "version", ["DefaultLocale: en-US"]),
        (".installer", "installer", installers),
        (".locale.en-US", "defaultLocale", locale),
    ):
        head = [f"PackageIdentifier: {package['id']}", f"PackageVersion: {package['version']}"]
        lines = [*head, *body, f"ManifestType: {kind}", "ManifestVersion: 1.9.0", ""]
        (folder / f"{package['id']}{suffix}.yaml").write_text("\n".join(lines), "utf-8")


def finalize(folder: Path, url: str, installer: Path) -> None:
    package = inspect(installer)["package"]
    path = folder / f"{package['id']}.installer.yaml"
    text = path.read_text("utf-8")
    if f"PackageVersion: {package['version']}\n" not in text:
        raise BuildError(f"{path} is not for version {package['version']} of {installer}")
    values = {"InstallerUrl": url, "InstallerSha256": sha256(installer.read_bytes()).upper()}
    text = re.sub(f"({'|'.join(values)}): .*", lambda key: f"{key[1]}: {values[key[1]]}", text)
    path.write_text(text, "utf-8")

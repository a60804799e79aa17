"""Build stand-in installers with planted defects."""

import subprocess
import sys

from support import ROOT

BUILDER = ROOT / "packages/standin/builder.py"


def build(folder, product, version, *defects, manifest=None):
    """Return the installer of ``packages/standin-<product>``, built into `folder`."""
    output = folder / f"Sample-{version}-Setup.exe"
    manifest = manifest or ROOT / f"packages/standin-{product}/manifest.toml"
    planted = [word for defect in defects for word in ("--defect", defect)]
    command = [BUILDER, "build", manifest, "--version", version, "--output", output, *planted]
    subprocess.run([sys.executable, *command], check=True)
    return output


def planted(folder, product, *defects):
    """Return the options that name both versions of a product with these defects."""
    old, new = (build(folder, product, version, *defects) for version in ("1.0.0", "1.1.0"))
    legacy = [f"--lab-legacy={file}" for file in folder.glob("*-win-x64-setup.exe")]
    return [
        f"--lab-package=standin-{product}",
        f"--lab-installer={new}",
        f"--lab-previous={old}",
        f"--lab-builder={BUILDER}",
        *legacy,
    ]

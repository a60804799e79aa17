"""PowerShell 7: the one on PATH, or else conda-forge's."""

import asyncio
import os
import shutil
from pathlib import Path

from tigersetup_lab.locations import cached


def pwsh():
    if found := shutil.which("pwsh"):
        return Path(found)
    return cached("powershell-7", _install) / "launcher" / "pwsh"


def path_with_pwsh():
    return f"{pwsh().parent}{os.pathsep}{os.environ['PATH']}"


def _install(folder):
    from rattler import install, solve

    async def fetch():
        records = await solve(["conda-forge"], ["powershell 7.*"])
        await install(records, folder / "conda", show_progress=False)

    asyncio.run(fetch())
    program = min((folder / "conda").rglob("pwsh.dll")).with_suffix("").relative_to(folder)
    launcher = folder / "launcher" / "pwsh"
    launcher.parent.mkdir()
    launcher.write_text(
        "#!/bin/sh\n"
        "export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off\n"
        "export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1\n"
        f'exec "${{0%/*}}/../{program}" "$@"\n'
    )
    launcher.chmod(0o755)

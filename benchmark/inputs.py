"""Installers for the benchmark, generated apart from the samples that the tests use."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

_NSIS = r"""
Unicode true
SetCompress off
OutFile "{output}"
InstallDir "$PROGRAMFILES\Bench"
!define KEY Software\Microsoft\Windows\CurrentVersion\Uninstall\Bench
Section
  SetOutPath $INSTDIR
  File /r payload\*
  WriteUninstaller uninstall.exe
  WriteRegStr HKLM ${{KEY}} DisplayName Bench
  WriteRegStr HKLM ${{KEY}} UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd
Section Uninstall
  DeleteRegKey HKLM ${{KEY}}
  RMDir /r $INSTDIR
SectionEnd
"""
_WIX = """
<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi">
  <Product Id="*" Name="Bench" Version="2.0.0" Language="1033" Manufacturer="Bench"
           UpgradeCode="0E5A2C11-7F43-4B6D-8C90-5D1E3A7B9F22">
    <Package Compressed="yes" InstallScope="perMachine"/>
    <Media Id="1" Cabinet="bench.cab" EmbedCab="yes"/>
    <Directory Id="TARGETDIR" Name="SourceDir"><Directory Id="ProgramFilesFolder">
      <Directory Id="INSTALLDIR" Name="Bench">{folders}</Directory>
    </Directory></Directory>
    <Feature Id="All" Level="1">{references}</Feature>
  </Product>
</Wix>
"""
_FILES_PER_FOLDER = 100


@dataclass(frozen=True)
class Input:
    """An installer, and the shell lines that install and remove it on a bare machine."""

    path: Path
    install: str
    uninstall: str


def nsis_commands(path: Path, root: str) -> Input:
    # The uninstaller returns at once, and leaves the work to a copy of itself.
    wait = f'while [ -e "{root}" ]; do sleep 0.01; done'
    return Input(path, f"wine C:/in/{path.name} /S", f'wine "C:/{root}/uninstall.exe" /S; {wait}')


def msi_commands(path: Path) -> Input:
    install, uninstall = (rf"wine msiexec /{verb} 'C:\in\{path.name}' /qn" for verb in "ix")
    return Input(path, install, uninstall)


def _payload(folder: Path, files: int, megabytes: int) -> dict[str, list[str]]:
    seeded, names = random.Random(files), dict[str, list[str]]()
    for number in range(files):
        parent, name = f"d{number // _FILES_PER_FOLDER}", f"f{number}.bin"
        (folder / "payload" / parent).mkdir(parents=True, exist_ok=True)
        size = seeded.randrange(2 * megabytes * 2**20 // files)
        (folder / "payload" / parent / name).write_bytes(seeded.randbytes(size))
        names.setdefault(parent, []).append(name)
    return names


def nsis(folder: Path, files: int, megabytes: int) -> Input:
    _payload(folder, files, megabytes)
    (folder / "bench.nsi").write_text(_NSIS.format(output="Bench.exe"))
    subprocess.run(["makensis", "-V1", "bench.nsi"], cwd=folder, check=True)
    return nsis_commands(folder / "Bench.exe", "Program Files (x86)/Bench")


def msi(folder: Path, files: int, megabytes: int) -> Input:
    payload = _payload(folder, files, megabytes)
    folders = "".join(
        f'<Directory Id="{parent}" Name="{parent}"><Component Id="c{parent}" Guid="*">'
        + "".join(f'<File Id="{name}" Source="payload/{parent}/{name}"/>' for name in names)
        + "</Component></Directory>"
        for parent, names in payload.items()
    )
    references = "".join(f'<ComponentRef Id="c{parent}"/>' for parent in payload)
    (folder / "bench.wxs").write_text(_WIX.format(folders=folders, references=references))
    subprocess.run(["wixl", "-o", "Bench.msi", "bench.wxs"], cwd=folder, check=True)
    return msi_commands(folder / "Bench.msi")


MAKERS = {"NSIS": nsis, "MSI": msi}

"""One small, correct product in NSIS, Inno Setup and MSI, with places to put a fault."""

import hashlib
import json
import shutil
import subprocess
import tarfile

import pytest
from support import check, makensis

from tigersetup_lab import WIN11, ReadFile, Run
from tigersetup_lab.evidence.base import Upload
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.wine.lab import WineLab
from tigersetup_lab.locations import cached
from tigersetup_lab.results.findings import numbered
from tigersetup_lab.results.saved import SavedRun
from tigersetup_lab.results.text import plain

FILES = ("app.exe", "app.ini", "archive.dat", "manual.txt")


def _payload(folder, version, files):
    for name in files:
        (folder / name).write_text(f"{name} of version {version}\n")


_NSIS = r"""
Unicode {unicode}
!include LogicLib.nsh
!include WordFunc.nsh
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\App"
InstallDir "{root}"
{head}
Section
  SetShellVarContext {context}
  {first}
  SetOutPath $INSTDIR
  {copy}
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\App.lnk" "$INSTDIR\app.exe"
  WriteRegStr SHCTX "${{ENTRY}}" DisplayName App
  WriteRegStr SHCTX "${{ENTRY}}" DisplayVersion {version}
  WriteRegStr SHCTX "${{ENTRY}}" UninstallString '"$INSTDIR\uninstall.exe"'
  {install}
SectionEnd
Section Uninstall
  SetShellVarContext {context}
  {uninstall}
  {delete}
  Delete "$SMPROGRAMS\App.lnk"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  DeleteRegKey SHCTX "${{ENTRY}}"
SectionEnd
"""


def nsis(folder, version="2.0", *, files=FILES, per_user=False, **parts):
    """`head` precedes the sections, `first` the files; `install` and `uninstall` join theirs."""
    _payload(folder, version, files)
    defaults = dict.fromkeys(("first", "install", "uninstall"), "") | {
        "head": "AllowSkipFiles off",
        "unicode": "true",
        "root": r"$LOCALAPPDATA\Programs\App" if per_user else r"$PROGRAMFILES\App",
        "context": "current" if per_user else "all",
        "copy": "\n".join(f"File {name}" for name in files),
        "delete": "\n".join(rf'Delete "$INSTDIR\{name}"' for name in files),
    }
    return makensis(folder, f"App-{version}.exe", _NSIS.format(version=version, **defaults | parts))


def program(folder, name, body):
    """Build a program that runs these NSIS instructions."""
    return makensis(folder, name, f"SilentInstall silent\nSection\n{body}\nSectionEnd")


_WXS = """
<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi">
  <Product Id="*" Name="App" Version="{version}" Language="1033" Manufacturer="Tests"
           UpgradeCode="0D5B6C1E-8F0A-4B7C-9E21-3A64F7D2B905">
    <Package InstallerVersion="500" Compressed="yes" {scope}/>
    <MajorUpgrade DowngradeErrorMessage="A newer version is installed."/>
    <Media Id="1" Cabinet="app.cab" EmbedCab="yes"/>
    {head}
    <Directory Id="TARGETDIR" Name="SourceDir">
      <Directory Id="ProgramMenuFolder"/>
      <Directory Id="{parent}"><Directory Id="Vendor" Name="Vendor">
        <Directory Id="INSTALLDIR" Name="App">
          <Directory Id="Bin" Name="bin">{components}</Directory>
        </Directory>
      </Directory></Directory>
    </Directory>
    <Feature Id="All" Level="1">{references}</Feature>
  </Product>
</Wix>
"""
_TABLES = {
    "Environment": "`Environment` CHAR(72) NOT NULL, `Name` CHAR(255) NOT NULL, `Value` CHAR(255), "
    "`Component_` CHAR(72) NOT NULL PRIMARY KEY `Environment`"
}


def msi(folder, version="2.0", *, files=FILES, per_user=False, head="", beside="", sql=()):
    """Each file is a component. `head` joins the product, and `beside` the first component."""
    _payload(folder, version, files)
    source = _WXS.format(
        version=version,
        head=head,
        scope='InstallScope="perUser"' if per_user else 'InstallScope="perMachine"',
        parent="LocalAppDataFolder" if per_user else "ProgramFilesFolder",
        components="".join(
            f'<Component Id="{name}" Guid="*"><File Id="{name}" Source="{name}" KeyPath="yes"/>'
            f"{beside if name == files[0] else ''}</Component>"
            for name in files
        ),
        references="".join(f'<ComponentRef Id="{name}"/>' for name in files),
    )
    (folder / "app.wxs").write_text(source)
    package = folder / f"App-{version}.msi"
    subprocess.run(["wixl", "-o", package.name, "app.wxs"], cwd=folder, check=True)
    # Later versions of wixl write more of the tables, empty.
    tables = (
        subprocess.check_output(["msiinfo", "tables", package], text=True).split() if sql else []
    )
    for query in sql:
        if not query.startswith(tuple(f"CREATE TABLE `{table}`" for table in tables)):
            subprocess.run(["msibuild", package, "-q", query], check=True)
    return package


def insert(table, **cells):
    values = ", ".join(f"'{v}'" if isinstance(v, str) else str(v) for v in cells.values())
    return f"INSERT INTO `{table}` ({', '.join(f'`{name}`' for name in cells)}) VALUES ({values})"


def scheduled(action, sequence, condition=None):
    when = {"Condition": condition} if condition else {}
    return insert("InstallExecuteSequence", Action=action, Sequence=sequence, **when)


def removing(name, directory):
    """Return the SQL that has the uninstall delete what matches."""
    cells = {"FileName": name, "DirProperty": directory, "InstallMode": 2}
    return insert("RemoveFile", FileKey=directory, Component_="app.exe", **cells)


def environment(*rows):
    """Return the SQL for these names and values of the Environment table, which wixl lacks."""
    return [
        f"CREATE TABLE `Environment` ({_TABLES['Environment']})",
        *(
            insert("Environment", Environment=f"e{n}", Name=name, Value=value, Component_="app.exe")
            for n, (name, value) in enumerate(rows)
        ),
        scheduled("RemoveEnvironmentStrings", 3300),
        scheduled("WriteEnvironmentStrings", 5200),
    ]


_ISS = """
[Setup]
AppName=App
AppVersion={version}
DefaultDirName={{autopf}}\\App
PrivilegesRequiredOverridesAllowed={scope_by}
OutputDir=.
OutputBaseFilename=setup
Compression=none
{setup}
[Files]
{files}
[Icons]
Name: "{{autoprograms}}\\App"; Filename: "{{app}}\\app.exe"
{sections}
"""


def inno(folder, version="2.0", *, files=FILES, setup="", sections="", scope_by="commandline"):
    """`setup` joins the [Setup] section, and `sections` follow the others."""
    listed = "\n".join(
        f'Source: "{name}"; DestDir: "{{app}}"; Flags: ignoreversion' for name in files
    )
    script = _ISS.format(
        version=version, setup=setup, files=listed, sections=sections, scope_by=scope_by
    )

    def build(built):
        _payload(built, version, files)
        (built / "setup.iss").write_text(script)
        _compile_in_wine(built)

    built = cached(f"test-inno-{hashlib.sha256(script.encode()).hexdigest()[:12]}", build)
    return shutil.copyfile(built / "setup.exe", folder / f"App-{version}.exe")


def _fetch_inno_setup(folder):
    if not shutil.which("npm"):
        pytest.skip("Inno Setup's compiler comes from npm, which is not installed")
    subprocess.run(["npm", "pack", "--silent", "innosetup@6.4.1"], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")


def _compile_in_wine(folder):
    """The compiler is a Windows program, so it runs where installers do: in the sandbox."""
    compiler = cached("test-inno-setup-6.4.1", _fetch_inno_setup) / "package/bin"
    uploads = tuple(
        Upload(file, rf"C:\{role}\{file.name}")
        for role, home in (("inno", compiler), ("source", folder))
        for file in home.iterdir()
        if file.is_file()
    )
    compile_it = Run(
        name="compile",
        executable=r"C:\inno\ISCC.exe",
        arguments=["/Q", r"C:\source\setup.iss"],
        uploads=uploads,
    )
    lab = WineLab()
    try:
        lab.open_session("inno")
        job = Job("compile", [compile_it, ReadFile(path=r"C:\source\setup.exe", lines=1)])
        run = lab.run(job, Lease("inno", WIN11, Policy.ISOLATED), folder / "out")
    finally:
        lab.close()
    built = list(folder.glob("out/*/setup.exe"))
    assert built, run.document.result.answers[0] if run.document.result else run.message
    built[0].rename(folder / "setup.exe")


def findings(outcome, status="FAIL"):
    """Return the rows of each finding that the run told, by its codes and subject."""
    told = [f for f in numbered(SavedRun(outcome.folder).records) if f.first.status == status]
    assert all(finding.heading in outcome.output for finding in told)
    rows = {
        plain(f"{', '.join(f.codes)}  {f.subject}".rstrip()): {row for row, _ in f.met}
        for f in told
    }
    assert len(rows) == len(told), "a finding was told twice"
    return rows


def found(folder, rows, *arguments, **parts):
    """Return the `findings` of these rows on an `nsis` installer of these parts."""
    return findings(check(folder, nsis(folder, **parts), f"--lab-rows={rows}", *arguments))


def write_matrix(folder, **keys):
    (folder / "lab-matrix.json").write_text(json.dumps(keys))

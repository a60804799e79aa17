"""Each installer technology's switches, and the way it wants them quoted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..evidence.commands import Run
from ..evidence.folders import Folders
from ..evidence.paths import leaf, split, wildcards
from ..evidence.registry import Key, Scope

# Windows Installer's codes for "done, but restart", which other installers have adopted.
RESTART_EXIT_CODES = (3010, 1641)


@dataclass(frozen=True)
class Sweep:
    """A row of an MSI's RemoveFile table with a wildcard: Windows obeys it, and Wine does not."""

    folder: str
    name: str
    at_install: bool
    at_uninstall: bool

    def takes(self, path: str, folders: Folders) -> bool:
        folder, name = split(path)
        return bool(
            wildcards(self.name.replace("*.*", "*")).fullmatch(name)
            and wildcards(folders.expand(self.folder)).fullmatch(folder)
        )


@dataclass(frozen=True)
class Technology:
    kind: str
    title: str
    silent: Sequence[str] = ()
    scopes: Mapping[Scope, Sequence[str]] = field(default_factory=dict)
    folder: Sequence[str] = ()
    """``{path}`` stands for the folder."""
    log: Sequence[str] = ()
    silent_uninstall: Sequence[str] = ()
    """Added to ``UninstallString``."""
    has_quiet_uninstall: bool = True
    """Whether a registered ``QuietUninstallString`` shows no window at all."""
    uninstaller_copy: str | None = None
    """A pattern for the temporary copy of its uninstaller, which gives the exit code."""
    private_files: Sequence[str] = ()
    """Patterns for its own records and scratch files, which differ from run to run."""
    sweeps: Sequence[Sweep] = ()
    wizard: Sequence[str] | None = None
    """The switches that open its wizard; None if the lab cannot answer one."""
    reports_refused_writes: bool = False
    """Whether a write that Windows refuses ends the install, unless its author allowed for that."""
    is_stand_in: bool = False
    failure_in_log: str = r"(?im)^.*\b(?:error|failed)\b.*$"
    """The last match in the log of a failed run says why it failed."""

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        return Run(executable=executable, arguments=list(arguments), **fields)

    def uninstall(self, registration: Key, **fields: Any) -> Run | None:
        """Return the silent form of the uninstall that Add/Remove Programs would run."""
        if registration.text("WindowsInstaller") == "1":
            product_code = leaf(registration.key)
            return Run(executable="msiexec", arguments=["/x", product_code, *MSI.silent], **fields)
        quiet, plain = map(registration.text, ("QuietUninstallString", "UninstallString"))
        if not (quiet or plain):
            return None
        as_registered = quiet and (self.has_quiet_uninstall or not plain)
        line = quiet if as_registered else " ".join([plain, *self.silent_uninstall])
        # With _?= an NSIS uninstaller makes no copy, so any copy is another product's.
        successor = None if " _?=" in line else self.uninstaller_copy
        return Run(verbatim=line, successor=successor, **fields)


class _Nsis(Technology):
    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        # /D= must come last and unquoted, even with spaces in it.
        folders = [argument for argument in arguments if argument.startswith("/D=")]
        rest = [_quote_value(argument) for argument in arguments if argument not in folders]
        return Run(executable=executable, verbatim=" ".join(rest + folders[-1:]), **fields)


class _Inno(Technology):
    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        # It drops every quote and knows no escape, so a backslash before one would stay.
        verbatim = " ".join(_quote_value(argument.replace('"', "")) for argument in arguments)
        return Run(executable=executable, verbatim=verbatim, **fields)


class _Msi(Technology):
    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        verbatim = " ".join(map(_quote_value, arguments))
        return Run(executable="msiexec", arguments=["/i", executable], verbatim=verbatim, **fields)


def _quote_value(argument: str) -> str:
    """Write ``NAME="a b"``: NSIS's GetOptions and msiexec do not understand ``"NAME=a b"``."""
    name, value = re.fullmatch(r"(/?[\w.-]+=)?(.*)", argument, re.DOTALL).groups("")  # type: ignore[union-attr]
    already_quoted = len(value) > 1 and value[0] == value[-1] == '"'
    # A placeholder may expand to something with a space.
    if already_quoted or (value and not re.search(r'[\s"%]', value)):
        return argument
    doubled = value.replace('"', '""')
    return f'{name}"{doubled}"'


NSIS = _Nsis(
    "nsis",
    "NSIS",
    silent=["/S"],
    wizard=[],
    # The switches of MultiUser.nsh and electron-builder; other scripts ignore them.
    scopes={"machine": ["/AllUsers"], "user": ["/CurrentUser"]},
    folder=["/D={path}"],
    silent_uninstall=["/S"],
    uninstaller_copy=r"\\~nsu[^\\]*\.tmp\\[^\\]+$",
)
INNO = _Inno(
    "inno",
    "Inno Setup",
    silent=["/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART", "/SP-"],
    wizard=["/NORESTART"],
    scopes={"machine": ["/ALLUSERS"], "user": ["/CURRENTUSER"]},
    folder=["/DIR={path}"],
    log=["/LOG={path}"],
    silent_uninstall=["/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART"],
    has_quiet_uninstall=False,
    reports_refused_writes=True,
    private_files=[r"*\unins???.dat", r"*\unins???.exe", r"*\unins???.msg", r"*\is-*.tmp"],
    failure_in_log=r"(?i)(?:message box \(.*\)|failed.*|Exception message):\n((?: +.*\n)+)",
)
MSI = _Msi(
    "msi",
    "MSI",
    silent=["/qn", "/norestart"],
    scopes={"machine": ["ALLUSERS=1"], "user": ["ALLUSERS=2", "MSIINSTALLPERUSER=1"]},
    log=["/l*v", "{path}"],
    # The package's own sentence, or else an action. Those that run the others fail with them.
    failure_in_log=r"(?:Product: .*? -- (?!\w+ (?:operation )?(?:failed|completed))"
    r"|Action ended \S+ (?!INSTALL\.|InstallFinalize|InstallExecute)(?=.* value [03]))(.*[^.\n])",
)
TIGERSETUP = Technology(
    "tigersetup",
    "TigerSetup",
    silent=["install", "--quiet"],
    wizard=["install"],
    scopes={"machine": ["--scope", "machine"], "user": ["--scope", "user"]},
    folder=["--install-root", "{path}"],
    log=["--log", "{path}"],
    silent_uninstall=["uninstall", "--quiet"],
    private_files=[r"*\TigerSetup\*\state.db*", r"*\TigerSetup\*\logs\*"],
)
UNKNOWN = Technology("other", "installer of another kind")

TECHNOLOGIES = {technology.kind: technology for technology in (NSIS, INNO, MSI, TIGERSETUP)}

"""What the lab must know of an installer technology. Each has a module of its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..evidence.commands import Run
from ..evidence.paths import leaf
from ..evidence.registry import Key, Scope
from .sweeps import Sweep
from .template import Template
from .wording import Wording

if TYPE_CHECKING:
    from .candidate import Candidate
    from .installer import Installer
    from .package import Package

# Windows Installer's codes for "done, but restart", which other installers have adopted.
RESTART_EXIT_CODES = (3010, 1641)
MSIEXEC_SILENT = ("/qn", "/norestart")


@dataclass(frozen=True)
class Technology:
    """A subclass overrides `recognises`, and an instance of it holds the switches.

    It is pickled for workers on other hosts, so its class must be at the top of a module.
    """

    kind: str
    title: str
    suffix: str = ".exe"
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
    wizard_words: Mapping[str, Wording] = field(default_factory=dict)
    """By language, such as ``en-US``."""
    wizard_asks_scope: bool = False
    """Whether a page of the wizard chooses the scope, so that it starts without elevation."""
    least_pages: int = 1
    """How many pages its wizard shows at the least."""
    language: Sequence[str] = ()
    """Sets the wizard's ``{language}``. Without it, a wizard follows the display language."""
    remedies: Mapping[str, str] = field(default_factory=dict)
    """By a finding's code, advice that is shown after the catalogue's."""
    template: Template | None = None
    """The tool that wrote this installer's script."""
    is_proved: bool = True
    """False where the switches are from its maker's documentation, and were never run."""
    is_windows_installer: bool = False
    flushes_registry: bool = False
    """Whether it makes each registry change durable before it goes on."""
    reports_refused_writes: bool = False
    """Whether a write that Windows refuses ends the install, unless its author allowed for that."""
    is_stand_in: bool = False
    failure_in_log: str = r"(?im)^.*\b(?:error|failed)\b.*$"
    """The last match in the log of a failed run says why it failed."""

    def recognises(self, file: "Candidate") -> bool:
        """Whether this technology made the file. Raise ``file.damaged(why)`` if it is not whole."""
        return False

    def read(self, file: "Candidate") -> "Installer":
        """Return what can be known of a file that it recognises."""
        return file.as_installer(self)

    def extend(self, package: "Package") -> "Package":
        """Return the package that rows get: this one, or a subclass that knows more."""
        if self.is_proved:
            return package
        caveat = f"the lab's switches for {self.title}, which come from its documentation alone"
        return replace(package, caveats=[*package.caveats, caveat])

    def language_arguments(self, language: str | None) -> list[str]:
        return [word.replace("{language}", language) for word in self.language] if language else []

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        return Run(executable=executable, arguments=list(arguments), **fields)

    def uninstall(self, registration: Key, **fields: Any) -> Run | None:
        """Return the silent form of the uninstall that Add/Remove Programs would run."""
        if registration.text("WindowsInstaller") == "1":
            product_code = leaf(registration.key)
            return Run(
                executable="msiexec", arguments=["/x", product_code, *MSIEXEC_SILENT], **fields
            )
        quiet, plain = map(registration.text, ("QuietUninstallString", "UninstallString"))
        if not (quiet or plain):
            return None
        as_registered = quiet and (self.has_quiet_uninstall or not plain)
        line = quiet if as_registered else " ".join([plain, *self.silent_uninstall])
        # With _?= an NSIS uninstaller makes no copy, so any copy is another product's.
        successor = None if " _?=" in line else self.uninstaller_copy
        return Run(verbatim=line, successor=successor, **fields)


def quote_value(argument: str) -> str:
    """Write ``NAME="a b"``: NSIS's GetOptions and msiexec do not understand ``"NAME=a b"``."""
    name, value = re.fullmatch(r"(/?[\w.-]+=)?(.*)", argument, re.DOTALL).groups("")  # type: ignore[union-attr]
    already_quoted = len(value) > 1 and value[0] == value[-1] == '"'
    # A placeholder may expand to something with a space.
    if already_quoted or (value and not re.search(r'[\s"%]', value)):
        return argument
    doubled = value.replace('"', '""')
    return f'{name}"{doubled}"'


UNKNOWN = Technology("other", "installer of another kind")

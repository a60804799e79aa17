"""One run of an installer, and what the rows of a package learn from each other's runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..capabilities import Capability
from ..checks.excuses import fatal
from ..evidence.commands import Command
from ..evidence.installation import Installation
from ..evidence.noise import significant
from ..evidence.registry import Scope
from ..evidence.snapshot import Change
from .hangs import Hangs


@dataclass(frozen=True)
class Attempt:
    """One run of an installer or uninstaller, not yet judged."""

    command: Command
    installation: Installation
    """Measured from the clean machine."""
    start: Installation
    """The same, at the moment before this run."""
    role: str
    """Who ran, in words that are the same in every row: ``installer``, ``uninstaller``."""
    suspected: Sequence[str] = ()
    """What the lab lacks, going by the words of a failed installer or of its file's name."""

    @property
    def on_clean_machine(self) -> bool:
        return self.start.after is self.installation.before

    @cached_property
    def changes(self) -> list[Change]:
        """What this run did."""
        if self.on_clean_machine:
            return self.installation.changes
        return significant(self.start.after, self.installation.after)

    @property
    def finished(self) -> bool:
        return self.command.end in ("exited", "left running")

    def not_excused_by(self, *what: str) -> "Attempt":
        """Return it for a row in which the lack of `what` cannot explain a failure."""
        lacked = [other for other in self.command.lacked if other not in what]
        return replace(self, command=self.command.model_copy(update={"lacked": lacked}))


@dataclass
class References:
    """Shared by the rows of one package on one baseline."""

    plain: dict[Scope | None, Attempt] = field(default_factory=dict)
    """The first install in each scope that had nothing special about it."""
    made_by: dict[Scope | None, str] = field(default_factory=dict)
    """The row that made each."""
    previous: Installation | None = None
    """The first such install of the older version."""
    by_chance: list[Change] = field(default_factory=list)
    """What differed between two such installs: time stamps and ids."""
    residents: set[str] = field(default_factory=set)
    """The names of programs that the installer launches and leaves running."""
    never_running: str | None = None
    """Why the product cannot be kept running, once a row has found that out."""
    survived: set[str] = field(default_factory=set)
    """What a plain install reached for in vain, and did without."""
    works: bool = False
    """Whether a plain install has succeeded."""
    hangs: Hangs = field(default_factory=Hangs)

    def is_plain(self, installation: Installation | None) -> bool:
        return any(installation is plain.installation for plain in self.plain.values())

    def excuses(self, attempt: Attempt) -> list[str]:
        """Return the lacks that might have made an install fail."""
        # Over an earlier install it may need a tool, such as PowerShell, for something else.
        idle = self.survived if attempt.on_clean_machine else self.survived & {Capability.INTERNET}
        lacked = [
            what
            for what in attempt.command.lacked
            if attempt.role != "installer" or what not in idle
        ]
        return fatal([*lacked, *(() if self.works else attempt.suspected)])

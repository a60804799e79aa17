"""Files, folders, shortcuts and version resources."""

from .base import Answers, Done, EvidenceMissing, Model, Probe


class Stage(Probe, Answers[Done]):
    """Copy a file from the job's payload. Jobs add these themselves, from each probe's uploads."""

    kind = "files.stage"
    source: str
    destination: str


class WriteFile(Probe, Answers[Done]):
    """Write UTF-8 text, creating the folders above it."""

    kind = "files.write"
    path: str
    text: str
    append: bool = False


class RemoveFile(Probe, Answers[Done]):
    kind = "files.remove"
    path: str
    missing_ok: bool = False


class HoldOpen(Probe, Answers[Done]):
    """Keep a file open, shared for reading only, for as long as the agent lives."""

    kind = "files.hold_open"
    path: str


class TextFile(Model):
    path: str
    exists: bool
    lines: list[str] = []
    left_out_bytes: int = 0
    """How much of its start is past the limit, and was not kept."""
    left_out_lines: int = 0
    """How many further lines came before the last ones, which were asked for."""
    sha256: str | None = None

    @property
    def is_cut(self) -> bool:
        return bool(self.left_out_bytes or self.left_out_lines)

    @property
    def all_lines(self) -> list[str]:
        """For a judge of absence, number or order: a file that was cut is missing evidence."""
        if self.is_cut:
            raise EvidenceMissing(f"only the end of {self.path} was read.")
        return self.lines


class ReadFile(Probe, Answers[TextFile]):
    """Read a log or another text file, and keep it with the row's results."""

    kind = "files.read"
    path: str
    lines: int | None = None
    """Answer with only so many, from the end."""


class File(Model):
    bytes: int
    sha256: str | None


class Folder(Model):
    path: str
    exists: bool
    files: dict[str, File]
    """By path below the folder, with backslashes."""
    folders: list[str]

    def file(self, name: str) -> File | None:
        """Look a file up as Windows would: in any case, with either slash."""
        wanted = name.replace("/", "\\").lower()
        return self.files.get(name) or next(
            (file for path, file in self.files.items() if path.lower() == wanted), None
        )


class Inventory(Probe, Answers[Folder]):
    """List everything below a folder."""

    kind = "files.inventory"
    path: str
    hashes: bool = False


class Identity(Model):
    path: str
    """Without short names."""
    content: str | None
    """A file's SHA-256, or ``folder``; None if nothing is there."""


class Identities(Model):
    found: dict[str, Identity]
    """By the path that was asked about."""


class Identify(Probe, Answers[Identities]):
    """Tell what is at each of these paths."""

    kind = "files.identify"
    paths: list[str]


class Remains(Model):
    sought: list[str]
    remaining: list[str]


class AwaitGone(Probe, Answers[Remains]):
    """Wait until these paths and registry keys are gone, and list what is still there.

    A path's last part may hold ``*``. Empty folders count.
    """

    kind = "waiting.gone"
    paths: list[str]
    timeout_seconds: float = 0


class Shortcut(Model):
    path: str
    exists: bool
    target: str | None = None
    target_exists: bool | None = None
    """None where the link names no file: an advertised MSI feature, a shell folder, a URL."""
    arguments: str | None = None
    working_directory: str | None = None
    icon: str | None = None
    app_user_model_id: str | None = None
    url: str | None = None


class ReadShortcut(Probe, Answers[Shortcut]):
    """Read a ``.lnk`` or ``.url`` file."""

    kind = "shortcuts.read"
    path: str


class VersionInfo(Model):
    path: str
    exists: bool
    product_name: str | None = None
    product_version: str | None = None
    file_version: str | None = None


class ReadVersion(Probe, Answers[VersionInfo]):
    kind = "versions.read"
    path: str

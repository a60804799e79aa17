"""How a lab's machines differ from Windows, where checks must allow for it.

A lab states its quirks, and each snapshot that it takes carries them. With none, the default,
everything is judged as it was observed, and nothing is predicted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Places = Mapping[str, Sequence[str]]
"""By reason, patterns for files and keys. Each also covers everything below it."""


@dataclass(frozen=True)
class Quirks:
    restless: Places = field(default_factory=dict)
    """What changes by itself, in any way."""
    shared: Places = field(default_factory=dict)
    """Where things come and go by themselves. What the clean machine had there must stay."""
    filled_in: Places = field(default_factory=dict)
    """Where defaults are added on first use. To change or remove one still counts."""
    watched: Sequence[str] = ()
    """What counts even inside `restless`, and even if it changed while the machine was idle."""
    own_places: Sequence[str] = ()
    """Where the system may change anything, so that a change naming no product only warns."""
    installers_places: Sequence[str] = ()
    """The exceptions to `own_places`."""
    harmless_values: Mapping[str, str | int] = field(default_factory=dict)
    """By value, the data that it has on Windows from the start, and here only later."""
    sparse_keys: Sequence[str] = ()
    """Where Windows has keys that the lab has not, so an empty one may well have been there."""
    restates_libraries: bool = False
    """Registering one of the system's libraries again rewrites its keys in other words."""
    lacks_system_programs: bool = False
    """A file that is absent from the Windows folder may be there on Windows."""
    makes_link_targets_relative: bool = False
    """A shortcut to a URL or a ``%VARIABLE%`` is stored as a path below the working folder."""
    ignores_access_lists: bool = False
    """A standard user may write anywhere, except to a key with an access list of its own."""
    msi_leaves_empty_folders: bool = False
    msi_ignores_wildcards: bool = False
    """In the RemoveFile table."""
    msi_splits_file_types: bool = False
    """A 32-bit package gets keys of its own for file types."""
    msi_replaces_edited_files: bool = False
    msi_leaves_services_unquoted: bool = False
    msi_keeps_path_type: bool = False
    msi_uses_own_start_menu: bool = False
    """Shortcuts may go to the user's Start menu and desktop even when ALLUSERS is set."""
    msi_ignores_per_user: bool = False
    msi_cannot_recover: bool = False
    """It neither rolls an interrupted install back nor replaces an open file at restart."""


NO_QUIRKS = Quirks()

"""The product's entry in Add/Remove Programs."""

from collections.abc import Iterator, Sequence

from ..evidence.installation import Installation
from ..evidence.noise import is_temporary
from ..evidence.paths import inside, split_command, wildcards
from ..evidence.registry import VARIABLES, Key, Value
from .core import Check, Verdict, fault, holds, judge, judge_each, listed, unproved, worst
from .versions import same_version

SERVICE_COMMAND = r"*\Services\*\ImagePath"
_COMMANDS = ("UninstallString", "QuietUninstallString", "ModifyPath")


def sound_registration(installation: Installation, versions: Sequence[str]) -> list[Check]:
    checks = [one_entry("registration.count", installation)]
    if entry := installation.registration:
        checks += [
            right_hive("registration.hive", entry, installation),
            *quoted("registration.quoted", entry, installation),
            *runnable("registration.command", entry, installation),
        ]
        if versions:
            checks.append(right_version("registration.version", entry, versions))
    return checks


def can_uninstall(installation: Installation) -> bool:
    """Whether it is registered, with uninstall commands that exist."""
    if (entry := installation.registration) is None:
        return False
    checks = runnable("registration.command", entry, installation)
    return worst(check for check in checks if check.subject != "ModifyPath") == "PASS"


def no_uninstaller() -> Check:
    return fault(
        "a way to uninstall",
        "no registered command, and no uninstaller in the install root",
        subject="uninstaller",
    ).coded("uninstaller.absent")


@judge
def one_entry(installation: Installation) -> Verdict:
    entries = installation.registrations
    return holds(
        len(entries) == 1,
        "one entry in Add/Remove Programs",
        listed(f"{e.text('DisplayName')} {e.text('DisplayVersion')} at {e.key}" for e in entries),
        subject="Add/Remove Programs",
    )


@judge
def right_hive(entry: Key, installation: Installation) -> Verdict:
    paths, root = installation.folders.paths, installation.root or ""
    shared = any(inside(root, paths[name]) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)"))
    hive = "HKLM" if shared else "HKCU" if installation.scope == "user" else None
    # Windows Installer may itself put a per-user product's entry in HKLM.
    if hive is None or entry.text("WindowsInstaller") == "1":
        return Verdict("PASS", f"Either hive suits this install; it uses {entry.key[:4]}.")
    return holds(
        entry.key.startswith(hive),
        f"the entry in {hive}, for an install in {root}",
        entry.key,
        subject=entry.key,
    )


@judge
def right_version(entry: Key, versions: Sequence[str]) -> Verdict:
    if not (registered := entry.text("DisplayVersion")):
        return unproved("The entry has no DisplayVersion.", subject="DisplayVersion")
    return holds(
        any(same_version(version, registered) for version in versions),
        f"DisplayVersion {' or '.join(versions)}",
        f"{registered} in {entry.key}",
        subject="DisplayVersion",
    )


def _programs(entry: Key, installation: Installation) -> Iterator[tuple[str, str, str]]:
    for name in _COMMANDS:
        if command := installation.folders.expand(entry.text(name)).strip():
            yield name, command, split_command(command)[0]


def _in_quotes(name: str, command: str, key: str, subject: str) -> Iterator[Verdict]:
    if " " in (program := split_command(command)[0]) and not command.startswith('"'):
        yield fault(
            f'{name} to start with "{program}" in quotes',
            f"{command} in {key}",
            subject=subject,
        )


@judge_each("No registered command has a space in an unquoted path.")
def quoted(entry: Key, installation: Installation) -> Iterator[Verdict]:
    for name, command, _ in _programs(entry, installation):
        yield from _in_quotes(name, command, entry.key, name)


@judge_each("No service has a space in an unquoted path.")
def services_quoted(installation: Installation) -> Iterator[Verdict]:
    for change in installation.changes:
        if isinstance(change.after, Value) and wildcards(SERVICE_COMMAND).fullmatch(change.subject):
            command = installation.folders.expand(str(change.after.data)).strip()
            yield from _in_quotes(change.name, command, change.path, change.path)


@judge_each("No registered command names a missing program.")
def runnable(entry: Key, installation: Installation) -> Iterator[Verdict]:
    if not entry.text("UninstallString") and entry.text("WindowsInstaller") != "1":
        yield fault(
            f"an UninstallString in {entry.key}",
            "none",
            subject="UninstallString",
        )
    for name, _, program in _programs(entry, installation):
        spellings = (program, f"{program}.exe")
        if "\\" not in program:
            # It is one of Windows' own, unless the product's was meant.
            own = (rf"{installation.root}\{spelling}" for spelling in spellings)
            on_path = any(map(installation.path_entries, VARIABLES))
            found = on_path or not any(map(installation.provides, own))
        else:
            windows_own = inside(program, installation.folders.paths["SYSTEMROOT"])
            lasting = windows_own and not is_temporary(program, installation.folders)
            found = lasting or any(map(installation.provides, spellings))
        if not found:
            yield fault(
                f"{name} to name an installed program",
                _why_not(program, installation),
                subject=name,
            )


def _why_not(program: str, installation: Installation) -> str:
    if is_temporary(program, installation.folders):
        return f"{program}, which is temporary"
    return f"no {program}" if "\\" in program else f"{program} without its folder"

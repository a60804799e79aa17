"""Life after the first install: the folder stays, a downgrade is whole, a repair restores."""

from collections.abc import Sequence

from ..evidence.installation import Installation
from ..evidence.paths import fold, inside, wildcards
from ..evidence.snapshot import Change
from .convergence import looks_like_settings
from .core import Verdict, fault, holds, judge, listed


def main_file(fresh: Installation, incidental: Sequence[str]) -> str | None:
    """Choose, relative to the root, the file that the product can least do without."""
    ignored = wildcards(*incidental, "*.log", below=True).fullmatch
    targets = {fold(link.target or "") for link in fresh.shortcuts}
    paths = {rf"{fresh.root}\{name}": name for name in fresh.files}
    payload = [
        path
        for path in paths
        if path != fresh.uninstaller and path not in fresh.after.shortcuts and not ignored(path)
    ]

    def rank(path: str) -> tuple[bool, bool, bool]:
        return (
            not path.lower().endswith(".exe"),
            fold(path) not in targets,
            looks_like_settings(path),
        )

    return paths[min(payload, key=rank)] if payload else None


def other_root(
    fresh: Installation, main: str, done: Sequence[Change], expected: Sequence[str | None]
) -> str | None:
    """Return the folder, if it is none of `expected`, in which a run has put the product anew."""
    # A plain install may itself put the same files in two places.
    usual = {path.lower() for path in fresh.written if not inside(path, fresh.root or "")}
    new = (c.path for c in done if (c.what, c.how) == ("file", "added"))
    added = {path.lower(): path for path in new if path.lower() not in usual}
    known, ending = {fold(root) for root in expected if root}, f"\\{main.lower()}"
    for root in (path[: -len(ending)] for low, path in added.items() if low.endswith(ending)):
        arrived = sum(rf"{root}\{name}".lower() in added for name in fresh.files)
        if fold(root) not in known and 2 * arrived > len(fresh.files):
            return root
    return None


@judge
def stayed(earlier: Installation, found: Installation, main: str, moved_to: str | None) -> Verdict:
    orphaned = found.exists(rf"{earlier.root}\{main}")
    return holds(
        moved_to is None,
        f"the product to stay in {earlier.root}",
        f"it installed in {moved_to}, " + ("beside the earlier copy" if orphaned else "instead"),
        subject=earlier.folders.portable(rf"{moved_to or earlier.root}\{main}"),
    )


@judge
def one_version(
    new: Installation, old: Installation, found: Installation, incidental: Sequence[str]
) -> Verdict:
    """`new` and `old` are plain installs, and `found` is the old one run over the new."""
    subject = _title(old)
    expected = f"{subject} to refuse, or to replace the newer version whole"
    if len(found.registrations) > max(len(new.registrations), len(old.registrations)):
        entries = (
            f"{e.text('DisplayName')} {e.text('DisplayVersion')}" for e in found.registrations
        )
        return fault(expected, f"both registered: {listed(entries)}", subject=subject)
    ignored = wildcards(*incidental, "*.log", below=True).fullmatch
    older, newer, now = old.root_contents, new.root_contents, found.root_contents

    def amiss(version: Installation, own: dict[str, str], other: dict[str, str]) -> list[str]:
        # A content that neither version has is a time stamp or an id.
        return [
            name
            for name, content in own.items()
            if not (ignored(path := rf"{version.root}\{name}") or looks_like_settings(path))
            and (name not in now or content != now[name] == other.get(name))
        ]

    not_old, not_new = amiss(old, older, newer), amiss(new, newer, older)
    for version, wrong in ((new, not_new), (old, not_old)):
        if not wrong and _title(found) == _title(version):
            return Verdict("PASS", f"The machine holds {_title(version)}, whole.", subject)
    wrong = not_old if _title(found) == subject else not_new
    mixed = f", with {listed(wrong)} missing or from the other version" if wrong else ""
    return fault(expected, f"{_title(found)} registered{mixed}", subject=subject)


def _title(installation: Installation) -> str:
    if not (entry := installation.registration):
        return "nothing"
    name, version = entry.text("DisplayName"), entry.text("DisplayVersion")
    return name if version in name else f"{name} {version}"


@judge
def restored(path: str, repaired: Installation) -> Verdict:
    return holds(
        repaired.exists(path),
        f"the repair to bring back {path}, which had been deleted",
        "it still missing",
        subject=repaired.folders.portable(path),
    )

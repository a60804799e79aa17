"""Faults of an MSI upgrade that follow from the two packages' tables.

Wine installs every file whatever its version, so no run on it would show them.
"""

from collections.abc import Iterator, Sequence

from ..installers.releases import numbers, padded
from ..installers.upgrade_plan import PackedFile, UpgradePlan
from .core import Verdict, fault, holds, judge, judge_each


@judge
def can_be_upgraded(new: UpgradePlan) -> Verdict:
    return holds(new.upgrade_code, "an UpgradeCode", "none", subject="UpgradeCode")


@judge
def own_package_code(old: UpgradePlan, new: UpgradePlan) -> Verdict:
    return holds(
        old.package_code != new.package_code,
        "a package code of its own",
        f"the previous version's, {new.package_code}",
        subject="package code",
    )


@judge_each("Windows Installer will replace each file that changed.")
def files_replaced(
    old: UpgradePlan, new: UpgradePlan, arguments: Sequence[str] = ()
) -> Iterator[Verdict]:
    given = [word.partition("=")[2] for word in arguments if word.startswith("REINSTALLMODE=")]
    mode = [new.reinstall_mode, *given][-1].lower()
    if "a" in mode or new.removes(old) == "before costing":
        return
    for was, now in _in_both(old, new):
        before, after = _version(was), _version(now)
        if before > after and "d" not in mode and (now.is_key or new.removes(old) != "first"):
            result = "be missing" if new.removes(old) == "first" else "stay the old one"
            found = f"{now.version or 'no version'} after {was.version}, so the file will {result}"
            yield fault(f"the version of {now.path} not to go down", found, subject=now.path)
        unnoticed = was.version and before == after and was.size != now.size
        if unnoticed and "e" not in mode and new.removes(old) != "first":
            found = f"{now.version} in both packages, so the file will stay the old one"
            yield fault(f"a higher version of the changed {now.path}", found, subject=now.path)


@judge_each("Removing the old version takes no file of the new one.")
def components_kept(old: UpgradePlan, new: UpgradePlan) -> Iterator[Verdict]:
    if new.removes(old) != "last":
        return
    kept = {file.component for file in new.files.values()}
    for was, now in _in_both(old, new):
        if was.component and was.component not in kept:
            yield fault(
                f"{now.path} to stay in the component {was.component}",
                f"it in {now.component}, so removing the old version will delete it",
                subject=now.path,
            )


def _in_both(old: UpgradePlan, new: UpgradePlan) -> Iterator[tuple[PackedFile, PackedFile]]:
    return ((old.files[path], file) for path, file in new.files.items() if path in old.files)


def _version(file: PackedFile) -> list[int]:
    """A file with a version outranks any that has none."""
    return [*padded(numbers(file.version), 4)] if file.version else []

"""What decides, in Windows Installer, which files an upgrade replaces."""

from ..upgrade_plan import PackedFile, Removal, UpgradePlan
from .tables import Tables, long_name

_ONLY_DETECTS = 2


def upgrade_plan(tables: Tables, root: str | None) -> UpgradePlan:
    order = {row["Action"]: row["Sequence"] or 0 for row in tables["InstallExecuteSequence"]}
    components = {row["Component"]: row for row in tables["Component"]}
    keys = {row["File"] for row in tables["File"]}
    files = {}
    for row in tables["File"]:
        component = components[row["Component_"]]
        directory, name = component["Directory_"], long_name(row["FileName"])
        place, path = (f"{_folder(tables, directory, top)}\\{name}" for top in (None, root))
        # A version that names another file makes this one follow that one.
        if row["Version"] not in keys:
            files[place.lower()] = PackedFile(
                path,
                row["Version"] or None,
                row["FileSize"],
                (component["ComponentId"] or "").upper(),
                is_key=component["KeyPath"] == row["File"],
            )
    removal = order.get("RemoveExistingProducts", 0)
    return UpgradePlan(
        files,
        package_code=tables.package_code,
        upgrade_code=tables.properties.get("UpgradeCode", "").upper(),
        replaces=frozenset(
            row["UpgradeCode"].upper()
            for row in tables["Upgrade"]
            if not row["Attributes"] & _ONLY_DETECTS
        ),
        reinstall_mode=tables.properties.get("REINSTALLMODE", "omus"),
        removes_old=(_when(removal, order)),
    )


def _when(removal: int, order: dict[str, int]) -> Removal:
    if not removal:
        return "never"
    if removal < order.get("CostFinalize", 0):
        return "before costing"
    return "first" if removal < order.get("InstallFiles", 0) else "last"


def _folder(tables: Tables, directory: str, root: str | None) -> str:
    """Name it from the install root, or else from one of Windows' folders or the topmost."""
    names: list[str] = []
    chain = tables.ancestry(directory) or [directory]
    for link in chain:
        if link == root or link == chain[-1] or (link == chain[-2] and link.endswith("Folder")):
            break
        names.append(long_name(tables.directories[link]["DefaultDir"].partition(":")[0]))
    top = "%INSTALLROOT%" if link == root else f"[{link}]"
    return "\\".join([top, *(name for name in reversed(names) if name != ".")])

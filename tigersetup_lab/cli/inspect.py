"""``tigersetup-lab inspect``: what an installer is, and what it puts on a machine."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..checks.core import shortened
from ..errors import LabError
from ..evidence.installation import Installation
from ..evidence.paths import leaf
from ..installers.package import Package
from ..installers.signatures import signature_of
from ..results import footprint
from ..results.saved import SavedRun
from ..results.text import plain
from .trial import Trial, problems

_SHOWN = 30
_LABELS = {
    "file": "File",
    "sha256": "SHA-256",
    "product": "Product",
    "version": "Version",
    "technology": "Technology",
    "signature": "Signature",
    "executionLevel": "Asks to run as",
    "requires": "Requires",
    "silentSwitches": "Silent switches",
    "machineSwitches": "For all users",
    "userSwitches": "For one user",
    "folderSwitches": "Folder switch",
    "productCode": "Product code",
    "lab": "Installed on",
    "scope": "Scope",
    "root": "Folder",
    "registration": "Registered as",
    "uninstallCommand": "Uninstall command",
    "silentUninstallCommand": "Silent uninstall",
}
_SIGNS = {"+": "", "~": "changed: ", "-": "removed: "}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "tigersetup-lab inspect",
        description="Say what an installer is. Then install it on a clean machine, and list what "
        "it put there. Exits 1 if it did not install.",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--all", action="store_true", help=f"list more than {_SHOWN} of a kind")
    parser.add_argument("--no-install", action="store_true", help="only read the file")
    trial = Trial(parser, arguments)
    facts = _of_file(trial.package)
    if not trial.given.no_install:
        try:
            facts |= _of_install(trial)
        except LabError as error:
            facts |= {"installed": False, "problems": [str(error)]}
    facts = trial.secrets.document(facts)
    if trial.given.json:
        print(json.dumps(facts, indent=2))
    else:
        print("\n".join(map(plain, _lines(facts, None if trial.given.all else _SHOWN))))
    return int(facts.get("installed") is False)


def _of_file(package: Package) -> dict[str, Any]:
    installer, technology = package.installer, package.installer.technology
    return {
        "file": installer.path.name,
        "sha256": installer.sha256,
        "product": installer.name,
        "version": installer.version,
        "technology": technology.title,
        "signature": str(signature_of(installer) or "not signed"),
        "executionLevel": installer.execution_level,
        "requires": installer.requires,
        "silentSwitches": [*technology.silent],
        "machineSwitches": [*technology.scopes.get("machine", ())],
        "userSwitches": [*technology.scopes.get("user", ())],
        "folderSwitches": [*technology.folder],
        "productCode": installer.registration_key if technology.is_windows_installer else None,
    }


def _of_install(trial: Trial) -> dict[str, Any]:
    with trial.machine() as lifecycle:
        row, attempt = lifecycle.row, trial.install(lifecycle)
        succeeded = attempt.finished and not lifecycle.observer.failed(attempt.command)
        # What a failed install changed is listed too.
        row.record.installed = None
        row.finish()
        row.folder.write_summary([row.record])
        seen = footprint.of_run(SavedRun(row.folder.path))
    facts: dict[str, Any] = {
        "lab": row.record.lab.description,
        "installed": succeeded and bool(seen),
        "problems": problems(row.record),
    }
    if not seen:
        facts["problems"].append("The installer changed nothing on the machine.")
        return facts
    changes = {heading: [*map(asdict, items)] for heading, items in seen.sections.items()}
    return facts | _of_product(attempt.installation, trial.package) | {"changes": changes}


def _of_product(installed: Installation, package: Package) -> dict[str, Any]:
    facts: dict[str, Any] = {"scope": installed.scope, "root": installed.root}
    if not (entry := installed.registration):
        return facts
    silent = package.installer.technology.uninstall(entry, name="uninstall")
    words = [silent.executable, *silent.arguments] if silent and silent.executable else []
    if entry.text("WindowsInstaller") == "1":
        facts["productCode"] = leaf(entry.key)
    return facts | {
        "registration": entry.key,
        "uninstallCommand": entry.text("UninstallString") or None,
        "silentUninstallCommand": silent and (silent.verbatim or subprocess.list2cmdline(words)),
    }


def _lines(facts: dict[str, Any], most: int | None) -> Iterator[str]:
    for key, label in _LABELS.items():
        if value := facts.get(key):
            yield f"{label + ':':19}{' '.join(value) if isinstance(value, list) else value}"
    for heading, items in facts.get("changes", {}).items():
        yield from ("", f"{heading} ({len(items)})")
        for item in items[:most]:
            detail = f"  ({shortened(item['detail'])})" if item["detail"] else ""
            yield f"  {_SIGNS[item['sign']]}{item['name']}{detail}"
        if most and len(items) > most:
            yield f"  and {len(items) - most} more, which --all lists"
    if facts.get("problems"):
        yield ""
        yield (
            "The list may be incomplete:" if facts["installed"] else "The install did not succeed:"
        )
        yield from (f"  {problem}" for problem in facts["problems"])

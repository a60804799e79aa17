"""Whether the installer and its programs say who made them: signatures, publisher and versions."""

from base64 import b64decode
from collections.abc import Iterator

from ..evidence.base import Observed
from ..evidence.binaries import Binaries
from ..evidence.installation import Installation
from ..evidence.paths import fold, split_command
from ..installers.installer import Installer
from ..installers.signatures import Signature, verified
from .core import Verdict, fault, holds, judge, judge_each, listed
from .imports import main_programs

_INSTALLER = "the installer"


@judge_each("No signature is broken.")
def signatures_whole(
    own: Signature | None, binaries: Observed[Binaries], installation: Installation
) -> Iterator[Verdict]:
    signatures = {_INSTALLER: own} | {
        installation.folders.portable(path): verified(
            b64decode(binary.signature), bytes.fromhex(binary.digest)
        )
        for path, binary in binaries.found.items()
        if binary.signature is not None and binary.digest
    }
    for subject, signature in signatures.items():
        if signature and signature.fault:
            expected = f"a whole signature on {subject}"
            yield fault(expected, f"that {signature.fault}", subject=subject)


@judge
def all_signed(
    own: Signature | None, binaries: Observed[Binaries], installation: Installation
) -> Verdict:
    """Libraries are left out: Windows asks for a signature when a program is started."""
    programs = {path: binary for path, binary in binaries.found.items() if not binary.is_library}
    unsigned = [path for path, binary in programs.items() if not binary.is_signed]
    unsigned.sort(key=lambda path: (fold(path) != _uninstaller(installation), path))
    names = [_INSTALLER] * (own is None) + [*map(installation.folders.portable, unsigned)]
    return holds(
        not names,
        "a signature on the installer and on each of its programs",
        f"none on {listed(names)}",
        subject=next(iter(names), None),
    )


@judge
def names_publisher(installation: Installation) -> Verdict:
    entry = installation.registration
    return holds(
        entry and entry.text("Publisher").strip(),
        "a publisher in Add/Remove Programs",
        "none",
        subject="Publisher",
    )


@judge
def versions_stated(
    installer: Installer, binaries: Observed[Binaries], installation: Installation
) -> Verdict:
    lacking = [
        installation.folders.portable(path)
        for path in sorted(main_programs(binaries.found, installation))
        if not binaries.found[path].has_version and fold(path) != _uninstaller(installation)
    ]
    names = [_INSTALLER] * (not installer.states_version) + lacking
    return holds(
        not names,
        "a version resource in the installer and in its main programs",
        f"none in {listed(names)}",
        # The catalogue's advice is for the installer's own.
        remedy="Build the program with a VERSIONINFO resource."
        if installer.states_version
        else None,
        subject=next(iter(names), None),
    )


def _uninstaller(installation: Installation) -> str:
    entry = installation.registration
    command = entry.text("UninstallString") if entry else ""
    return fold(installation.folders.expand(split_command(command)[0]))

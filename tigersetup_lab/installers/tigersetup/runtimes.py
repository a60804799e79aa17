"""The runtimes that an installer downloads, as ``lab-matrix.json`` would describe them."""

from pathlib import PurePosixPath

from ..matrix import Dependency, Detect
from .contents import Contents, Detection


class InstallersDetect(Detect):
    """An installer's own rule. Its `pattern` is a regular expression, unlike the file's."""


def downloaded_runtimes(contents: Contents) -> dict[str, Dependency]:
    """Embedded ones are left out: they need no network, so no row has to prepare them."""
    runtimes = {}
    for each in contents.selected().dependencies:
        source, setup, rule = each.acquisition, each.install, _rule(each.detect)
        if source and source.source != "embedded" and source.url and setup and rule:
            suffix = PurePosixPath(source.url).suffix.lower()
            kind = ".msi" if source.installer_type in ("msi", "wix") else ".exe"
            runtimes[each.id] = Dependency(
                url=source.url,
                file=each.id + (suffix if suffix in (".cmd", ".msi") else kind),
                arguments=setup.arguments,
                success_exit_codes=[0, *setup.success_codes, *setup.reboot_codes],
                detect=rule,
            )
    return runtimes


def _rule(detection: Detection) -> Detect | None:
    if detection.kind == "directory-version":
        return InstallersDetect(
            kind="directory", path=detection.path, pattern=detection.pattern or None
        )
    if detection.kind == "registry-version":
        return Detect(kind="registry", keys=detection.keys, value=detection.value)
    return None

"""When a stated version is the release's. ``2.0`` is ``2.0.0`` and its builds, not ``2.0.7``."""

import re

# Major, minor and patch name a release. What follows them counts its builds.
_RELEASE_FIELDS = 3
_NUMBERS = re.compile(r"\d+(?:[.,] ?\d+)*")
_PRERELEASE = re.compile(r"[-. ]?(alpha|beta|preview|pre|rc|dev)[-. ]?(\d*)", re.IGNORECASE)


def same_version(release: str, stated: str) -> bool:
    """Whether `stated` is the release, with more or fewer zeros or a build number after it."""
    wanted, found = _NUMBERS.search(release), _NUMBERS.search(stated)
    if not wanted or not found:
        return release == stated
    count = max(len(re.findall(r"\d+", wanted[0])), _RELEASE_FIELDS)
    # Many version fields have no room for "rc1", so only two labels can disagree.
    labels = {_label(wanted), _label(found)} - {None}
    return _fields(wanted[0], count) == _fields(found[0], count) and len(labels) < 2


def _fields(numbers: str, count: int) -> list[int]:
    return [*map(int, re.findall(r"\d+", numbers)), *[0] * count][:count]


def _label(numbers: re.Match[str]) -> str | None:
    label = _PRERELEASE.match(numbers.string, numbers.end())
    return f"{label[1].lower()}{int(label[2] or 0)}" if label else None


def not_a_later_patch(release: str) -> str:
    """Return a regular expression that looks ahead, from the release's last digit in a text."""
    unstated = _RELEASE_FIELDS - len(release.split("."))
    return rf"(?!(?:\.0+){{,{unstated - 1}}}\.0*[1-9])" if unstated > 0 else ""

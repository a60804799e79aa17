"""Which release a file is, by the version that it states and by the numbers in its name."""

import re
from collections.abc import Iterator

# Major, minor and patch name a release. What follows them counts its builds.
RELEASE_FIELDS = 3
_IN_NAME = re.compile(r"(?:^|[-_ ]|(?<=[a-z+])\.)v?(\d+(?:\.\d+)+)(?![\d.]*\d)", re.IGNORECASE)
_NUMBERS = re.compile(r"\d{1,18}(?:[.,] ?\d{1,18})*")
_DATE = re.compile(r"20\d\d\.[01]\d\.[0-3]\d(\.\d+)?|[0-3]?\d\.[0-3]?\d\.20\d\d")
# An MSI's version cannot hold a year, and no version pads its fields.
_DATE_LIKE = re.compile(r"^20\d\d\.|\.0\d")
# What precedes the version of something else: "for Blender 4.2", "Python 3.12".
_OF_ANOTHER = re.compile(
    r" (?:for|with)(?: [a-z]+)+$| (?:cuda|dotnet|java|jdk|jre|net|py|python|qt|win|windows)$"
)
_FILLERS = {"setup", "installer", "install", "release", "version"}


def numbers(version: str | None) -> list[int]:
    """Return a version's fields; none for a resource that nobody filled in, which says 0.0.0.0."""
    found = _NUMBERS.search(version or "")
    fields = [*map(int, re.findall(r"\d+", found[0]))] if found else []
    return fields if any(fields) else []


def padded(fields: list[int], count: int = RELEASE_FIELDS) -> list[int]:
    return [*fields, *[0] * count][:count]


def release_versions(stem: str, product: str | None, stated: str | None) -> list[str]:
    """Return what the file may register as, the likeliest first.

    The version that it states counts, unless its name plainly announces another release.
    """
    named = dict(_named(stem))
    own = [stated] if stated and stated.strip("0., ") else []
    fields = numbers(stated)
    agreeing = [version for version in named if padded(numbers(version)) == padded(fields)]
    if not own:
        likely = [*named]
    elif agreeing:
        likely = agreeing
    elif len(named) == 1 and _announces(*next(iter(named.items())), product, fields):
        likely = [*named]
    else:
        likely = [*own, *named]
    return [*dict.fromkeys(form for version in likely for form in _with_and_without_build(version))]


def _named(stem: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each version in the name that may be the product's, with the words before it."""
    stem = stem.replace("x86_64", "")
    for match in _IN_NAME.finditer(stem):
        words = _words(stem[: match.start()])
        if not _DATE.fullmatch(match[1]) and not _OF_ANOTHER.search(" ".join(words)):
            yield match[1], words


def _announces(version: str, before: list[str], product: str | None, stated: list[int]) -> bool:
    named = numbers(version)
    if _DATE_LIKE.search(version):
        return False
    if padded(named, 2) == padded(stated, 2):
        # The name may leave the patch out, and an MSI may pack a build into it: 3.12.1150.
        patch, stated_patch = padded(named)[2], padded(stated)[2]
        return len(named) >= RELEASE_FIELDS and stated_patch < max(100, 10 * patch)
    return "".join(before) == "".join(_words(_IN_NAME.sub("", product))) if product else False


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in _FILLERS]


def _with_and_without_build(version: str) -> list[str]:
    """A fourth field counts builds, which a product need not register."""
    built = re.fullmatch(r"(\d+\.\d+\.\d+)\.0*[1-9]\d*", version)
    return [version, f"{built[1]}.0"] if built else [version]

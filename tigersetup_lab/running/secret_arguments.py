"""Which of the arguments that a user gave are secret."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from ..installers.package import Package
from ..installers.recognise import recognise
from ..results.masking import Secrets

_SECRET_NAME = re.compile(
    r"passw(?:or)?d|passphrase|pwd|secret|token|serial|credential"
    r"|(?:keys?|(?<!by)pass|(?<![a-z])(?:pin|pw)|licen[cs]e)(?:code|number)?(?![a-z])",
    re.IGNORECASE,
)
# KEYFILE and SERIALPORT say where a secret is, or name none.
_PLACE_NAME = re.compile(r"(?:file|path|dir|folder|port)$", re.IGNORECASE)
_WHOLE = re.compile(r"(?:--?|/)?([\w.-]+)[=:](.*)|(?:--?|/)([\w.-]+)\s+(.*)", re.DOTALL)
# As in /v"/qn PASSWORD=x", or a connection string.
_INNER = re.compile(
    r"""(?<![\w.-])(?=([\w.-]+)[=:](?:\\?"([^"]*?)\\?"|'([^']*)'|([^\s;&"]+)))""", re.DOTALL
)
_SWITCH = re.compile(r"(--?|/)([\w.-]+)")


def words_of(text: str) -> list[str]:
    """Split a command line at the spaces outside quotes."""
    return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', text)]


def learn_arguments(secrets: Secrets, words: Sequence[str], hidden: Collection[str] = ()) -> None:
    """`hidden` names further arguments that are secret, in upper case."""
    for name, value in _named_values(words):
        if name.upper() in hidden or (_SECRET_NAME.search(name) and not _PLACE_NAME.search(name)):
            secrets.add(value.strip("\"'"), name)


def learn_package(secrets: Secrets, package: Package) -> None:
    matrix = package.matrix
    needed = (run.uploads[0].source for run in package.prerequisites)
    installers = [
        *filter(None, (package.installer, package.previous)),
        *(recognise(path) for path in needed if path.suffix.lower() == ".msi"),
    ]
    hidden = {name.upper() for installer in installers for name in installer.hidden_properties}
    for installer in installers:
        for name, default in installer.hidden_properties.items():
            secrets.add(default, name)
    commands: Iterable[Sequence[str]] = (
        matrix.installer.arguments,
        *matrix.installer.switches.model_dump(exclude_none=True).values(),
        *([*run.arguments, *words_of(run.verbatim)] for run in package.prerequisites),
        *(each.arguments or () for each in matrix.installer.prerequisites),
        *(smoke.arguments for smoke in matrix.expected.smoke),
        *([*runtime.arguments, runtime.url] for runtime in matrix.dependencies.values()),
        matrix.legacy.install_arguments if matrix.legacy else (),
    )
    for words in commands:
        learn_arguments(secrets, words, hidden)


def _named_values(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield from _switch_values(words)
    for word in words:
        if whole := _WHOLE.fullmatch(word):
            yield whole[1] or whole[3], whole[2] or whole[4] or ""
        for inner in _INNER.finditer(word):
            # The first value runs to the end, unless further arguments follow in the same word.
            if not (whole and inner.start() <= 2) or re.search(r"[\s;&]\S+=|\s[/-]", word):
                yield inner[1].lstrip("-"), inner[2] or inner[3] or inner[4] or ""
        yield from _switch_values(words_of(word))


def _switch_values(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for word, following in pairwise(words):
        if (switch := _SWITCH.fullmatch(word)) and not following.startswith(switch[1]):
            yield switch[2], following

"""``tigersetup-lab check``: pytest on the shipped lifecycle rows, from any folder."""

import os
import re
from collections.abc import Generator, Sequence
from difflib import get_close_matches

import pytest

from ..errors import InputError
from ..locations import ROWS
from ..option import Option
from ..plugin import hooks, options
from .layout import table

_USAGE = """\
usage: tigersetup-lab check INSTALLER [OPTIONS]

Installs, upgrades and uninstalls a Windows installer on clean machines, and
reports what it leaves, loses or breaks. It exits 0 if nothing failed.

  tigersetup-lab check App-2.0.exe --lab-previous App-1.0.exe

Rows:
{rows}

Options:
{options}"""
_OF_PYTEST = {
    "-n NUMBER": "run so many rows at a time",
    "-x": "stop at the first row that fails",
    "--lf": "run only the rows that failed last time",
    "--junitxml FILE": "also write the results as JUnit XML",
    "-q, -v": "leave out the progress, or add pytest's own output",
}
_SUFFIXES = (".exe", ".msi", ".msix", ".appx", ".msixbundle", ".appxbundle")
# They work, but serve rows that are run with pytest.
_UNLISTED = {"installer", "package", "root", "session", "baseline"}

# The folder's own pytest set-up is for its own tests; only its lab_* keys apply here.
_ISOLATION = (
    *("-p", "tigersetup_lab", "-p", f"no:{hooks.SUITE_PLUGIN}"),
    *("--noconftest", "--import-mode=importlib", "--assert=plain"),
    *("-o", "addopts=", "-o", "filterwarnings=", "-o", "required_plugins="),
    *("-o", "python_files=test_*.py", "-o", "python_functions=test_*"),
    *("-o", "usefixtures=", "-o", "timeout=0", "-o", "strict=false", "-o", "strict_config=false"),
)
# The summary tells each cause once; pytest would tell it again for every row.
_BRIEF = ("-p", "tigersetup_lab.plugin.check_command", "--tb=no", "-rN", "--no-header")


def main(arguments: list[str]) -> int:
    declared = options.declared(hooks.installed())
    if {"-h", "--help"} & set(arguments):
        print(_help(declared))
        return 0
    words = options.joined(arguments, declared)
    plain = [word for word in words if not word.startswith("-")]
    installer = next((w for w in plain if w.lower().endswith(_SUFFIXES)), None)
    if not plain or (installer is None and plain[0] != words[0]):
        raise InputError("Name the installer: tigersetup-lab check App-Setup.exe")
    if any(word.startswith(options.flag("installer")) for word in words):
        raise InputError("check takes one installer. Leave out --lab-installer.")
    installer = installer or plain[0]
    words.remove(installer)
    return pytest.main(
        [*_ISOLATION, *_BRIEF, f"--lab-installer={installer}", *words], [_Refusal(declared)]
    )


def _help(declared: Sequence[Option]) -> str:
    rows = _RowList()
    listing = ("--collect-only", "-p", "no:terminal", "-p", "no:cacheprovider", "-c", os.devnull)
    pytest.main([*_ISOLATION, *listing, f"--rootdir={ROWS}", str(ROWS / "lifecycle")], [rows])
    own = {
        f"{options.flag(option.name)} {option.value}".strip(): option.help
        for option in declared
        if option.name not in _UNLISTED
    }
    return _USAGE.format(rows=table(rows.purposes), options=table(own | _OF_PYTEST))


class _RowList:
    def __init__(self) -> None:
        self.purposes: dict[str, str] = {}

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        from ..plugin.selection import declare
        from ..running.settings import Settings

        self.purposes = {row.id: row.purpose for row in declare(session.items, Settings()).values()}


class _Refusal:
    """pytest refuses an option in its own name, and repeats any secret in it."""

    def __init__(self, declared: Sequence[Option]) -> None:
        self._flags = [options.flag(option.name) for option in declared]

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_parse(
        self, args: list[str]
    ) -> Generator[None, pytest.Config, pytest.Config]:
        try:
            return (yield)
        except pytest.UsageError as error:
            from ..plugin.masking import typed_secrets

            said = "\n".join(map(typed_secrets(args).text, error.args))
            raise pytest.UsageError(self._reworded(said)) from None

    def _reworded(self, said: str) -> str:
        if not (problem := re.search(r": error: (unrecognized arguments: |argument )?(.*)", said)):
            return said
        sentence = f"{problem[2]}."
        if problem[1] == "unrecognized arguments: ":
            name = re.split("[= ]", problem[2])[0].removeprefix("--").removeprefix("lab-")
            names = {flag.removeprefix("--").removeprefix("lab-"): flag for flag in self._flags}
            hints = (f" Did you mean {names[n]}?" for n in get_close_matches(name, names, 1, 0.75))
            sentence = f"check has no option {problem[2]}.{''.join(hints)}"
        return f"{sentence} `tigersetup-lab check --help` lists the options."

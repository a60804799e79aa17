"""The ``--lab-*`` options. Each is also a key of pytest's configuration file: ``lab_strict``."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

# Name: the kind of value, and the help text.
_OPTIONS = {
    "lab": ("NAME", "wine or tigerwinlab; the latter by default where TigerAiCoreConfig is set"),
    "root": ("DIR", "TigerWinLab's folder; with --lab wine, a folder of machine claims to share"),
    "package": ("NAME", "a folder under packages/"),
    "installer": ("FILE", "the installer to test: always the newer version"),
    "previous": ("FILE", "the older version, to upgrade from"),
    "matrix": ("FILE", "the package's lab-matrix.json; by default beside the installer, else here"),
    "argument": ("WORD...", "a further argument for the installer, such as /TASKS=addtopath"),
    "prerequisite": ("'FILE [SWITCHES]'...", "an installer to run first"),
    "switch": (
        "NAME=SWITCHES...",
        "replace the silent, machine, user, folder, log or uninstall switches",
    ),
    "secret": ("TEXT...", "mask this wherever it would be shown or stored"),
    "legacy": ("FILE", "the installer of another technology that this one migrates from"),
    "manifests": ("DIR", "the package's WinGet manifests"),
    "builder": ("FILE", "tiger-setup.exe, which says what a TigerSetup installer holds"),
    "repeat": ("N", "how often the migration is repeated in each scope (default: 3)"),
    "source": ("DIR", "the Git checkout that the installer was built from (default: this folder)"),
    "source_commit": ("COMMIT", "the commit that the installer was built from (default: HEAD)"),
    "combinations": ("LIST", "wizard captures to take, such as en-US:100:dark,pl-PL:150"),
    "baseline": ("NAME", "the baseline of rows that name none (default: TigerWinLab-Win11-Clean)"),
    "session": ("ID", "what the lab's session ids start with"),
    "rows": ("IDS", "run only these rows, such as M1,M5b"),
    "results": ("DIR", "where run folders go (default: results)"),
    "run": ("ID", "the name of this run's folder (default: the time)"),
    "strict": ("", "fail on WARN, and on rows that the lab could not run"),
    "internet": ("", "give Wine machines this computer's network"),
    "unconfined": ("", "run Wine without the sandbox; only for throwaway containers"),
}
_RUN_ID = pytest.StashKey[str]()


def _key(name: str) -> str:
    return name if name == "lab" else f"lab_{name}"


def flag(name: str) -> str:
    return "--" + _key(name).replace("_", "-")


def joined(arguments: Iterable[str]) -> list[str]:
    """Write ``--lab-x VALUE`` as one word.

    pytest looks for its configuration file before it loads plugins, so it takes a VALUE that is a
    path for a test's, and looks there.
    """
    with_value = {flag(name) for name, (kind, _) in _OPTIONS.items() if kind}
    words: list[str] = []
    for word in arguments:
        # After an empty variable, the next option stands where the value should.
        if words and words[-1] in with_value and not word.startswith("--lab"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def misled_pytest(config: pytest.Config) -> bool:
    """Whether a separate VALUE is a path outside the current folder."""
    arguments, home = config.invocation_params.args, config.invocation_params.dir
    values = {*arguments} - {*joined(arguments)}
    paths = ((home / value).resolve() for value in values)
    return any(os.path.exists(path) and not path.is_relative_to(home) for path in paths)  # noqa: PTH110 - Path.exists can raise


def add(parser: pytest.Parser) -> None:
    group = parser.getgroup("tigersetup-lab", "acceptance rows for Windows installers")
    for name, (kind, text) in _OPTIONS.items():
        if not kind:
            group.addoption(flag(name), action="store_true", help=text)
            parser.addini(_key(name), f"as {flag(name)}", type="bool")
        elif kind.endswith("..."):
            group.addoption(
                flag(name), action="append", metavar=kind[:-3], help=f"{text}; repeatable"
            )
            parser.addini(_key(name), f"as {flag(name)}, one a line", type="linelist")
        else:
            group.addoption(flag(name), metavar=kind, help=text)
            parser.addini(_key(name), f"as {flag(name)}")


def given(config: pytest.Config, name: str) -> Any:
    """Return the option's value, or None. A path is relative to where it was written."""
    on_command_line = config.getoption(_key(name))
    if on_command_line == "":
        raise pytest.UsageError(f"{flag(name)} is empty. Give it a value, or leave it out.")
    value = on_command_line or config.getini(_key(name))
    if isinstance(value, list) and not _OPTIONS[name][0].endswith("..."):
        raise pytest.UsageError(f"{_key(name)} is a list. Write it as one string.")
    in_file = not on_command_line and config.inipath
    home = in_file.parent if in_file else config.invocation_params.dir
    if value and _OPTIONS[name][0] in ("FILE", "DIR"):
        return home / Path(value).expanduser()
    if name == "prerequisite" and in_file:
        # Joined as text, since the switches after the file's name may hold slashes.
        value = [os.path.join(home, line) for line in value]  # noqa: PTH118
    return value or None


def all_given(config: pytest.Config) -> dict[str, Any]:
    values = {name: value for name in _OPTIONS if (value := given(config, name))}
    return {"results": config.invocation_params.dir / "results"} | values


def names_an_input(config: pytest.Config) -> bool:
    return any(config.getoption(_key(name)) for name in ("installer", "package", "run"))


def typed_a_product(config: pytest.Config) -> bool:
    """Whether this very command names one. A configuration file also serves runs without rows."""
    typed = {str(word).partition("=")[0] for word in config.invocation_params.args}
    return bool(typed & {flag("installer"), flag("package")})


def run_id(config: pytest.Config) -> str:
    if hasattr(config, "workerinput"):
        return str(config.workerinput["lab_run"])
    # The suffix keeps two runs apart that start in the same second.
    default = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    return config.stash.setdefault(_RUN_ID, given(config, "run") or default)


def run_folder(config: pytest.Config) -> Path:
    return Path(all_given(config)["results"], run_id(config))


def described() -> str:
    """Return the options' help, for commands that do not show pytest's."""
    return "\n".join(
        f"  {flag(name)} {kind}\n      {text}" for name, (kind, text) in _OPTIONS.items()
    )

"""The ``--lab-*`` options. Each is also a key of pytest's configuration file: ``lab_strict``."""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy
import pytest

from ..option import Option, key
from ..option import flag as flag
from .hooks import gathered

if TYPE_CHECKING:
    from ..running.settings import Settings

_OWN = (
    Option(
        "lab",
        "NAME",
        "the lab that provides the machines; `tigersetup-lab doctor` shows the default",
    ),
    Option("package", "NAME", "a folder under packages/"),
    Option("installer", "FILE", "the installer to test: always the newer version"),
    Option("previous", "FILE", "the older version, to upgrade from"),
    Option(
        "matrix",
        "FILE",
        "the package's lab-matrix.json; by default beside the installer, else here",
    ),
    Option("argument", "WORD...", "a further argument for the installer, such as /TASKS=addtopath"),
    Option("prerequisite", "'FILE [SWITCHES]'...", "an installer to run first"),
    Option(
        "switch",
        "NAME=SWITCHES...",
        "replace the silent, machine, user, folder, log or uninstall switches",
    ),
    Option("secret", "TEXT...", "mask this wherever it would be shown or stored"),
    Option("baseline", "NAME", "the baseline of rows that name none (default: the lab's first)"),
    Option("session", "ID", "what the lab's session ids start with"),
    Option("rows", "IDS", "run only these rows, such as clean,upgrade"),
    Option("results", "DIR", "where run folders go (default: results)"),
    Option("run", "ID", "the name of this run's folder (default: the time)"),
    Option("strict", "", "fail on WARN, and on rows that the lab could not run"),
)
_RUN_ID = pytest.StashKey[str]()


def declared(hooks: pluggy.HookRelay) -> list[Option]:
    """Return the engine's options, and then those of plugins."""
    return [*_OWN, *gathered(hooks.pytest_tigersetup_options)]


def joined(arguments: Iterable[str], options: Iterable[Option] = _OWN) -> list[str]:
    """Write ``--lab-x VALUE`` as one word.

    pytest looks for its configuration file before it loads plugins, so it takes a VALUE that is a
    path for a test's, and looks there.
    """
    with_value = {flag(option.name) for option in options if option.value}
    words: list[str] = []
    for word in arguments:
        # After an empty variable, the next option stands where the value should.
        if words and words[-1] in with_value and not word.startswith("--lab"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def misled_pytest(config: pytest.Config) -> bool:
    """Whether a separate VALUE is a path outside the current folder.

    One that does not exist counts too: the run may create it before xdist's workers start.
    """
    arguments, home = config.invocation_params.args, config.invocation_params.dir
    values = {*arguments} - {*joined(arguments, declared(config.hook))}
    return any(not Path(os.path.realpath(home / value)).is_relative_to(home) for value in values)


class Adding:
    """Adds the options of each plugin as it is loaded, whether before this one or after it."""

    def __init__(self, parser: pytest.Parser, hooks: pluggy.HookRelay) -> None:
        self._parser, self._hooks = parser, hooks
        self._added: set[str] = set()
        self._add_new()

    def pytest_plugin_registered(self, plugin: object) -> None:
        if hasattr(plugin, "pytest_tigersetup_options"):
            self._add_new()

    def _add_new(self) -> None:
        options = declared(self._hooks)
        names = [option.name for option in options]
        for option in options:
            if names.count(option.name) > 1:
                raise pytest.UsageError(
                    f"Two plugins declare {flag(option.name)}. Turn one off with -p no:NAME."
                )
            if option.name not in self._added:
                self._added.add(option.name)
                self._add(option)

    def _add(self, option: Option) -> None:
        group = self._parser.getgroup("tigersetup-lab", "acceptance rows for Windows installers")
        name, ini_key = flag(option.name), key(option.name)
        group.addoption(name, **_argparse_form(option))
        if option.is_list:
            self._parser.addini(ini_key, f"as {name}, one a line", type="linelist")
        elif option.value:
            self._parser.addini(ini_key, f"as {name}")
        else:
            self._parser.addini(ini_key, f"as {name}", type="bool")


def _argparse_form(option: Option) -> dict[str, Any]:
    text = option.help.replace("%", "%%")
    if option.is_list:
        return {"action": "append", "metavar": option.value[:-3], "help": f"{text}; repeatable"}
    return {"help": text} | (
        {"metavar": option.value} if option.value else {"action": "store_true"}
    )


def given(config: pytest.Config, name: str) -> Any:
    """Return the option's value, or None. A path is relative to where it was written."""
    option = next(option for option in declared(config.hook) if option.name == name)
    on_command_line = config.getoption(key(name))
    if on_command_line == "":
        raise pytest.UsageError(f"{flag(name)} is empty. Give it a value, or leave it out.")
    value = on_command_line or config.getini(key(name))
    if isinstance(value, list) and not option.is_list:
        raise pytest.UsageError(f"{key(name)} is a list. Write it as one string.")
    in_file = not on_command_line and config.inipath
    home = in_file.parent if in_file else config.invocation_params.dir
    if value and option.is_path:
        return home / Path(value).expanduser()
    if name == "prerequisite" and in_file:
        # Joined as text, since the switches after the file's name may hold slashes.
        value = [os.path.join(home, line) for line in value]  # noqa: PTH118
    return value or None


def settings(config: pytest.Config) -> Settings:
    options = declared(config.hook)
    values = {option.name: given(config, option.name) for option in options}
    return _settings(values | {"results": _results(config)}, options)


def parse_settings(
    parser: argparse.ArgumentParser, arguments: list[str], hooks: pluggy.HookRelay, *own: str
) -> tuple[Settings, argparse.Namespace]:
    """For a command that starts no session: read these engine options, and those of plugins."""
    options = declared(hooks)
    offered = [o for o in options if o.name in own or not (o in _OWN or o.of_package)]
    for option in offered:
        parser.add_argument(flag(option.name), dest=option.name, **_argparse_form(option))
    parsed = parser.parse_args(arguments)
    values = {
        option.name: Path(value).expanduser().absolute() if option.is_path else value
        for option in offered
        if (value := getattr(parsed, option.name))
    }
    return _settings(values, options), parsed


def _settings(values: dict[str, Any], options: list[Option]) -> Settings:
    from ..running.settings import Settings

    values = {name: value for name, value in values.items() if value}
    for option in options:
        # A package's files are read with the package, on the host that has them.
        if option.name in values and not option.of_package:
            values[option.name] = option.convert(values[option.name])
    return Settings.read(values, [option for option in options if option not in _OWN])


def _results(config: pytest.Config) -> Path:
    return Path(given(config, "results") or config.invocation_params.dir / "results")


def names_an_input(config: pytest.Config) -> bool:
    return any(config.getoption(key(name)) for name in ("installer", "package", "run"))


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
    return _results(config) / run_id(config)


def described(options: Iterable[Option]) -> str:
    """Return the options' help, for commands that do not show pytest's."""
    return "\n".join(f"  {flag(o.name)} {o.value}\n      {o.help}" for o in options)

"""``tigersetup-lab``. Each command is a module with ``main(arguments)``, imported when used."""

import gc
import sys
import warnings
from importlib import import_module

from ..errors import InputError, LabError

# The exit codes that pytest gives.
INTERRUPTED, USAGE_ERROR = 2, 4

_COMMANDS = {
    "check": "install, upgrade and uninstall an installer, and report its faults",
    "inspect": "say what an installer is, and what it puts on a machine",
    "accept": "write a run's findings into lab-matrix.json, so that later runs pass them",
    "shell": "open a prompt on a machine where the product was just installed",
    "doctor": "say whether the lab is ready, and what would make it so",
    "sessions": "list TigerWinLab's open sessions, and close one that was left open",
    "report": "write a run's report.html again, from its saved records",
    "compare": "list what newly fails, passes or is left behind between two runs",
}


def _usage() -> str:
    lines = [f"  {name:10}{purpose}" for name, purpose in _COMMANDS.items()]
    return "\n".join(["usage: tigersetup-lab COMMAND [--help]", "", *lines])


def main(arguments: list[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    if {"--version", "-V"} & {command, *rest}:
        from importlib.metadata import version

        print(f"tigersetup-lab {version('tigersetup-lab')}")
        return 0
    if command in ("-h", "--help"):
        print(_usage())
        return 0
    try:
        if command not in _COMMANDS:
            problem = f"There is no command {command!r}" if command else "Name a command"
            raise InputError(f"{problem}.\n{_usage()}")
        return int(import_module(f".{command}", __name__).main(rest))
    except (InputError, LabError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED


def program() -> int:
    """`main` as a whole process, which ends without collecting the models' classes as garbage."""
    if not sys.warnoptions:
        # A library's warnings are for those who develop with it.
        warnings.simplefilter("ignore")
    try:
        return main()
    finally:
        # Measured on two cores: it saves 0.2 s of CPU at exit, a tenth of a one-row `check`.
        gc.freeze()

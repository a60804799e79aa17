"""A command-line tool with a shell of its own and two kinds of help, as `tiger-setup` has."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

from .. import process

_GREEN, _PLAIN = 0xA, 0x7
_FOLDER = Path(sys.executable).parent


def _brief_help(settings: dict[str, str]) -> None:
    kernel32, name, command = ctypes.windll.kernel32, settings["name"], settings["command"]
    console = kernel32.GetStdHandle(-11)
    print(f"{name} {settings['version']}\n{_FOLDER}", flush=True)
    kernel32.SetConsoleTextAttribute(console, _GREEN)
    print(f"{command} is on PATH in this window.", flush=True)
    kernel32.SetConsoleTextAttribute(console, _PLAIN)
    print(f"\nGetting started:\n  {command} build --help\n  {command} --help")
    print(f"More in Start: {name} Help", flush=True)


def main() -> int:
    settings = json.loads(process.member(sys.executable, "settings.json"))
    command = settings["command"]
    match process.arguments():
        case ["--version"]:
            print(command, settings["version"])
        case ["--help-brief"]:
            _brief_help(settings)
        case ["--help"]:
            print(f"Usage: {command} [--help-brief] <COMMAND>\n\nCommands:\n  build\n  shell")
        case ["build", "--help"]:
            print(f"Usage: {command} build [--fast] <MANIFEST>")
        case ["shell"]:
            os.environ["PATH"] = f"{_FOLDER};{os.environ['PATH']}"
            _brief_help(settings)
            shell = f"{os.environ['COMSPEC']} /k title {settings['name']} Shell"
            return subprocess.call(shell, cwd=os.environ["USERPROFILE"])
        case words:
            print(f"error: unrecognized subcommand '{' '.join(words)}'", file=sys.stderr)
            return 2
    return 0

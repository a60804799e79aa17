"""A command-line tool that prints its version or its usage."""

import json
import sys

from .. import process


def main() -> int:
    settings = json.loads(process.member(sys.executable, "settings.json"))
    arguments = process.arguments()
    if arguments == ["--version"]:
        print(settings["banner"], settings["version"])
        return 0
    print(f"Usage: {settings['command']} [--version] [--help]")
    return 0 if arguments == ["--help"] else 2

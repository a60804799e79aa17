"""Follows docs/tutorial.md. Run as a program, it writes today's output into that page.

A command whose output is shown as ``...`` is run, and its output is left out.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "tutorial.md"

_BLOCK = re.compile(r"(?<=```)(nsis|diff|console)\n(.*?)(?=```)", re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_LEFT_OUT = "...\n"
_FOLDER = "/home/you/notes"


def followed(folder, programs):
    """Return the page with the output that its commands give in `folder`, and their exit codes."""
    script, exit_codes = folder / "notes.nsi", []
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{programs}{os.pathsep}{environment['PATH']}"

    def run(step):
        command, shown = step.groups()
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )
        print(done.stderr, end="", file=sys.stderr)
        exit_codes.append(done.returncode)
        # What a first run says of its waits comes before the line that names the package.
        output = re.sub(r"\A(?:.*\n)*?(?=package: )", "", done.stdout).replace(str(folder), _FOLDER)
        return f"$ {command}\n{_LEFT_OUT if shown == _LEFT_OUT else output}"

    def follow(block):
        kind, text = block.groups()
        if kind == "nsis":
            script.write_text(text)
        elif kind == "diff":
            lines = text.splitlines(keepends=True)
            old, new = ("".join(x[1:] for x in lines if x[0] != sign) for sign in "+-")
            script.write_text(script.read_text().replace(old, new))
        else:
            text = _COMMAND.sub(run, text)
        return f"{kind}\n{text}"

    return _BLOCK.sub(follow, PAGE.read_text(encoding="utf-8")), exit_codes


def anywhere(page):
    """Return its lines without what differs from one computer or build to the next."""
    return re.sub(r"\b[0-9a-f]{12,64}\b|Wine [\d.]+", "*", page).splitlines()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        page, _ = followed(Path(empty).resolve(), Path(sys.executable).parent)
    PAGE.write_text(page, encoding="utf-8")

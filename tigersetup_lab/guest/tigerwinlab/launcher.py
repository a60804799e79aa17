"""Start a program on the desktop, and learn what it printed and how it ended.

The lab's ``start-process`` reaches both sessions, but gives only a process id. So it starts this
module, which starts the program and leaves its id, output and exit code in files.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import limits


class Launch:
    """The files through which the job's agent and the launcher talk."""

    def __init__(self, stem: Path) -> None:
        self.stem = stem

    @classmethod
    def order(cls, folder: Path, command_line: str, directory: str) -> "Launch":
        launch = cls(folder / f"launch-{os.urandom(8).hex()}")
        launch.write("order", command_line=command_line, directory=directory)
        return launch

    def write(self, part: str, **fields: object) -> None:
        self.stem.with_suffix(f".{part}").write_text(json.dumps(fields), encoding="ascii")

    def read(self, part: str) -> Any:
        """Return None until that part has been written whole."""
        with suppress(OSError, ValueError):
            return json.loads(self.stem.with_suffix(f".{part}").read_bytes())
        return None

    def output(self) -> str:
        with self.stem.with_suffix(".output").open("rb") as file:
            return file.read(limits.OUTPUT_BYTES).decode(errors="replace")


def main() -> None:
    launch = Launch(Path(sys.argv[1]))
    order = launch.read("order")
    try:
        with launch.stem.with_suffix(".output").open("wb") as output:
            process = subprocess.Popen(
                order["command_line"],
                cwd=order["directory"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                creationflags=subprocess.CREATE_NO_WINDOW,
            )
    except OSError as error:
        launch.write("started", error=str(error))
        return
    launch.write("started", process_id=process.pid)
    launch.write("ended", exit_code=process.wait())

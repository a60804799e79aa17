"""``tigersetup-lab shell``: a prompt on a machine where the product was just installed.

Each line is a job of the lab's, so the machine never holds the user's terminal, and what it prints
stays text.
"""

import argparse
import ntpath
import re
import sys
from contextlib import suppress
from pathlib import Path

from ..errors import LabError
from ..evidence.base import EvidenceMissing
from ..evidence.commands import Run
from ..evidence.files import Identify, ReadFile
from ..evidence.installation import Installation
from ..evidence.paths import leaf
from ..guest import limits
from ..labs.artifacts import file_name
from ..lifecycle.steps import Lifecycle
from ..running.row import RowEnded
from .layout import table
from .trial import Trial, obstacle, problems

_OWN = {
    ":get FILE": "copy a file from the machine into the current folder of this computer",
    ":uninstall": "uninstall the product as Add/Remove Programs would",
    "exit": "throw the machine away",
}
_HELP = f"""\
Each line runs in a cmd.exe of its own, without input. Only `cd` outlasts its line.
{table(_OWN)}"""
_CHANGE_FOLDER = re.compile(r'(?:cd|chdir)(?:\s+/d)?(?:\s+|(?=[.\\]))("[^"]+"|[^"&|<>]+)', re.I)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "tigersetup-lab shell",
        description="Install on a clean machine, and run the commands that you type there.",
    )
    trial = Trial(parser, arguments)
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - gives `input` its history and editing keys
    with trial.machine() as lifecycle:
        installed = trial.install(lifecycle).installation
        for problem in problems(lifecycle.row.record):
            trial.announce(problem)
        print(_HELP, file=sys.stderr)
        try:
            _Prompt(trial, lifecycle, installed).serve()
        except (RowEnded, EvidenceMissing):
            reason = obstacle(lifecycle.row.record)
            raise LabError(trial.shown(f"The machine is gone: {reason}")) from None
    return 0


class _Prompt:
    def __init__(self, trial: Trial, lifecycle: Lifecycle, installed: Installation) -> None:
        self._trial, self._lifecycle, self._installed = trial, lifecycle, installed
        self._row = lifecycle.row
        self._folder = installed.root or "C:\\"

    def serve(self) -> None:
        while (line := self._read()).lower() != "exit":
            word, _, rest = line.partition(" ")
            if word == ":get" and rest:
                self._get(self._whole(rest))
            elif line == ":uninstall":
                self._uninstall()
            elif line.startswith(":"):
                print(_HELP)
            elif change := _CHANGE_FOLDER.fullmatch(line):
                self._enter(self._whole(change[1]))
            elif line:
                self._run(line)

    def _read(self) -> str:
        prompt = self._trial.shown(f"{self._folder}> ") if sys.stdin.isatty() else ""
        try:
            return input(prompt).strip()
        except EOFError:
            return "exit"

    def _say(self, text: str) -> None:
        for line in self._trial.secrets.text(text).splitlines():
            print(self._trial.shown(line.expandtabs()), flush=True)

    def _whole(self, path: str) -> str:
        expanded = self._installed.folders.expand(path.strip().strip('"'))
        return ntpath.normpath(ntpath.join(self._folder, expanded))

    def _enter(self, folder: str) -> None:
        probe = Identify(paths=[folder])
        if self._row.job("cd", probe)[probe].found[folder].content == "folder":
            self._folder = folder
        else:
            self._say(f"There is no folder {folder}.")

    def _run(self, line: str) -> None:
        in_utf8 = f'cmd.exe /d /s /c "chcp 65001 >nul & {line}"'
        command = Run(name="shell", verbatim=in_utf8, working_directory=self._folder)
        ended = self._row.job("shell", command)[command]
        self._say(ended.stdout)
        self._say(ended.stderr)
        if ended.dialog:
            self._say(f"[stopped at a window] {ended.dialog.title}: {ended.dialog.text}")
        elif ended.end != "exited":
            self._say(f"[{ended.end}] {ended.error or ''}")
        elif ended.exit_code:
            self._say(f"[exit code {ended.exit_code}]")
        for what in (*ended.lacked, *ended.unseen):
            self._say(f"[the lab lacks {what}, or only pretended]")

    def _get(self, path: str) -> None:
        probe = ReadFile(path=path, lines=1)
        found, target = self._row.job("get", probe)[probe], Path(file_name(leaf(path)))
        if not found.exists:
            self._say(f"There is no file {path}.")
        elif found.left_out_bytes:
            self._say(f"{path} is larger than {limits.TEXT_BYTES} bytes, the limit.")
        else:
            kept = self._row.folder.path / self._row.record.steps[-1].artifacts[0].path
            try:
                with target.open("xb") as file:
                    file.write(kept.read_bytes())
            except OSError as error:
                self._say(f"Cannot write {target}: {error.strerror}.")
            else:
                self._say(f"Wrote {target.absolute()}")

    def _uninstall(self) -> None:
        record, known = self._row.record, len(self._row.record.checks)
        try:
            self._lifecycle.remove(self._installed)
        except RowEnded:
            if record.steps[-1].status != "OK":
                raise
        said = [*problems(record, known), *([record.skip.reason] if record.skip else [])]
        self._say("\n".join(said) or "The uninstaller succeeded.")
        record.skip, self._folder = None, "C:\\"

"""What the labs on an `AgentMachine` take for granted about Windows, for ``doctor`` to test.

That the job runs at all shows the rest: the agent was copied, started and heard, the reset took
the marker away, and the lab's proof held.
"""

import hashlib
import json
import os
from collections.abc import Iterator

from ...checks.core import Check, Verdict, equal, holds
from ...evidence.base import Answers, Done, Probe
from ...evidence.commands import Run, Until
from ...evidence.files import Identify, RemoveFile, WriteFile
from ...guest.context import HOME
from ..documents import JobResult
from ..jobs import Observations
from .lab import AgentLab

_PYTHON = rf"{HOME}\python\python.exe"
_WORDS = ["two words", 'a "quote"', "żółć"]
_TEXT = "żółć \x1a\r\n" * 100_000
_FILE = rf"{HOME}\work\doctor.txt"
_HOLD = "import sys, time; held = open(sys.argv[1]); open(sys.argv[2], 'w'); time.sleep(600)"
# A CI job or an SSH connection sets these, and a new sign-in has none.
_CHILD_OF_A_RUN = ("GITHUB_", "ACTIONS_", "RUNNER_NAME", "SSH_C", "SYSTEM_ACCESS", "CI_JOB")


class Release(Probe, Answers[Done]):
    kind = "custody.release"


def _python(name: str, source: str, *arguments: str) -> Run:
    return Run(
        name=name,
        executable=_PYTHON,
        arguments=["-I", "-c", source, *arguments],
        timeout_seconds=60,
    )


class Assumptions:
    def __init__(self, lab: AgentLab) -> None:
        self._can = lab.machine.abilities
        self._digest = Identify(paths=[_FILE])
        self._echo = _python(
            "echo",
            "import json, os, sys; "
            "print(json.dumps({'words': sys.argv[1:], 'names': [*os.environ]})); sys.exit(1223)",
            *_WORDS,
        )
        held = f"{_FILE}.{os.urandom(4).hex()}"
        holder = _python("hold", _HOLD, _FILE, held).but(until=Until(path=held, leave_running=True))
        self._removal = RemoveFile(path=_FILE)
        self.probes: list[Probe] = [
            *(WriteFile(path=_FILE, text=_TEXT), self._digest, self._echo),
            *(holder, Release(), self._removal),
        ]

    def checks(self, seen: Observations, document: JobResult) -> Iterator[Check]:
        can, digest = self._can, hashlib.sha256(_TEXT.encode()).hexdigest()

        def echoed(part: str) -> list[str]:
            return list(json.loads(seen[self._echo].stdout or "{}").get(part, ["nothing"]))

        what = "the SHA-256 of a megabyte that crossed the link"
        yield equal("link.intact", lambda: seen[self._digest].found[_FILE].content, digest, what)
        yield equal("command.words", lambda: echoed("words"), _WORDS, "a program's arguments")
        yield equal("command.exit", lambda: seen[self._echo].exit_code, 1223, "a wide exit code")
        yield equal(
            "command.variables",
            lambda: [name for name in echoed("names") if name.startswith(_CHILD_OF_A_RUN)],
            [],
            "the variables of the run or its connection that a program sees",
        )
        what = "the removal of a file whose holder the agent has ended"
        yield equal("custody.ended", lambda: seen[self._removal].path, _FILE, what)
        rights = can.standard_error or f"the rights {can.standard_rights}"
        for code, has, expected, found in (
            ("user.standard", can.standard_user, "a standard user kept to the profile", rights),
            (
                "powershell",
                can.powershell,
                "Windows PowerShell to run a command",
                "that it did not",
            ),
            ("desktop", can.desktop, "a desktop that can be seen", "none"),
        ):
            # Rows that need one of these are skipped, so its lack misleads nobody.
            verdict = holds(has, expected, found)
            yield Verdict("PASS" if has else "WARN", verdict.message).coded(code)

"""``tigersetup-lab doctor``: set the lab up, and prove it with one short job."""

import argparse
import tempfile
from pathlib import Path

from ..baselines import WIN11
from ..capabilities import Capability
from ..errors import LabError
from ..evidence.base import Missing
from ..evidence.commands import Run
from ..labs.contract import Lab, Lease, Policy
from ..labs.jobs import Job, Observations
from ..locations import cache_root
from ..results.text import plain
from ..running.choose_lab import open_lab
from ..running.sessions import Sessions
from ..running.settings import Settings


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("tigersetup-lab doctor", description=__doc__)
    parser.add_argument("--lab", choices=("wine", "tigerwinlab"))
    parser.add_argument("--lab-root", dest="root", type=Path, metavar="DIR")
    parser.add_argument("--lab-unconfined", dest="unconfined", action="store_true")
    settings = Settings(**vars(parser.parse_args(arguments)))
    try:
        lab = open_lab(settings, print)
        try:
            _examine(lab)
        finally:
            lab.close()
    except LabError as error:
        print(f"Not ready. {error}")
        return 1
    print("Ready.")
    return 0


def _examine(lab: Lab) -> None:
    print(f"lab: {lab.description}\ncache: {cache_root()}")
    for support in ("real", "simulated", None):
        offered = [str(each) for each in Capability if lab.capabilities.get(each) == support]
        print(f"{support or 'absent'}: {'; '.join(offered) or 'nothing'}")
    commands = [
        Run(
            name=f"{bits}-bit",
            executable=rf"%SystemRoot%\{folder}\cmd.exe",
            arguments=["/c", "exit 7"],
        )
        for bits, folder in ((64, "System32"), (32, "SysWOW64"))
    ]
    sessions = Sessions(lab, "tigersetup-doctor", print)
    with tempfile.TemporaryDirectory() as output:
        try:
            lease = Lease(sessions.on(WIN11), WIN11, Policy.ISOLATED)
            run = lab.run(Job("doctor", commands), lease, Path(output))
        finally:
            sessions.close()
    if run.status != "OK" or not run.document or not run.document.result:
        raise LabError(plain(f"A trial job ended {run.status}: {run.message}"))
    seen = Observations(commands, run.document.result.answers)
    for command in commands:
        outcome = seen[command]
        if isinstance(outcome, Missing) or outcome.exit_code != 7:
            raise LabError(plain(f"A {command.name} program does not run: {outcome}"))
        print(f"{command.name} programs run")

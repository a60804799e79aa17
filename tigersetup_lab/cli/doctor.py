"""``tigersetup-lab doctor``: set the lab up, and prove it with one short job."""

import argparse
import secrets
import shutil
import tempfile
from pathlib import Path

from ..capabilities import Capability
from ..checks.commands import exited
from ..checks.core import listed
from ..errors import LabError
from ..evidence.commands import Run
from ..labs.contract import Lab, Lease, Policy
from ..labs.documents import JobResult
from ..labs.jobs import Job
from ..locations import cache_root
from ..plugin import hooks, options
from ..results.text import plain
from ..running.choose_lab import LabKind, choose_lab
from ..running.lab_checks import adopted, as_requested
from ..running.row import Step
from ..running.sessions import Sessions


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("tigersetup-lab doctor", description=__doc__)
    plugins = hooks.installed()
    settings, _ = options.parse_settings(parser, arguments, plugins, "lab")
    kind = choose_lab(hooks.gathered(plugins.pytest_tigersetup_labs), settings)
    try:
        lab = kind.open(settings, print)
        try:
            _examine(lab, kind)
        finally:
            lab.close()
    except LabError as error:
        print(f"Not ready. {error}")
        return 1
    print("Ready.")
    return 0


def _examine(lab: Lab, kind: LabKind) -> None:
    print(f"lab: {lab.description}\ncache: {cache_root()}")
    for support in ("real", "simulated", None):
        offered = [str(each) for each in Capability if lab.capabilities.get(each) == support]
        print(f"{support or 'absent'}: {'; '.join(offered) or 'nothing'}")
    programs = [
        Run(
            name=f"{bits}-bit",
            executable=rf"%SystemRoot%\{folder}\cmd.exe",
            arguments=["/c", "exit 7"],
        )
        for bits, folder in ((64, "System32"), (32, "SysWOW64"))
    ]
    assumed = kind.assumptions(lab) if kind.assumptions else None
    probes = [*programs, *(assumed.probes if assumed else ())]
    document, lease = _trial(lab, kind.baselines[0], Job("doctor", probes))
    seen = Step(probes, document)
    checks = [exited(f"programs.{run.name}", seen[run], [7]) for run in programs]
    if assumed:
        checks += assumed.checks(seen, document)
        checks += [*map(adopted, document.health), *as_requested(document.environment, lease)]
    for check in checks:
        print(plain(f"{check.status} {check.code}: {check.message}"))
    if failed := [check.code for check in checks if check.status == "FAIL"]:
        raise LabError(f"These do not hold: {listed(dict.fromkeys(failed))}.")


def _trial(lab: Lab, baseline: str, job: Job) -> tuple[JobResult, Lease]:
    sessions = Sessions(lab, f"tigersetup-doctor-{secrets.token_hex(3)}", print)
    output = Path(tempfile.mkdtemp(prefix="tigersetup-doctor-"))
    try:
        lease = Lease(sessions.on(baseline), baseline, Policy.ISOLATED)
        print(f"running one job on {baseline}", flush=True)
        run = lab.run(job, lease, output)
    finally:
        sessions.close()
    if run.status != "OK" or not run.document:
        logs = f" Its logs are in {output}." if any(output.iterdir()) else ""
        raise LabError(plain(f"A trial job ended {run.status}: {run.message}{logs}"))
    shutil.rmtree(output, ignore_errors=True)
    return run.document, lease

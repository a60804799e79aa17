"""The action's main step: run ``check``, and put its findings in the job's summary."""

import os
import secrets
import sys
import tempfile
from pathlib import Path

from tigersetup_lab import cli
from tigersetup_lab.results.folder import SUMMARY
from tigersetup_lab.results.job_summary import job_summary
from tigersetup_lab.results.saved import SavedRun

_NO_RUN = "<h2>The installer was not checked</h2>\n<p>The step's log says why.</p>\n"


def arguments(run: Path) -> list[str]:
    given = os.environ
    if not given.get("LAB_INSTALLER"):
        raise SystemExit("::error::Name the installer, as in: with: { installer: App-Setup.exe }")
    return [
        given["LAB_INSTALLER"],
        *(["--lab=windows"] if given["RUNNER_OS"] == "Windows" else []),
        *([f"--lab-previous={given['LAB_PREVIOUS']}"] if given.get("LAB_PREVIOUS") else []),
        f"--junitxml={run / 'junit.xml'}",
        *filter(None, map(str.strip, given.get("LAB_ARGUMENTS", "").splitlines())),
        *(f"--lab-results={run.parent}", f"--lab-run={run.name}"),
    ]


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    run = Path("results", f"ci-{secrets.token_hex(3)}").absolute()
    words = arguments(run)
    if os.environ["RUNNER_OS"] == "Linux":
        # A container's own /tmp is an overlay, on which each machine would need a whole copy.
        tempfile.tempdir = os.environ["TMPDIR"] = os.environ["RUNNER_TEMP"]
    # The runner obeys lines of the log, and a finding quotes the installer's own words.
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    exit_code = cli.main(["check", *words])
    print(f"::{token}::", flush=True)
    if (run / SUMMARY).exists():
        # Relative, since a job's container and the runner see the workspace at different paths.
        append("GITHUB_OUTPUT", f"results=results/{run.name}\n")
        append("GITHUB_STEP_SUMMARY", job_summary(SavedRun(run).records, passed=exit_code == 0))
    else:
        append("GITHUB_STEP_SUMMARY", _NO_RUN)
    return exit_code


if __name__ == "__main__":
    sys.exit(main())

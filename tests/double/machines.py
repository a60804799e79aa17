"""The double's machines: Wine's, borrowed from the Wine lab, or none at all."""

import json
import re
import secrets
import shutil
from pathlib import PureWindowsPath

from tigersetup_lab import SERVER2019
from tigersetup_lab.evidence.commands import Run, Until
from tigersetup_lab.labs.contract import Conditions, Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.scenarios import specifications
from tigersetup_lab.labs.wine.lab import WineLab

from .leases import Refused

_CHECK_FIELDS = {"name", "code", "status", "message"}
# A specification cannot say what may outlast an uninstall, so the lab spares the runtimes it knows.
_RUNTIMES = [
    r"%ProgramFiles%\dotnet",
    r"%ProgramFiles(x86)%\Microsoft\EdgeWebView",
    r"HKLM\Software\Wow6432Node\Microsoft\EdgeUpdate",
]
_JOB_ACCOUNT = {"USERNAME": "LabAdmin", "USERPROFILE": r"C:\users\LabAdmin"}


def conditions(parameters):
    return Conditions(
        offline=parameters.get("NetworkState") == "offline",
        language=parameters.get("Language"),
        scale_percent=parameters.get("ScalePercent"),
        theme=parameters.get("Theme"),
        signed_in=parameters.get("InteractiveKind"),
    )


def specification(call):
    if shouted := re.search("%PROGRAM(FILES|DATA)", json.dumps(call.specification)):
        raise Refused(f"The guest has no variable {shouted[0]}%.")
    kind = getattr(specifications, f"{call.script}Specification")
    spared = {"staying": _RUNTIMES} if call.script == "Installer" else {}
    return kind.model_validate(spared | call.specification)


def imagined(call, runtimes):
    """Return the ``environment`` and ``health`` of a machine that is just as it was asked for."""
    asked, baseline = conditions(call.parameters), call.parameters["Baseline"]
    present = {*runtimes, *(() if baseline == SERVER2019 else ["webview2"])}
    environment = {
        "baseline": baseline,
        "os": {"caption": "No machine: a scripted double"},
        "interactive": {
            "account": "LabUser",
            "uiLanguage": asked.language or "en-US",
            "scalePercent": asked.scale_percent or 100,
            "dpi": 96 * (asked.scale_percent or 100) // 100,
            "theme": {"apps": asked.theme or "light"},
        },
        "network": {"state": "offline" if asked.offline else "online"},
        "dependencies": [
            {"id": runtime, "present": runtime in present, "version": None}
            for runtime in ("dotnet-desktop", "webview2")
        ],
    }
    health = {"name": "Guest Windows image", "code": "env.os", "status": "PASS", "message": ""}
    return {"environment": environment, "health": [health]}


def _lose_the_end(log):
    """After a power cut, NTFS shows zeros where a file's last writes were to go."""
    if log.exists():
        content = log.read_bytes()
        log.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


class WineMachines:
    """Always from one thread, since a sandbox ends with the thread that started it."""

    def __init__(self):
        self._lab = WineLab()
        self._lab.open_session("double")

    def visit(self, call, continues, output, *, scenario):
        """Boot or continue a machine, run the scenario if asked to, and return the lab's report."""
        baseline = call.parameters["Baseline"]
        policy = Policy.LATER_STEP if continues else Policy.FIRST_STEP
        lease = Lease("double", baseline, policy, conditions(call.parameters))
        run = self._lab.run(specification(call) if scenario else Job("boot", []), lease, output)
        if run.status != "OK":
            raise Refused(run.message)
        report = run.document.model_dump(mode="json", include={"environment", "health"})
        if scenario:
            phases = [
                {"name": p.name, "checks": [c.model_dump(include=_CHECK_FIELDS) for c in p.checks]}
                for p in run.document.result.phases
            ]
            report["result"] = {"phases": phases}
            if call.specification.get("interruption", {}).get("method") == "powerOff":
                _lose_the_end(self.guest(baseline).on_host(specifications.INTERRUPTED_LOG))
            if run.document.artifacts:
                shutil.copytree(run.document.output_path, output, dirs_exist_ok=True)
                shutil.rmtree(run.document.output_path)
        return report

    def guest(self, baseline):
        return Guest(self._lab.machines[baseline].instance)

    def close(self):
        self._lab.close()


class Guest:
    """A running Wine machine as the entry script sees it: `drive` is its ``C:``."""

    def __init__(self, machine):
        self.machine = machine
        self.drive = machine._sandbox.prefix / "drive_c"

    def on_host(self, path):
        return self.drive.joinpath(*PureWindowsPath(path).parts[1:])

    def in_guest(self, path):
        return str(path).replace(str(self.drive), "C:").replace("/", "\\")

    def receive(self, call):
        """Copy a job's payload in, and return the variables that its entry script is given."""
        # The Wine lab's own copies go, so that a job has only what its payload brings.
        for share in ("python", "agent/guest"):
            if (link := self.drive / "TigerSetupLab" / share).is_symlink():
                link.unlink()
        self._job = job = self.drive / "TigerWinLab/jobs" / call.report["jobId"]
        shutil.copytree(call.parameters["PayloadPath"], job / "input")
        for folder in ("workspace", "artifacts"):
            (job / folder).mkdir()
        self._variables = {
            "TIGERWINLAB_JOB_INPUT": str(job / "input"),
            "TIGERWINLAB_JOB_WORKSPACE": str(job / "workspace"),
            "TIGERWINLAB_JOB_ARTIFACTS": str(job / "artifacts"),
            "TIGERWINLAB_JOB_RESULT": str(job / "artifacts/result.json"),
        }
        if call.parameters.get("Desktop"):
            (job / "artifacts/desktop-workspace.json").write_text('{"clear": true}')
            support = self.drive / "TigerWinLab/support"
            support.mkdir(exist_ok=True)
            self._variables["TIGERWINLAB_DESKTOP_SUPPORT"] = str(support)
        return {"variables": self._variables | {"SystemDrive": str(self.drive)}}

    def start(self, program, arguments, directory, errors):
        """Start the entry script's child, and return the file that will hold its exit code."""
        path = self.in_guest
        # Wine has one account, so only a desktop job's variables can tell that it should have two.
        account = _JOB_ACCOUNT if "TIGERWINLAB_DESKTOP_SUPPORT" in self._variables else {}
        lines = [
            *(f"set {name}={path(value)}" for name, value in (self._variables | account).items()),
            f"cd /d {path(directory)}",
        ]
        line = f"{path(program)} {arguments} 2>{path(errors)}"
        return str(self._launch(line, before=lines))

    def run(self, line, run_as, seconds):
        """Wait for a command line's own process, and not for what it leaves running."""
        outputs = [self._job / stream for stream in ("stdout", "stderr")]
        line = '{} >"{}" 2>"{}"'.format(line.replace("%", "%%"), *map(self.in_guest, outputs))
        ended = self._launch(line, run_as=run_as, seconds=seconds)
        if not ended.exists():
            raise TimeoutError(f"the command did not end in {seconds} s")
        lines = (file.read_text("utf-8", "replace").splitlines() for file in outputs)
        return int(ended.read_text()), *lines

    def _launch(self, line, *, before=(), run_as="job", seconds=None):
        script = self._job / f"{secrets.token_hex(4)}.cmd"
        ended, draft = script.with_suffix(".exit"), self.in_guest(script.with_suffix(".draft"))
        lines = [
            *before,
            # In a batch file, cmd.exe waits for a windowed program too.
            line,
            f"echo %ERRORLEVEL% >{draft}",
            f"ren {draft} {ended.name}",
        ]
        script.write_text("".join(f"@{line}\r\n" for line in lines), encoding="ascii")
        launch = Run(
            name="launch",
            executable="cmd.exe",
            arguments=["/c", self.in_guest(script)],
            run_as=run_as,
            silent=False,
            timeout_seconds=seconds or 60,
            until=Until(path=self.in_guest(ended) if seconds else None, leave_running=True),
        )
        self.machine.perform(launch)
        return ended

    def hand_back(self, call):
        shutil.copytree(self._job / "artifacts", call.output, dirs_exist_ok=True)
        shutil.rmtree(self._job)

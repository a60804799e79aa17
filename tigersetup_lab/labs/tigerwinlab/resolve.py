"""Find TigerWinLab. Its owner allows one way, and one override: nothing is searched or guessed."""

import os
import re
import tempfile
import tomllib
from pathlib import Path

from pydantic import ValidationError

from ... import unreadable
from ...errors import LabError
from ..documents import LabDocument
from .powershell import Parameters, run_script

VARIABLE = "TigerAiCoreConfig"
JOB_SCRIPT = "Invoke-TigerWinLabJob.ps1"
_RESOLVER = "tools/Resolve-TigerAiCoreResource.ps1"
_CORE = re.compile(r'^[ \t]*core[ \t]*=[ \t]*"(?:[^"\\\n]|\\.)*"', re.MULTILINE)
_SECONDS = 120


class _Resolved(LabDocument):
    path: str
    path_exists: bool = False
    config_path: str = "the configuration"


def lab_root(override: Path | None) -> Path:
    root, source = (override.absolute(), "--lab-root") if override else _registered()
    if not (root / JOB_SCRIPT).is_file():
        raise LabError(
            f"{root} is not TigerWinLab: it has no {JOB_SCRIPT}. Correct the folder in {source}."
        )
    return root


def _registered() -> tuple[Path, str]:
    resolver = _core() / _RESOLVER
    if not resolver.is_file():
        raise LabError(f"There is no {resolver}. Correct `core` in {os.environ[VARIABLE]}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as logs:
        asked: Parameters = {"Lab": "TigerWinLab", "Json": True}
        ended = run_script(resolver.absolute(), asked, Path(logs, "resolver"), _SECONDS)
    if ended.exit_code == 1:
        raise LabError(
            "TigerWinLab is not available on this machine. Register it under [labs.TigerWinLab] "
            f"in {os.environ[VARIABLE]}, or use --lab wine. The resolver said: {ended.said}"
        )
    if ended.exit_code != 0:
        how = "did not finish" if ended.exit_code is None else f"exited {ended.exit_code}"
        raise LabError(
            f"The machine's configuration is broken; repair {os.environ[VARIABLE]}. "
            f"The resolver {how} and said: {ended.said}"
        )
    try:
        resolved = _Resolved.model_validate_json(ended.stdout)
    except ValidationError as error:
        kept = unreadable.keep("resolver.txt", ended.stdout.encode())
        why = unreadable.described(error, "it prints one JSON object with a Path", kept)
        raise LabError(
            f"The answer of {resolver} is unreadable: {why} Update TigerAiCore, or name the "
            "lab's folder with --lab-root."
        ) from None
    if not resolved.path_exists:
        raise LabError(
            f"TigerWinLab is registered at {resolved.path}, which does not exist. "
            f"Correct [labs.TigerWinLab] in {resolved.config_path}."
        )
    return Path(resolved.path).absolute(), resolved.config_path


def _core() -> Path:
    """Read the first ``core`` key alone; the rest of the file is the resolver's business."""
    if not (configuration := os.environ.get(VARIABLE)):
        raise LabError(
            f"{VARIABLE} is not set, so TigerWinLab cannot be found. Set it to the machine's "
            "configuration file, or name the lab's folder with --lab-root."
        )
    try:
        text = Path(configuration).read_text(encoding="utf-8-sig", errors="replace")
        return Path(tomllib.loads(_CORE.findall(text)[0])["core"])
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
    except (IndexError, tomllib.TOMLDecodeError):
        problem = 'has no line such as core = "C:\\\\Projects\\\\TigerAiCore"'
    raise LabError(f"{VARIABLE} names {configuration}, which {problem}. Correct it.")

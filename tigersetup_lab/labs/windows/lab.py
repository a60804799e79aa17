"""Installers run on this very machine, so it must be one that is thrown away afterwards."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...errors import InputError, LabError
from ...evidence.folders import Folders
from ...evidence.paths import inside
from ...guest.context import HOME
from ...locations import GUEST, cache_root
from .. import seed
from ..agent.lab import AgentLab
from ..agent.link import AgentLink
from ..agent.machine import COMMAND, ProcessMachine, left_used
from ..agent.packing import agent_home
from ..contract import Conditions

# Any of these can be inherited or faked, so only those that say "hosted" in so many words count.
_HOSTED = (
    {"RUNNER_ENVIRONMENT": "github-hosted"},
    {"TF_BUILD": "True", "AGENT_ISSELFHOSTED": "0"},
    {"USERNAME": "WDAGUtilityAccount"},
)
_CI_FOLDERS = ("RUNNER_TEMP", "RUNNER_WORKSPACE", "RUNNER_TOOL_CACHE", "AGENT_HOMEDIRECTORY")


class ThisMachine(ProcessMachine):
    def __init__(self, agent: Path) -> None:
        super().__init__()
        self._agent = agent

    def start(self, conditions: Conditions) -> AgentLink:
        shutil.copytree(self._agent, HOME, copy_function=shutil.copyfile, dirs_exist_ok=True)
        return self.launch(COMMAND, "the agent ended by itself")

    def refuse_used(self) -> None:
        raise left_used()


def open_lab(
    baseline: str, announce: Callable[[str], None], *, disposable: bool, results: Path
) -> AgentLab:
    if sys.platform != "win32":
        raise LabError(
            "--lab windows means this machine, which is not Windows. "
            "Use --lab wine, or reach a Windows machine with --lab ssh."
        )
    if not (disposable or says_it_is_hosted(os.environ)):
        raise InputError(
            "--lab windows runs installers on this very machine, and a faulty one can destroy its "
            "data. If the machine is thrown away afterwards, add --lab-disposable. "
            "Otherwise use --lab sandbox."
        )
    skipped = [*own_folders(results, os.environ)]
    machine = ThisMachine(agent_home(announce))
    return AgentLab(
        "windows", "this machine", baseline, machine, announce, restores=False, skipped=skipped
    )


def says_it_is_hosted(variables: Mapping[str, str]) -> bool:
    return any(all(variables.get(name) == sign for name, sign in s.items()) for s in _HOSTED)


def own_folders(results: Path, variables: Mapping[str, str]) -> Iterator[str]:
    """Yield where this run and its CI job write, unless an installer's damage could hide there."""
    folders = Folders(paths={name.upper(): value for name, value in variables.items()})
    watched = [folders.expand(path) for path in seed.FILES]

    def hides(folder: str) -> bool:
        return any(inside(path, folder.rstrip("\\")) for path in watched)

    for option, folder in (("--lab-results", results), ("TIGERSETUP_LAB_CACHE", cache_root())):
        if hides(str(folder)):
            raise InputError(
                f"Snapshots leave {folder} out, since this run writes there, and would then miss "
                f"an installer's damage in it. Set {option} to a folder of its own."
            )
        yield str(folder)
    # Python writes bytecode as it imports, and pytest has a cache.
    written = (sys.prefix, sys.base_prefix, GUEST.parent, Path(".pytest_cache").absolute())
    candidates = (*map(str, written), *filter(None, map(variables.get, _CI_FOLDERS)))
    yield from (folder for folder in candidates if not hides(folder))

"""Collect what the checks of privilege need."""

from ..checks import privilege
from ..checks.core import Check
from ..evidence.access import ReadAccess
from ..evidence.base import collected
from ..evidence.files import ReadFile
from ..evidence.installation import Installation
from ..running.row import Row


def protected(row: Row, installation: Installation) -> list[Check]:
    """Check who can change what the install has other accounts run. It must be on the machine."""
    tasks = [ReadFile(path=path) for path in privilege.task_files(installation)]
    definitions = []
    if tasks:
        seen = row.job("tasks", *tasks)
        definitions = [collected(seen[task]) for task in tasks]
    if not (things := privilege.trusted(installation, definitions)):
        return []
    lists = ReadAccess(paths=privilege.paths_to_read(things))
    access = row.job("permissions", lists)[lists]
    return privilege.out_of_reach("privilege.writable", things, access, installation.after.folders)

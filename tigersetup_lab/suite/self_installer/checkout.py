"""A file as Git checks it out at a commit. The working tree holds whatever was last written."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...evidence.base import Missing, Observed


@dataclass(frozen=True)
class Committed:
    path: str
    commit: str
    content: bytes


def committed(folder: Path, path: str, revision: str) -> Observed[Committed]:
    """Read `path`, which is relative to `folder`, with Git's line-ending filters applied."""

    def git(*arguments: str) -> bytes:
        command = ["git", "-C", str(folder), *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout

    try:
        named = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        # Attributes are looked up by the path from the top of the checkout, wherever Git runs.
        prefix, top = (git("rev-parse", f"--show-{part}").decode() for part in ("prefix", "cdup"))
        commit, whole = named.decode().strip(), prefix.rstrip("\n") + path
        content = git("-C", top.strip() or ".", "cat-file", "--filters", f"{commit}:{whole}")
    except subprocess.CalledProcessError as error:
        cause = " ".join(error.stderr.decode(errors="replace").split())
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        return Committed(whole, commit, content)
    return Missing(
        f"Git cannot give {path} at {revision} in {folder} ({cause}). Name the checkout that the "
        "installer was built from with --lab-source, and its commit with --lab-source-commit."
    )

"""A file as Git checks it out at a commit. The working tree holds whatever was last written."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...evidence.base import Missing, Observed

WORKING_TREE = "working-tree"
"""In a revision's place: the commit that the uncommitted files would become."""


@dataclass(frozen=True)
class Committed:
    path: str
    commit: str
    content: bytes


def committed(folder: Path, path: str, revision: str) -> Observed[Committed]:
    """Read `path`, which is relative to `folder`, as a release's checkout on Windows writes it."""

    def git(*arguments: str) -> bytes:
        command = ["git", "-C", str(folder), "-c", "core.autocrlf=true", *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout

    try:
        # Attributes are looked up by the path from the top of the checkout, wherever Git runs.
        prefix, top = (git("rev-parse", f"--show-{part}").decode() for part in ("prefix", "cdup"))
        whole, from_top = prefix.rstrip("\n") + path, ("-C", top.strip() or ".")
        if revision == WORKING_TREE:
            commit = revision
            blob = (
                git("-c", "core.safecrlf=false", "hash-object", "-w", "--", path).decode().strip()
            )
        else:
            named = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
            commit = named.decode().strip()
            blob = f"{commit}:{whole}"
        content = git(*from_top, "cat-file", "--filters", f"--path={whole}", blob)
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

"""The Wine lab's half of the simulated tokens and UAC prompt, and the only place that fakes.

Wine has neither. The TigerSetup stand-in announces its tokens and raises its prompts as files in
one folder, which its README describes; no other program takes part.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

from ..context import HOME, Context
from ..process_tree import image_path
from ..waiting import until

_FOLDER = HOME / "simulation"
_CHILD_SECONDS = 30


def sign_in(context: Context, *, who: str) -> None:
    """Start simulating, with a ``standard`` user or an ``administrator`` at the desktop."""
    account = "LabUser" if who == "standard" else "LabAdmin"
    _FOLDER.mkdir(exist_ok=True)
    _write("desktop.json", {"token": who, "account": account})


def signed_in() -> dict[str, Any]:
    return _read(_FOLDER / "desktop.json") or {"token": "standard", "account": "LabUser"}


def is_elevated(process_id: int) -> bool | None:
    return next((p["token"] == "elevated" for p in _living() if p["pid"] == process_id), None)


def prompts() -> list[Path]:
    """They are not opened here, which would keep the stand-in from deleting one."""
    return list(_FOLDER.glob("prompt-*.json"))


def answer_prompt(approve: bool) -> dict[str, Any]:
    if len(raised := prompts()) != 1 or not (prompt := _read(raised[0])):
        return {"performed": False, "reason": f"{len(raised)} prompts are up", "elevated": []}
    earlier = _living()

    def newly_elevated() -> list[dict[str, Any]]:
        return [
            {
                "process_id": process["pid"],
                "executable": process["image"],
                "command_line": subprocess.list2cmdline([process["image"], *process["arguments"]]),
                "integrity": "high",
            }
            for process in _living()
            if process["token"] == "elevated" and process not in earlier
        ]

    _write(f"answer-{prompt['pid']}.json", {"approved": approve, "account": "LabAdmin"})
    left = until(lambda: not prompts(), _CHILD_SECONDS)
    return {
        "performed": left,
        "reason": "" if left else "the prompt stayed",
        "method": prompt["kind"],
        "elevated": until(newly_elevated, _CHILD_SECONDS if approve else 0),
    }


def _living() -> list[dict[str, Any]]:
    """An announcement outlives its process, and Wine uses process ids again."""
    announced = filter(None, map(_read, _FOLDER.glob("process-*.json")))
    return [p for p in announced if image_path(p["pid"]).lower() == p["image"].lower()]


def _read(file: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None


def _write(name: str, document: dict[str, Any]) -> None:
    unfinished = _FOLDER / f"{name}.part"
    unfinished.write_text(json.dumps(document), encoding="utf-8")
    unfinished.replace(_FOLDER / name)

"""An action or a prerequisite's installer: `--write FILE LINE`, `--record FILE`, `--exit N`."""

import os
from pathlib import Path

from .. import process


def _prepared(text: str) -> Path:
    path = Path(os.path.expandvars(text))
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def main() -> int:
    words = iter(process.arguments())
    for switch in words:
        if switch == "--write":
            _prepared(next(words)).write_text(next(words) + "\n", "utf-8")
        elif switch == "--record":
            names = ("ACTION", "PHASE", "OPERATION", "VERSION")
            with _prepared(next(words)).open("a", encoding="utf-8") as record:
                print(*(os.environ[f"TIGERSETUP_{name}"] for name in names), sep="\t", file=record)
        else:
            return int(next(words)) if switch == "--exit" else 2
    return 0

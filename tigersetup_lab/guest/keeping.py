"""Send small files back, so that they can be looked at when the machine is gone."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from .context import Context


def keep(context: Context, *, paths: list[str], most_bytes: int, most_files: int) -> dict[str, Any]:
    kept: dict[str, str] = {}
    for path in map(Path, paths):
        # These are a convenience: one that cannot be read must not cost the row its verdict.
        with suppress(OSError):
            if len(kept) < most_files and path.stat().st_size <= most_bytes:
                # With its own extension, a program or a shortcut would act on the host.
                name = f"{len(kept) + 1}-{path.name}.kept"
                context.artifacts[name] = path.read_bytes()
                kept[str(path)] = name
    return {"kept": kept}

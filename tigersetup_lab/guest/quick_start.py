"""Start the agent on Wine, where every file operation is a round trip to another process."""

import io
import runpy
import sys
import zipimport
from types import SimpleNamespace


def import_from_memory() -> None:
    """Read the standard library's archive once. Its Python is pinned, so the private name holds."""
    archive = next(entry for entry in sys.path if entry.endswith(".zip"))
    sys.path.sort(key=lambda entry: entry != archive)
    with io.open_code(archive) as file:
        content = file.read()
    zipimport._io = SimpleNamespace(open_code=lambda _: io.BytesIO(content))  # type: ignore[attr-defined]


if __name__ == "__main__":
    import_from_memory()
    runpy.run_module(__package__, run_name="__main__")

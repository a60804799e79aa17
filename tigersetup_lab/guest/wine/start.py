"""Start the agent with the standard library in memory.

zipimport opens its archive several times for each module, and on Wine each time is a round trip to
another process. That doubled the time of the agent's imports.
"""

import marshal
import runpy
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType

_ZIP_HEADER, _PYC_HEADER = 30, 16


class Library:
    """Finds and loads the modules of an archive of uncompressed bytecode."""

    def __init__(self, archive: str) -> None:
        with open(archive, "rb") as file:  # noqa: PTH123 - pathlib is among the modules to load
            self._archive, self._files = archive, dict(_members(memoryview(file.read())))

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for member, is_package in ((f"{stem}.pyc", False), (f"{stem}/__init__.pyc", True)):
            if member in self._files:
                origin = f"{self._archive}/{member}"
                spec = ModuleSpec(name, self, origin=origin, loader_state=member)  # type: ignore[arg-type]
                spec.has_location = True
                spec.submodule_search_locations = (
                    [f"{self._archive}/{stem}"] if is_package else None
                )
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Ask for an ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        exec(marshal.loads(self._files[module.__spec__.loader_state][_PYC_HEADER:]), vars(module))


def _members(archive: memoryview) -> Iterator[tuple[str, memoryview]]:
    at = 0
    while bytes(archive[at : at + 4]) == b"PK\3\4":
        size, name, extra = (
            int.from_bytes(archive[at + start : at + end], "little")
            for start, end in ((18, 22), (26, 28), (28, 30))
        )
        content = at + _ZIP_HEADER + name + extra
        yield str(archive[at + _ZIP_HEADER :][:name], "utf-8"), archive[content : content + size]
        at = content + size


if __name__ == "__main__":
    # After the built-in and frozen modules, and before the search along sys.path.
    sys.meta_path.insert(-1, Library(next(entry for entry in sys.path if entry.endswith(".zip"))))
    runpy.run_module(__package__, run_name="__main__")

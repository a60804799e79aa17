"""Setup.exe itself: unpacks the engine under the same file name, runs it and cleans up."""

# pathlib would double the start-up time of a process that only copies one file.
# ruff: noqa: PTH103, PTH106, PTH107, PTH118, PTH119, PTH123, PTH208

import os
import sys
import time

from . import process, simulation


def _temporary_folders() -> list[str]:
    """The engine's folder, then any parent that is ours to remove."""
    unique = f"{os.getpid()}-{time.monotonic_ns() // 1_000_000}-0"
    if simulation.is_elevated():
        return [os.path.join(os.environ["SYSTEMROOT"], "Temp", f"TigerSetup-{unique}")]
    parent = os.path.join(os.environ["TEMP"], "TigerSetup")
    return [os.path.join(parent, unique), parent]


def _clean_up(engine: str, folders: list[str]) -> None:
    # Windows may hold an image for a moment after its process has ended.
    for _ in range(100):
        try:
            os.remove(engine)
            break
        except PermissionError:
            time.sleep(0.02)
    # What remains is this very program, which an uninstall moves out of the state directory.
    if remaining := os.listdir(folders[0]):
        process.remove_after_exit(os.path.join(folders[0], remaining[0]), folders)
        return
    for folder in folders:
        if not os.listdir(folder):
            os.rmdir(folder)


def main() -> int:
    package, arguments = sys.executable, process.arguments()
    simulation.announce(arguments)
    defects = process.member(package, "defects.txt").split()
    folders = _temporary_folders()
    os.makedirs(folders[0])
    engine = os.path.join(folders[0], os.path.basename(package))
    with open(engine, "wb") as file:
        file.write(process.member(package, "engine.exe"))
    command = process.join([engine, *arguments, "--package", package])
    exit_code = process.Child(command, relay=True).wait()
    if b"loader-residue" not in defects:
        _clean_up(engine, folders)
    # Python takes an exit code as a signed C long, and a crash's has the top bit set.
    return exit_code - 2**32 if exit_code >= 2**31 else exit_code

"""``python -m benchmark.snapshots``: what the guest's snapshot costs on a very large machine.

The files and keys are generated, so the times are without Windows' own calls to list a folder or
save a hive. Nothing is hinted: every folder is listed, and every key is visited.
"""

import marshal
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tigersetup_lab.guest.snapshots import hives, tree

from .hive_writer import HiveWriter

_CHANGED_ONE_IN = 100


class GeneratedDisk:
    """A hundred folders of a thousand folders of ten files."""

    def __init__(self, *, changed: bool) -> None:
        self._changed = changed

    def listing(self, folder: str) -> tree.Listing:
        numbers = [int(name.rpartition(" ")[2]) for name in folder.split("\\")[1:]]
        base = sum(n * 10**digits for n, digits in zip(numbers, (8, 3), strict=False)) + len(
            numbers
        )
        if len(numbers) < 2:
            count = 1000 if numbers else 100
            return {
                f"A folder with a name of usual length {n}": (
                    tree.IS_FOLDER,
                    base + n * 1000,
                    0,
                    0,
                    0,
                )
                for n in range(count)
            }
        moment = 133_000_000_000_000_000 + (self._changed and numbers[1] % _CHANGED_ONE_IN == 0)
        return {
            f"A.Library.Of.Usual.Length.{n}.dll": (tree.IS_FILE, base + n, 50_000, moment, moment)
            for n in range(10)
        }

    def digest(self, file: str) -> str:
        return f"{self._changed:064}"


def write_hive(file: Path, *, changed: bool, shifted: bool = False) -> None:
    """A thousand keys of a thousand keys of two values. If `shifted`, no cell keeps its place."""
    with file.open("wb") as opened:
        writer = HiveWriter(opened)
        if shifted:
            writer.key("unused", {})

        def leaf(number: int) -> int:
            new = changed and number % _CHANGED_ONE_IN == 0
            text = rf"C:\Program Files\Product\library{new:d}.dll".encode("utf-16-le")
            values = {"": (1, text), "Flags": (4, bytes(4))}
            return writer.key(f"{{{number:036}}}", values, written=1 + new)

        parents = [writer.key(f"Key {n}", {}, [*map(leaf, range(1000))]) for n in range(1000)]
        writer.finish(writer.key("root", {}, parents))


def measured(what: str, work: Callable[[], str]) -> None:
    started = time.process_time()
    result = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    seconds = time.process_time() - started
    print(f"{what}: {seconds:.1f} s of CPU, {peak} MB at the peak so far; {result}", flush=True)


def main(folder: Path) -> None:
    kept, old, new = (folder / name for name in ("files", "old", "new"))

    def record() -> str:
        reference = tree.record(GeneratedDisk(changed=False), ["C:"])
        return f"{kept.write_bytes(marshal.dumps(vars(reference))) >> 20} MB on disk"

    def compare_files() -> str:
        reference = tree.Reference(**marshal.loads(kept.read_bytes()))
        return f"{len(tree.Comparison(GeneratedDisk(changed=True), reference, {}).now)} differ"

    def compare_keys() -> str:
        return f"{sum(1 for _ in hives.compare(old, new))} differ, in {new.stat().st_size >> 20} MB"

    measured("Record a million files", record)
    measured("Compare a million files", compare_files)
    write_hive(old, changed=False)
    write_hive(new, changed=True)
    measured("Compare a million keys", compare_keys)
    write_hive(new, changed=True, shifted=True)
    measured("Compare a million keys that have all moved in the file", compare_keys)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Print a Markdown table. Each ratio is of medians that were measured in turns, whole processes."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tigersetup_lab.installers import samples
from tigersetup_lab.locations import PACKAGES, ROWS

from . import bare, inputs


@dataclass(frozen=True)
class Line:
    work: str
    seconds: float
    compared_with: float
    remark: str
    on_one_core: float | None = None
    """The floor when it too is kept on one core, as the lab's machines are."""

    def __str__(self) -> str:
        others = (self.compared_with, self.on_one_core)
        ratios = [
            f"{other:.2f} | {self.seconds / other:.2f}" if other else " | " for other in others
        ]
        return f"| {self.work} | {self.seconds:.2f} | {' | '.join(ratios)} | {self.remark} |"


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        self.peak_megabytes = 0

    def in_turns(self, *works: Callable[[], object], repeats: int = 0) -> list[float]:
        times: list[list[float]] = [[] for _ in works]
        for _ in range(repeats or self.repeats):
            for work, taken in zip(works, times, strict=True):
                started = time.perf_counter()
                work()
                taken.append(time.perf_counter() - started)
        return [median(taken) for taken in times]

    def command(self, program: str, *arguments: object, cwd: Path | None = None) -> None:
        """Run one of the commands that users type; a benchmark of a failing run means nothing."""
        words = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(words, cwd=cwd or self.folder, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, self.peak_megabytes = status, usage.ru_maxrss // 1024
            output.seek(0)
            if status:
                sys.exit(f"{words} failed:\n{output.read().decode()}")

    def rows(self, *arguments: object) -> None:
        results = f"--lab-results={self.folder}/results"
        self.command("pytest", "-pno:cacheprovider", results, *arguments, cwd=ROWS.parent)

    def latest_records(self) -> list[dict[str, Any]]:
        run = max((self.folder / "results").iterdir(), key=lambda path: path.stat().st_mtime)
        summary = json.loads((run / "summary.json").read_bytes())
        return [json.loads((run / f"{line['row']}.json").read_bytes()) for line in summary]

    def against_floor(
        self, ours: Callable[[], object], floor: Callable[..., object], repeats: int = 0
    ) -> list[float]:
        return self.in_turns(ours, floor, partial(floor, one_core=True), repeats=repeats)

    def clean(self, name: str, built: inputs.Input, repeats: int = 0) -> Line:
        ours = partial(self.command, "tigersetup-lab", "check", built.path, "--lab-rows", "clean")
        floor = partial(bare.floor, built.path.parent, built.install, built.uninstall)
        self.in_turns(floor, ours, repeats=1)
        seconds, plain, pinned = self.against_floor(ours, floor, repeats)
        return Line(f"`clean`, {name}", seconds, plain, f"{self.peak_megabytes} MB", pinned)

    def built(
        self, make: Callable[[Path, int, int], inputs.Input], files: int, megabytes: int
    ) -> inputs.Input:
        built = make(Path(tempfile.mkdtemp(dir=self.folder)), files, megabytes)
        shutil.rmtree(built.path.with_name("payload"))
        os.sync()
        return built


def _announce(message: str) -> None:
    print(message, file=sys.stderr)


def small(bench: Bench) -> Iterator[Line]:
    for technology, make in inputs.MAKERS.items():
        yield bench.clean(f"{technology}, 5 files", bench.built(make, 5, 1))


def large(bench: Bench) -> Iterator[Line]:
    for technology, make in inputs.MAKERS.items():
        for files, megabytes in ((2_000, 50), (20_000, 500)):
            built = bench.built(make, files, megabytes)
            yield bench.clean(f"{technology}, {files:,} files, {megabytes} MB", built, repeats=3)
            built.path.unlink()


def suites(bench: Bench) -> Iterator[Line]:
    """The floor replays each command of the recorded run, with a boot wherever the run had one."""
    old, new = (
        inputs.nsis_commands(path, "Program Files/Lab Sample")
        for path in samples.build(PACKAGES / "sample-nsis", _announce).installers
    )

    def replayed(name: str) -> str:
        if "uninstall" in name:
            return new.uninstall
        smoke = 'wine "C:/Program Files/Lab Sample/sample.exe"'
        return {"previous": old.install, "version": smoke}.get(name, new.install)

    def floor(boots: list[list[str]], *, one_core: bool = False) -> None:
        for lines in boots:
            bare.floor(new.path.parent, *lines, one_core=one_core)

    check = partial(bench.command, "tigersetup-lab", "check", new.path, "--lab-previous", old.path)
    for name, ours in (
        ("all of `check`", check),
        ("`-m checkpoint`", partial(bench.rows, "-mcheckpoint")),
    ):
        ours()
        boots: list[list[str]] = []
        for record in bench.latest_records():
            for step, answers in zip(record["steps"], record["evidence"].values(), strict=True):
                boots += [[]] * step["fromBaseline"]
                for command in (a["value"]["name"] for a in answers if a["kind"] == "commands.run"):
                    boots += [[]] * (command == "recovery-run")
                    boots[-1] = [*boots[-1], replayed(command)]
        seconds, plain, pinned = bench.against_floor(ours, partial(floor, boots), repeats=3)
        remark = f"{len(boots)} boots, {sum(map(len, boots))} commands"
        yield Line(name, seconds, plain, remark, pinned)


def script(bench: Bench) -> Iterator[Line]:
    built = bench.built(inputs.msi, 5, 1)
    ours = partial(bench.command, "tigersetup-lab", "check", built.path, "--lab-rows", "clean")
    usual = partial(bare.usual_script, built.path.parent, built.install, built.uninstall)
    usual_seconds, seconds = bench.in_turns(usual, ours, repeats=3)
    yield Line("the usual script, against `clean`", usual_seconds, seconds, "small MSI")


def start(bench: Bench) -> Iterator[Line]:
    (bench.folder / "test_unrelated.py").write_text("def test_nothing_of_ours(): assert 1 < 2")
    unrelated = partial(bench.command, "pytest", "test_unrelated.py")
    works = (
        partial(unrelated, "-pno:tigersetup_lab"),
        unrelated,
        partial(bench.rows, "--collect-only"),
    )
    bench.in_turns(*works, repeats=1)
    without, with_plugin, collecting = bench.in_turns(*works, repeats=3 * bench.repeats)
    yield Line("an unrelated `pytest`", with_plugin, without, "against `-p no:tigersetup_lab`")
    yield Line("collecting all rows", collecting, without, "against the same")


def workers(bench: Bench) -> Iterator[Line]:
    verdicts = []

    def run(*options: str) -> None:
        bench.rows(*options)
        verdicts.append({record["row"]: record["status"] for record in bench.latest_records()})

    for recipe in PACKAGES.glob(f"*/{samples.RECIPE}"):
        samples.build(recipe.parent, _announce)
    one, two = bench.in_turns(run, partial(run, "-n2"), repeats=1)
    remark = (
        f"{len(verdicts[0])} rows, {'same' if verdicts[0] == verdicts[1] else 'OTHER'} verdicts"
    )
    yield Line("all rows, one worker against `-n 2`", one, two, remark)


def main() -> None:
    parts = {part.__name__: part for part in (small, large, suites, script, start, workers)}
    parser = argparse.ArgumentParser("python -m benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    # Warm caches include Python's own.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Work | Seconds | Compared with | Ratio | On one core | Ratio | |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or parts:
            for line in parts[part](Bench(Path(folder), options.repeats)):
                print(line, flush=True)


main()

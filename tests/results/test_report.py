"""The report, as written from a run's folder."""

import base64
import json
import random
import re
import shutil
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from report_page import Page
from saved_runs import added, failed, passed, png, record, save, step, warned
from support import ROOT

from tigersetup_lab.cli import main
from tigersetup_lab.results.page import duration
from tigersetup_lab.results.page.diff import Diff, difference
from tigersetup_lab.results.record import ChangeRecord, Error, Skip

NO_WINGET = Skip(reason="the lab lacks WinGet", lacking="lab")
NO_PREVIOUS = Skip(reason="the package lacks a previous version", lacking="package")


def test_results_of_format_version_1_open_wherever_they_are_moved(tmp_path):
    """The stored folder is never written again: it stands for the results that users keep."""
    stored = ROOT / "tests" / "stored" / "version-1"
    folder = shutil.copytree(stored, tmp_path / "moved $HOME #1")
    page = Page(folder)
    assert page.text.startswith("FAIL Acme Notes 2.4.0 on Wine 8.0, not Windows")
    assert "2 rows: 1 failed, 1 skipped" in page.text
    assert "Error The uninstaller leaves a registry key" in page.text
    assert r"no HKCU\Software\Acme after uninstall; found the key, with Seen" in page.text
    assert r"HKCU\Software\Acme\ + Seen" in page.text
    assert "runs/clean-2-uninstall.json" in page.links
    assert all((folder / link).is_file() for link in page.links)
    assert main(["compare", str(stored), str(folder)]) == 0


@pytest.mark.parametrize(
    ("verdict", "second"),
    [
        ("PASS", record("b", passed("x"))),
        ("PASS", record("b", skip=NO_PREVIOUS)),
        ("WARN", record("b", skip=NO_WINGET)),
        ("WARN", record("b", warned("x"))),
        ("FAIL", record("b", failed("x"))),
        ("ERROR", record("b", error=Error(message="The row did not finish."), finished=False)),
    ],
)
def test_the_verdict_is_the_worst_rows(tmp_path, verdict, second):
    assert Page(save(tmp_path, record("a", passed("x")), second)).text.startswith(f"{verdict} App")


def test_a_run_of_skipped_rows_is_no_pass(tmp_path):
    assert Page(save(tmp_path, record("a", skip=NO_PREVIOUS))).text.startswith("SKIP")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "a.json is missing."),
        (b'{"row": "a", ', "a.json cannot be read: it is damaged"),
        (b'{"schemaVersion": 2}', "a later release wrote it. Upgrade tigersetup-lab."),
        (b'{"row": "\\ud800"}', "a.json cannot be read"),
    ],
)
def test_a_lost_record_is_an_error_whatever_the_summary_says(tmp_path, content, said):
    file = save(tmp_path, record("a", passed("x")), record("b", passed("x"))) / "a.json"
    file.write_bytes(content) if content else file.unlink()
    page = Page(tmp_path)
    assert page.text.startswith("ERROR")
    assert said in page.text


def test_after_a_kill_the_records_count_and_not_the_summary(tmp_path):
    planned = [record(row, error=Error(message="-"), finished=False) for row in "ab"]
    save(tmp_path, *planned, files={"a.json": record("a", passed("x"))})
    (tmp_path / "b.json").unlink()
    page = Page(tmp_path)
    assert "2 rows: 1 did not finish, 1 passed" in page.text
    assert "The row did not run. (in b)" in page.text


@pytest.mark.parametrize(
    ("summary", "said"),
    [(None, "Name a folder such as"), ("[]", "lists no row"), ("{", "cannot be read")],
)
def test_a_folder_that_is_no_run_is_refused(tmp_path, capsys, summary, said):
    if summary:
        (tmp_path / "summary.json").write_text(summary)
    assert main(["report", str(tmp_path)]) == 4
    assert said in capsys.readouterr().err
    assert not (tmp_path / "report.html").exists()


def test_a_folder_that_cannot_take_the_report_is_refused(tmp_path, capsys):
    (save(tmp_path, record("a", passed("x"))) / "report.html").mkdir()
    assert main(["report", str(tmp_path)]) == 4
    assert "Copy the folder" in capsys.readouterr().err


def test_no_path_in_a_record_leads_outside_the_folder(tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "run"
    files = {"a.log": b"PRIVATE", "a.png": png("x"), "c.json": {"install": [added("PRIVATE")]}}
    save(outside, record("other", failed("PRIVATE")), files=files)
    ways = ["../outside", str(outside), "link", "nul\0", "loop", "x" * 5000]
    rows = [
        record(
            f"row-{number}",
            passed("x"),
            changes=f"{way}/c.json",
            steps=[step("install", f"{way}/a.log", f"{way}/a.png", document=f"{way}/c.json")],
        )
        for number, way in enumerate(ways)
    ]
    save(folder, *rows)
    (folder / "link").symlink_to(outside)
    (folder / "loop").symlink_to("loop")
    (folder / "report.html").symlink_to(outside / "a.log")
    summary = json.loads((folder / "summary.json").read_bytes())
    summary.append(summary[0] | {"row": "../outside/other"})
    (folder / "summary.json").write_text(json.dumps(summary))
    page = Page(folder)
    assert "PRIVATE" not in page.source
    assert not page.pictures
    assert page.links == [f"{each.row}.json" for each in rows]
    assert (outside / "a.log").read_bytes() == b"PRIVATE"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_is_shown_by_its_end(tmp_path, encoding):
    log = "\r\n".join(f"zażółć {number}." for number in range(9000)).encode(encoding)
    page = Page(save(tmp_path, record("a", steps=[step("s", "s.log")]), files={"s.log": log}))
    assert "zażółć 8998. zażółć 8999." in page.text
    assert "zażółć 1." not in page.text
    assert "s.log" in page.links


def test_a_damaged_picture_is_a_link(tmp_path):
    files = {"good.png": png("x"), "cut.png": png("x")[:200], "text.png": b"words"}
    page = Page(save(tmp_path, record("a", steps=[step("s", *files)]), files=files))
    assert page.pictures == ["good.png"]
    assert set(files) < set(page.links)


def test_a_large_picture_is_scaled_down(tmp_path):
    files = {"screen.png": png("x", (3840, 2160))}
    page = Page(save(tmp_path, record("a", steps=[step("s", *files)]), files=files))
    embedded = base64.b64decode(re.search(r'base64,([^"]+)', page.source)[1])
    assert Image.open(BytesIO(embedded)).size == (1280, 720)
    assert "3840 × 2160 pixels" in page.text


def test_steps_of_one_name_each_show_their_own_command(tmp_path):
    def ran(line):
        value = {"name": "k", "command_line": line, "session": "job", "end": "timeout"}
        return [{"kind": "commands.run", "value": value}, {"kind": "commands.run", "error": "no"}]

    steps = [step("k", at=n, document=f"runs/a-{n}-k.json") for n in (1, 2)]
    row = record("a", steps=steps, evidence={"k": ran("first.exe"), "a-2-k": ran("second.exe")})
    text = Page(save(tmp_path, row)).text
    assert 0 < text.index("first.exe timed out") < text.index("second.exe timed out")


def test_eighty_rows_of_the_worst_kind_stay_under_25_mb(tmp_path):
    noise = Image.frombytes("RGB", (300, 300), random.Random(1).randbytes(270_000))
    noise.save(picture := BytesIO(), "PNG")
    long = "<&>" * 100
    changes = {"install": [added(rf"C:\{long}\{n % 50}\{n}") for n in range(400)]}
    checks = [failed(f"install.code{n % 20}", f"{n}{long}", long) for n in range(100)]
    pictures = [f"s-page-{n}.png" for n in range(4)]
    steps = [step("install", *pictures)]
    rows = [record(f"r{n}", *checks, family="ui", changes="c.json", steps=steps) for n in range(80)]
    save(tmp_path, *rows, files={"c.json": changes} | dict.fromkeys(pictures, picture.getvalue()))
    page = Page(tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 25e6
    assert 0 < len(page.pictures) < 80 * len(pictures)
    assert [page.links.count(picture) for picture in pictures] == [80] * len(pictures)
    assert page.text.count("400 added") == 80


def test_among_20000_added_files_the_one_removed_is_shown(tmp_path):
    changes = [added(rf"C:\App\{n // 40}\{n}.js") for n in range(20_000)]
    changes.append({"what": "file", "subject": r"C:\windows\shared.dll", "before": "5e"})
    changes.append(added(r"HKCU\Software\App\Name", "value", 'REG_SZ "x"'))
    row = record("a", changes="c.json", steps=[step("install")])
    page = Page(save(tmp_path, row, files={"c.json": {"install": changes}}))
    assert "20,001 added 1 removed" in page.text
    assert r"C:\windows\ - shared.dll" in page.text
    assert r'HKCU\Software\App\ + Name = REG_SZ "x"' in page.text
    assert len(page.source) < 200_000


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("ab\\", max_size=6), max_size=60), st.integers(1, 40))
def test_a_diff_shows_or_counts_every_change(subjects, most):
    diff = Diff([ChangeRecord(**added(subject)) for subject in subjects], most)
    told = sum(len(group.lines) + group.hidden for group in diff.groups) + diff.hidden
    assert told == len(subjects) == diff.signs["+"]
    assert diff.hidden >= 0


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('ab;"', max_size=20), st.text('ab;"', max_size=20))
def test_both_sides_of_a_changed_value_can_be_read(before, after):
    head, old, new, tail = difference(before, after)
    assert (head + old + tail, head + new + tail) == (before, after)


def test_a_long_path_shows_the_entry_that_changed():
    others = r"C:\Tools;" * 300
    head, *middle, tail = difference(rf"{others}C:\Old;{others}", rf"{others}C:\New;{others}")
    assert middle == [r"C:\Old", r"C:\New"]
    assert len(head + tail) < 130


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(0.44, "0.4 s"), (9.97, "10 s"), (59.7, "1 min 00 s"), (3725, "62 min 05 s")],
)
def test_durations(seconds, shown):
    assert duration(seconds) == shown

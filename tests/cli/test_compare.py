"""``tigersetup-lab compare``."""

import pytest
from saved_runs import added, failed, passed, record, save, warned

from tigersetup_lab.cli import main
from tigersetup_lab.results.record import Error, Skip

BROKE = {"error": Error(message="KeyError: 'x'")}
SKIPPED = {"skip": Skip(reason="the lab lacks WinGet", lacking="lab")}
ACCEPTED = failed("leftover.file", "a").model_copy(update={"status": "PASS", "accepted": "a cache"})
UNSEEN = failed("leftover.file").model_copy(update={"about": "lab"})


@pytest.fixture
def compare(tmp_path, capsys):
    """Compare two rows, or two lists of changes, in runs that also share a passing row."""

    def run(old, new, *options):
        for name, side in (("old", old), ("new", new)):
            files = {"changes.json": side} if isinstance(side, dict) else {}
            row = record("r", passed("x"), changes="changes.json") if files else side
            save(tmp_path / name, record("steady", passed("x")), *filter(None, [row]), files=files)
        code = main(["compare", str(tmp_path / "old"), str(tmp_path / "new"), *options])
        return code, capsys.readouterr().out.split("\n\n")[1:-1]

    return run


@pytest.mark.parametrize(
    ("old", "new", "code", "headings"),
    [
        ([passed("exit")], [passed("exit")], 0, []),
        ([failed("leftover.file", "A")], [failed("leftover.file", "a", "other words")], 0, []),
        ([passed("exit")], [failed("exit")], 1, ["Newly fails"]),
        ([warned("exit")], [failed("exit")], 1, ["Newly fails"]),
        ([passed("exit")], [failed("exit"), passed("exit")], 1, ["Newly fails"]),
        ([ACCEPTED], [failed("leftover.file", "a")], 1, ["Newly fails"]),
        ([passed("exit")], [warned("exit")], 0, ["Newly unproved"]),
        ([failed("exit")], [passed("exit")], 0, ["Newly passes"]),
        ([failed("leftover.file", "a")], [passed("leftover.file")], 0, ["Newly passes"]),
        ([failed("leftover.autostart", "a")], [passed("leftover.file")], 0, ["Newly passes"]),
        ([failed("leftover.file", "a")], [ACCEPTED], 0, ["Newly accepted"]),
        (
            [failed("leftover.file", "a")],
            [failed("leftover.file", "b")],
            1,
            ["Newly fails", "Newly passes"],
        ),
        *(
            (
                [failed("leftover.file", "a")],
                [ending],
                1,
                ["Newly fails", "Failed before, and was not checked again"],
            )
            for ending in (failed("exit"), UNSEEN)
        ),
    ],
)
def test_checks(compare, old, new, code, headings):
    exit_code, sections = compare(record("r", *old), record("r", *new))
    assert (exit_code, [section.partition(":")[0] for section in sections]) == (code, headings)


@pytest.mark.parametrize(
    ("old", "new", "code", "said"),
    [
        (record("r", passed("x")), record("r", **BROKE), 1, "a verdict:\n  KeyError: 'x'  [r]"),
        (record("r", passed("x")), record("r", **SKIPPED), 1, "a verdict:\n  skipped: the lab"),
        (None, record("r", **SKIPPED), 0, "skipped: the lab lacks WinGet  [r]"),
        (record("r", passed("x")), None, 0, "not selected in new  [r]"),
        (record("r", **BROKE), record("r", passed("x")), 0, "no verdict in old  [r]"),
        (record("r", **BROKE), record("r", **BROKE), 0, "no verdict in old  [r]"),
        (None, record("r", failed("exit")), 1, "exit  [r]\n      Expected nothing; found"),
    ],
)
def test_rows(compare, old, new, code, said):
    exit_code, sections = compare(old, new)
    assert exit_code == code
    assert said in sections[0]


def test_a_row_that_a_whole_run_no_longer_has_is_a_regression(tmp_path, capsys):
    old = save(tmp_path / "old", record("a", passed("x")), record("b", passed("x")))
    new = save(tmp_path / "new", record("a", passed("x"), whole_run=True))
    assert main(["compare", str(old), str(new)]) == 1
    assert "missing from new  [b]" in capsys.readouterr().out


def test_what_the_installer_newly_leaves(compare):
    program, cache, plug_in = (added(rf"C:\App\{name}") for name in ("app.exe", "cache", "new.dll"))
    old = {"install": [program, cache], "uninstall": []}
    new = {"install": [program | {"after": "rebuilt"}, cache, plug_in], "uninstall": [cache]}
    assert compare(old, new) == (
        0,
        [
            "Newly left after uninstall:\n  + file C:\\App\\cache  [r]",
            "Newly installed or changed:\n  + file C:\\App\\new.dll  [r]",
        ],
    )


def test_long_lists_are_cut_unless_all_is_asked_for(compare):
    old, new = {"install": []}, {"install": [added(str(number)) for number in range(100)]}
    assert compare(old, new)[1][0].endswith("... and 80 more; --all lists them")
    assert compare(old, new, "--all")[1][0].count("+ file") == 100


def test_guest_text_moves_no_cursor(compare):
    _, [section] = compare(record("r", passed("x")), record("r", failed("x", "\x1b[2J\n")))
    assert "x  \\x1b[2J" in section


def test_runs_with_no_row_in_common_are_refused(tmp_path, capsys):
    runs = [str(save(tmp_path / row, record(row, passed("x")))) for row in "ab"]
    assert main(["compare", *runs]) == 4
    assert "nothing to compare" in capsys.readouterr().err

"""The desktop's judges and inputs, at the edges that no sample reaches."""

import pytest
from support import run_rows

from tigersetup_lab.checks import wizard
from tigersetup_lab.errors import InputError
from tigersetup_lab.evidence.paths import split_command
from tigersetup_lab.evidence.wizard import Page, Started, Walk
from tigersetup_lab.guest.desktop.protocol import Box
from tigersetup_lab.suite.common.combinations import combinations
from tigersetup_lab.suite.elevation import elevation_checks
from tigersetup_lab.suite.elevation.probes import ButtonLook, Elevation

SETUP = r"C:\Stage\Setup.exe"
CHILD = (SETUP, "Setup.exe --elevated-result r.json", "high")
# Smoothed black text on white has fringes such as ffb666 and dbb63a.
PLAIN = {"ffffff": 2600, "000000": 200, "ffb666": 30, "dbb63a": 20}


@pytest.mark.parametrize(
    ("change", "is_shield"),
    [
        ({"ffc83d": 70, "0078d4": 70}, True),
        ({"0078d7": 260}, False),
        ({"e5f1fb": 2600}, False),
        ({"ff0000": 140}, False),
        ({}, False),
    ],
    ids=["gold and blue", "focus ring", "highlight", "another icon", "the same"],
)
def test_only_gold_makes_a_shield(change, is_shield):
    plain, look = (ButtonLook(picture="p.png", colours=c) for c in (PLAIN, PLAIN | change))
    for wanted in (True, False):
        assert (elevation_checks.shield("c", plain, look, wanted).status == "PASS") == (
            wanted == is_shield
        )


def test_a_shield_that_was_there_all_along_has_not_appeared():
    shielded = ButtonLook(picture="p.png", colours=PLAIN | {"ffc83d": 70})
    assert elevation_checks.shield("c", shielded, shielded, True).status == "FAIL"


def test_a_button_that_was_not_seen_is_not_free_of_a_shield():
    plain, unseen = ButtonLook(picture="p", colours=PLAIN), ButtonLook(picture=None, colours={})
    assert elevation_checks.shield("c", plain, unseen, False).status == "FAIL"


@pytest.mark.parametrize(
    ("processes", "status"),
    [
        ([CHILD], "PASS"),
        ([CHILD, (r"C:\Windows\Temp\TigerSetup-1\setup.exe", "", "high")], "PASS"),
        ([CHILD, (r"C:\Windows\System32\conhost.exe", "", "high")], "PASS"),
        ([CHILD, (r"C:\Users\Someone\other.exe", "", "high")], "WARN"),
        ([CHILD, CHILD], "FAIL"),
        ([(*CHILD[:2], "medium")], "FAIL"),
        ([(SETUP, "Setup.exe install", "high")], "FAIL"),
        ([], "FAIL"),
    ],
)
def test_who_may_be_elevated_after_the_prompt(processes, status):
    fields = ("executable", "command_line", "integrity")
    elevated = [dict(zip(fields, process, strict=True)) for process in processes]
    seen = Elevation(prompted=True, answer={"performed": True, "reason": "", "elevated": elevated})
    start = Started.model_construct(executable=SETUP.upper())
    assert elevation_checks.one_elevated_child("c", seen, start).status == status


def test_a_wizard_with_no_page_proves_nothing():
    walk = Walk(end="exited", pages=[])
    checks = [
        wizard.completed("c", walk),
        *wizard.unobstructed("c", walk),
        wizard.titled("c", walk, ""),
        wizard.pictures_kept("c", walk, []),
        elevation_checks.no_prompt("c", walk),
    ]
    assert {check.status for check in checks} == {"FAIL"}
    assert wizard.responsive_at_work("c", walk).status == "WARN"


def test_boxes_that_only_touch_do_not_overlap():
    assert Box(0, 0, 10, 10).overlap(Box(10, 0, 10, 10)) is None
    assert Box(0, 0, 10, 10).overlap(Box(8, -5, 10, 10)) == Box(8, 0, 2, 5)


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        (r'"C:\A b\un.exe" /x', (r"C:\A b\un.exe", "/x")),
        (r"C:\A b\un.exe /x y.exe", (r"C:\A b\un.exe", "/x y.exe")),
        (r"C:\a.exe.d\un.EXE", (r"C:\a.exe.d\un.EXE", "")),
        ("msiexec /x {1}", ("msiexec", "/x {1}")),
    ],
)
def test_a_registered_command_is_split_after_its_program(line, parts):
    assert split_command(line) == parts


def test_combinations_become_row_ids():
    rows = combinations("PL-pl:150, en-US:200:Dark,pl-PL:150")
    assert {id: (c.language, c.scale_percent, c.theme) for id, c in rows.items()} == {
        "pl-PL-150": ("pl-PL", 150, None),
        "en-US-200-dark": ("en-US", 200, "dark"),
    }


@pytest.mark.parametrize("text", ["en-US", "en-US:110", "en-US:100:blue", "en-US:100,", "../x:100"])
def test_a_bad_combination_is_refused(text):
    with pytest.raises(InputError, match="LANGUAGE:SCALE"):
        combinations(text)


def test_the_refusal_reaches_the_user_without_a_traceback(tmp_path):
    outcome = run_rows(tmp_path, "rows/ui", "--lab-combinations=en-US:110")
    assert outcome.exit_code != 0
    assert "--lab-combinations has 'en-US:110'" in outcome.output
    assert "InputError" not in outcome.output


def asking(number, *controls):
    return Page(
        **dict.fromkeys(("title", "class_name", "picture"), ""),
        **{name: [] for name in ("obscured_by", "chosen", "statuses")},
        controls=[
            {"id": id, "kind": kind, "label": label, "enabled": True, "checked": None}
            for id, kind, label in controls
        ],
        number=number,
        size=(1, 1),
        answered=True,
        probes=1,
        hangs=0,
    )


@pytest.mark.parametrize(
    ("control", "leads_on", "excused"),
    [
        (("9", "other", "Enter your password"), True, False),
        (("9", "input", r"C:\Program Files\App"), True, False),
        (("9", "document", ""), True, False),
        (("9", "other", "Welcome"), False, False),
        (("9", "input", ""), True, True),
        (("9", "document", ""), False, True),
        (("7", "button", "No"), True, True),
        (("9", "other", "Welcome"), None, True),
    ],
)
def test_a_stuck_page_is_excused_only_by_what_it_leaves_open(control, leads_on, excused):
    standing = {"number": 1, "leads_on": leads_on}
    walk = Walk(end="unchanging", pages=[asking(1, control)], stood_on=standing)
    assert wizard.beyond_the_lab(walk) is excused


@pytest.mark.parametrize(("text", "excused"), [("Cannot write", False), ("Step {}", True)])
def test_a_message_that_keeps_coming_back_is_no_long_wizard(text, excused):
    pages = [asking(number, ("9", "other", text.format(number))) for number in range(1, 31)]
    assert wizard.beyond_the_lab(Walk(end="page limit", pages=pages)) is excused

"""Defects planted in a wizard turn the right rows red, with the right codes."""

import pytest
from small_installers import nsis, program
from standin import BUILDER, build, planted
from support import run_rows

pytestmark = pytest.mark.wine
slow = pytest.mark.slow


def defects(names, product, row, prefix, codes, marks=()):
    failing = {f"{prefix}.{code}" for code in codes.split()}
    return pytest.param(names.split(), product, row, failing, id=f"{names}: {row}", marks=marks)


@pytest.mark.parametrize(
    ("names", "product", "row", "failing"),
    [
        defects(
            "invisible-elevated-child missing-shield",
            *("self", "complete-uac", "elevation.uac", "child_window shield"),
        ),
        defects(
            "launch-elevated mangled-arguments",
            *("launch", "launch-elevated", "launch.launch", "unelevated user parent log arguments"),
        ),
        defects(
            "missing-shield",
            *("self", "shield-refuse", "elevation.shield", "appears persists", slow),
        ),
        defects(
            "frozen-wizard",
            *("self", "complete-uac", "elevation.uac", "responsive parent_aside child_responsive"),
            slow,
        ),
        defects(
            "frozen-wizard", "self", "shield-refuse", "elevation.elevation", "responsive", slow
        ),
        defects("frozen-wizard", "self", "complete-user", "elevation.user", "responsive", slow),
        defects(
            "launch-unchecked", "launch", "launch-unchecked", "launch.launch", "none log", slow
        ),
        defects("mangled-arguments", "launch", "launch-user", "launch.launch", "arguments", slow),
        defects(
            "ignore-language",
            *("self", "pl-PL-100-light", "capture", "Sample-1.1.0-Setup.language", slow),
        ),
        defects("ignore-language", "self", "M8", "scenario.interactive-install", "pages", slow),
        pytest.param(
            *(["ignore-dependencies"], "viewer", "S6"),
            {"wizard.dependency.acquired", "read.dependency.webview2"},
            id="ignore-dependencies: S6",
            marks=slow,
        ),
    ],
)
def test_a_planted_defect_fails_its_row(tmp_path, names, product, row, failing):
    outcome = run_rows(tmp_path, "rows", *planted(tmp_path, product, *names), f"--lab-rows={row}")
    assert outcome.exit_code == 1
    assert outcome.codes(row) == failing


def test_a_window_over_the_wizard_fails_the_capture(tmp_path):
    box = "user32::MessageBoxW(p 0, w 'In the way', w 'Cover', i 0)"
    program(tmp_path, "cover.exe", f'System::Call "{box}"')
    head = r"""
    Page directory "" "" Cover
    Page components
    Page instfiles
    Function Cover
      File "/oname=$APPDATA\cover.exe" cover.exe
      Exec "$APPDATA\cover.exe"
      Look:
        Sleep 50
        FindWindow $0 "" Cover
        System::Call "user32::IsWindowVisible(p r0) i .r1"
        StrCmp $1 0 Look
      ; Topmost, with its place and size as they are.
      System::Call "user32::SetWindowPos(p r0, p -1, i 0, i 0, i 0, i 0, i 3)"
    FunctionEnd
    """
    installer = nsis(tmp_path, head=head)
    outcome = run_rows(
        tmp_path, "rows/ui", f"--lab-installer={installer}", "--lab-combinations=en-us:100"
    )
    assert outcome.codes("en-US-100") == {"capture.App-2.0.unobstructed", "capture.App-2.0.pages"}
    assert "of cover) over it" in outcome.output


def test_tokens_are_simulated_only_for_the_stand_in(tmp_path):
    """Once its mark is not at its end, the file passes for a real TigerSetup installer."""
    installer = build(tmp_path, "launch", "1.0.0")
    installer.write_bytes(installer.read_bytes() + bytes(4096))
    outcome = run_rows(
        tmp_path,
        "rows/elevation",
        "rows/launch",
        f"--lab-installer={installer}",
        f"--lab-builder={BUILDER}",
    )
    assert set(outcome.statuses.values()) == {"SKIP"}
    assert "only for the stand-in" in outcome.record("complete-uac")["skip"]["reason"]
    assert sum(outcome.record(row)["jobs"] for row in outcome.statuses) == 0

"""The reasoning that needs no machine."""

from pathlib import Path

import machines
import pytest

from tigersetup_lab.checks.commands import printed
from tigersetup_lab.checks.convergence import beyond_chance
from tigersetup_lab.checks.relocation import outdated, same_files
from tigersetup_lab.checks.versions import same_version
from tigersetup_lab.evidence.commands import Command
from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.installation import Installation
from tigersetup_lab.evidence.noise import without_empty
from tigersetup_lab.evidence.registry import Value
from tigersetup_lab.evidence.snapshot import Change, Contents, Snapshot
from tigersetup_lab.installers.installer import Installer
from tigersetup_lab.installers.nsis import NSIS
from tigersetup_lab.labs.wine.workarounds import chosen_folders


def test_only_msi_properties_that_name_a_path_are_remembered():
    line = r'msiexec /i C:\a.msi APPDIR="C:\My Apps" DATA=D:\x PORT=80 /LOG=C:\a.log /D=C:\App'
    assert chosen_folders(line) == {"APPDIR": r"C:\My Apps", "DATA": r"D:\x"}


def test_a_key_is_empty_only_if_nothing_below_it_has_a_value():
    keys = [Change("key", rf"HKCU\{name}", None, "key") for name in ("A", r"A\B", r"A\C", "AB")]
    value = Change("value", r"HKCU\A\B", None, Value(type="REG_SZ", data="x"), "name")
    assert without_empty([*keys, value], lambda change: True) == [keys[0], keys[1], value]


def test_chance_excuses_a_stamp_but_not_its_absence_or_a_stale_file():
    def file(name, before, after):
        return Change("file", rf"C:\App\{name}", before, after)

    by_chance = [file("id.txt", "a", "b"), file("run-17.txt", "a", None)]
    excused = [file("id.txt", "a", "c"), file("run-2041.txt", None, "a")]
    real = [file("id.txt", "a", None), file("lib-1.jar", None, "a")]
    assert beyond_chance([*excused, *real], by_chance) == real


@pytest.mark.parametrize(
    ("output", "status"),
    [
        *((output, "PASS") for output in ("v2.1", "2.1.0.", "2.1.0.345")),
        *((output, "FAIL") for output in ("2.10", "12.1", "1.2.1", "2.1.7")),
    ],
)
def test_a_printed_version_is_not_a_piece_of_another(output, status):
    command = Command(name="v", command_line="v", session="job", end="exited", stdout=output)
    assert printed("output", command, "{version}", ["2.1"]).status == status


def test_a_pattern_may_ask_for_more_fields_than_the_release_has():
    command = Command(name="v", command_line="v", session="job", end="exited", stdout="2.1.7")
    assert printed("output", command, r"{version}\.\d+", ["2.1"]).status == "PASS"


@pytest.mark.parametrize(
    ("release", "same", "other"),
    [
        ("2.0", ["2", "2.0.0.0", "2.00.00", "2.0.0.345", "v2.0 (x64)"], ["2.0.7", "2.0.7.0", "20"]),
        ("2", ["2.0", "2, 0, 0, 9"], ["2.1", "2.0.1"]),
        ("2.0.7", ["2.0.7.1234", "2.0.7-rc1"], ["2.0", "2.0.70"]),
        ("8.9.6.1", ["8.9.6.1"], ["8.9.6", "8.9.6.2"]),
        ("2.0-rc2", ["2.0.0-RC.2", "2.0.0.0"], ["2.0-rc1", "2.0-beta2"]),
        ("nightly", ["nightly"], ["2.0"]),
    ],
)
def test_only_zeros_and_a_build_number_may_follow_the_release(release, same, other):
    assert [stated for stated in (*same, *other) if same_version(release, stated)] == same


def test_an_upgrade_that_stays_in_the_old_folder_is_compared_by_content():
    def version(root, **contents):
        return machines.installed(
            {rf"C:\{root}\{name}.dll": held for name, held in contents.items()}
        )

    old, fresh = version("App 1", a="1", b="1", c="1"), version("App 2", a="2", b="2", d="2")
    found = version("App 1", a="2", b="1", c="1", d="2")
    assert [(c.path, c.how) for c in outdated(fresh, old, found, [])] == [
        (r"C:\App 1\b.dll", "changed"),
        (r"C:\App 1\c.dll", "added"),
    ]


def test_a_missing_file_is_not_excused_by_its_namesake_in_another_folder():
    def installed(root, *names):
        folders = Folders(paths={"SYSTEMROOT": r"C:\windows"})
        files = Contents(files={rf"{root}\{name}": "hash" for name in names})
        return Installation(Snapshot(folders=folders), Snapshot(now=files, folders=folders), root)

    fresh = installed(r"C:\App", r"en\app.mo", r"pl\app.mo")
    nested = installed(r"C:\My Apps", r"App\en\app.mo", r"App\pl\app.mo")
    assert [check.status for check in same_files("files", fresh, nested, [])] == ["PASS"]
    [check] = same_files("files", fresh, installed(r"C:\My Apps", r"en\app.mo"), [])
    assert (check.status, check.subject) == ("FAIL", r"%INSTALLROOT%\pl\app.mo")


@pytest.mark.parametrize(
    ("stated", "same"), [("8.9.6", True), ("8.9.6.2", True), ("8.9.6.1", False)]
)
def test_a_resources_build_number_may_be_left_out_but_not_be_stale(stated, same):
    releases = Installer(Path("Setup.exe"), NSIS, version="8.9.6.2").release_versions
    assert any(same_version(release, stated) for release in releases) == same

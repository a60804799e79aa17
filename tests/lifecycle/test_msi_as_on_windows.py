"""MSI packages that Wine's Windows Installer, left to itself, would treat unlike Windows'."""

import shutil
import subprocess

import pytest
from small_installers import FILES, insert, msi, program, scheduled
from support import check, makensis

from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.recognise import recognise

pytestmark = pytest.mark.wine

CLEAN = "--lab-rows=clean"


def failures(outcome, row):
    return {(check["code"], check["subject"]) for check in outcome.checks(row)}


def upgraded(folder, build, rows="upgrade", *arguments):
    old, new = build("1.0"), build("2.0")
    return check(folder, new, "--lab-previous", old, f"--lab-rows={rows}", *arguments)


def tidying(folder, condition):
    """Its uninstall deletes a folder of its own, and a file that the upgrade row leaves there."""
    command = r'"[SystemFolder]cmd.exe" /c del /s /q "[ProgramFilesFolder]Vendor\*.txt"'
    sql = [
        insert("CustomAction", Action="Tidy", Type=34 + 64, Source="TARGETDIR", Target=command),
        scheduled("Tidy", 3400, condition),
    ]
    return lambda version: msi(folder, version, sql=sql)


@pytest.mark.parametrize(
    ("condition", "lost"),
    [
        ('REMOVE="ALL" AND NOT UPGRADINGPRODUCTCODE', False),
        pytest.param('REMOVE="ALL"', True, marks=pytest.mark.slow),
    ],
)
def test_the_old_package_knows_that_an_upgrade_removes_it(tmp_path, condition, lost):
    outcome = upgraded(tmp_path, tidying(tmp_path, condition))
    assert outcome.codes("upgrade") == ({"upgrade.damage.lost"} if lost else set())


@pytest.mark.slow
def test_a_plain_uninstall_is_no_upgrade(tmp_path):
    package = tidying(tmp_path, 'REMOVE="ALL" AND NOT UPGRADINGPRODUCTCODE')("2.0")
    outcome = check(tmp_path, package, "--lab-rows=user-files")
    assert outcome.codes("user-files") == {"uninstall.damage.lost"}


@pytest.mark.slow
@pytest.mark.parametrize("uninstalls_first", [False, True])
def test_a_setup_program_upgrades_its_package_unless_it_uninstalls_it(tmp_path, uninstalls_first):
    build = tidying(tmp_path, 'REMOVE="ALL" AND NOT UPGRADINGPRODUCTCODE')
    old, new = build("1.0"), build("2.0")
    removal = f"ExecWait 'msiexec /x {recognise(old).registration_key} /qn'"
    body = rf"""
    InitPluginsDir
    File /oname=$PLUGINSDIR\app.msi {new.name}
    {removal if uninstalls_first else ""}
    ExecWait 'msiexec /i "$PLUGINSDIR\app.msi" /qn'
    """
    setup = program(tmp_path, "setup.exe", body)
    outcome = check(tmp_path, setup, "--lab-previous", old, "--lab-rows=upgrade")
    assert outcome.codes("upgrade") == ({"upgrade.damage.lost"} if uninstalls_first else set())


def with_library_going_back(folder, *sql):
    """Release 1.0 has version 5 of a library, and release 2.0 has version 4."""

    def build(release):
        version = {"1.0": "5.0.0.0", "2.0": "4.0.0.0"}[release]
        script = f"VIProductVersion {version}\nVIAddVersionKey FileVersion {version}"
        library = makensis(folder, "library.bin", f"{script}\nSection\nSectionEnd")
        component = f'<File Id="codec.dll" Name="codec.dll" Source="{library.name}"/>'
        edits = [
            f"UPDATE `File` SET `Version` = '{version}' WHERE `File` = 'codec.dll'",
            "UPDATE `Component` SET `KeyPath` = 'codec.dll' WHERE `Component` = 'part.dat'",
            "DELETE FROM `MsiFileHash` WHERE `File_` = 'codec.dll'",
        ]
        files = ("part.dat", "manual.txt")
        return msi(folder, release, files=files, beside=component, sql=[*edits, *sql])

    return build


@pytest.mark.slow
def test_a_library_whose_version_went_down_vanishes_in_an_upgrade(tmp_path):
    outcome = upgraded(tmp_path, with_library_going_back(tmp_path))
    assert any(subject.endswith("codec.dll") for _, subject in failures(outcome, "upgrade"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sql", "arguments"),
    [
        ([insert("Property", Property="REINSTALLMODE", Value="amus")], []),
        ([], ["--lab-argument=REINSTALLMODE=dmus"]),
    ],
)
def test_reinstallmode_replaces_that_library_even_if_it_is_open(tmp_path, sql, arguments):
    build = with_library_going_back(tmp_path, *sql)
    outcome = upgraded(tmp_path, build, "upgrade,locked-file", *arguments)
    assert outcome.statuses == {"upgrade": "PASS", "locked-file": "PASS"}


def test_loose_files_come_along_under_a_name_that_windows_forbids(tmp_path):
    (source := tmp_path / "source").mkdir()
    built = msi(source, sql=["UPDATE `Media` SET `Cabinet` = ''"])
    uncompress(built)
    package = built.rename(tmp_path / "App 100%TEMP%?.msi")
    with pytest.raises(InputError, match=r"needs the file .*Vendor\\App\\bin\\"):
        recognise(package)
    (tree := tmp_path / "vendor/APP/bin").mkdir(parents=True)
    for name in FILES:
        shutil.copy(source / name, tree)
    assert check(tmp_path, package, CLEAN).statuses == {"clean": "PASS"}


def uncompress(package):
    """Clear the summary's Word Count, which wixl always sets to "compressed"."""
    export = ["msiinfo", "export", package, "_SummaryInformation"]
    summary = subprocess.run(export, capture_output=True, check=True).stdout
    assert b"\n15\t2" in summary
    (package.parent / "summary.idt").write_bytes(summary.replace(b"\n15\t2", b"\n15\t0"))
    subprocess.run(["msibuild", package, "-i", "summary.idt"], cwd=package.parent, check=True)


SENTENCE = "[ProductName] needs a licence server, not [SERVER]."


@pytest.mark.parametrize(
    "sql",
    [
        [
            insert("LaunchCondition", Condition="SERVER", Description="Name a server."),
            insert("LaunchCondition", Condition='SERVER <> "none"', Description=SENTENCE),
        ],
        pytest.param(
            [
                insert("CustomAction", Action="Refuse", Type=19, Target=SENTENCE),
                scheduled("Refuse", 1010),
            ],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_refusal_is_told_in_the_packages_own_words(tmp_path, sql):
    outcome = check(tmp_path, msi(tmp_path, sql=sql), CLEAN, "--lab-argument=SERVER=none")
    assert outcome.statuses == {"clean": "FAIL"}
    assert "App needs a licence server, not none" in outcome.output
    assert "Name a server" not in outcome.output

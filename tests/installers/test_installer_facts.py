"""What the lab learns from an installer's file, without running it."""

import os
from pathlib import Path

import pytest
from small_installers import insert, msi
from support import makensis

from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.inno import INNO
from tigersetup_lab.installers.installer import Installer
from tigersetup_lab.installers.nsis import NSIS
from tigersetup_lab.installers.recognise import recognise

ALL_USERS_UNSET = "DELETE FROM `Property` WHERE `Property` = 'ALLUSERS'"


def at_the_root(directory, default):
    """Return the SQL that has an action, and no program folder, place the product."""
    return [
        "DELETE FROM `Directory` WHERE `Directory` = 'INSTALLDIR'",
        f"UPDATE `Directory` SET `Directory_Parent` = '{directory}' WHERE `Directory` = 'Bin'",
        insert("Directory", Directory="OWN", Directory_Parent="TARGETDIR", DefaultDir="Own"),
        insert("CustomAction", Action="Default", Type=307, Source=directory, Target=default),
    ]


@pytest.mark.parametrize(
    ("asked", "level"),
    [("user", "asInvoker"), ("admin", "requireAdministrator"), ("none", None)],
)
def test_an_executable_tells_the_rights_that_it_asks_for(tmp_path, asked, level):
    script = f"RequestExecutionLevel {asked}\nSection\nSectionEnd"
    assert recognise(makensis(tmp_path, "setup.exe", script)).execution_level == level


@pytest.mark.parametrize(
    ("build", "scopes"),
    [
        ({}, ["machine"]),
        ({"per_user": True}, ["user"]),
        ({"sql": [ALL_USERS_UNSET, *at_the_root("TARGETDIR", r"[WindowsVolume]App")]}, ["machine"]),
        ({"sql": [ALL_USERS_UNSET, *at_the_root("TARGETDIR", r"[AppDataFolder]App")]}, ["user"]),
    ],
)
def test_an_msi_offers_a_per_user_install_only_if_its_tables_do(tmp_path, build, scopes):
    assert [*recognise(msi(tmp_path, **build)).technology.scopes] == scopes


@pytest.mark.parametrize("directory", ["TARGETDIR", "OWN"])
def test_a_directory_that_an_action_places_moves_the_product(tmp_path, directory):
    package = msi(tmp_path, sql=at_the_root(directory, "[ProgramFilesFolder]App"))
    assert recognise(package).technology.folder == [f"{directory}={{path}}"]


def test_a_cabinet_is_found_in_any_case_and_never_outside_the_folder(tmp_path):
    (folder := tmp_path / "dist").mkdir()
    (folder / "data1.cab").touch()
    (tmp_path / "other.cab").touch()
    package = msi(folder, sql=["UPDATE `Media` SET `Cabinet` = 'Data1.CAB'"])
    assert recognise(package).companions == {folder / "data1.cab": "Data1.CAB"}
    with pytest.raises(InputError, match="needs the cabinet"):
        recognise(msi(folder, sql=["UPDATE `Media` SET `Cabinet` = '../other.cab'"]))


def test_hidden_properties_come_with_their_defaults(tmp_path):
    rows = {"MsiHiddenProperties": "PIN;PHRASE", "PIN": "2468"}
    sql = [insert("Property", Property=name, Value=value) for name, value in rows.items()]
    assert recognise(msi(tmp_path, sql=sql)).hidden_properties == {"PIN": "2468", "PHRASE": ""}


@pytest.mark.parametrize(
    ("name", "staged"),
    [
        ("Zoë's App (2).EXE", "Zoë's App (2).EXE"),
        ('%TEMP%<a>:"b"|*\\.exe', "_TEMP__a___b____.exe"),
        ("setup.exe?dl=1", "setup.exe_dl=1.exe"),
        ("aux.exe", "_aux.exe"),
    ],
)
def test_an_installer_gets_a_name_that_windows_takes(name, staged):
    (upload,) = Installer(Path(name), NSIS).uploads(r"C:\in")
    assert upload.destination == rf"C:\in\{staged}"


@pytest.mark.parametrize("make", [Path, lambda text: Path(text).absolute()])
def test_a_url_is_refused_without_repeating_it(make):
    with pytest.raises(InputError, match=r"URL.*Download it first") as refusal:
        recognise(make("https://example.invalid/setup.exe?token=opensesame"))
    assert "opensesame" not in str(refusal.value)


def test_a_name_that_is_no_text_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Caf\\xe9\.exe holds bytes that are not UTF-8"):
        recognise(tmp_path / os.fsdecode(b"Caf\xe9.exe"))


def test_inno_setup_gets_its_arguments_without_escapes():
    arguments = ['/TASKS="a,b"', '/GROUP="My Apps"', "/DIR=C:\\My Apps\\", '"/A=b c"']
    line = INNO.command("setup.exe", arguments, name="install").verbatim
    assert line == '/TASKS=a,b /GROUP="My Apps" /DIR="C:\\My Apps\\" /A="b c"'

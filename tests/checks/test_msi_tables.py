"""What two real MSI packages' tables say about the upgrade from one to the other."""

import pytest
from small_installers import insert, msi

from tigersetup_lab.checks.msi_tables import (
    can_be_upgraded,
    components_kept,
    files_replaced,
    own_package_code,
)
from tigersetup_lab.installers.recognise import recognise


def file(cells):
    return f"UPDATE `File` SET {cells} WHERE `File` = 'app.exe'"


def removal_at(sequence):
    table = "UPDATE `InstallExecuteSequence`"
    return f"{table} SET `Sequence` = {sequence} WHERE `Action` = 'RemoveExistingProducts'"


LOWER, HIGHER = file("`Version` = '4.9.0.0'"), file("`Version` = '10.0.0.0'")
REBUILT, LAST = file("`Version` = '5.0.0.0', `FileSize` = 99"), removal_at(6601)
NEW_ID = (
    "UPDATE `Component` SET `ComponentId` = '{0A0A0A0A-0A0A-0A0A-0A0A-0A0A0A0A0A0A}' "
    "WHERE `Component` = 'app.exe'"
)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    sql = [file("`Version` = '5.0.0.0'")]
    return recognise(msi(tmp_path_factory.mktemp("old"), "1.0", sql=sql)).upgrade_plan


@pytest.mark.parametrize(
    ("sql", "told"),
    [
        ([LOWER], "will be missing"),
        ([], "no version after 5.0.0.0"),
        ([LOWER, LAST], "will stay the old one"),
        ([REBUILT, LAST], "5.0.0.0 in both packages"),
        ([HIGHER, NEW_ID, LAST], "will delete it"),
        ([HIGHER, LAST], None),
        ([REBUILT], None),
        (
            [
                LOWER,
                "UPDATE `Directory` SET `DefaultDir` = 'App 2' WHERE `Directory` = 'INSTALLDIR'",
            ],
            None,
        ),
        ([HIGHER, NEW_ID, LAST, "DROP TABLE `Upgrade`"], None),
        ([HIGHER, NEW_ID], None),
        ([LOWER, removal_at(750)], None),
        ([LOWER, insert("Property", Property="REINSTALLMODE", Value="amus")], None),
        ([file("`Version` = 'app.ini'")], None),
    ],
)
def test_a_file_that_the_upgrade_will_not_leave_new(tmp_path, old, sql, told):
    new = recognise(msi(tmp_path, sql=sql)).upgrade_plan

    checks = files_replaced("msi.file_version", old, new) + components_kept(
        "msi.component", old, new
    )

    failed = [check for check in checks if check.status == "FAIL"]
    assert [check.subject for check in failed] == [r"%INSTALLROOT%\bin\app.exe"] * bool(told)
    assert all(told in check.message for check in failed)


def test_the_codes_of_a_package(tmp_path, old):
    sql = ["DELETE FROM `Property` WHERE `Property` = 'UpgradeCode'"]
    new = recognise(msi(tmp_path, sql=sql)).upgrade_plan

    assert [can_be_upgraded("msi.upgrade_code", p).status for p in (old, new)] == ["PASS", "WARN"]
    assert [own_package_code("msi.package_code", old, p).status for p in (new, old)] == [
        "PASS",
        "FAIL",
    ]

"""What acts, or lies outside the profile, is an error. What is empty or customary is a warning."""

import pytest
from machines import ENTRY, FOLDERS, PROFILE, ROOT, installed, machine

from tigersetup_lab.checks.core import worst
from tigersetup_lab.checks.leftovers import left_as_found
from tigersetup_lab.checks.personal import for_everyone
from tigersetup_lab.checks.siblings import places_for_siblings

DATA = rf"{PROFILE}\AppData\Roaming\App"
RUN = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"


@pytest.mark.parametrize(
    ("left", "status"),
    [
        ({"files": {ROOT: "folder"}}, "WARN"),
        ({"files": {rf"{DATA}\settings.json": "1"}}, "WARN"),
        ({"keys": {r"HKLM\Software\Vendor": {}}}, "WARN"),
        ({"keys": {r"HKCU\Software\Vendor\App": {"Colour": "red"}}}, "WARN"),
        ({"files": {rf"{ROOT}\settings.json": "1"}}, "FAIL"),
        ({"files": {rf"{DATA}\updater.exe": "1"}}, "FAIL"),
        ({"files": {rf"{PROFILE}\Desktop\App.lnk": "1"}}, "FAIL"),
        ({"keys": {r"HKLM\Software\Vendor\App": {"Colour": "red"}}}, "FAIL"),
        ({"keys": {RUN: {"App": "app.exe"}}}, "FAIL"),
        ({"keys": {r"HKCU\Software\Classes\CLSID\{1}\InprocServer32": {"": "a.dll"}}}, "FAIL"),
    ],
)
def test_a_leftover_is_weighed_by_what_and_where_it_is(left, status):
    assert worst(left_as_found(machine(), machine(**left), FOLDERS)) == status


@pytest.mark.parametrize(
    ("given", "status"),
    [
        ({"files": {DATA: "folder"}}, "PASS"),
        ({"files": {rf"{DATA}-updater\installer.exe": "1"}}, "WARN"),
        ({"keys": {r"HKCU\Software\Microsoft\App": {"installed": "1"}}}, "WARN"),
        ({"files": {rf"{DATA}\settings.json": "1"}}, "WARN"),
        ({"files": {rf"{PROFILE}\Desktop\App.lnk": "1"}}, "FAIL"),
        ({"keys": {RUN: {"App": "app.exe"}}}, "FAIL"),
        ({"keys": {r"HKCU\Environment": {"Path": ROOT}}}, "FAIL"),
    ],
)
def test_what_only_the_installing_account_gets(given, status):
    assert worst(for_everyone("scope.personal", installed(**given))) == status


@pytest.mark.parametrize(
    ("keys", "planted_in"),
    [
        ([r"Acme", r"Acme\Notes"], ["Acme"]),
        ([r"Big Vendor", r"Big Vendor\Acme Notes 2"], ["Big Vendor"]),
        ([r"Acme Notes", r"Acme Notes\Settings"], []),
        ([r"Notes", r"Notes\2.0"], []),
        ([r"Acme", r"Acme\Office", r"Acme\Office\Notes"], ["Acme", r"Acme\Office"]),
        ([r"Notes", r"Notes\Recent", r"Notes\Recent\Notes"], []),
        ([r"Classes\Acme", r"Classes\Acme\Notes"], []),
    ],
)
def test_a_sibling_lives_only_below_the_vendors_name(keys, planted_in):
    entry = {ENTRY: {"DisplayName": "Acme Notes 2.0 (x64)", "Publisher": "Acme, Inc."}}
    fresh = installed({rf"{ROOT}\a.exe": "1"}, entry | {rf"HKCU\Software\{k}": {} for k in keys})
    assert places_for_siblings(fresh) == [rf"HKCU\Software\{k}\Sibling Product" for k in planted_in]


def test_a_vendor_may_be_named_like_its_only_product():
    entry = {f"{ENTRY[:-3]}{{1}}_is1": {"DisplayName": "App version 1.5", "Publisher": "App"}}
    fresh = installed({rf"{ROOT}\a.exe": "1"}, entry | {r"HKCU\Software\App": {"Colour": "red"}})
    assert places_for_siblings(fresh) == []

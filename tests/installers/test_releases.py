"""Which release a file is, and which files can be its previous version."""

from pathlib import Path

import pytest

from tigersetup_lab.checks.versions import same_version
from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.installer import Installer
from tigersetup_lab.installers.msi import MSI
from tigersetup_lab.installers.nsis import NSIS
from tigersetup_lab.installers.previous import require_older


def may_register(registered, name, product, stated):
    releases = Installer(Path(name), NSIS, product, stated).release_versions
    return any(same_version(release, registered) for release in releases)


@pytest.mark.parametrize(
    ("name", "product", "stated"),
    [
        ("App-2.0.0.345.exe", "App", "2.0.0"),
        ("App-for-Blender-4.2.exe", "App", "2.0.0"),
        ("App-for-Blender-4.2.1.exe", "App for Blender", "4.2.0"),
        ("App-2.0.0-for-Blender-4.2.exe", "App", "2.0.0"),
        ("App-Maya-4.2.exe", "App", "2.0.0"),
        ("App-2027.01.04.exe", "App", "2.0.0"),
        ("App-27.01.04.exe", "App", "2.0.0"),
        ("App-4.1.2027.exe", "App", "2.0.0"),
        ("App-2027.1.msi", "App", "27.1.0"),
        ("App-2.0.exe", "App", "2.0.7"),
        ("App-py3.11.exe", "App", "4.1"),
        ("python-2.7.18.amd64.msi", "Python 2.7.18", "2.7.18150"),
    ],
)
def test_a_guess_from_the_name_does_not_overrule_the_file(name, product, stated):
    assert may_register(stated, name, product, stated)


@pytest.mark.parametrize(
    ("name", "product", "stated", "release"),
    [
        ("Finder.2.8.11.x64.msi", "Finder 2.8.0 (x64)", "2.8.0", "2.8.11"),
        ("fnd.2.8.11.msi", "Finder", "2.8.0", "2.8.11"),
        ("My-App-Setup-2.0.exe", "My App", "1.0", "2.0"),
        ("App-2.0.0-for-Blender-4.2.exe", "App", "1.0.0", "2.0.0"),
        ("App-2.0.0.345.exe", "App", "2.0.0.344", "2.0.0.345"),
    ],
)
def test_a_name_that_announces_the_release_shows_a_stale_version(name, product, stated, release):
    assert may_register(release, name, product, stated)
    assert not may_register(stated, name, product, stated)


@pytest.mark.parametrize(
    ("name", "stated", "versions"),
    [
        ("App_v1.2_x86_64.exe", None, ["1.2"]),
        ("App-2.0.0.345.exe", None, ["2.0.0.345", "2.0.0.0"]),
        ("App-for-Blender-4.2.exe", None, []),
        ("App-2027.01.04.exe", None, []),
        ("Setup.exe", "0.0.0.0", []),
    ],
)
def test_a_file_that_states_no_version_goes_by_a_credible_name(name, stated, versions):
    assert Installer(Path(name), NSIS, version=stated).release_versions == versions


def pair(folder, old, new, technology=NSIS, names=("old.exe", "new.exe")):
    for name in names:
        (folder / name).write_text(name)
    return [
        Installer(folder / name, technology, version=version)
        for name, version in zip(names, (old, new), strict=True)
    ]


@pytest.mark.parametrize(
    ("old", "new", "technology", "refused"),
    [
        ("3.0.0", "2.0.0", NSIS, True),
        ("1.10", "1.9.5", MSI, True),
        ("2.0.0.5", "2.0.0.4", NSIS, True),
        ("2.0.0.5", "2.0.0.4", MSI, False),
        ("2.0.0.5", "2.0.0", NSIS, False),
        ("2.0.0-rc.2", "2.0.0", NSIS, False),
        ("2.0", "2.0.0", NSIS, False),
        ("1.9", "1.10", NSIS, False),
        ("3.0", "0.0.0.0", NSIS, False),
        (None, "1.0", NSIS, False),
    ],
)
def test_only_a_newer_previous_version_is_refused(tmp_path, old, new, technology, refused):
    previous, installer = pair(tmp_path, old, new, technology)
    if refused:
        with pytest.raises(InputError, match=f"is {old}, which is newer .* {new}. Swap"):
            require_older(previous, installer)
    else:
        assert require_older(previous, installer) is None


def test_names_order_two_files_only_if_they_state_no_version(tmp_path):
    names = ("App-3.0.exe", "App-2.0.exe")
    require_older(*pair(tmp_path, "1.0", "2.0", names=names))
    with pytest.raises(InputError, match="newer"):
        require_older(*pair(tmp_path, None, None, names=names))


def test_a_copy_of_the_installer_is_no_previous_version(tmp_path):
    previous, installer = pair(tmp_path, "2.0", "2.0")
    previous.path.write_bytes(installer.path.read_bytes())
    with pytest.raises(InputError, match="same file"):
        require_older(previous, installer)

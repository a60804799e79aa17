"""The TigerSetup adapter, against the stand-in's builder. No machine is started."""

import json
import re
import shutil

import pytest
from loading import packages
from standin import BUILDER, build
from support import ROOT, recorded

from tigersetup_lab import Trait
from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.matrix import read_matrix
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.suite.traits import SuiteTrait

OWN_TRAITS = {
    Trait.RUNTIMES,
    SuiteTrait.LEGACY,
    SuiteTrait.OPTIONAL_RESOURCES,
    SuiteTrait.EXPLICIT_REGISTRY,
    SuiteTrait.LAUNCH,
    SuiteTrait.SELF_INSTALLER,
}


def load(**settings):
    return packages(**settings).named


@pytest.fixture(scope="module")
def app():
    return load(package="standin-app")


@pytest.fixture
def installer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return build(tmp_path, "viewer", "1.1.0")


@pytest.mark.parametrize(
    ("sample", "traits"),
    [
        ("app", {SuiteTrait.OPTIONAL_RESOURCES}),
        ("viewer", {Trait.RUNTIMES, SuiteTrait.LEGACY}),
        ("explicit-registry", {SuiteTrait.EXPLICIT_REGISTRY}),
        ("launch", {SuiteTrait.LAUNCH}),
        ("self", {SuiteTrait.SELF_INSTALLER}),
    ],
)
def test_traits_come_from_the_installer(sample, traits):
    package = load(package=f"standin-{sample}")

    assert {trait for trait in OWN_TRAITS if trait.held_by(package)} == traits
    assert (Trait.USER_SCOPE in package.traits) == (sample != "explicit-registry")


@pytest.mark.parametrize(
    ("mode", "folders"), [("none", []), ("command", ["bin"]), ("tools", ["bin", "tools"])]
)
def test_a_choice_gates_path_entries_and_files(app, mode, folders):
    options = {"path-mode": mode}

    entries = app.layout("user", options).path_entries

    assert entries == [rf"%LOCALAPPDATA%\Programs\TigerSetupTestApp\{name}" for name in folders]
    assert (r"tools\tsta-tool.exe" in app.files(options)) == (mode == "tools")
    assert ("tools" in app.contents.selected(options).directories) == (mode == "tools")


def test_only_a_user_has_a_send_to_folder(app):
    def links(scope):
        return [link.path for link in app.layout(scope, {"send-to": True}).shortcuts]

    assert r"%APPDATA%\Microsoft\Windows\SendTo\TigerSetupTestApp.lnk" in links("user")
    assert not any("SendTo" in link for link in links("machine"))


def test_operation_numbers_are_those_of_tigersetups_own_sample(app):
    numbers = {file.path: app.contents.operation(file) for file in app.contents.selected().files}

    assert (numbers["data/big-4.bin"], numbers["CHANGELOG.md"]) == (19, 53)


def test_an_upgrade_writes_only_what_changed(app):
    written = {file.path for file in app.contents.written_over(app.old.contents)}

    assert {"data/big-4.bin", "bin/lib-09.dll"} <= written
    assert "bin/lib-01.dll" not in written


def test_options_and_faults_become_switches(app):
    install = app.install("user", options={"startup": False, "path-mode": "tools"}, faults=["f"])

    assert " ".join(install.arguments).endswith(
        "--json --option path-mode tools --option startup off --fault f"
    )
    with pytest.raises(LookupError, match="no option start-up"):
        app.install("user", options={"start-up": False})


@pytest.mark.parametrize(
    ("part", "file"), [("engine", "tigersetup-setup.exe"), ("loader", "tigersetup-loader.exe")]
)
def test_a_stale_part_is_refused_with_both_hashes(installer, part, file):
    (installer.parent / file).write_bytes(b"rebuilt since")

    with pytest.raises(InputError, match=f"stale {part}") as refusal:
        load(installer=installer, builder=BUILDER)

    assert len(set(re.findall(r"\b[0-9a-f]{64}\b", str(refusal.value)))) == 2


def test_a_comparison_that_cannot_be_made_is_recorded(installer):
    assert not load(installer=installer, builder=BUILDER).caveats
    (installer.parent / "tigersetup-loader.exe").unlink()

    (caveat,) = load(installer=installer, builder=BUILDER).caveats

    assert "loader is current" in caveat


def test_the_previous_version_may_carry_an_older_engine(installer, tmp_path):
    old = build(tmp_path / "old", "viewer", "1.0.0")
    (old.parent / "tigersetup-setup.exe").write_bytes(b"another engine")

    assert load(installer=installer, previous=old, builder=BUILDER).previous_versions == ["1.0.0"]


def test_two_products_are_no_upgrade(installer, app):
    with pytest.raises(InputError, match="two versions of one product"):
        load(installer=installer, previous=app.previous.path, builder=BUILDER)


def test_a_damaged_installer_is_refused_with_the_builders_reason(installer):
    content = bytearray(installer.read_bytes())
    content[content.index(b"This sample shows an empty window")] ^= 1
    installer.write_bytes(content)

    with pytest.raises(InputError, match=r"payload_corrupt: .*HELP\.md"):
        load(installer=installer, builder=BUILDER)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("other.py", "print('{}')", "unreadable inspection"),
        ("other.py", "raise SystemExit('no such verb')", "no such verb"),
        ("tiger-setup.exe", "not a program", "did not run"),
    ],
)
def test_a_wrong_builder_is_named(installer, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)

    with pytest.raises(InputError, match=cause):
        load(installer=installer, builder=tmp_path / name)


def test_without_a_builder_it_is_an_installer_like_any_other(installer):
    package = load(installer=installer)

    assert not isinstance(package, TigerSetup)
    assert Trait.TIGERSETUP not in package.traits
    assert package.arguments("user") == ["install", "--quiet", "--scope", "user"]


def test_runtimes_need_no_lab_matrix(installer):
    stated = read_matrix(ROOT / "packages/standin-viewer/lab-matrix.json").dependencies

    derived = load(installer=installer, builder=BUILDER).matrix.dependencies

    # The installer's pattern is a regular expression, and the file's a wildcard.
    found, wanted = (
        {name: (r.url, r.detect.model_dump(exclude={"pattern"})) for name, r in runtimes.items()}
        for runtimes in (derived, stated)
    )
    assert found == wanted


def test_a_real_lab_matrix_overrides_the_installers_addresses(installer):
    (matrix,) = recorded("TigerMarkView.lab-matrix.json")

    runtimes = load(installer=installer, builder=BUILDER, matrix=matrix).matrix.dependencies

    assert [runtime.url[:8] for runtime in runtimes.values()] == ["https://"] * 2


@pytest.mark.parametrize("signs", [{}, {"detect": {"kind": "registry"}}])
def test_a_runtime_that_cannot_be_detected_is_refused(tmp_path, signs):
    matrix = tmp_path / "lab-matrix.json"
    matrix.write_text(json.dumps({"dependencies": {"R": {"url": "u", "file": "r.exe"} | signs}}))

    with pytest.raises(InputError, match=r"dependencies\.R.* needs "):
        read_matrix(matrix)


def test_manifests_without_an_installer_entry_are_refused(tmp_path):
    shutil.copytree(
        packages(package="standin-viewer").named.inputs["manifests"], tmp_path, dirs_exist_ok=True
    )
    next(tmp_path.glob("*.installer.yaml")).unlink()

    with pytest.raises(InputError, match="states InstallerType"):
        _ = packages(package="standin-viewer", manifests=tmp_path).named


def test_a_family_takes_the_sample_that_was_made_for_it():
    samples = packages()

    assert samples.for_row([Trait.TIGERSETUP], "recovery").sample == "standin-app"
    assert samples.for_row([Trait.TIGERSETUP], "matrix").sample == "standin-viewer"
    assert samples.for_row([Trait.MACHINE_SCOPE], "matrix").sample == "sample-nsis"

"""Imports of real programs, resolved against the product and a clean Windows."""

import pytest
from binaries import as_installed, build
from hypothesis import given, settings
from hypothesis import strategies as st

from tigersetup_lab.checks.imports import Supplies, installer_loads, programs_load, the_rest_loads
from tigersetup_lab.checks.windows_libraries import windows_has
from tigersetup_lab.evidence.registry import VARIABLES, Value
from tigersetup_lab.installers.recognise import recognise


def findings(folder, *shortcuts, supplies=None, keys=None):
    evidence = (*as_installed(folder, *shortcuts, keys=keys), supplies or Supplies())
    checks = programs_load("import.missing", *evidence) + the_rest_loads(
        "import.optional", *evidence
    )
    return {check.subject: check.status for check in checks if check.status != "PASS"}


def test_each_way_of_lacking_a_library_is_found(tmp_path):
    needed = ("own.dll", "astray.dll", "narrow.dll", "stale.dll", "vulkan-1.dll")
    build(tmp_path / "app.exe", *needed)
    build(tmp_path / "own.dll", "VCRUNTIME140.dll")
    build(tmp_path / "lib/astray.dll")
    build(tmp_path / "narrow.dll", bits=32)
    build(tmp_path / "stale.dll", exports="other")
    build(tmp_path / "plugins/sql.dll", "libpq.dll")
    build(tmp_path / "tools/helper.exe", "zlib1.dll")

    assert findings(tmp_path, "app.exe") == {
        **dict.fromkeys(["vcruntime140.dll", "astray.dll", "narrow.dll", "stale.dll"], "FAIL"),
        **dict.fromkeys(["vulkan-1.dll", "libpq.dll, zlib1.dll"], "WARN"),
    }


def test_correct_look_alikes_pass(tmp_path):
    windows = ("api-ms-win-crt-heap-l1-1-0.dll", "ucrtbase.dll", "WINSPOOL.DRV", "msvcr90.dll")
    build(tmp_path / "app.exe", *windows, "vcruntime140.dll", "private.dll", "onpath.dll")
    build(tmp_path / "vcruntime140.dll")
    build(tmp_path / "Parts/private.dll")
    (tmp_path / "Parts/Parts.manifest").touch()
    build(tmp_path / "shared/onpath.dll")
    build(tmp_path / "plugins/one.pyd", "app.exe", "node.exe", "vcruntime140.dll", "private.dll")
    build(tmp_path / "libexec/helper.exe", "vcruntime140.dll")
    build(tmp_path / "prebuilt/x86.node", "vcruntime140.dll", bits=32)
    (tmp_path / "text.dll").write_text("no program")
    path = {"Path": Value(type="REG_EXPAND_SZ", data=r"%PROGRAMFILES%\App\shared")}

    assert findings(tmp_path, "app.exe", keys={VARIABLES["machine"]: path}) == {}


def test_a_plug_in_for_another_product_is_asked_only_for_its_runtime(tmp_path):
    build(tmp_path / "effect.dll", "host-api.dll", "msvcp140.dll")

    assert findings(tmp_path) == {"msvcp140.dll": "WARN"}


def test_a_runtime_may_come_from_elsewhere_and_a_debug_build_may_not(tmp_path):
    build(tmp_path / "app.exe", "msvcp140.dll", "msvcp140d.dll")
    name = Value(type="REG_SZ", data="Microsoft Visual C++ 2022 X64 Minimum Runtime")
    entry = {r"HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall\x": {"DisplayName": name}}
    debug = {"msvcp140d.dll": "FAIL"}

    assert findings(tmp_path, supplies=Supplies(["VC_redist.x64.exe"])) == debug
    assert findings(tmp_path, keys=entry) == debug
    assert findings(tmp_path, supplies=Supplies(["Other.exe"])) == debug | {"msvcp140.dll": "FAIL"}
    offline = Supplies(went_without=["the Internet"])
    assert findings(tmp_path, supplies=offline) == debug | {"msvcp140.dll": "WARN"}


def test_a_dot_net_program_needs_its_runtime(tmp_path):
    build(tmp_path / "app.exe")
    (tmp_path / "app.runtimeconfig.json").write_text("{}")
    assert findings(tmp_path) == {"hostfxr.dll": "FAIL"}
    assert findings(tmp_path, supplies=Supplies(["windowsdesktop-runtime-8.0.exe"])) == {}

    build(tmp_path / "hostfxr.dll")
    assert findings(tmp_path) == {}


def test_the_installer_itself_may_need_a_runtime(tmp_path):
    installer = recognise(build(tmp_path / "setup.exe", "KERNEL32.dll", "VCRUNTIME140.dll"))

    [check] = installer_loads("import.missing", installer.imports)

    assert (check.status, check.subject) == ("FAIL", "vcruntime140.dll")


@pytest.mark.parametrize("library", ["vcruntime140", "msvcr120", "d3dx9_43", "xinput1_3", "wpcap"])
def test_wines_extras_are_not_windows_own(library):
    assert not windows_has(f"{library}.dll")


def test_a_damaged_program_never_breaks_the_reader(tmp_path):
    whole = build(tmp_path / "app.exe", "own.dll").read_bytes()
    build(tmp_path / "own.dll")

    @settings(derandomize=True, max_examples=60, deadline=None, database=None)
    @given(st.dictionaries(st.integers(0, 700), st.integers(0, 255)), st.integers(0, len(whole)))
    def read(changes, length):
        damaged = bytes(changes.get(at, byte) for at, byte in enumerate(whole))
        (tmp_path / "app.exe").write_bytes(damaged[:length])
        assert any(path.endswith("own.dll") for path in as_installed(tmp_path)[0].found)

    read()

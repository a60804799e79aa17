import pytest
from small_installers import nsis
from support import check


@pytest.mark.wine
def test_small_leftover_files_are_kept_with_the_results(tmp_path):
    (tmp_path / "large.dat").write_bytes(bytes(100_000))
    installer = nsis(tmp_path, files=["app.exe"], install="File large.dat", delete="")
    outcome = check(tmp_path, installer, "--lab-rows=clean")
    [kept] = outcome.folder.rglob("*.kept")
    assert kept.name.endswith("app.exe.kept")
    assert kept.read_bytes() == (tmp_path / "app.exe").read_bytes()

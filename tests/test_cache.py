import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import grimp
import pytest

from tigersetup_lab import seals
from tigersetup_lab.errors import LabError
from tigersetup_lab.labs.wine.image import SHAPED_BY
from tigersetup_lab.locations import cached


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Calling it gets one entry of a new cache; its items are the builds so far."""

    class Builds(list):
        def __call__(self):
            return cached("entry", self.build)

        def build(self, folder):
            self.append(threading.get_ident())
            (folder / "Documents/Empty").mkdir(parents=True)
            (folder / "Documents/Letter.txt").write_text("Dear reader")
            (folder / "c:").symlink_to("Documents")

    monkeypatch.setenv("TIGERSETUP_LAB_CACHE", str(tmp_path / "cache"))
    return Builds()


def change_in_disguise(folder):
    letter = folder / "Documents/Letter.txt"
    was = letter.stat()
    # A file's times move in ticks of a few milliseconds.
    while letter.stat().st_ctime_ns == was.st_ctime_ns:
        letter.write_text("Dear writer")
        os.utime(letter, ns=(was.st_atime_ns, was.st_mtime_ns))


def redirect_link(folder):
    (folder / "c:").unlink()
    (folder / "c:").symlink_to("Documents/Empty")


DAMAGE = {
    "deleted folder": lambda folder: shutil.rmtree(folder / "Documents"),
    "deleted empty folder": lambda folder: (folder / "Documents/Empty").rmdir(),
    "truncated file": lambda folder: os.truncate(folder / "Documents/Letter.txt", 4),
    "read-only file": lambda folder: (folder / "Documents/Letter.txt").chmod(0o444),
    "added file": lambda folder: (folder / "Documents/More.txt").touch(),
    "same size and time": change_in_disguise,
    "redirected link": redirect_link,
    "deleted entry": shutil.rmtree,
    "deleted seal": lambda folder: folder.with_suffix(".seal").unlink(),
    "truncated seal": lambda folder: os.truncate(folder.with_suffix(".seal"), 10),
    "garbled seal": lambda folder: folder.with_suffix(".seal").write_bytes(b"\xff \xfe"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt_once(builds, damage):
    folder = builds()
    DAMAGE[damage](folder)
    assert builds() == builds() == folder
    assert len(builds) == 2
    assert (folder / "c:/Letter.txt").read_text() == "Dear reader"
    assert {path.suffix for path in folder.parent.iterdir()} <= {"", ".lock", ".seal"}


def test_an_entry_restored_from_an_archive_is_kept_and_read_only_once(builds, monkeypatch):
    folder = builds()
    archive = shutil.make_archive(folder.parent, "tar", folder.parent)
    shutil.rmtree(folder.parent)
    shutil.unpack_archive(archive, folder.parent, filter="tar")
    builds()
    monkeypatch.setattr(seals, "_contents", lambda folder: pytest.fail("it was read again"))
    builds()
    assert len(builds) == 1


def test_runs_that_meet_the_same_damage_share_one_rebuild(builds):
    shutil.rmtree(builds() / "Documents")
    with ThreadPoolExecutor(8) as pool:
        letters = pool.map(lambda _: (builds() / "Documents/Letter.txt").read_text(), range(8))
        assert set(letters) == {"Dear reader"}
    assert len(builds) == 2


def test_an_unwritable_cache_is_named_with_the_remedy(builds, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(LabError, match=r"cache cannot be written: .* Set TIGERSETUP_LAB_CACHE"):
        builds()


def test_every_module_that_shapes_the_image_is_in_its_recipe():
    lab = "tigersetup_lab.labs.wine."
    graph = grimp.build_graph("tigersetup_lab", cache_dir=None)
    used = {
        module.removeprefix(lab).partition(".")[0]
        for module in graph.find_upstream_modules(f"{lab}image")
        if module.startswith(lab)
    }
    # The first gives the Wine's version, which is in the recipe; the second only chooses its log.
    assert used - {"host", "missing_features"} <= set(SHAPED_BY)

import json
import os

import pytest
from filelock import FileLock
from strict_skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401
from support import Outcome, run_rows

from tigersetup_lab.installers import samples
from tigersetup_lab.locations import PACKAGES, cache_root

# pytester moves the home folder, and the cache would move with it.
os.environ["TIGERSETUP_LAB_CACHE"] = str(cache_root())


@pytest.fixture(scope="session")
def nsis_sample():
    """The NSIS sample's two installers, the older one first."""
    return samples.build(PACKAGES / "sample-nsis", print).installers


@pytest.fixture(scope="session")
def msi_sample():
    return samples.build(PACKAGES / "sample-msi", print).installers


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A folder that all of xdist's workers see."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def family_run(shared_folder):
    """``family_run("matrix")`` runs that folder's rows on the samples, once for all tests."""

    def run(family):
        folder = shared_folder / f"family-{family}"
        saved = folder / "outcome.json"
        with FileLock(f"{folder}.lock"):
            if not saved.exists():
                folder.mkdir(exist_ok=True)
                outcome = run_rows(folder, f"rows/{family}")
                saved.write_text(
                    json.dumps([outcome.exit_code, outcome.output, outcome.folder.name])
                )
        exit_code, output, name = json.loads(saved.read_text())
        return Outcome(exit_code, output, folder / "results" / name)

    return run


def _double(folder, monkeypatch, *, wine):
    from double import Double

    double = Double(folder, wine=wine)
    for name, value in double.environment.items():
        monkeypatch.setenv(name, value)
    yield double
    double.close()


@pytest.fixture
def double(tmp_path, monkeypatch):
    """A scripted double of TigerWinLab, which is this test's default lab."""
    yield from _double(tmp_path, monkeypatch, wine=False)


@pytest.fixture
def wine_double(tmp_path, monkeypatch):
    """The same, with Wine machines behind it."""
    yield from _double(tmp_path, monkeypatch, wine=True)

"""Pinned packages from the registries, kept in the cache, and a way to run Windows tools."""

import shutil
import subprocess
import sys

import pytest

from tigersetup_lab import WIN11, ReadFile
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.wine.lab import WineLab
from tigersetup_lab.locations import cached


def run(folder, program, *arguments, **options):
    """Run a program of the host's in `folder`, or skip the test if there is none."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    subprocess.run([program, *arguments], cwd=folder, check=True, timeout=600, **options)


def pip(folder, *arguments):
    run(folder, sys.executable, "-m", "pip", "--quiet", *arguments)


def from_pypi(name, version):
    """Return the unpacked source distribution."""

    def download(folder):
        pip(folder, "download", "--no-deps", f"--no-binary={name}", f"{name}=={version}")
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder, filter="data")

    return cached(f"test-pypi-{name}-{version}", download) / f"{name}-{version}"


def from_npm(name, version):
    """Return the unpacked package. None of its scripts has run."""

    def download(folder):
        run(folder, "npm", "pack", "--silent", f"{name}@{version}")
        shutil.unpack_archive(next(folder.glob("*.tgz")), folder, filter="data")

    return cached(f"test-npm-{name}-{version}", download) / "package"


def from_debian(name, version):
    """Return the package's files, or skip the test on a release that has another version."""

    def download(folder):
        try:
            run(folder, "apt-get", "download", f"{name}={version}")
        except subprocess.CalledProcessError:
            pytest.skip(f"optional: apt does not offer {name} {version}")
        run(folder, "dpkg-deb", "--extract", next(folder.glob("*.deb")), ".")

    return cached(f"test-debian-{name}-{version}", download)


def build_in_wine(folder, commands, products):
    """Run Windows tools where installers run, in the sandbox, and bring `products` to `folder`."""
    job = Job("build", [*commands, *(ReadFile(path=path, lines=1) for path in products)])
    lab = WineLab()
    try:
        lab.open_session("build")
        done = lab.run(job, Lease("build", WIN11, Policy.ISOLATED), folder / "out")
    finally:
        lab.close()
    for name in (path.rpartition("\\")[2] for path in products):
        kept = list(folder.glob(f"out/*/{name}"))
        assert kept, done.document.result.answers if done.document.result else done.message
        kept[0].rename(folder / name)
    shutil.rmtree(folder / "out")

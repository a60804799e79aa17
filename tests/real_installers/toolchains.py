"""Installers that real toolchains make of a small stand-in product, built once into the cache."""

import asyncio
import hashlib
import inspect
import os
import shutil
import sys
from functools import wraps
from textwrap import dedent
from zipfile import ZipFile

import rattler
from real_installers.obtaining import build_in_wine, from_npm, pip, run
from small_installers import program
from support import guest_python

from tigersetup_lab import Run
from tigersetup_lab.evidence.base import Upload
from tigersetup_lab.locations import cached

VERSIONS = ("1.0.0", "2.0.0")


def _built_once(build):
    """Turn a recipe that fills a folder into a function that returns that folder."""
    recipe = hashlib.sha256(inspect.getsource(build).encode()).hexdigest()[:12]
    return wraps(build)(lambda: cached(f"test-{build.__name__}-{recipe}", build))


def _product(folder, version):
    (folder / "manual.txt").write_text(f"The manual of version {version}\n")
    return program(folder, "notes.exe", f'DetailPrint "{version}"')


@_built_once
def cpack(folder):
    for version in VERSIONS:
        _product(folder, version)
        (folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.18)
            project(Notes VERSION {version} LANGUAGES NONE)
            install(FILES notes.exe manual.txt DESTINATION bin)
            set(CPACK_PACKAGE_VENDOR Tests)
            set(CPACK_PACKAGE_FILE_NAME Notes-{version})
            set(CPACK_PACKAGE_EXECUTABLES notes Notes)
            include(CPack)
        """)
        run(folder, "cmake", "-B", version, "-DCMAKE_SYSTEM_NAME=Windows")
        run(folder, "cpack", "-G", "NSIS", "--config", f"{version}/CPackConfig.cmake")


@_built_once
def pynsist(folder):
    pip(folder, "install", "--target=tool", "pynsist==2.8")
    # pynsist would download Python itself, unless its cache has a file of this name.
    with ZipFile(folder / "python-3.11.9-embed-amd64.zip", "w") as stand_in:
        for name in ("python.exe", "pythonw.exe"):
            stand_in.write(_product(folder, "3.11.9"), name)
    environment = os.environ | {"PYTHONPATH": "tool", "PYNSIST_CACHE_DIR": str(folder)}
    for day, version in enumerate(VERSIONS):
        (folder / "notes.py").write_text(f"def main(): print('{version}')\n")
        # The template replaces only older files, and two builds can fall in one second.
        os.utime(folder / "notes.py", (1_700_000_000 + day * 86_400,) * 2)
        (folder / "installer.cfg").write_text(
            f"[Application]\nname=Notes\nversion={version}\npublisher=Tests\n"
            "entry_point=notes:main\n[Python]\nversion=3.11.9\nbitness=64\n"
        )
        run(folder, sys.executable, "-m", "nsist", "installer.cfg", env=environment)
        (folder / f"build/nsis/Notes_{version}.exe").rename(folder / f"Notes-{version}.exe")
    shutil.rmtree(folder / "tool")


@_built_once
def squirrel(folder):
    """Squirrel's own Setup.exe and Update.exe, joined as its releasify command, in .NET, does."""
    vendor = from_npm("electron-winstaller", "5.4.4") / "vendor"
    release = folder / "Notes-2.0.0-full.nupkg"
    with ZipFile(release, "w") as package:
        package.write(_product(folder, "2.0.0"), "lib/net45/notes.exe")
        package.writestr(
            "Notes.nuspec",
            "<package><metadata><id>Notes</id><version>2.0.0</version><authors>Tests</authors>"
            "<description>Notes</description></metadata></package>",
        )
    content = release.read_bytes()
    with ZipFile(folder / "payload.zip", "w") as payload:
        payload.write(vendor / "Squirrel.exe", "Update.exe")
        payload.write(release, release.name)
        listed = f"{hashlib.sha1(content).hexdigest().upper()} {release.name} {len(content)}"
        payload.writestr("RELEASES", listed)
    files = (vendor / "WriteZipToSetup.exe", vendor / "Setup.exe", folder / "payload.zip")
    tool, setup, payload = paths = [rf"C:\build\{file.name}" for file in files]
    uploads = tuple(map(Upload, files, paths))
    join = Run(name="join", executable=tool, arguments=[setup, payload], uploads=uploads)
    build_in_wine(folder, [join], [setup])


def _make_msis(folder, python_version, tools, setup):
    """Python makes an MSI only on Windows, so `setup` runs on a whole Windows Python."""
    python = folder / "python"
    wanted = [f"python={python_version}"]
    records = asyncio.run(rattler.solve(["conda-forge"], wanted, platforms=["win-64", "noarch"]))
    windows = rattler.Subdir("win-64")
    asyncio.run(rattler.install(records, python, platform=windows, show_progress=False))
    (python / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # It crashes Wine 8.
    (python / "ucrtbase.dll").unlink()  # Wine has its own.
    if tools:
        # pip would choose their dependencies by the host's platform.
        wheels = ("--no-deps", "--only-binary=:all:", "--platform=win_amd64")
        into = (f"--python-version={python_version}", "--target=Lib/site-packages")
        pip(python, "install", *wheels, *into, *tools)
    (python / "notes.py").write_text("print('Notes')\n")
    (python / "setup.py").write_text(f"import sys\nversion = sys.argv.pop()\n{dedent(setup)}")
    shutil.make_archive(folder / "python", "tar", python)
    unpack = guest_python(
        r"import shutil; shutil.unpack_archive(r'C:\python.tar', r'C:\python', filter='data')",
        uploads=(Upload(folder / "python.tar", r"C:\python.tar"),),
    )
    builds = [
        Run(
            name=f"build-{version}",
            executable=r"C:\python\python.exe",
            arguments=["setup.py", "--quiet", "bdist_msi", version],
            working_directory=r"C:\python",
        )
        for version in VERSIONS
    ]
    build_in_wine(folder, [unpack, *builds], [rf"C:\python\dist\Notes-{v}.msi" for v in VERSIONS])
    shutil.rmtree(python)
    (folder / "python.tar").unlink()


@_built_once
def cx_freeze(folder):
    tools = ["cx_Freeze==8.7.3", "freeze-core==0.8.1", "lief==1.0.0", "setuptools<85"]
    tools += ["cabarchive", "filelock", "packaging", "striprtf"]
    setup = """
        from cx_Freeze import Executable, setup
        notes = Executable("notes.py", shortcut_name="Notes", shortcut_dir="ProgramMenuFolder")
        msi = {
            "upgrade_code": "{6B1F0C52-3D7E-4A89-B0C4-9E5A27D813F6}",
            "all_users": True,
            "output_name": f"Notes-{version}.msi",
        }
        setup(name="Notes", version=version, executables=[notes], options={"bdist_msi": msi})
    """
    _make_msis(folder, "3.12", tools, setup)


@_built_once
def distutils(folder):
    """The standard library's bdist_msi, which made the MSIs of Twisted and many others."""
    setup = """
        import shutil
        from distutils.core import setup
        msi = {"target_version": "3.10"}
        setup(name="Notes", version=version, py_modules=["notes"], options={"bdist_msi": msi})
        shutil.copy(f"dist/Notes-{version}.win-amd64-py3.10.msi", f"dist/Notes-{version}.msi")
    """
    _make_msis(folder, "3.10", [], setup)

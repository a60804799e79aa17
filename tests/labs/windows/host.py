"""The project under Windows Python, on a Wine machine that it may use up."""

import shutil
import subprocess
from contextlib import contextmanager

from labs.virtual_machine import VirtualMachine
from labs.windows_libraries import random_numbers_library, windows_libraries
from support import ROOT

from tigersetup_lab.labs.agent.windows_python import windows_python
from tigersetup_lab.locations import cache_root


class WindowsHost:
    """`work` is its ``C:\\work``."""

    def __init__(self, machine):
        self.machine = machine
        # Compiling pytest and pydantic under Wine takes longer than a test, so that is kept.
        bytecode = cache_root() / "test-windows-bytecode"
        bytecode.mkdir(exist_ok=True)
        shares = {name: ROOT / name for name in ("tigersetup_lab", "rows", "tests")}
        shares["libraries"] = windows_libraries()
        machine.boot(shares, mapped=[(bytecode, "bytecode", True)])
        self.work, python = machine.drive / "work", windows_python(print)
        self.work.mkdir()
        shutil.copytree(python, machine.drive / "cache" / python.name)
        shutil.copy(f"{python}.seal", machine.drive / "cache")
        if not (library := machine.drive / "windows/system32/bcryptprimitives.dll").exists():
            library.write_bytes(random_numbers_library())

    def python(self, source, **variables):
        """Return the exit code and the output."""
        variables |= {"TIGERSETUP_LAB_CACHE": r"C:\cache", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        (self.work / "start.py").write_text(
            r"import os, sys; sys.path += [r'C:\host', r'C:\host\libraries']; os.chdir('C:/work')"
            f"\nos.environ.update({variables!r})\n{source}"
        )
        line = r"C:\host\python\python.exe -X utf8 -X pycache_prefix=C:\bytecode C:\work\start.py"
        ran = subprocess.run(
            [self.machine.run, line], input="", capture_output=True, encoding="utf-8", timeout=900
        )
        print(ran.stdout, ran.stderr)
        return ran.returncode, ran.stdout + ran.stderr

    def pytest(self, *arguments, **variables):
        words = ["-p", "no:cacheprovider", "--import-mode=importlib", *arguments]
        return self.python(f"import pytest; sys.exit(pytest.main({words!r}))", **variables)


@contextmanager
def windows_host():
    machine = VirtualMachine()
    try:
        yield WindowsHost(machine)
    finally:
        machine.close()

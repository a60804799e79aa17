"""Each test here runs on every lab, and has the lab's name as its id.

On Linux, a test of `windows` is run by a second pytest, under Windows Python in a Wine machine.
"""

import os
import sys

import pytest
from labs.holder import opened

_IN_WINE = "TESTS_ON_A_DISPOSABLE_MACHINE"


@pytest.fixture(params=["wine", "tigerwinlab", "windows", "ssh", "sandbox"])
def holder(request, tmp_path):
    options, fixture = {}, request.getfixturevalue
    match request.param:
        case "tigerwinlab":
            fixture("wine_double")
        case "windows" if sys.platform != "win32":
            yield fixture("windows_host")
            return
        case "windows":
            fixture("no_idling")
            options = {"disposable": _IN_WINE in os.environ}
        case "ssh":
            machine = fixture("ssh_machine")
            options = {"host": machine.host, "reset": str(machine.ask)}
        case "sandbox":
            fixture("wsb")
    with opened(tmp_path / "output", lab=request.param, **options) as holder:
        yield holder


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not hasattr(host := pyfuncitem.funcargs.get("holder"), "pytest"):
        return None
    exit_code, output = host.pytest(
        rf"C:\host\tests\labs\contract\{pyfuncitem.path.name}::{pyfuncitem.name}",
        *(r"--confcutdir=C:\host\tests\labs", "-o", "pythonpath=C:/host/tests"),
        **{_IN_WINE: "yes"},
    )
    assert (exit_code, " 1 passed" in output) == (0, True)
    return True

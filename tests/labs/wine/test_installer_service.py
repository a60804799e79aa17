"""Wine has no busy Installer service, so a program here holds the service's mutex in its place."""

import pytest
from support import guest_python

from tigersetup_lab import Until

pytestmark = pytest.mark.wine

HOLD = r"""
    import ctypes, os, sys, time
    if len(sys.argv) > 1:
        while not os.path.exists(sys.argv[1]):
            time.sleep(0.01)
    ctypes.windll.kernel32.CreateMutexW(None, True, r"Global\_MSIExecute")
    open(r"C:\held", "w")
    time.sleep(1.5)
    open(r"C:\done", "w")
"""


def test_a_command_waits_for_another_install_to_end(ask):
    other = guest_python(HOLD, until=Until(path=r"C:\held", leave_running=True))
    command = guest_python(r"import os; print(os.path.exists(r'C:\done'))")
    assert ask(other, command, clean=True)[command].stdout.strip() == "True"


def test_1618_is_tried_again_only_if_another_install_was_running(ask):
    other = guest_python(HOLD, r"C:\begun", until=Until(seconds=0.1, leave_running=True))
    turned_away = guest_python(
        r"""
        import os, time
        open(r"C:\begun", "w")
        while not os.path.exists(r"C:\held"):
            time.sleep(0.01)
        exit_code = 0 if os.path.exists(r"C:\done") else 1618
        os._exit(exit_code)
        """
    )
    own_fault = guest_python("import os; os._exit(1618)")
    seen = ask(other, turned_away, own_fault, clean=True)
    assert (seen[turned_away].exit_code, seen[own_fault].exit_code) == (0, 1618)
